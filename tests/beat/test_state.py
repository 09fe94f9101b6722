import json
import shutil

import pytest

from tests.support.servers.anthropic_api import message, shaped, using
from vaultagent.vault.markup import properties

STATE = "Agent/State.md"


def levels(rig):
    return dict(rig.agent.kit.inner_state.now().inner.levels)


def mood(rig):
    return rig.agent.kit.inner_state.now().inner.mood


def edit(rig, path=STATE, **changes):
    rig.agent.vault.require()
    rig.write(path, properties.splice(rig.note(path).text, changes))


def starve(rig):
    edit(rig, **{f"need_{name}": 0 for name in levels(rig)})


def risen(rig):
    return {name for name, level in levels(rig).items() if level >= 1}


def test_each_need_rises_only_on_its_own_receipt(rig, site, api):
    starve(rig)
    api.script = [message("I have finished, refused and tidied a great many things.")]
    rig.say("What have you done?")
    assert risen(rig) == {"connection"}
    starve(rig)
    rig.capture(site.serve("/soil"))
    assert risen(rig) == {"understanding", "usefulness"}
    starve(rig)
    rig.capture(f"again {site.base}/soil", "Again.md")
    rig.agent.outbox.tell("Hello", "Into the void.", "one")
    assert not risen(rig)
    api.script = [shaped(decision="decline", message="I cannot buy things.", title="", find_out=[])]
    rig.write("Agent/Tasks/Buy a horse.md", "A brown one.")
    rig.once()
    assert risen(rig) == {"agency"}
    starve(rig)
    rig.clock.advance(6 * 3600)
    assert risen(rig) == {"rest"}


def test_a_receipt_counts_once_across_a_restart(rig):
    starve(rig)
    rig.agent.kit.inner_state.record_receipt("a note", "finished")
    once = levels(rig)
    rig.restart()
    rig.agent.kit.inner_state.record_receipt("a note", "finished")
    assert levels(rig) == once and once["usefulness"] >= 1


def test_a_hand_edit_is_obeyed_and_no_other_level_moves_for_it(rig):
    before = levels(rig)
    rig.clock.advance(86_400)
    edit(rig, need_care="2,5", need_agency=99, need_usefulness="lots", mood_pleasure=-0.9)
    rig.step()
    state = rig.note(STATE).properties
    assert (state["need_care"], state["need_agency"], state["mood_pleasure"]) == (2.5, 10, -0.9)
    assert (state["need_usefulness"], state["mood"]) == (before["usefulness"] - 2, "low")
    edit(rig, mood="Alegre")
    rig.step(after=1800)
    assert rig.note(STATE).get("mood") == "cheerful"


def test_many_small_steps_end_where_one_long_one_does(rig):
    edit(rig, mood_pleasure=0.5)
    rig.agent.kit.inner_state.save("test")
    kit, start = rig.agent.kit, rig.agent.kit.inner_state.now()
    for _ in range(100):
        rig.clock.advance(60)
        kit.inner_state.save("test")
    leapt = start.inner.after(6000, start.needs, kit.inner_state.baseline_mood(start.traits))
    assert mood(rig) == pytest.approx(leapt.mood) and levels(rig) == pytest.approx(leapt.levels)


def test_needs_can_be_retuned_deleted_and_added(rig, site):
    edit(rig, "Agent/Needs/Connection.md", agent_rate=0)
    edit(rig, "Agent/Needs/Agency.md", agent_rate="fast")
    (rig.root / "Agent/Needs/Care.md").unlink()
    rig.write(
        "Agent/Needs/Buen hacer.md", "---\nagent_rate: 5\nagent_satisfied_by: Finished\n---\n"
    )
    rig.restart()
    rig.step()
    rig.step(after=86_400)
    assert levels(rig) == {"agency": 4, "buen_hacer": 2, "connection": 7, "rest": 10} | {
        "understanding": 4.5,
        "usefulness": 5,
    }
    assert "need_care" not in rig.note(STATE).text and "agent_rate must be a number" in rig.home
    rig.capture(site.serve("/soil"))
    assert levels(rig)["buen_hacer"] > 3


