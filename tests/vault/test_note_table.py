import os
from unittest.mock import patch

import pytest

from vaultagent.app.wiring.agent import Agent
from vaultagent.core.errors import TryLater
from vaultagent.library.captures.capture import link_capture
from vaultagent.vault import note_table
from vaultagent.vault.files import Vault
from vaultagent.vault.privacy import forgotten
from vaultagent.web.urls import link_id

URL = "https://example.org/bees"
SOURCE = f"---\nagent_kind: article\nsource: {URL}\ncreated: 2020-01-02\n---\nBees dance.\n"
TYPED = """---
Author: ["[[Ana López]]", Ben]
rating: 7
read: true
empty:
tags: huerto, Riego/Goteo
see: "[the plan](Plans/Plan%20B.md)"
---
# Heading #1
See [[Compost#Heat|the heap]], ![[map.png|200]] and [[#Heading]]. #Año2020 #123 a#b
[up](../Index.md#top) [spaced](<My note.md> "title") [web](https://example.org/a.md#not)
[mail](mailto:a@example.org) \\[[escaped]] `[[span]] #span`

| a | b |
|---|---|
| [[Seeds\\|semillas]] | x |

```
[[fenced]] #fenced
```

    [[indented]] #indented

- item
    - [[Nested]] #nested
"""


@pytest.fixture
def table(rig):
    return rig.agent.note_table


@pytest.fixture
def walks(rig):
    """Gives the number of walks of the whole vault since it was last asked."""
    with patch.object(Vault, "walk", autospec=True, side_effect=Vault.walk) as walk:

        def count():
            whole = [call for call in walk.call_args_list if not call.args[1:]]
            walk.reset_mock()
            return len(whole)

        yield count


def test_the_rows_of_a_note_as_a_person_types_it(rig, table):
    rig.write(path := "Garden/Beds.md", TYPED)
    assert table.with_property("Author") == [(path, "[[Ana López]]"), (path, "Ben")]
    for key, value in (("Author", "Ben"), ("rating", "7"), ("read", "True"), ("empty", "")):
        assert table.with_property(key, value) == [(path, value)]
    assert not table.with_property("rating", "8")
    for tag in ("HUERTO", "riego/goteo", "año2020", "nested"):
        assert table.with_tag(tag) == [path]
    assert not any(map(table.with_tag, ("1", "123", "b", "not", "span", "fenced", "indented")))
    assert table.links(path) == [
        *("Ana López", "Plans/Plan B.md", "Compost", "map.png"),
        *("Index.md", "My note.md", "Seeds", "Nested"),
    ]


@pytest.mark.parametrize(
    "raw",
    [
        "---\r\nplace: Añón\r\n---\r\n[[A]]".encode("utf-16"),
        '---\nplace: Añón\nbroken: [\nhalf: "\\ud83d"\n---\n[[A]]'.encode(),
        "---\nplace: Añón\n---\n[[A]]\n".encode() + b"x" * 10_500_000,
    ],
    ids=["utf-16", "broken", "huge"],
)
def test_an_odd_note_gives_what_it_can(rig, table, raw):
    rig.write("Odd.md", raw)
    assert table.with_property("place") == [("Odd.md", "Añón")] and table.links("Odd.md") == ["A"]


def test_a_link_leads_to_the_shortest_path_that_ends_with_it(rig, table):
    for path in ("Plan.md", "Old/Plan.md", "Old/My Plan.md", "Old/map.png"):
        rig.write(path, "")
    rig.write("A.md", "[[plan]] ![[map.png]]")
    rig.write("Old/B.md", "[[Old/Plan|it]] and [again](./Plan.md)")
    assert table.resolve("PLAN") == table.resolve("Plan.md") == "Plan.md"
    assert table.resolve("Plan", lambda path: "/" in path) == "Old/Plan.md"
    assert table.resolve("ld/Plan") is None and table.resolve("Settings") is None
    assert table.backlinks("Plan.md") == table.backlinks("Old/map.png") == ["A.md"]
    assert table.backlinks("Old/Plan.md") == ["Old/B.md"]


