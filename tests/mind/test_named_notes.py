from dataclasses import replace

import pytest

from vaultagent.brain.model import Call
from vaultagent.mind.memory.recall import Recall
from vaultagent.mind.tools.registry import Toolbox
from vaultagent.mind.turn import named_notes
from vaultagent.mind.turn.reading.titles import named_in
from vaultagent.mind.turn.turn import Turn

TITLES = [
    "Home",
    "Books",
    "Oxygen",
    "The Prince",
    "Out of Control",
    "Evergreen notes",
    "Evergreen notes turn ideas into objects that you can manipulate",
    "Soil: a primer for people with balconies",
    "La economía del cuidado en España",
    "Why spaced reviews beat rereading",
    "2031",
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What does why spaced reviews beat rereading claim?", [9]),
        ("Resume la economia del cuidado en espana", [8]),
        ("¿Qué dice Economía del cuidado en España?", [8]),
        ("Sum up evergreen notes turn ideas into objects", [6]),
        ("Are evergreen notes worth it?", [5]),
        ("Use “soil” and 'why spaced reviews'", [7, 9]),
        ("Compare Oxygen with The Prince and Out of Control.", [2, 3, 4]),
        ("What is in my books note, and in the note called home?", [1, 0]),
        ("Lee mi nota sobre «books»", [1]),
        ("I am going home to read some books, and the soil is out of control", []),
        ("Books are dear. Home is far.", []),
        ("I was at Home Depot in 2031", []),
        ("Write a note about books", []),
        ("Write Up The Books That I Like", []),
        ("", []),
    ],
)
def test_a_title_is_known_as_people_type_it_and_a_common_word_is_none(text, expected):
    found = named_in(text, [(title, title) for title in TITLES])
    assert [paths[0] for paths in found] == [TITLES[at] for at in expected]


def loaded(rig, text, room=20_000):
    rig.find("anything")
    kit = rig.agent.kit
    return named_notes.shown(Turn(kit, "key"), named_notes.in_text(kit, text), text, room)


def chapters(count, subject):
    filler = "It goes on about the weather and the harvest at some length. " * 8
    return "".join(f"### Part {at}\n\n{subject} {at}. {filler}\n\n" for at in range(count))


def test_every_kind_of_link_loads_its_note(rig, site):
    rig.capture(url := site.serve("/soil"))
    for name in ("A", "B", "C", "D d", "E", "Code"):
        rig.write(f"Mine/{name}.md", f"---\naliases: [Other name {name}x]\n---\n# H\n\nOf {name}.")
    text = (
        "[[a|the first]] ![[B#H]] [[Mine/C#^x]] [it](Mine/D%20d.md) `[[Code]]` ![[photo.png]] "
        f"{url}?utm_source=mail and 'other name Ex'"
    )
    found = loaded(rig, text)
    names = [path.rpartition("/")[2][:-3] for path in found.paths]
    assert names == ["A", "B", "C", "D d", "Soil primer", "E"]
    assert (found.whole, found.remarks) == (True, ())


def test_a_source_comes_with_its_title_author_and_date_and_no_machinery(rig):
    head = "title: 'Clay: a life'\nauthor: [Ana Ruiz]\npublished: 2020-02-03\nagent_kind: article"
    body = (
        "> [!warning] Only the start was read.\n\n[[Clay.canvas|Canvas]]\n\n## Summary\n\n"
        "Clay holds water.\n\n## Related\n\n- [[Sand]]\n\n## Content\n\n"
        "Clay holds [water](https://example.org/hidden).\n\n%% hidden %%\n\nAnd it cracks."
    )
    rig.write("Library/Clay.md", f"---\n{head}\ntags: [earthy]\n---\n{body}")
    text = loaded(rig, "[[Clay]]").text
    assert "Clay: a life · Ana Ruiz · 2020-02-03" in text
    assert all(one in text for one in ("Only the start", "holds water", "it cracks"))
    assert not any(
        one in text for one in ("agent_kind", "earthy", "Sand", "Canvas", "hidden", "Summary")
    )
    assert "Clay" not in "".join(
        part.rpartition("</outside>")[2] for part in text.split("<outside>")
    )


