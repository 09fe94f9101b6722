import json
import shutil
from datetime import timedelta

import pytest

from tests.beat.test_state import edit, levels, starve
from tests.support.rig import section, snapshot
from tests.support.servers.anthropic_api import error, message, shaped
from tests.support.servers.site import article
from vaultagent.insight import beats

DAY = 86_400
FIRST = shaped(option=1, reason="It is next.")


def log(rig):
    return [line for line in rig.text_in("Agent/Log").split("\n") if line]


def last(rig):
    return list(beats.read(rig.agent.vault))[-1][1]


def pulse(rig):
    return rig.note("Agent/State.md").get("agent_pulse")


def asked(api):
    return api.calls[-1]["messages"][0]["content"]


@pytest.fixture(autouse=True)
def no_journal(rig, request):
    if "api" in request.fixturenames:
        request.getfixturevalue("api")  # before the agent reads its settings
    rig.setting(daily_journal_entries=0, quiet_seconds=0)


def test_pressure_alone_wakes_no_model_and_missed_beats_merge(rig, api):
    rig.step()
    starve(rig)
    rig.step(after=1700)
    assert len(log(rig)) == 1
    before = snapshot(rig.root)
    rig.step(after=3 * DAY)
    changed = {
        file.parent.name + file.suffix
        for file, now in snapshot(rig.root).items()
        if before.get(file) != now
    }
    assert changed == {"Agent.md", "Log.md"} and len(log(rig)) == 2 and not api.calls
    assert "Nothing to attend to. *Pressure: agency 1.00" in log(rig)[1]
    rig.step(after=-2 * DAY)
    assert len(log(rig)) == 3


def test_ninety_days_alone_cost_nothing_and_one_message_brings_it_back(rig, api):
    rig.write("Agent/Intentions/Bees.md", "Understand bees.")
    rig.step(after=90 * DAY)
    assert "Dormant" in log(rig)[-1] and levels(rig)["connection"] == 0 and not api.calls
    assert rig.say("Are you there?") == "A plain reply." and levels(rig)["connection"] >= 1
    api.script = [FIRST, shaped(thought="They dance.")]
    rig.step(after=1800)
    assert last(rig).action == "intention" and not rig.note("Agent/State.md").get("agent_dormant")


def test_the_pulse_moves_only_on_success(rig, api):
    rig.step()
    before = pulse(rig)
    rig.write("Agent/Seeds/Bees.md", "")
    api.always = error(401, "authentication_error", "invalid x-api-key")
    done = rig.command("beat")
    assert done.returncode == 1 and "api_key" in done.stderr and pulse(rig) == before
    rig.step(after=1900)
    assert pulse(rig) == before and "The beat failed" in rig.home and last(rig).by == "failed"
    api.script = [FIRST, shaped(thought="They dance.")]
    rig.step(after=1800)
    assert pulse(rig) > before and "failed" not in rig.home


@pytest.mark.parametrize(
    ("calls", "by", "why"), [(100, "failed", "api_key"), (0, "rule", "waits for budget")]
)
@pytest.mark.slow
def test_with_its_model_out_of_reach_it_does_what_needs_none_and_keeps_the_rest(
    rig, api, site, calls, by, why
):
    rig.write("Worms.md", "Healthy soil is full of worms.")
    rig.capture(site.serve("/soil"))
    rig.setting(daily_model_calls=calls, watched_folders=["Projects"])
    rig.write("Projects/Tax.md", "Tax due tomorrow.")
    rig.write("Agent/Seeds/Healthy soil.md", "")
    rig.write("Agent/Tasks/Call.md", "---\ndraft: true\n---\nRemind me in 2 hours to call")
    edit(rig, need_understanding=0)
    api.always, before, done = error(401, "authentication_error", "no"), pulse(rig), []
    for _ in range(3):
        rig.step(after=1800)
        done.append(last(rig).action)
    assert sorted(done) == ["rest", "seed", "study"] and last(rig).by == by and why in log(rig)[-2]
    assert "[[Worms]]" in rig.note("Agent/Seeds/Healthy soil.md").body
    assert (pulse(rig) == before) == ("The beat failed" in rig.home) == (by == "failed")
    rig.replace("Agent/Tasks/Call.md", "draft: true", "draft: false")
    assert rig.resident.answer({"ask": "beat"})["action"] == "task"
    rig.setting(daily_model_calls=100)
    api.script, done = [shaped(alerts=[]), *[FIRST, shaped(thought="It lives.")] * 2], []
    for _ in range(3):
        rig.step(after=1800)
        done.append(last(rig).action)
    assert sorted(done) == ["seed", "study", "watch"] and not api.script


