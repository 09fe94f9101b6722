"""A text is read as it is, and a list of links is fetched."""

import pytest

from tests.support.rig import section
from tests.support.servers.site import PROSE

TEXT = "\n\n".join(PROSE * 2)


def essay(site):
    return (
        f"{PROSE[0]} See [this study]({site.base}/study) for more.\n\n{TEXT}\n\n"
        f"[Unsubscribe]({site.base}/unsubscribe)\n"
    )


@pytest.mark.parametrize(
    "head",
    [
        "title: Soil\nurl: {}\ntags: [clippings]",
        "URL: {}",
        'categories:\n  - "[[Clippings]]"\nauthor: Ana\nsource: {}\nclipped: 2023-11-18',
    ],
)
def test_a_clipping_from_any_tool_is_one_note(rig, site, head):
    rig.capture(f"---\n{head.format(site.base + '/a')}\n---\n{essay(site)}", "Soil.md")
    note = rig.only_note
    assert (note.path, note.get("source")) == ("Library/Soil.md", f"{site.base}/a")
    assert PROSE[7] in section(note, "content") and not site.requests


@pytest.mark.slow
def test_a_text_on_which_the_owner_types_is_one_note(rig, site):
    for more in ("", "\nOne more thought."):
        rig.write("Inbox/Untitled.md", f"# On soil\n\n{essay(site)}{more}")
        rig.settle()
    rig.once()
    note = rig.only_note
    assert (note.get("title"), note.get("source")) == ("On soil", "[[Inbox/Processed/Untitled.md]]")
    assert section(note, "content").endswith("One more thought.") and not site.requests


def test_a_link_in_url_with_a_remark_is_fetched(rig, site):
    rig.capture(f"---\nurl: {site.serve('/a')}\n---\nFor Ana.")
    assert (section(rig.only_note, "your_note"), site.requests) == ("For Ana.", ["/a"])
