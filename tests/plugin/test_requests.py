import json
import shutil

import pytest

from tests.support.rig import until
from vaultagent.vault import shipped
from vaultagent.vault.markup import properties

PLUGIN = ".obsidian/plugins/vaultagent"


def send(rig, text, key="a1", about=None):
    values = {"agent_id": key, "agent_channel": "obsidian", "agent_about": about}
    rig.write(f"Agent/Arrivals/obsidian {key}.md", properties.compose(values, f"{text}\n"))
    rig.once()
    return rig.text_in("Agent/Conversations")


def test_init_installs_the_plugin_and_run_upgrades_it_but_does_not_bring_it_back(rig):
    assert "Community plugins" in rig.command("init").stdout
    built = dict(shipped.plugin())
    assert {name: rig.note(f"{PLUGIN}/{name}").text for name in built} == built
    assert len(built["main.js"].encode()) <= 100_000
    assert not (rig.root / ".obsidian/community-plugins.json").exists()
    rig.write(f"{PLUGIN}/main.js", "old")
    assert "upgraded" in rig.command("run", "--once").stderr
    assert rig.note(f"{PLUGIN}/main.js").text == built["main.js"]
    shutil.rmtree(rig.root / PLUGIN)
    rig.command("run", "--once")
    assert not (rig.root / PLUGIN).exists()


def test_a_config_folder_with_another_name_is_used(rig):
    (rig.root / ".desk").mkdir(parents=True)
    for name in ("app.json", "appearance.json"):
        (rig.root / ".desk" / name).write_text("{}")
    rig.once()
    assert rig.note(".desk/plugins/vaultagent/main.js") and not (rig.root / ".obsidian").exists()


def test_a_config_folder_that_cannot_be_written_stops_nothing(rig):
    rig.root.mkdir()
    (rig.root / ".obsidian").write_text("a file")
    done = rig.command("run", "--once")
    assert done.returncode == 0 and "could not be put in" in done.stderr


def test_a_reply_is_in_the_conversation_and_goes_to_no_phone(rig, bot):
    assert "/remember: " in send(rig, "/help") and not bot.texts and not rig.notes("Agent/Outbox")


@pytest.mark.slow
def test_a_note_that_is_sent_reaches_the_model_unless_it_is_private_or_outside_the_vault(rig, api):
    rig.setting(private_folders=["Health"])
    (rig.root.parent / "beyond.md").write_text("The rumpus.")
    rig.write("Health/Scan.md", "The rumpus.")
    rig.write("Plans.md", "Prune the quince.")
    for at, path in enumerate(("Health/Scan.md", "../beyond.md", "Plans.md")):
        send(rig, "What is this?", f"k{at}", path)
    assert "rumpus" not in str(api.calls) and "Prune the quince" in str(api.calls[-1])


def test_a_canvas_is_made_only_of_a_source(rig):
    rig.write("Library/Mine.md", "My own note.")
    assert "only of a source" in send(rig, "/canvas", about="Library/Mine.md")


@pytest.mark.slow
def test_the_model_is_switched_live_among_those_that_the_config_allows(rig, api, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_MODEL", "claude-haiku-4-5")
    monkeypatch.setenv("VAULTAGENT_MODELS", "claude-sonnet-4-6")
    for chosen, used in (
        ("claude-sonnet-4-6", "claude-sonnet-4-6"),
        ("claude-dear", "claude-haiku-4-5"),
    ):
        rig.setting(use_model=chosen)
        rig.say("What is compost?")
        assert api.calls[-1]["model"] == used
    rig.once()
    assert "claude-dear" in rig.home
    assert rig.note("Agent/State.md").properties["agent_models"] == [
        "claude-haiku-4-5",
        "claude-sonnet-4-6",
    ]


@pytest.mark.slow
def test_the_live_file_exists_only_while_a_plugin_looks_and_is_not_journalled(rig):
    rig.settle()
    live = rig.root / "Agent/.live.json"
    assert not live.exists()
    rig.write("Agent/.watching", "")
    rig.agent.plugin_feed.add("search")
    rig.step()
    until(live.exists)
    signals = json.loads(live.read_text())
    assert signals["events"][0][1] == "search" and 0 < signals["host"]["memory"] < 100
    rig.clock.advance(600)
    until(lambda: not live.exists())
    assert not any(".live" in entry.path for entry in rig.agent.writer.journal.entries())


def test_state_tells_the_plugin_the_owners_time_zone(rig):
    rig.setting(timezone="Asia/Kolkata")
    rig.once()
    assert '"offset":19800' in rig.note("Agent/State.md").body
