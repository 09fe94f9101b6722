"""A paper's summary, canvas and story hold what it says, and nothing that stands around it."""

import pytest
from lxml import html

from tests.support.canvas import checked_canvas
from tests.support.rig import section
from tests.support.servers.anthropic_api import SUMMARY

ABSTRACT = "We measured the ice on forty ponds. It was thinnest in the corners."
PAPER = rf"""---
title: Pond ice
source: https://journal.example/ice
canvas: true
story: true
tags: [clippings]
---
## Abstract

{ABSTRACT}

## 1 Growth

The thickness of the ice grows as $\sqrt{{t}}$ in a steady frost.[^1]

$$
\begin{{pmatrix}} h \\ t \end{{pmatrix}}
$$

> [!warning] Never go alone
> A skater needs ~~five~~ ten centimetres of clear ice.

## 2 Corners

Reeds carry heat up from the mud into the corners.

| Place | Ice |
| --- | --- |
| Corner | 6 |

## Acknowledgements

Marta Sanz lent the drill.

## References

1. Stefan, J. On the growth of ice.

[^1]: Thaws were not counted.
"""


@pytest.mark.slow
def test_a_papers_views_have_its_sections_and_no_side_matter_or_debris(rig):
    rig.capture(PAPER)
    note = rig.only_note
    assert section(note, "summary") == ABSTRACT == note.get("description")
    nodes = checked_canvas(rig.root / "Library/Pond ice.canvas")["nodes"]
    assert [one["label"] for one in nodes if "label" in one] == [
        "Abstract",
        "1 Growth",
        "2 Corners",
    ]
    cards = "\n".join(one.get("text", "") for one in nodes)
    assert "Never go alone" not in cards  # it would pass for the agent's remark on the note
    story = html.fromstring((rig.root / "Library/Pond ice.html").read_text(encoding="utf-8"))
    assert story.xpath("//h2/text()") == ["Abstract", "1 Growth", "2 Corners"]
    assert story.xpath("//td/text()") == ["Place", "Ice", "Corner", "6"]
    for view in (cards, story.find("body").text_content()):
        assert "grows as √t in a steady frost." in view
        assert "A skater needs ten centimetres" in view
        for debris in ("Marta", "Stefan", "Thaws", "[^", "[!", "pmatrix", "$"):
            assert debris not in view


@pytest.mark.slow
def test_a_model_reads_the_text_even_if_no_sentence_could_be_quoted(rig, api):
    head = "---\ntitle: Ice\nsource: https://journal.example/ice\ntags: [clippings]\n---\n"
    text = "However, it was ~~thick~~ thin in every corner of the forty ponds that we drilled."
    rig.capture(f"{head}{text}\n\n## References\n\n1. Stefan on the growth of ice.\n")
    assert section(rig.only_note, "summary") == SUMMARY
    assert "However, it was thin" in api.prompts[0]
    assert "Stefan" not in api.prompts[0]
