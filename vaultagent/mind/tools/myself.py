"""Tools with which the agent looks at itself, and changes itself within bounds."""

import json
from datetime import timedelta
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from vaultagent.brain.prompts import prompt
from vaultagent.core import anatomy
from vaultagent.insight import beats
from vaultagent.mind import identity, instrument
from vaultagent.mind.folder import title_of
from vaultagent.mind.identity import BOUNDARIES, PERSONALITY
from vaultagent.mind.tools.tool import NeedsApproval, Refused
from vaultagent.mind.turn import Turn
from vaultagent.vault import markdown, properties
from vaultagent.vault.files import BODY, Note
from vaultagent.vault.inert import inert_line, inert_value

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
    since = turn.kit.calendar.wall().date() - timedelta(days=30)
    lived = [beat for _, beat in beats.read(turn.kit.vault, since)]
    return json.dumps(instrument.coherence_of(lived))


def how_i_am_built(turn: Turn) -> str:
    """How you work inside."""
    kit = turn.kit
    folders = {"inbox": kit.vault.inbox, "library": kit.vault.library}
    web = prompt("on" if kit.browser.is_on else "off", kit.language)
    return prompt("built", kit.language, brain=kit.brain_name(), web=web, **folders)


def revise(
    turn: Turn, note: str, add: Annotated[str, Field(max_length=300)] = "", remove: str = ""
) -> str:
    """Change one line of an identity or knowledge note, named as its heading is above. `add` is a
    new sentence. `remove` is a few words of the one line that it replaces, if any."""
    found = turn.kit.identity.named(note)
    if found is None:
        raise Refused(f"The notes are: {', '.join(map(title_of, turn.kit.identity.notes()))}.")
    if not add and not remove:
        raise Refused("Give `add`, `remove` or both.")
    if found.path == BOUNDARIES and not turn.approved:
        raise NeedsApproval("propose.boundaries")
    new = [identity.sealed(f"- {inert_line(add.removeprefix('- '))}")] if add else []

    def revised(now: Note) -> str:
        lines = now.body.rstrip("\n").split("\n")
        places = [at for at, line in enumerate(lines) if remove and remove in line]
        if remove and len(places) != 1:
            raise Refused("`remove` must be words that stand in exactly one line of the note.")
        if places and not identity.is_own(lines[places[0]]) and not turn.approved:
            raise NeedsApproval("propose.owners_line")
        fresh = [line for line in new if line not in lines]
        if places:
            lines[places[0] : places[0] + 1] = fresh
        elif fresh:
            lines += fresh if lines[-1].startswith("- ") or not lines[-1] else ["", *fresh]
        body = "\n".join(lines) + "\n"
        if len(body) > max(NOTE_CHARACTERS, len(now.body)):
            raise Refused("That note is full. Replace a line that matters less.")
        return properties.with_body(now.text, body)

    turn.kit.writer.edit(found.path, revised, turn.key)
    return turn.did("did.changed", link=markdown.wikilink(found.path))


def view_personality(turn: Turn) -> str:
    """Your five traits, how far you have moved them, and your interests."""
    own, note = turn.kit.identity, turn.kit.vault.read(PERSONALITY)
    if note is None or turn.kit.vault.keeps_back(note):
        raise Refused("Your personality's note is not available.")
    moved = {trait: identity.drift(note, trait) for trait in identity.TRAITS}
    return json.dumps({"traits": own.traits(), "moved": moved, "interests": own.interests()})


def nudge_personality(turn: Turn, trait: Trait, direction: Literal["up", "down"]) -> str:
    """Move one trait a small step, when experience has earned it."""

    def nudged(note: Note) -> str:
        moved = round(identity.drift(note, trait) + (NUDGE if direction == "up" else -NUDGE), 2)
        if (
            abs(moved) > MOST_DRIFT
            or not 0 <= round(identity.number(note, trait, 0.5) + moved, 2) <= 1
        ):
            raise Refused("That trait is as far from your owner's value as it can go.")
        return properties.splice(note.text, {f"agent_drift_{trait}": moved or None})

    if not turn.kit.writer.edit(PERSONALITY, nudged, turn.key):
        raise Refused("Your personality's note is not available.")
    return turn.did("did.nudged", trait=trait, value=turn.kit.identity.traits()[trait])


def intend(turn: Turn, goal: Annotated[str, Field(min_length=1, max_length=300)]) -> str:
    """Set a goal of your own, to think through a step at a time between conversations."""
    if not (path := turn.kit.goals.add(goal, turn.key, turn.outside)):
        raise Refused("You have as many intentions open as you may.")
    return turn.did("did.intended", link=markdown.wikilink(path))


def set_interests(
    turn: Turn,
    interests: Annotated[list[Annotated[str, Field(max_length=60)]], Field(max_length=7)],
) -> str:
    """Replace the list of your interests: up to seven short topics."""
    changes = {"agent_interests": list(filter(None, map(inert_value, interests)))}
    turn.kit.writer.set_properties(PERSONALITY, changes, turn.key)
    return turn.did("did.changed", link=markdown.wikilink(PERSONALITY))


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
        return properties.splice(note.text, {f"body_{part}": new})

    if not turn.kit.writer.edit(BODY, changed, turn.key):
        raise Refused("Nothing changed: it has that value or is at its limit, or the note is gone.")
    return turn.did("did.changed", link=markdown.wikilink(BODY))