def test_praise_and_reproach_move_the_mood_which_colours_the_next_reply(rig, api):
    rig.replace("Agent/Lexicon.md", "spot on", "spot on, chapeau")
    calm = mood(rig).pleasure
    rig.say("Chapeau!")
    assert "gratitude" in api.calls[-1]["messages"][-1]["content"]
    rig.clock.advance(3600)
    pleased = mood(rig).pleasure
    rig.say("You are useless.")
    rig.clock.advance(3600)
    assert mood(rig).pleasure < pleased and calm < pleased


def test_the_model_can_appraise_and_its_figures_are_bounded(rig, api):
    rig.setting(appraisal="model")
    api.script = [shaped(novelty=0, congruence=0, coping=1, approval=-40, caused_by_you=True)]
    rig.say("Oh, marvellous. Again?")
    assert rig.note(STATE).get("agent_emotion") == "shame"
    assert rig.agent.kit.inner_state.now().inner.emotions["shame"] <= 1


def test_a_task_that_fails_is_felt_and_the_worst_state_blocks_no_task(rig, site):
    rig.write("Agent/Tasks/Read.md", f"{site.base}/gone")
    rig.once()
    assert rig.note(STATE).get("agent_emotion") == "frustration"
    starve(rig)
    edit(rig, mood_pleasure=-1, mood_arousal=-1, mood_dominance=-1)
    rig.write("Agent/Tasks/Keep.md", site.serve("/soil"))
    rig.once()
    assert rig.note("Agent/Tasks/Keep.md").get("agent_status") == "done"
    assert "pride" in rig.agent.kit.inner_state.now().inner.emotions


def test_a_state_note_of_the_first_format_opens_whole(rig):
    old = "---\nagent_format: 1\nagent_turns: 7 # mine\n---\nMy remark.\n"
    rig.write(STATE, old)
    assert rig.command("beat").returncode == 0
    status = json.loads(rig.command("status", "--json").stdout)
    assert len(status["needs"]) == 6 and status["turns"] == 7 and status["pulse"] and status["mood"]
    assert "7 # mine\n" in rig.note(STATE).text and "My remark.\n" in rig.note(STATE).text


def test_intentions_are_capped(rig, api):
    for number in range(4):
        api.script = [using(("intend", {"goal": f"Understand thing {number}"}))]
        rig.say("What will you think about?")
    assert len(rig.notes("Agent/Intentions")) == 3 and api.results[0]["is_error"]


def test_a_deleted_state_note_comes_back_but_not_in_a_vault_that_is_gone(rig):
    rig.step()
    (rig.root / STATE).unlink()
    rig.step(after=1900)
    assert rig.note(STATE).get("agent_format") == "1" and rig.note(STATE).get("agent_pulse")
    assert "made it anew" in rig.text_in("Agent/Log")
    shutil.rmtree(rig.root / "Agent")
    rig.agent.kit.inner_state.record_receipt("a note", "finished")
    assert not (rig.root / "Agent").exists()


def test_a_typo_in_the_state_note_is_reported_with_its_name(rig):
    rig.replace(STATE, "need_care: 7.0", "need_care: [3")
    assert STATE in rig.resident.answer({"ask": "beat"})["text"]
    (problem,) = json.loads(rig.command("status", "--json").stdout)["problems"]
    assert problem["path"] == STATE and "need_care: [3" in rig.note(STATE).text


def test_a_value_that_cannot_be_obeyed_is_logged_once_with_what_is_allowed(rig):
    edit(rig, mood="happy", need_care="high")
    rig.step()
    rig.step(after=1900)
    log = rig.text_in("Agent/Log")
    assert log.count("“happy”") == log.count("“high”") == 1
    assert "from 0 to 10" in log and "cheerful" in log


def test_a_renamed_need_keeps_its_level_and_a_copy_starts_afresh(rig):
    edit(rig, need_care=1, need_agency=2)
    rig.agent.kit.inner_state.save("test")
    folder = rig.root / "Agent/Needs"
    (folder / "Care.md").rename(folder / "Tidiness.md")
    shutil.copy(folder / "Agency.md", folder / "Will.md")
    rig.agent.kit.inner_state.save("test")
    state = rig.note(STATE).properties
    assert [state.get(f"need_{name}") for name in ("care", "tidiness", "will")] == [None, 1, 6]
