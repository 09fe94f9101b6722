"""Tools with which the agent looks at itself, and changes itself within bounds."""

import json
from datetime import timedelta
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from vaultagent.core import anatomy
from vaultagent.core.wording import Message
from vaultagent.mind.character import identity
from vaultagent.mind.character.identity import BOUNDARIES, PERSONALITY
from vaultagent.mind.report import measure
from vaultagent.mind.tools.tool import NeedsApproval, Refused
from vaultagent.mind.turn.difference import Difference, of_lines, of_property
from vaultagent.mind.turn.turn import Turn
from vaultagent.vault.layout import BODY
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.authors import of_model_line, visible
from vaultagent.vault.markup.inert import inert_value
from vaultagent.vault.markup.stretches import unescaped
from vaultagent.vault.note import Note, number

NOTE_CHARACTERS = 3_000
NUDGE, MOST_DRIFT = 0.05, 0.15

Trait = Literal["openness", "conscientiousness", "extraversion", "agreeableness", "stability"]
Part = Literal[
    "shape",
    "radius",
    "core",
    "accent",
    "outline",
    "eyes",
    "eye_size",
    "eye_spacing",
    "breath_seconds",
    "blink_seconds",
    "pleasure_gain",
    "arousal_gain",
    "dominance_gain",
]


def look_at_myself(turn: Turn) -> str:
    """Your live state: needs, mood, body, queue, tasks, spend, and your machine's load."""
    return json.dumps(turn.kit.look())


def my_coherence(turn: Turn) -> str:
    """Of last month's beats, the share that answered your most pressing need, beside chance."""
    since = turn.kit.owner_time.wall().date() - timedelta(days=30)
    lived = [beat for _, beat in turn.kit.inner_state.beats_since(since)]
    return json.dumps(measure.coherence_of(lived))


def how_i_am_built(turn: Turn) -> str:
    """How you work inside."""
    kit = turn.kit
    folders = {"inbox": kit.vault.inbox, "library": kit.vault.library}
    web = kit.prompt("on" if kit.web.is_on else "off")
    return kit.prompt("built", brain=kit.brain_name(), web=web, **folders)


def revise(
    turn: Turn, note: str, add: Annotated[str, Field(max_length=300)] = "", remove: str = ""
) -> str:
    """Change one line of an identity or knowledge note, named as its heading is above. `add` is a
    new sentence. `remove` is a few words of the one line that it replaces, if any."""
    found = turn.kit.identity.named(note)
    if found is None:
        raise Refused(f"The notes are: {', '.join(one.stem for one in turn.kit.identity.notes())}.")
    if not add and not remove:
        raise Refused("Give `add`, `remove` or both.")
    new = [identity.sealed(f"- {of_model_line(add.removeprefix('- '))}")] if add else []

    def revised(now: Note) -> str:
        lines = now.body.split("\n")
        old = [line for line in lines if remove and remove in f"{line}\n{unescaped(line)}"]
        if remove and len(old) != 1:
            raise Refused("`remove` must be words that stand in exactly one line of the note.")
        fresh = [line for line in new if line in old or line not in lines]
        change = of_lines(now.path, old, fresh)
        if len(change.applied_to(now)) - len(now.text) > max(0, NOTE_CHARACTERS - len(now.body)):
            raise Refused("That note is full. Replace a line that matters less.")
        why = ""
        if now.path == BOUNDARIES:
            why = "propose.boundaries"
        elif old and not identity.is_own(old[0]):
            why = "propose.owners_line"
        return _unless_proposed(turn, now, change, why)

    turn.kit.writer.edit(found.path, revised, turn.key)
    return turn.add_receipt("did.changed", link=markdown.wikilink(found.path))


