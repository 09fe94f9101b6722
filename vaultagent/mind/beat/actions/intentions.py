"""Agent/Intentions: the agent's own goals. Each note is the scratchpad on which it pursues one."""

from functools import partial

from vaultagent.mind.beat import dated_lines
from vaultagent.mind.beat.ask_model import BeatModel, Thought
from vaultagent.mind.beat.option import Done, Option
from vaultagent.mind.character import intentions
from vaultagent.mind.talk.context import NOT_RECALLED
from vaultagent.mind.tasks.research import gather
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.long_queries import found_for
from vaultagent.psyche.appraisal import Appraisal
from vaultagent.search.filters import Filters
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import clipped
from vaultagent.vault.layout import INTENTIONS
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import link_or_name
from vaultagent.vault.note import Note, number

MOST_STEPS = 6  # of one intention, and of all together in a day

_WAYS = ("reflect", "imagine", "recombine")


class _Step(Thought):
    thought: str
    finished: bool = False
    proposal: str = ""


def options(kit: Kit) -> list[Option]:
    today, notes = f"- {kit.owner_time.today()} ", kit.intentions.folder.notes()
    if sum(note.body.count(today) for note in notes) >= MOST_STEPS:
        return []
    found = []
    for note in kit.intentions.open(intentions.MOST_OPEN):
        if dated_lines.topic_of(note):
            found.append(Option("intention", note.path, partial(_step, kit, note)))
            if number(note, "agent_steps") == 1:
                deeper = partial(_step, kit, note, research=True)
                found.append(Option("research", note.path, deeper))
    return found


def _step(kit: Kit, note: Note, beat_model: BeatModel, research: bool = False) -> Done:
    topic = dated_lines.topic_of(note)
    steps = max(0, int(number(note, "agent_steps"))) + 1
    way = "research" if research else _WAYS[(steps - 1) % len(_WAYS)]
    found = ""
    if research:
        beat_model.turn.outside = note.holds_outside_text
        found = gather(beat_model.turn, beat_model.model, "", dated_lines.shown_topic(kit, note))
    elif way == "recombine":
        filters = Filters(without=(*NOT_RECALLED, INTENTIONS))
        hits = found_for(topic, lambda query: kit.recall.find(query, filters, 3))[:3]
        kit.recall.used(hits)
        found = "\n\n".join(
            f"{link_or_name(hit.path)}\n{clipped(without_markup(hit.text), 450)}" for hit in hits
        )
    task = kit.prompt("beat_step", way=kit.prompt(f"way_{way}"), step=steps, most=MOST_STEPS)
    outside = bool(found) or note.holds_outside_text
    material = f"{dated_lines.shown(kit, note)}\n\n{found}".strip()
    step = beat_model.ask(task, material, _Step, outside)
    finished = step.finished or steps >= MOST_STEPS
    line = f"*{kit.say(f'way.{way}')}:* {beat_model.line(step.thought)}"
    if proposal := beat_model.line(step.proposal) if finished else "":
        line += f" **{kit.say('beat.proposal')}** {proposal}"
    status = "done" if finished else "open"
    changes: properties.Changes = {"agent_steps": steps, "agent_status": status}
    dated_lines.add(kit, note, line, beat_model.turn.outside, changes)
    key = f"intention {note.path} {steps}"
    if proposal:
        felt = Appraisal(congruence=0.5, agency="self")
        kit.inner_state.record_receipt(key, "proposal", felt=felt)
    else:
        kit.inner_state.learn(key, research and kit.linked(found).paths)
    told = "beat.intention_done" if finished else "beat.intention_step"
    return Done(kit.say(told, link=link_or_name(note.path), step=steps))
