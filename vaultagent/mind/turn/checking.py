"""A model's text is checked against its sources, and sent back once if something fails."""

from collections.abc import Callable
from contextlib import suppress

from vaultagent.brain.errors import BrainDeclined, BrainDown
from vaultagent.brain.prompts import enclosed
from vaultagent.mind.citing.check import Check
from vaultagent.mind.turn.citations import Cited
from vaultagent.mind.turn.turn import Turn

_MOST_COMPLAINTS = 12


def checked(
    turn: Turn, text: str, again: Callable[[str], str] | None = None, top_heading: int = 3
) -> Cited:
    """`again` takes a complaint to the model and gives its new text, or "" for none."""
    check = _check(turn, text)
    if check.faults and again:
        with suppress(BrainDown, BrainDeclined):
            if (second := again(_complaint(turn, check))).strip():
                check = _check(turn, second)
    return _finished(turn, check, top_heading)


def refusing(
    turn: Turn, text: str, refusal: Callable[[str], Exception], top_heading: int = 3
) -> Cited:
    """As `checked`, for a tool's text. The first complaint of a turn is raised as its `refusal`."""
    check = _check(turn, text)
    if check.faults and not turn.sent_back:
        turn.sent_back = True
        raise refusal(f"{turn.kit.prompt('nothing_written')} {_complaint(turn, check)}")
    return _finished(turn, check, top_heading)


def _finished(turn: Turn, check: Check, top_heading: int) -> Cited:
    """A citation gets its note's title, which may be a stranger's though no model was shown it."""
    found = turn.kit.finished(check, top_heading)
    sources = filter(None, map(turn.seen.source, found.paths))
    turn.outside = turn.outside or any(one.note.is_outside for one in sources)
    return found


def _check(turn: Turn, text: str) -> Check:
    turn.seen.asked = [turn.asked]
    return Check(text, turn.seen, turn.kit.index, turn.kit.language)


def _complaint(turn: Turn, check: Check) -> str:
    faults = list(dict.fromkeys(f"- {one.render(turn.kit.language)}" for one in check.faults))
    listed = "\n".join(faults[:_MOST_COMPLAINTS])
    if any("title" in one.values for one in check.faults):
        turn.outside, listed = True, enclosed("outside", listed)
    return turn.kit.prompt("check_failed", faults=listed)
