"""What the owner put in a clipping or on a dropped note reaches the Library note."""

import pytest

from tests.scenarios.library.test_fuller_text import clipping, forget_what_was_written
from tests.support.rig import section
from tests.support.servers.site import PROSE, article
from vaultagent.library.notes import compose, own_properties

URL = "http://127.0.0.1:9/ice"
MARKED = (
    "Spacing works as ==retrieval strengthens memory==.[^1] So $R = e^{-t/S}$. See [[Evergreen]].",
    "$$\nQ = \\sum_i q_i\n$$",
    "> [!note] Remember\n> Spread the reviews over days.",
    "[^1]: Two weeks after the last review.",
)
OWN = 'topics: ["[[Space]]"]\nrating: 5\nmi nota: |\n  una\n  dos\nwhere:\n  lat: 1.50\nread:\n'


def test_a_clipping_keeps_its_markup_and_its_properties(rig):
    rig.capture(clipping(URL, [*MARKED, f"![curve]({URL}.png)"], more=OWN))
    note = rig.only_note
    assert section(note, "content") == "\n\n".join([*MARKED, f"[🖼]({URL}.png)"])
    assert OWN in note.text
    assert note.properties["tags"][0] == "clippings"


def test_markdown_from_the_web_has_none_of_the_owners_marks(rig, site):
    text = clipping(URL, [*PROSE, *MARKED], more=OWN)
    rig.capture(site.serve("/a.md", text, "text/markdown"))
    note = rig.only_note
    assert r"\=\=retrieval strengthens memory\=\=.[^1] So $R = e^{-t/S}$. See \[\[" in note.body
    assert "rating" not in note.properties
    assert "clippings" not in note.get("tags")


def test_each_link_gets_the_properties_but_none_of_the_agents(rig, site):
    links = [site.serve(f"/{name}", article(name)) for name in ("Ice", "Snow")]
    head = (
        "Tags: astronomy, to-read\nrating: 5\ntitle: My list\nsource: a friend\nagent_kind2: x\n"
        "Agent_Summarizer: me\npublish: true\nexcalidraw-onload-script: x()\n"
        'run: ["\\u003c%+ 1 %>", {a: "![](https://e.org/i.png) `= 1`"}]\n'
    )
    rig.capture(f"---\n{head}---\n" + "\n".join(links))
    assert sorted(note.get("source") for note in rig.library) == links
    for note in rig.library:
        assert note.properties["tags"][:2] == ["astronomy", "to-read"]
        assert (note.properties["rating"], note.get("agent_summarizer")) == (5, "offline")
        harmless = "!\u200b[](https://e.org/i.png) `\u200b= 1`"
        assert note.properties["run"] == ["< %+ 1 %>", {"a": harmless}]
        assert note.get("title") in ("Ice", "Snow")
        for lost in ("agent_kind2", "Agent_", "publish:", "excalidraw"):
            assert lost not in note.text


def test_properties_follow_the_dropped_note_and_yield_to_the_library_note(rig, site):
    url = site.serve("/a", article())
    rig.write("Inbox/A.md", f"---\ntags: [astr]\nrating: 3\nseen: no\n---\n{url}")
    rig.settle()
    rig.replace(rig.only_note.path, "seen: no", "seen: twice")
    rig.write("Inbox/A.md", f"---\ntags: [astro]\nrating: 4\nseen: once\nfor: Ana\n---\n{url}")
    rig.settle()
    rig.capture(f"---\ntags: [sky]\nrating: 1\n---\n{url}", "B.md")
    got = rig.only_note.properties
    assert (got["rating"], got["seen"], got["for"]) == (4, "twice", "Ana")
    assert {"astro", "sky"} == {"astr", "astro", "sky"} & set(got["tags"])


def test_a_private_notes_properties_stay_out_of_a_public_note(rig, site):
    url = site.serve("/a", article())
    rig.capture(url)
    rig.capture(f"---\nagent_private: true\nfor: my illness\n---\n{url}", "B.md")
    assert "illness" not in rig.only_note.text