def view_personality(turn: Turn) -> str:
    """Your five traits, how far you have moved them, and your interests."""
    own, note = turn.kit.identity, turn.kit.notes.read(PERSONALITY)
    if note is None:
        raise Refused("Your personality's note is not available.")
    moved = {trait: identity.drift(note, trait) for trait in identity.TRAITS}
    return json.dumps({"traits": own.traits(), "moved": moved, "interests": own.interests()})


def nudge_personality(turn: Turn, trait: Trait, direction: Literal["up", "down"]) -> str:
    """Move one trait a small step, when experience has earned it."""

    def nudged(note: Note) -> str:
        moved = round(identity.drift(note, trait) + (NUDGE if direction == "up" else -NUDGE), 2)
        if abs(moved) > MOST_DRIFT or not 0 <= round(number(note, trait, 0.5) + moved, 2) <= 1:
            raise Refused("That trait is as far from your owner's value as it can go.")
        old = turn.kit.identity.traits()[trait]
        new = round(number(note, trait, 0.5) + moved, 2)
        remark = Message("difference.moves", trait=Message(f"trait.{trait}"), old=old, new=new)
        change = of_property(note, f"agent_drift_{trait}", moved or None)
        return _unless_proposed(turn, note, change, remark=remark)

    if not turn.kit.writer.edit(PERSONALITY, nudged, turn.key):
        raise Refused("Your personality's note is not available.")
    value = turn.kit.identity.traits()[trait]
    return turn.add_receipt("did.nudged", trait=Message(f"trait.{trait}"), value=value)


def intend(turn: Turn, goal: Annotated[str, Field(min_length=1, max_length=300)]) -> str:
    """Set a goal of your own, to think through a step at a time between conversations."""
    if not (path := turn.kit.intentions.add(goal, turn.key, turn.outside)):
        raise Refused("You have as many intentions open as you may.")
    return turn.add_receipt("did.intended", link=markdown.wikilink(path))


def set_interests(
    turn: Turn,
    interests: Annotated[list[Annotated[str, Field(max_length=60)]], Field(max_length=7)],
) -> str:
    """Replace the list of your interests: up to seven short topics."""
    topics = list(filter(None, (inert_value(visible(one)) for one in interests)))

    def changed(note: Note) -> str:
        return _unless_proposed(turn, note, of_property(note, "agent_interests", topics))

    turn.kit.writer.edit(PERSONALITY, changed, turn.key)
    return turn.add_receipt("did.changed", link=markdown.wikilink(PERSONALITY))


def change_body(turn: Turn, part: Part, value: Annotated[str, BeforeValidator(str)]) -> str:
    """Change how you look. `value` is a number, "more", "less", a #hex colour or a shape."""

    def changed(note: Note) -> str:
        if note.problem:
            raise Refused("Your body's note is broken, and your owner has been told.")
        typed = value
        if typed in ("more", "less") and part in anatomy.NUMBERS:
            _, least, most = anatomy.NUMBERS[part]
            step = max(1, round((most - least) / 6)) * (1 if typed == "more" else -1)
            typed = str(min(most, max(least, anatomy.body_of(note.get).numbers[part] + step)))
        if (new := anatomy.checked(part, typed)) is None:
            raise Refused(f"`{part}` can be {anatomy.allowed(part)}.")
        return _unless_proposed(turn, note, of_property(note, f"body_{part}", new))

    if not turn.kit.writer.edit(BODY, changed, turn.key):
        raise Refused("Nothing changed: it has that value or is at its limit, or the note is gone.")
    return turn.add_receipt("did.changed", link=markdown.wikilink(BODY))


def _unless_proposed(
    turn: Turn, note: Note, change: Difference, why: str = "", remark: Message | None = None
) -> str:
    """The note's new text, if there is no reason `why` the owner must approve it first."""
    text = change.applied_to(note)
    if text != note.text and (why or turn.outside):
        if turn.kit.notes.is_withheld(note.path):  # a proposal would quote it
            raise Refused("That note is not available.")
        raise NeedsApproval(why or "propose.after_outside", change, remark)
    return text
