"""The speech gate: whether a message that nobody asked for may be sent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from vaultagent.psyche.appraisal import plain

Refusal = Literal["never", "no_input", "unanswered", "routine", "not_now", "no_action", "said"]
Delay = Literal["quiet", "cooldown", "cap"]

_ROUTINE = re.compile(
    r"\b(?:all (?:is |looks )?(?:well|good|fine|quiet|clear)|heartbeat ok|just checking in"
    r"|everything (?:is|looks|seems) (?:fine|ok|okay|good|normal|in order)"
    r"|nothing (?:new|to report|to do|needs)|no (?:news|changes|action (?:is )?(?:needed|required))"
    r"|(?:ran|completed|finished) (?:normally|successfully|as usual)"
    r"|todo (?:va |esta |sigue )?(?:bien|en orden|correcto|normal)"
    r"|sin (?:novedad(?:es)?|cambios|incidencias)|nada (?:nuevo|que (?:informar|contar|hacer)))\b"
)
_BUT = re.compile(r"\b(?:but|except|however|although|pero|salvo|excepto|aunque)\b")
_SAME_MATTER, _SAME_WORDS = 0.5, 0.9


@dataclass(frozen=True)
class Remark:
    text: str
    subject: str = ""  # the input that prompted it; with none, it only starts a conversation
    version: str = ""  # of that input


@dataclass(frozen=True)
class Claims:
    """What the model says of its own message. The gate needs each, and takes none as enough."""

    matters_now: bool = True
    is_new: bool = True
    can_act: bool = True


def refusal(
    remark: Remark, claims: Claims, initiative: str, said: Sequence[Remark], unanswered: bool
) -> Refusal | None:
    """Why it is never to be sent. `unanswered` is of the last conversation that the agent began."""
    words = plain(remark.text)
    checks: dict[Refusal, bool] = {
        "never": initiative == "never",
        "no_input": not remark.subject and initiative != "social",
        "unanswered": not remark.subject and unanswered,
        "not_now": not claims.matters_now,
        "no_action": not claims.can_act,
        "routine": not words or bool(_ROUTINE.search(words) and not _BUT.search(words)),
        "said": not claims.is_new or any(_repeats(remark, earlier) for earlier in said),
    }
    return next((reason for reason, found in checks.items() if found), None)


def delay(quiet: bool, minutes_since: float, cooldown: float, today: int, cap: int) -> Delay | None:
    """Why nothing may be sent just now."""
    checks: dict[Delay, bool] = {
        "quiet": quiet,
        "cap": today >= cap,
        "cooldown": 0 <= minutes_since < cooldown,
    }
    return next((reason for reason, found in checks.items() if found), None)


def _repeats(remark: Remark, earlier: Remark) -> bool:
    """A new figure or date makes news of the same words."""
    same_subject = bool(remark.subject) and remark.subject == earlier.subject
    if same_subject and remark.version == earlier.version:
        return True
    new, old = (_telling(one.text) for one in (remark, earlier))
    if any(word.isdigit() for word in new - old):
        return False
    if same_subject:
        return len(new & old) >= _SAME_MATTER * min(len(new), len(old))
    return len(new & old) >= _SAME_WORDS * len(new | old)


def _telling(text: str) -> set[str]:
    words = plain(text).split()
    return {
        word if word.isdigit() else word.rstrip("s")[:6]
        for word in words
        if word.isdigit() or word[2:]
    }