def test_edits_renames_and_deletions_are_followed_and_nothing_else_is_parsed(rig, table):
    rig.write("Other.md", "[[B]]")
    file = rig.write("A.md", "---\nstate: new\n---\n#one")
    table.scan()
    rig.write("A.md", "---\nstate: done\n---\n[[Other]]")
    with patch.object(note_table, "Note", side_effect=note_table.Note) as parsed:
        table.scan()
        Agent(rig.root, rig.clock).note_table.scan()
    assert [call.args[0] for call in parsed.call_args_list] == ["A.md"]
    assert table.with_property("state") == [("A.md", "done")] and not table.with_tag("one")
    file = file.rename(rig.root / "B.md")
    table.scan()
    assert table.backlinks("Other.md") == ["B.md"] and table.backlinks("B.md") == ["Other.md"]
    file.unlink()
    table.scan()
    assert not table.with_property("state") and not table.backlinks("Other.md")


@pytest.mark.parametrize("harm", ["deleted", "emptied", "cut", "overwritten", "blocked"])
def test_a_harmed_table_is_made_again_for_each_who_has_it_open(rig, harm):
    rig.write("Moved/Bees.md", SOURCE)
    catalogs = [rig.agent.catalog, Agent(rig.root, rig.clock).catalog]
    assert all(catalog.count() == 1 for catalog in catalogs)
    file = rig.agent.paths.cache / "notes.db"
    if harm in ("deleted", "blocked"):
        file.unlink()
    if harm == "blocked":
        file.mkdir()
    elif harm == "overwritten":
        file.write_bytes(b"\xff" * file.stat().st_size)
    elif harm != "deleted":
        os.truncate(file, 0 if harm == "emptied" else 5000)
    rig.write("New.md", "")
    for catalog in catalogs:
        catalog.refresh()
        assert catalog.find(link_id(URL)) == "Moved/Bees.md" and catalog.has_name("new")
    assert file.is_dir() or file.stat().st_mode & 0o777 == 0o600


def test_a_full_disk_costs_only_the_cache(rig, table):
    table.scan()
    table._database.connection.execute("PRAGMA max_page_count = 1")
    rig.write("Bees.md", SOURCE + " ".join(f"[[Hive {number}]]" for number in range(2000)))
    rig.agent.catalog.refresh()
    assert rig.agent.catalog.find(link_id(URL)) == "Bees.md"


def test_a_vanished_vault_empties_nothing(rig, table):
    rig.write("Bees.md", SOURCE)
    table.scan()
    rig.root.rename(rig.root.with_name("away"))
    rig.root.mkdir()
    with pytest.raises(TryLater):
        table.scan()
    assert table.with_property("source") == [("Bees.md", URL)]


def test_a_round_walks_the_vault_once_for_the_catalog_and_the_index(rig, walks):
    rig.settle()
    indexed = rig.agent.index.counts().notes
    rig.write("Moved/Bees.md", SOURCE)
    walks()
    rig.step(after=1500)
    assert rig.agent.catalog.count() == 1 and rig.agent.index.counts().notes == indexed + 1
    assert walks() == 1


def test_submit_walks_before_its_turn_and_knows_a_note_that_came_meanwhile(rig, walks):
    resident, command = rig.agent, Agent(rig.root, rig.clock)
    resident.catalog.refresh()
    turn = command.writer.turn

    def late_turn():
        rig.write("Library/Bees.md", SOURCE)
        resident.catalog.reload("Library/Bees.md")
        walks()
        return turn()

    with patch.object(command.writer, "turn", late_turn):
        command.intake.submit([link_capture(URL, "")])
    assert walks() == 0 and not rig.queue


@pytest.mark.parametrize("readable", [True, False])
def test_what_is_forgotten_leaves_no_trace_and_its_source_is_still_known(rig, readable):
    old = rig.agent.paths.cache / "catalog.json"
    old.write_text('{"cards": {"Library/Zanzibar.md": []}}')
    rig.restart()
    rig.write("Library/Zanzibar.md", SOURCE)
    file = rig.write("Trip.md", "---\nto: Zanzibar\nby: boat\n---\nSee [[Zanzibar]] #zanzibar\n")
    table, cache = rig.agent.note_table, rig.agent.paths.cache
    assert table.with_tag("zanzibar")
    sentences = ("Zanzibar", "to: Zanzibar", "See [[Zanzibar]] #zanzibar")
    rig.write("Agent/Memory/Forgotten.md", "\n".join(map(forgotten.mark_of, sentences)))
    if not readable:
        file.unlink()
        rig.write(".Trip.md.icloud", "")
    rig.agent.index.scrub()
    for _ in range(2):
        assert rig.agent.catalog.find(link_id(URL)) == "Library/Zanzibar.md"
        assert bool(table.with_property("by", "boat")) == readable
        held = b"".join(file.read_bytes() for file in cache.glob("notes.db*"))
        assert held and b"zanzibar" not in held.lower() and not old.exists()
        table.scan()