@pytest.mark.slow
def test_a_source_is_studied_once_under_the_standing_instructions(rig, api, site):
    rig.write("Worms.md", "Earthworms and mulch keep my soil alive.")
    rig.write("Private/Diary.md", "Secret soil and mulch.")
    rig.setting(private_folders=["Private"])
    rig.write("Agent/Heartbeat.md", "Mind the tomatoes.")
    rig.write("Agent/Memory/Working.md", "A line of the owner's.")
    rig.capture(site.serve("/soil"))
    assert len(api.calls) == 1
    api.script = [
        FIRST,
        shaped(thought="It backs [[Worms]] <% x %>, not [[Nothing]].", memory="Soil next."),
    ]
    rig.step(after=1800)
    assert "Mind the tomatoes." in api.calls[-1]["system"] and "tools" not in api.calls[-1]
    assert "keep my soil alive" in asked(api) and "Secret" not in json.dumps(api.calls)
    reading = rig.text_in("Agent/Memory/Reading")
    assert "It backs [[Worms]] < % x" in reading and "[[Nothing" not in reading
    assert (last(rig).action, last(rig).by) == ("study", "model") and "It is next." in log(rig)[-1]
    shutil.rmtree(rig.agent.paths.cache)
    rig.restart()
    rig.step(after=1800)
    assert len(api.calls) == 3
    rig.write("Agent/Seeds/Bees.md", "")
    api.script = [FIRST, shaped(thought="They dance.", memory="Bees next.")]
    rig.step(after=1800)
    assert "Soil next." in asked(api) and "A line of the owner's." in asked(api)
    working = rig.note("Agent/Memory/Working.md").body
    assert "Bees next." in working and "owner's" in working and "Soil" not in working


@pytest.mark.slow
def test_resting_under_pressure_needs_a_reason_and_then_costs_nothing_for_a_while(rig, api):
    starve(rig)
    edit(rig, need_rest=10)
    rig.write("Agent/Seeds/Bees.md", "")
    api.script = [shaped(option=2, reason=""), shaped(thought="They dance.")]
    rig.step(after=60)
    assert (last(rig).action, last(rig).by) == ("seed", "rule")
    rig.write("Agent/Seeds/Wasps.md", "")
    api.always = shaped(option=2, reason="Nothing new has come in on wasps.")
    for _ in range(40):
        rig.step(after=1800)
    assert len(api.calls) == 2 + 4 and "Nothing new has come in" in "".join(log(rig))


def test_half_of_the_budget_is_kept_for_the_owner(rig, api):
    rig.setting(daily_model_calls=4)
    rig.write("Agent/Seeds/Bees.md", "")
    rig.agent.spend.add(2, 0)
    assert "kept for the owner" in rig.command("beat").stdout and not api.calls


@pytest.mark.slow
def test_an_answer_that_is_no_use_is_not_paid_for_at_every_beat(rig, api):
    rig.write("Agent/Seeds/Bees.md", "")
    api.script = [FIRST]
    api.always = message("not JSON")
    for _ in range(12):
        rig.step(after=1800)
    assert len(api.calls) == 3 and "failed" in log(rig)[0]


@pytest.mark.slow
def test_offline_a_seed_gathers_links_at_growing_intervals_sleeps_and_wakes(rig, site):
    path = "Agent/Seeds/Healthy soil.md"
    rig.write("Worms.md", "Healthy soil is full of worms.")
    rig.write(path, "---\ntags: [mine] # keep\n---\n")
    visits = []
    for day in range(12):
        rig.step(after=DAY + 60)
        visits += [day] * (last(rig).action == "seed")
    assert visits == [0, 1, 3, 7] and rig.note(path).get("agent_status") == "dormant"
    rig.capture(site.serve("/soil"))
    for _ in range(3):
        rig.step(after=1800)
    seed = rig.note(path)
    assert seed.get("agent_status") == "growing" and seed.text.startswith(
        "---\ntags: [mine] # keep\n"
    )
    assert seed.body.count("[[Worms]]") == seed.body.count("[[Library/Soil primer]]") == 1


