import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultagent.search import passages
from vaultagent.search.entries import entry_of
from vaultagent.text import dates
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.note import Note

NOTE = """---
date: 2031-04-05
tags: [garden/soil]
author: Ana Ruiz
---
# Soil

Clay holds
water. #heavy `#code`

## Kinds

- loam
- sand

| Bed | Crop |
| --- | --- |
| North | kale |

```sh
echo "# not a heading"
```

## 7 May 2031

> [!tip] Mulch
> Always.

## To write
"""


def entry(text, path="Note.md", encoding="utf-8"):
    return entry_of(Note(path, text.encode(encoding)), Stamp(1, 0))


def places(text, **options):
    rows = entry(text, **options).rows
    return [(row.passage.line_start, row.passage.line_end, row.meaning) for row in rows]


@pytest.mark.parametrize(
    ("end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\n", "utf-16")]
)
def test_passages_follow_the_structure_and_know_their_lines(end, encoding):
    assert places(NOTE.replace("\n", end), encoding=encoding) == [
        (2, 4, "tags: garden/soil author: Ana Ruiz"),
        (8, 9, "Soil\nClay holds water. #heavy #code"),
        (13, 14, "Kinds\nloam sand"),
        (16, 18, "Kinds\n| Bed | Crop | | --- | --- | | North | kale |"),
        (20, 22, 'Kinds\necho "# not a heading"'),
        (26, 27, "7 May 2031\nMulch Always."),
        (29, 29, "Soil\nTo write"),
    ]


def test_dates_and_tags():
    found = entry(NOTE)
    assert found.tags == ("garden/soil", "heavy")
    assert [row.day for row in found.rows[-3:-1]] == [date(2031, 4, 5), date(2031, 5, 7)]
    assert entry("Rain.", "Daily/2031-04-06.md").rows[0].day == date(2031, 4, 6)


@pytest.mark.parametrize("form", ["{}: ", "**{}:** ", "- {}: ", "[10:32] {}: ", "**10:32 {}**: "])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_each_turn_of_a_chat_stands_alone(form, gap):
    names = ["Ana", "Luis Gil"] * 2
    found = passages.cut(gap.join(f"{form.format(name)}some words" for name in names))
    assert [one.speaker for one in found] == names
    assert [one.line_start for one in found] == [1 + len(gap) * at for at in range(4)]


def test_a_recipes_labels_are_not_speakers():
    found = passages.cut("Serves: four\n\nTime: an hour\n\nNote: chill it\n\nMix and bake.")
    assert not any(one.speaker for one in found)


@given(
    st.lists(st.sampled_from(["Sow", "año.", "\n", "\n\n", "- ", "種子", "x" * 40]), max_size=900)
)
def test_no_word_is_lost_and_each_passage_is_bounded_and_where_it_says(words):
    text = " ".join(words)
    found = passages.cut(text)
    for word in ("Sow", "año", "種"):
        assert sum(one.text.count(word) for one in found) == text.count(word)
    for one in found:
        assert len(one.text.encode()) < 1.6 * passages.LONGEST
        assert one.text in "\n".join(text.split("\n")[one.line_start - 1 : one.line_end])


def test_markup_is_not_read_as_words():
    text = "[01:35](https://e.org/v?t=95) See [[A/Soil|loam]], [it](https://e.org/a_(b)) ![[p.png]]"
    assert passages.without_markup(f"{text} **now**\\. ^t95") == "See loam, it now."
    assert passages.without_markup("As in [[A/Soil#^a1b2c3]].") == "As in Soil."


def test_a_canvas_gives_its_cards_and_labels():
    nodes = [{"id": "a", "text": 'Say "text": "no"\n\nTwo'}, {"id": "b", "label": "Group"}]
    found = places(json.dumps({"nodes": nodes}, indent=1), path="Map.canvas")
    assert found == [(5, 5, 'Say "text": "no"'), (5, 5, "Two"), (9, 9, "Group")]


def test_a_note_with_broken_properties_is_still_read():
    assert places("---\nd: {{date}}\n---\nWorms")[-1] == (4, 4, "Worms")


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("on 8 May, 2023?", "2023-05-08", "2023-05-08"),
        ("May 8th 2023", "2023-05-08", "2023-05-08"),
        ("el 8 de mayo de 2023", "2023-05-08", "2023-05-08"),
        ("en febrero del 2024", "2024-02-01", "2024-02-29"),
        ("what I read in March", "2031-03-01", "2031-03-31"),
        ("qué hice ayer", "2031-04-04", "2031-04-04"),
    ],
)
def test_the_days_that_a_question_is_about(question, first, last):
    span = dates.spans_in(question, date(2031, 4, 5))[0]
    assert (str(span.first), str(span.last)) == (first, last)


@pytest.mark.parametrize("question", ["may I dig", "en mar abierto", "31 February 2023", "2023-99"])
def test_what_is_not_a_date(question):
    assert dates.spans_in(question, date(2031, 4, 5)) == []
