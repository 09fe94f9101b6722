"""What a sleep does to the body: a drift toward the dominant diet, and the next stage.

The drift has properties of its own, so the owner's palette and shape stay as the anchor.
"""

import colorsys
from datetime import timedelta

from vaultagent.core import anatomy
from vaultagent.core.anatomy import Body, Rgb
from vaultagent.core.cache import digest
from vaultagent.mind.body.diet import Diet
from vaultagent.mind.sleep.plan import SleepPlan
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.vault.layout import BODY
from vaultagent.vault.markup.inert import inert_line, inert_value
from vaultagent.vault.note import number

_STEP = 0.08
_DOMINANT = 3  # sources
# For each stage: the days that it has lived, and the sources and turns that it has had.
_NEEDED = {"newborn": (0, 0), "young": (7, 10), "grown": (60, 100), "elder": (365, 1000)}


def grow(kit: Kit, diet: Diet, plan: SleepPlan) -> None:
    note = unscreened(kit.notes).read(BODY)
    if note is None or note.problem:
        return
    change, body, today = plan.of(BODY), anatomy.body_of(note.get), kit.owner_time.today()
    change.apart = False
    topic, count = next(iter(diet.counts().items()), ("", 0))
    if count >= _DOMINANT:
        change.values |= _drifted(body, topic) | {"body_drift_topic": inert_value(topic)}
        if note.get("body_drift_topic") != inert_value(topic):
            color = anatomy.hexadecimal(_look_of(topic)[0])
            why = kit.say("body.drifts", topic=inert_line(topic), count=count, color=f"`{color}`")
            change.lines.append(f"- {today}: {why}")

    state, stages = kit.inner_state.now().note, list(_NEEDED)
    born = kit.owner_time.read(state.get("agent_born"))
    age = kit.owner_time.now() - born if born else timedelta()
    fed = len(diet.sources()) + int(number(state, "agent_turns"))
    earned = [one for one, (days, had) in _NEEDED.items() if age >= timedelta(days) and fed >= had]
    # Each stage is reached once, so one that the owner has set back stays.
    if earned[1:] and note.get("agent_reached") not in stages[len(earned) - 1 :]:
        change.values["agent_reached"] = stage = earned[-1]
        if stages.index(stage) > stages.index(body.stage):
            change.values["body_stage"] = stage
            name = kit.say(f"body.{stage}")
            why = kit.say("body.grew", stage=name, days=age.days, count=fed)
            change.lines.append(f"- {today}: {why}")


def _drifted(body: Body, topic: str) -> dict[str, float | str]:
    color, ripple, stretch = _look_of(topic)
    aims = {"drift": anatomy.NUMBERS["drift"][2], "drift_ripple": ripple, "drift_stretch": stretch}
    now = body.numbers
    moved = {part: now[part] + _STEP * (aim - now[part]) for part, aim in aims.items()}
    # The new colour's share of the tint: all of it at first, and one step once the tint is full.
    color = anatomy.dye(body.colors["drift_color"], color, _STEP * aims["drift"] / moved["drift"])
    numbers = {f"body_{part}": round(value, 3) for part, value in moved.items()}
    return {**numbers, "body_drift_color": anatomy.hexadecimal(color)}


def _look_of(topic: str) -> tuple[Rgb, float, float]:
    """Any topic in any language has a look, and always the same: a colour, ripple and stretch."""
    hue, ripple, stretch = (byte / 255 for byte in bytes.fromhex(digest(topic))[:3])
    red, green, blue = (255 * part for part in colorsys.hls_to_rgb(hue, 0.62, 0.75))
    return (red, green, blue), ripple, 2 * stretch - 1
