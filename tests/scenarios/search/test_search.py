"""Search with no model at all."""

import json
import os
import shutil
from datetime import date

import pytest

from tests.support.rig import Rig, snapshot, until
from vaultagent.search import store


def test_words_are_found_whatever_their_form_accents_or_language(rig):
    rig.write("Huerto.md", "Primero.\n\nLas canciones que cantábamos en la montaña.")
    rig.write("Garden.md", "She was planting the tomatoes.")
    rig.write("Seeds.md", "春に種をまく")
    rig.write("Sourdough starter.md", "")
    for query in ("cancion", "CANCIÓN", "montan\u0303as", "montana"):
        (hit,) = rig.find(query)
        assert (hit.path, hit.line_start, hit.line_end) == ("Huerto.md", 3, 3)
    assert rig.paths("who plants a tomato?") == ["Garden.md"]
    assert rig.paths("種") == ["Seeds.md"]
    assert rig.paths("sourdough") == ["Sourdough starter.md"]


@pytest.mark.parametrize(
    "query",
    ['"worms', "worms AND", "NOT worms", "NEAR(worms", "body:worms*", "^worms -)", "worms\0\ud800"],
)
def test_any_query_is_safe(rig, query):
    rig.write("A.md", "Worms eat leaves.")
    assert rig.paths(query) == rig.paths(f"{query} " * 5000) == ["A.md"]
    assert rig.find("") == rig.find('"" * ()') == []


def test_a_quoted_phrase_comes_first(rig):
    rig.write("A.md", "Clay, clay, red, red.")
    rig.write("B.md", "The wall by the old gate was made of red clay long before our time.")
    assert (rig.paths("red clay")[0], rig.paths('"red clay"')[0]) == ("A.md", "B.md")


def test_a_hit_is_the_turn_that_answers_and_dates_count(rig):
    chat = "Ana: Hello.\n\nLuis: Where did you go hiking?\n\nAna: {} for three days.\n\nLuis: Nice."
    rig.write("2031-03-02.md", chat.format("We crossed the Pyrenees on foot, from hut to hut,"))
    rig.write("2031-06-09.md", chat.format("We went up and down the Alps with my two cousins,"))
    best = rig.find("Where did Ana go hiking in June 2031?")[0]
    assert (best.path, best.line_start, best.date) == ("2031-06-09.md", 5, "2031-06-09")


def test_templates_exclusions_and_the_agents_own_records_are_skipped(rig):
    rig.write(
        ".obsidian/app.json", json.dumps({"userIgnoreFilters": ["Old/", "/\\.x\\.md$/", "/(/"]})
    )
    rig.write(".obsidian/templates.json", '{"folder": "Meta/Forms"}')
    rig.write(".obsidian/plugins/templater-obsidian/data.json", '{"templates_folder": "T"}')
    kept = ["Agent/Conversations/A.md", "Inbox/A.md", "Meta/A.md", "Older/A.md"]
    skipped = ["Old/A.md", "A.x.md", "Meta/Forms/A.md", "T/A.md", ".trash/A.md", "Agent/Log/A.md"]
    for path in (*kept, *skipped, "Agent/Queue/A.md", "A (Conflicted copy pc 203104050815).md"):
        rig.write(path, "Worms.")
    assert sorted(rig.paths("worms")) == kept
    rig.write(".obsidian/app.json", "broken")
    assert "Old/A.md" in rig.paths("worms")


def test_filters(rig):
    rig.write("Año/A.md", "---\ndate: 2031-01-05\ntags: [Garden/Soil]\n---\nWorms.")
    rig.write("Años/B.md", "---\ndate: 2031-02-05\nagent_kind: video\n---\nWorms. #gardening")
    rig.write("C.canvas", '{"nodes": [{"text": "Worms."}]}')
    os.utime(rig.root / "C.canvas", (0, 0))
    assert rig.paths("worms", folders=("an\u0303o/",)) == ["Año/A.md"]
    assert rig.paths("worms", tags=("#garden",)) == ["Año/A.md"]
    assert sorted(rig.paths("worms", kinds=("video", "canvas"))) == ["Años/B.md", "C.canvas"]
    assert rig.paths("worms", since=date(2031, 2, 5), until=date(2031, 2, 5)) == ["Años/B.md"]