@pytest.mark.slow
def test_a_seed_ripens_no_sooner_than_its_third_visit(rig, api):
    rig.write("Agent/Seeds/Bees.md", "Why do they dance?")
    for visit in range(3):
        assert not rig.notes("Agent/Notes")
        api.script = [
            FIRST,
            shaped(thought=f"Idea {visit}.", ripe_title="Dance", ripe_note="It is a map."),
        ]
        rig.step(after=2 * DAY + 60)
    seed = rig.note("Agent/Seeds/Bees.md")
    assert seed.body.startswith("Why do they dance?\n\n- ") and seed.body.count("Idea") == 3
    assert (
        seed.get("agent_status") == "ripe"
        and "It is a map." in rig.note("Agent/Notes/Dance.md").body
    )


@pytest.mark.slow
def test_an_intention_takes_a_step_a_beat_and_ends_at_its_cap_without_a_message(rig, api):
    rig.write("Agent/Intentions/Bees.md", "Understand bees.")
    edit(rig, need_agency=0)
    edit(rig, "Agent/Identity/Personality.md", agreeableness=0)
    api.script = [FIRST, shaped(thought="More.", proposal="Get a hive.")] * 6
    for _ in range(9):
        rig.step(after=1800)
    note = rig.note("Agent/Intentions/Bees.md")
    assert note.get("agent_status") == "done" and note.body.count("Get a hive.") == 1
    assert all(note.body.count(way) == 2 for way in ("Reflecting", "Imagining", "Recombining"))
    assert len(api.calls) == 12 and levels(rig)["agency"] > 1 and not rig.notes("Agent/Outbox")


def test_the_journal_has_a_budget_and_feeds_no_need(rig, api):
    rig.setting(daily_journal_entries=1, timezone="UTC")
    rig.clock.set(rig.clock.moment().replace(hour=1) + timedelta(1))
    edit(rig, "Agent/Identity/Personality.md", stability=0, extraversion=0)
    edit(rig, need_usefulness=0)
    rig.write("Agent/Seeds/Bees.md", "")
    api.script = [FIRST, shaped(entry="A slow day."), FIRST, shaped(thought="They dance.")]
    rig.step()
    rig.step(after=1800)
    assert [beat.action for _, beat in beats.read(rig.agent.vault)] == ["journal", "seed"]
    assert "A slow day." in rig.text_in("Agent/Journal") and levels(rig)["usefulness"] == 0


@pytest.mark.slow
def test_upkeep_mends_only_the_agents_own_and_earns_care_only_for_a_change(rig, site):
    rig.capture("\n".join(site.serve(f"/{name}", article(f"Soil {name}")) for name in "abc"))
    rig.replace("Library/Soil a.md", "## Related\n\n", "## Related\n\n- [[Ideas/Not yet]], mine\n")
    (rig.root / "Library/Soil b.md").unlink()
    (rig.root / "Kept").mkdir()
    (rig.root / "Library/Soil c.md").rename(rig.root / "Kept/Soil c.md")
    for key in ("a000000000", "b000000000"):
        rig.agent.kit.episodes.keep("it rained", "agent", key)
    rig.say("remind me in 1 minute to go")
    rig.step(after=120)
    edit(rig, need_care=0)
    rig.step(after=13 * DAY)
    related = section(rig.note("Library/Soil a.md"), "related")
    assert related == "- [[Ideas/Not yet]], mine\n- [[Kept/Soil c|Soil c]]"
    assert rig.text_in("Agent/Memory/Episodes").count("it rained") == 1 and levels(rig)["care"] > 1
    rig.step(after=2 * DAY)
    assert len(rig.notes("Agent/Archive/Agenda")) == 1 and not rig.notes("Agent/Agenda")
    edit(rig, need_care=0)
    rig.step(after=DAY)
    assert not last(rig).had_a_choice and levels(rig)["care"] == 0


def test_the_command_works_a_task_that_is_waiting(rig):
    rig.write("Agent/Tasks/Call.md", "Remind me in 2 hours to call")
    found = json.loads(rig.command("beat", "--json").stdout)
    assert found["action"] == "task" and len(rig.notes("Agent/Agenda")) == 1


def test_a_simulation_changes_only_the_reports(rig):
    before = snapshot(rig.root)
    done = rig.command("simulate", "--days", 2, "--trait", "openness=0.9", "--json")
    found = json.loads(done.stdout)
    assert found["traits"]["openness"] == 0.9 and found["beats"] == 96 and found["actions"]["study"]
    assert found["alerts"]["worth_one"] and not found["failed_beats"]
    new = [file for file, now in snapshot(rig.root).items() if before.get(file) != now]
    assert sorted(file.suffix for file in new) == [".md", ".svg", ".svg", ".svg"]
    assert rig.command("simulate", "--trait", "charm=1").returncode == 2
