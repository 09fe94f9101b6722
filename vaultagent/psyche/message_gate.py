"""Whether a message that nobody asked for may be sent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from vaultagent.psyche.appraisal import normalised

Refusal = Literal["never", "no_input", "unanswered", "routine", "not_now", "no_action", "said"]
Delay = Literal["quiet", "cooldown", "cap"]

_ROUTINE = re.compile(
    r"\b(?:all (?:is |looks )?(?:well|good|fine|quiet|clear)|heartbeat ok|just checking in"
    r"|everything (?:is|looks|seems) (?:fine|ok|okay|good|normal|in order)"
    r"|nothing (?:new|to report|to do|needs)|no (?:news|changes|action (?:is )?(?:needed|required))"
    r"|(?:ran|completed|finished) (?:normally|successfully|as usual)"
    r"|nothing is due|(?:dont|no) need to do anything"
    r"|(?:no|without) (?:errors?|issues?|problems?|faults?)|sin (?:errores|problemas|fallos)"
    r"|todo (?:va |esta |sigue )?(?:bien|en orden|correcto|normal)"
    r"|sin (?:novedad(?:es)?|cambios|incidencias)|nada (?:nuevo|que (?:informar|contar|hacer)))\b"
)
_CLAUSES = re.compile(r"(?i)[.,;:!?](?:\s|$)|[—–(]|\s(?:-|and|so|because|y|así que|porque)\s")
# As in "Nightly backup: all is well", but not "Call the landlord: no news".
_LEAD_IN = re.compile(r"^(?:[\w'’]+ (?!(?:the|your|al?|el|la|tu)\b)){0,2}\w+(?:[:,]| and| y) ")
# What may stand beside a routine phrase, and add nothing to it.
_MUNDANE = re.compile(
    r"\b(?:checked|looked|reviewed|ran|on track|smoothly|copied|synced|saved|passed|took|backed up"
    r"|as usual|as expected|up to date|healthy|normal(?:ly)?|fine|ok|fyi|have a|(?:will|to) (?:let"
    r"|keep)|revis(?:e|ado)|comprob(?:e|ado)|se hizo|copia(?:ron|d[oa]s?)|funcionan?|como siempre"
    r"|al dia|buen dia|te avis\w+)\b"
)
_CONCERN = re.compile(
    r"\b(?:but|except|however|although|otherwise|not|(?:is|was|has|did|ca|wo)nt|due|overdue|expir\w+"
    r"|deadline|must|pay|fail(?:ed|ing|s)|lost|missing|wrong|stopped|out of|urgent\w*"
    r"|(?:in|for|en|hace) \w+ (?:days|weeks|dias|semanas)"
    r"|pero|salvo|excepto|aunque|no (?:se|todo|funciona)|vence\w*|caduca\w*|plazo"
    r"|debes|paga|fall[oa])\b"
)
# Words that any alert may have, so that they do not tell one matter from another.
_COMMON = re.compile(
    r"the|an[dy]|you|your|for|from|with|about|that|this|which|ha[sd]|have|are|was|will|not|but|its"
    r"|him|her|them|they|still|now|once|soon|very|today|tonight|tomorrow|days?|two|before|due"
    r"|deadline|needs?|must|should|please|dont|forget|remember|reminder|waiting|pay|paid|call|send"
    r"|expires?|urgent|los|las|del|una|tus|sus|que|por|para|con|sin|sobre|est[aeo]|hay|sigue|aun"
    r"|todavia|hoy|manana|noche|dias?|dos|antes|vence|caduca|plazo|debes|tienes|necesita|olvides"
    r"|recuerda|espera(?:ndo)?|pagar?|llamar?|enviar?|urgente"
)
# A figure, or a word with a capital that is not a command ("Collect the parcel").
_NAME = re.compile(r"\d+|\b[A-ZÁÉÍÓÚÑ]\w+\b(?! (?:the|your|an?|it|el|las?|los|tus?|una?)\b)")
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
    """Why a remark is never to be sent. `unanswered` says that its last opener got no reply."""
    checks: dict[Refusal, bool] = {
        "never": initiative == "never",
        "no_input": not remark.subject and initiative != "social",
        "unanswered": not remark.subject and unanswered,
        "not_now": not claims.matters_now,
        "no_action": not claims.can_act,
        "routine": _is_routine(remark.text),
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


def outdates(remark: Remark, earlier: Remark, source: str) -> bool:
    """Whether `remark` repeats `earlier` with a new figure, and the old one has left `source`."""
    new, old = _matter(remark.text), _matter(earlier.text)
    gone = old - new - _matter(source)
    same_words = all(word.isdigit() for word in old - new)
    return remark.version != earlier.version and same_words and bool(gone)


def is_about(remark: Remark, source: str) -> bool:
    """Whether the source has all of the remark's names and figures, and half of its words."""
    words, there = _matter(remark.text), _matter(source)
    shared = len(words & there) >= max(1, _SAME_MATTER * len(words))
    return shared and _names(remark.text) <= there


def _is_routine(text: str) -> bool:
    """Whether a text has a routine phrase, and says nothing else."""
    words = normalised(text)
    if not _ROUTINE.search(words) or _CONCERN.search(_ROUTINE.sub("", words)):
        return not words
    clauses = filter(None, map(normalised, _CLAUSES.split(_LEAD_IN.sub("", text))))
    return all(_ROUTINE.search(clause) or _MUNDANE.search(clause) for clause in clauses)


def _repeats(remark: Remark, earlier: Remark) -> bool:
    """A new figure makes news of the same words, unless both come from one version of a note."""
    same_subject = bool(remark.subject) and remark.subject == earlier.subject
    reread = same_subject and remark.version == earlier.version
    new, old = _telling(remark.text), _telling(earlier.text)
    if not reread and any(word.isdigit() for word in new - old):
        return False
    if not same_subject:
        return len(new & old) >= _SAME_WORDS * len(new | old)
    if _names(remark.text) - old and _names(earlier.text) - new:
        return False
    new, old = _matter(remark.text), _matter(earlier.text)
    return not new or len(new & old) >= max(1, _SAME_MATTER * min(len(new), len(old)))


def _names(text: str) -> set[str]:
    return _matter(" ".join(_NAME.findall(text)))


def _matter(text: str) -> set[str]:
    uncommon = (word for word in normalised(text).split() if not _COMMON.fullmatch(word))
    return _telling(" ".join(uncommon))


def _telling(text: str) -> set[str]:
    words = (word for word in normalised(text).split() if word.isdigit() or word[2:])
    return {word if word.isdigit() else word.rstrip("es")[:6] for word in words}