def test_private_notes_are_for_the_owner_alone_from_the_moment_of_the_setting(rig, site):
    rig.write("Diary/A.md", "Healthy soil, in secret.")
    assert rig.paths("soil") == ["Diary/A.md"]
    rig.replace("Agent/Settings.md", "private_folders: []", "private_folders: [diary, Inbox/Mine]")
    rig.capture(f"---\ncanvas: true\n---\n{site.serve('/a')} about my soil", "Mine/A.md")
    assert rig.paths("soil") == []
    found = {
        hit["path"]
        for hit in json.loads(rig.command("search", "soil", "--json", "--limit", 99).stdout)
    }
    assert found >= {"Diary/A.md", "Inbox/Processed/Mine/A.md", "Library/Soil primer.md"}


def test_edits_renames_and_deletions_are_followed(rig):
    file = rig.write("A.md", "Worms.\n\nSlugs.\n\nSnails.")
    assert rig.paths("snails") == ["A.md"]
    file.write_text("Beetles.\n\nWorms.")
    assert not rig.find("snails")
    file.rename(rig.root / "B.md")
    assert [(hit.path, hit.line_start) for hit in rig.find("worms")] == [("B.md", 3)]
    (rig.root / "B.md").rename(rig.root / ".B.md.icloud")
    assert rig.paths("worms") == ["B.md"]
    (rig.root / ".B.md.icloud").unlink()
    assert not rig.find("worms")


@pytest.mark.parametrize("harm", ["garbage", "truncated", "deleted", "older format"])
def test_a_damaged_or_outdated_index_is_made_again_in_a_new_folder(rig, monkeypatch, harm):
    rig.write("A.md", "Worms.\n\n" * 500)
    rig.find("worms")
    rig.restart()
    (file,) = rig.agent.paths.index.glob("*/index.db")
    if harm == "garbage":
        file.write_bytes(b"no database" * 1000)
    elif harm == "truncated":
        os.truncate(file, file.stat().st_size // 2)
    elif harm == "deleted":
        rig.find("worms")
        shutil.rmtree(rig.agent.paths.cache)
    else:
        monkeypatch.setattr(store, "FORMAT", store.FORMAT + 1)
    assert rig.paths("worms") == ["A.md"]
    (folder,) = rig.agent.paths.index.iterdir()
    assert folder != file.parent


def test_a_note_that_cannot_be_read_is_named_and_stops_no_other(rig):
    rig.write("Huge.md", "x" * 10_000_001)
    rig.write("Odd.md", '---\ntitle: "\\ud800"\ntags: ["\\ud800"]\ndate: 0000-00-00\n---\nWorms.')
    rig.once()
    assert rig.paths("worms") == ["Odd.md"]
    assert "[[Huge]]: It cannot be searched" in rig.home


def test_the_command_on_a_vault_that_was_never_set_up(tmp_path):
    rig = Rig(tmp_path / "My notes")
    (rig.root / "Sub").mkdir(parents=True)
    (rig.root / "Sub/Año.md").write_text("# Soil\n\nWorms eat \x1b[2J leaves.\n")
    before = snapshot(rig.root)
    shown = rig.command("search", "worm", "leaf").stdout
    assert "Sub/Año.md:3" in shown
    assert "obsidian://open?vault=My%20notes&file=Sub%2FA%C3%B1o%23Soil" in shown
    assert "\x1b" not in shown
    lines = rig.command("search", "-", typed="worms\n\nslugs\r\nworms").stdout.splitlines()
    assert [len(json.loads(line)) for line in lines] == [1, 0, 0, 1]
    assert list(json.loads(lines[0])[0])[:6] == [
        *("path", "line_start", "line_end", "heading", "text", "score")
    ]
    assert rig.command("reindex").stdout.startswith("Indexed 1 notes")
    assert rig.command("search", "worms", "--since", "soon").returncode == 2
    assert snapshot(rig.root) == before
    shutil.rmtree(rig.root)
    assert "is not there" in rig.command("search", "worms").stderr


def test_the_resident_answers_and_sees_an_edit_at_once(rig):
    rig.write("A.md", "Worms.")
    with rig.running():
        until(lambda: json.loads(rig.command("status", "--json").stdout)["index"]["notes"])
        rig.write("A.md", "Beetles.")
        assert json.loads(rig.command("search", "beetle", "--json").stdout)[0]["path"] == "A.md"
        assert rig.command("reindex").returncode == 0
        assert "A.md:1" in rig.command("search", "beetle").stdout


def test_a_missing_model_leaves_keywords_and_names_its_setting(rig, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_EMBEDDING_MODEL", "/no/such/folder")
    rig.write("A.md", "Worms.")
    done = rig.command("search", "worms", "--json")
    assert (done.returncode, len(json.loads(done.stdout))) == (0, 1)
    assert "keyword only for now. embedding_model" in done.stderr