@pytest.mark.parametrize("cached", [True, False])
def test_a_fuller_clipping_keeps_the_highlights_of_both(rig, cached):
    first = PROSE[0].replace("like a sponge", "==like a sponge==")
    rig.capture(clipping(URL, [first, f"{PROSE[1]} [[Ben]]", PROSE[2]], more="rating: 2\n"))
    if not cached:
        forget_what_was_written(rig)
    opening = " ".join(PROSE[0].split()[:2])
    second = PROSE[0].replace(opening, f"=={opening}==")
    rig.capture(clipping(URL, [second, *PROSE[1:]], more="rating: 5\nfor: Ana\n"), "B.md")
    note = rig.only_note
    both = first.replace(opening, f"=={opening}==")
    assert section(note, "content").split("\n\n") == [both, f"{PROSE[1]} [[Ben]]", *PROSE[2:]]
    assert (note.get("rating"), note.get("for")) == ("2", "Ana")


def test_text_that_an_earlier_version_escaped_is_not_taken_for_the_owners(rig):
    rig.capture(clipping(URL, [*PROSE[:2], "OLD"]))
    escaped = (
        r"Spacing works as \=\=retrieval strengthens memory\=\=.\[^1\] So \$R = e^{-t/S}\$. "
        r"See \[\[Evergreen\]\].",
        "\\$\\$\nQ = \\\\sum_i q_i\n\\$\\$",
        "> \\[!note\\] Remember\n> Spread the reviews over days.",
        r"\[^1\]: Two weeks after the last review.",
    )
    rig.write(rig.only_note.path, "\n\n".join(escaped).join(rig.only_note.text.rsplit("OLD", 1)))
    forget_what_was_written(rig)
    whole = [*PROSE[:2], *MARKED[:3], *PROSE[2:], MARKED[3]]
    rig.capture(clipping(URL, whole), "B.md")
    assert section(rig.only_note, "content") == "\n\n".join(whole)


def test_the_sources_footnotes_make_way_for_the_owners(rig):
    rig.capture(clipping(URL, [*PROSE[:2], *MARKED]))
    sealed = compose.seal(rig.only_note.body)
    rig.capture(f"{URL} Doubtful[^1]\n\n[^1]: Ask Ben.", "B.md")
    assert compose.seal(rig.only_note.body) == sealed
    rig.capture(clipping(URL, [*PROSE, *MARKED]), "C.md")
    note = rig.only_note
    assert section(note, "your_note") == "Doubtful[^1]\n\n[^1]: Ask Ben."
    assert section(note, "content") == "\n\n".join([*PROSE, *MARKED]).replace("^1", "^1-source")


@pytest.mark.parametrize("over", [False, True])
def test_properties_past_the_limit_are_not_copied_and_the_owner_is_told(
    rig, site, monkeypatch, over
):
    monkeypatch.setattr(own_properties, "MOST_CHARACTERS", 300)
    length = own_properties.MOST_CHARACTERS - len("long: \n") + over
    dropped = f"---\nlong: {'x' * length}\n---\n{site.serve('/a', article())}"
    rig.write("Inbox/A.md", dropped)
    rig.settle()
    assert len(rig.only_note.get("long")) == (0 if over else length)
    assert rig.note("Inbox/A.md").text == dropped
    assert ("are not copied to the library" in rig.note("Agent/Home.md").text) == over


def test_a_property_hides_nothing_in_entities_math_or_a_merge_key(rig):
    more = "<<: {publish: true}\na: '&#60;%+ 1 %>'\nb: '$\\href{x}{y}$'\nc: C:\\data\n"
    rig.capture(clipping(URL, PROSE, more=more))
    note = rig.only_note
    assert [note.get(key) for key in "abc"] == ["&#60; %+ 1 %>", "$\\\u200bhref{x}{y}$", "C:\\data"]
    assert "publish:" not in note.text