def test_only_the_longest_give_way_and_keep_what_bears_on_the_request(rig):
    rig.write("Short.md", chapters(3, "Short"))
    for name in ("Long", "Longer"):
        body = f"## Summary\n\nGist of {name}.\n\n## Content\n\n{chapters(40, name)}"
        body += f"### Pests\n\nNematodes plague {name}.\n\n### Tools\n\nA dibber for {name}.\n"
        rig.write(f"Library/{name}.md", f"---\nagent_kind: article\n---\n{body}")
    found = loaded(rig, "On nematodes: [[Short]], [[Long#Tools]], [[Longer]]", room=9_000)
    assert len(found.text) <= 9_000 and not found.whole
    wanted = ["Short 2.", "Gist of Long.", "Gist of Longer.", "plague Long.", "plague Longer."]
    assert all(one in found.text for one in [*wanted, "A dibber for Long.", "Part 0 · Part 1"])
    assert found.text.count("only parts of it") == 2
    assert "all of [[Library/Long]], [[Library/Longer]]," in found.remarks[0]


def test_a_note_of_one_endless_line_gives_its_nearest_part(rig):
    filler = "It goes on about the weather. " * 1_000
    rig.write("Wall.md", f"{filler}The dibber is in the shed. {filler}")
    found = loaded(rig, "Where is the dibber? [[Wall]]", room=4_000)
    assert "in the shed" in found.text and len(found.text) <= 4_000


def test_a_private_note_never_loads_and_is_told_like_a_missing_one(rig):
    rig.setting(private_folders=["Diary"])
    rig.write("Diary/Secret winter plans.md", "Zanzibar")
    rig.write("Marked.md", "---\nagent_private: true\n---\nZanzibar")
    assert loaded(rig, "Tell me my secret winter plans") == named_notes.Loaded()
    found = loaded(rig, "[[Marked]] and [[Nowhere]]")
    assert "Zanzibar" not in found.text and not found.paths
    assert all("“Marked”, “Nowhere”" in told for told in (found.text, *found.remarks))


def called(rig, name, **arguments):
    rig.find("anything")
    return Toolbox(Turn(rig.agent.kit, "key"), [name]).run(Call("id", name, arguments))


def test_read_note_gives_an_outline_a_section_a_block_or_a_long_page(rig):
    body = (
        f"## Content\n\n{chapters(100, 'Clay')}### Costs\n\nNine euros. ^price\n\n#### Tax\n\nSome."
    )
    rig.write("Library/Clay.md", f"---\nagent_kind: article\n---\n{body}\n\n### End\n\nFinis.")

    def read(note="Clay", **arguments):
        return called(rig, "read_note", note=note, **arguments).text

    assert len(read()) > 35_000 and "page 1 of 2" in read() and "Finis" in read(part="all", page=2)
    assert "### Costs (" in read(part="outline") and "euros" not in read(part="outline")
    for section in (read(part="costs"), read("[[Clay#Content#Costs|here]]")):
        assert "Nine euros" in section and "Some." in section and "Finis" not in section
    assert "Nine euros" in read("Clay#^price") and "Some." not in read("Clay#^price")
    assert "no such heading" in read(part="Worms") and "### Costs" in read(part="Worms")
    assert read(page=1) == read() and "Finis" in read(page=2)


def test_search_filters_and_says_when_nothing_is_near(rig, monkeypatch):
    rig.write("Old.md", "---\ndate: 2020-03-01\ntags: [soil]\n---\nClay holds water in summer.")
    rig.write("New.md", "---\ndate: 2024-03-01\n---\nClay holds water in winter.")
    for wanted in ({"tag": "soil"}, {"until": "2020"}, {"since": "2020-03", "until": "2021"}):
        found = called(rig, "search", query="clay holds water", **wanted).text
        assert "summer" in found and "winter" not in found
    assert all(
        called(rig, "search", query="clay", **{key: "?"}).failed for key in ("kind", "since")
    )
    far = [replace(hit, near=False) for hit in rig.find("clay")]
    monkeypatch.setattr(Recall, "find", lambda *_: far)
    assert called(rig, "search", query="tides").text.startswith("Nothing in the vault is near")
