import re

import pytest

from tests.beat.test_state import edit
from tests.sleep.test_sleep import OWNER, contents, dreaming, fact, sleep
from tests.support.servers.anthropic_api import shaped
from vaultagent.app.resident import erase
from vaultagent.core.errors import NeedsOwner
from vaultagent.mind.beat.actions.upkeep import Upkeep
from vaultagent.mind.forget.removal import plan_removal
from vaultagent.mind.sleep import cursor
from vaultagent.vault.undo import Undo


def remember(rig, text):
    return re.findall(r"\^e-\w+", rig.say(f"Remember that {text}"))[0]


def memories(rig):
    return [one.text for one in cursor.every(rig.agent.kit)]


def today(rig):
    return f"Agent/Memory/Episodes/{rig.clock.now().date()}.md"


def forget(rig, wanted):
    """Returns the notes that it says still have the words."""
    erase.save(rig.agent, removal := plan_removal(rig.agent.kit, wanted))
    assert "error" not in rig.resident.answer({"ask": "forget"})
    return removal.left


def undo(rig, kind):
    undoing = Undo(rig.agent.vault, rig.agent.writer)
    undoing.revert(job := next(one for one in undoing.jobs() if one.kind == kind))
    return job


def tidy(rig):
    (offer,) = Upkeep(rig.agent.kit).options(afresh=True)
    offer.without_model()


def test_upkeep_removes_only_its_own_repeat_of_one_moment(rig):
    keep = rig.agent.kit.episodes.keep
    remember(rig, "I took my insulin")
    remember(rig, "I took my insulin")
    keep("It rained", "agent", "a000000000")
    copied = rig.note(today(rig)).text.splitlines()[-1]
    typed = "- 08:00 Fed the cat\n- 08:00 Fed the cat ^ab12cd\n"
    later = re.sub(r"\d\d:\d\d", "25:00", copied)
    rig.write(today(rig), f"{rig.note(today(rig)).text}\n{copied}\n\n{later}\n\n{typed}")
    tidy(rig)
    assert memories(rig) == 2 * ["I took my insulin"] + 2 * ["It rained"] + 2 * ["Fed the cat"]


def test_upkeep_mends_the_links_of_lessons_and_concepts(rig, api):
    blocks = [remember(rig, text) for text in ("I live in Paris", "I keep bees")]
    api.script = [dreaming(lessons=[{"text": "Be brief.", "episodes": [1, 2]}])]
    sleep(rig)
    embeds = [f"![[{today(rig)[:-3]}#{block}]]" for block in blocks]
    rig.write("Agent/Memory/Concepts/Home.md", "\n\n".join(["[[Ideas/Not yet]]", *embeds]) + "\n")
    rig.write("Agent/Memory/Episodes/Bees.md", rig.note(today(rig)).text.splitlines()[-1])
    (rig.root / today(rig)).unlink()
    tidy(rig)
    day, link = rig.clock.now().date(), f"[[Agent/Memory/Episodes/Bees#{blocks[1]}"
    assert f"Be brief. ({day}, {link}|{day}]])" in rig.text_in("Agent/Memory/Lessons")
    assert rig.text_in("Agent/Memory/Concepts") == f"[[Ideas/Not yet]]\n\n!{link}]]\n"


@pytest.mark.parametrize("by_id", [True, False])
def test_forget_leaves_other_memories_and_the_owners_paragraph_and_says_so(rig, by_id):
    block = remember(rig, "I love Paris")
    remember(rig, "I love Paris Hilton's podcast")
    rig.write(OWNER, mine := "My name is Joe. I love Paris. I am allergic to nuts.\n")
    assert OWNER in forget(rig, block if by_id else "love Paris")
    assert memories(rig) == ["I love Paris Hilton's podcast"] * by_id
    assert ("Hilton" in rig.text_in("Agent/Conversations")) == by_id
    assert rig.note(OWNER).text == mine


def test_forget_takes_a_short_memory_out_of_the_digest(rig):
    block = remember(rig, "I'm pregnant")
    sleep(rig)
    assert not forget(rig, block) and not rig.find("pregnant") and not rig.notes("Agent/Journal")


@pytest.mark.parametrize("typed", [True, False])
def test_forget_takes_the_paraphrases_that_a_sleep_made(rig, api, typed):
    rig.write(OWNER, "Eats anything.\n")
    if typed:
        rig.write(today(rig), "I have diabetes\n")
    wanted = "diabetes" if typed else remember(rig, "I have diabetes")
    remember(rig, "Ana likes tea")
    facts = [fact("Is diabetic."), fact("Ana likes tea.", 0, [2]), fact("Diabetic diet.", 1)]
    lessons = [{"text": "No diabetic jokes.", "episodes": [1]}]
    api.script = [dreaming(journal="They are diabetic.", lessons=lessons, facts=facts)]
    sleep(rig)
    assert "%%" not in rig.agent.kit.identity.prompt() and rig.notes("Agent/Proposals")
    forget(rig, wanted)
    kept = [f"{one.before(b'')} {one.hunks}" for one in rig.agent.writer.journal.entries()]
    assert "diabet" not in f"{list(contents(rig).values())} {kept}".lower()
    assert "Ana likes tea" in rig.note(OWNER).text


def test_undo_goes_around_the_owners_edits_but_never_through_one(rig, api):
    remember(rig, "Ana likes tea")
    edit(rig, need_connection=0)
    api.script = [dreaming(facts=[fact("Ana likes tea.")])]
    sleep(rig)
    need, (journal,) = "Agent/Needs/Connection.md", rig.notes("Agent/Journal")
    assert rig.note(need).get("agent_drift")
    edit(rig, need, agent_rate=2, mine="yes")
    rig.write(journal.path, f"{journal.text}\nMy remark.\n")
    (rig.root / "Agent/Needs/Care.md").unlink()
    rig.replace(OWNER, "likes tea", "loves tea")
    with pytest.raises(NeedsOwner, match="has been edited"):
        undo(rig, "sleep")
    rig.replace(OWNER, "loves tea", "likes tea")
    undo(rig, "sleep")
    after = rig.note(need)
    assert [after.get(key) for key in ("agent_rate", "mine", "agent_drift")] == ["2", "yes", ""]
    assert rig.note(journal.path).text == "My remark.\n" and "tea" not in rig.note(OWNER).text


def test_undo_names_the_beat_that_built_on_a_sleep(rig, api):
    remember(rig, "I live in Paris")
    api.script = [dreaming(new_intention="Learn Paris")]
    sleep(rig)
    edit(rig, need_agency=0)
    api.script = [shaped(option=1, reason="I want to"), shaped(thought="Hm.", memory="")]
    assert rig.resident.answer({"ask": "beat"})["action"] == "intention"
    with pytest.raises(NeedsOwner) as refusal:
        undo(rig, "sleep")
    assert undo(rig, "beat").id[:8] in str(refusal.value)
    undo(rig, "sleep")
    assert not rig.notes("Agent/Intentions")


def test_after_forget_the_other_turns_can_be_undone(rig):
    for text in ("Ana likes tea", "Bob owes me money", "Cy plays chess"):
        remember(rig, text)
    forget(rig, "Bob")
    for left in (["Ana likes tea"], []):
        undo(rig, "turn")
        assert memories(rig) == left
