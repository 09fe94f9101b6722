"""How much machinery a message deserves. Rules settle the plain cases, with no model."""

import re
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel

from vaultagent.brain.errors import BrainDeclined
from vaultagent.brain.model import Asked, Model, Request
from vaultagent.brain.prompts import prompt
from vaultagent.brain.shapes import ask_for
from vaultagent.core.wording import Language
from vaultagent.library.captures.find_links import links_in
from vaultagent.library.captures.link_lists import is_document
from vaultagent.text import time_phrases
from vaultagent.text.cut import up_to_each_stop
from vaultagent.text.time_phrases import folded

Route = Literal["capture", "short", "full", "task"]

POLITE = (
    r"\W*(?:(?:please|por\ favor|hey|oye|ok|okay|vale|great|genial|thanks|thank\ you|gracias|oh|ah"
    r"|and|also|y|tambien|btw|by\ the\ way|por\ cierto|(?:can|could|will|would)\ you|puedes"
    r"|podrias|me)[,.! ][,.! ¿¡]*+)*"
)
ASKS_TO_BE_TOLD = re.compile(
    r"(?i)(what|who|where|how|why|when|qué|quién|dónde|cómo|cuándo|cuál)\b"
)
_REMIND = re.compile(
    rf"{POLITE}(?:remind me|set a reminder|reminder:|recuerdame|recordarme|recuerdas(?= \w+r\b)"
    r"|avisame|avisarme|recordatorio:|pon(?:me)? un recordatorio)(?!\w)"
)
_KEEP = re.compile(
    rf"{POLITE}(?:(?:remember|note|recuerda|apunta|anota)(?: that| que|:)|(?:nota|idea|fyi):)\s*"
)
_TASK = re.compile(r"\W*(?:task|tarea|encargo):\s*")
_ASKING = re.compile(
    r"(?i)\W*(?:(?:what|who|whom|whose|which|why|how)\b|(?:when|where)(?:'s| (?:is|are|was|were|do"
    r"|does|did|will|can|should|have|has)\b)|(?:is|are|was|were|do|does|did|can|could|should|would"
    r"|will|have|has) (?:i|you|we|it|there|my|the)\b|(?:qué|quién|quiénes|cuál|cuáles|cuándo|dónde"
    r"|cómo|cuánt[oa]s?|por qué|tell me|dime|find|search|look up|show me|busca|explain|explica)\b)"
)
_LOOKUP = re.compile(
    rf"{POLITE}(?:tell me|explain|summari[sz]e|compare|describe|define|anything (?:on|about)"
    r"|(?:my )?notes (?:on|about)|i(?:'d| would)? (?:like|want|need) to know|i wonder"
    r"|(?:explica|resume|compara)r?me|explica|compara|resume (?:el|l[ao]s?|mis?|est?[aeo])"
    r"|hablame|cuentame|sum up|(?:give me )?(?:an? )?(?:summary|overview) of"
    r"|(?:(?:dame|hazme|haz) un )?resumen del?"
    r"|que (?:tengo|hay|se|sabes|dicen?|guarde|lei|he \w+do)\b.{0,30} (?:sobre|de|del)"
    r"|(?:algo|(?:mis )?notas) sobre|(?:quiero|quisiera|me gustaria) saber|me pregunto)\b"
)
_BEFORE_A_SUBJECT = re.compile(
    rf"{POLITE}(?:(?:tell me|anything|(?:my )?notes|what (?:do|have) (?:i|you|we) (?:have|know|got"
    r"|read|saved)|what did i (?:save|read)) (?:on|about)"
    r"|(?:hablame|cuentame|algo|(?:mis )?notas|que (?:tengo|hay|se|sabes"
    r"|guarde|lei|he \w+do)(?: \w+do)?) (?:sobre|acerca de|del?)) "
)
_NOTE = "article|essay|paper|post|page|note|video|pdf|source|articulo|ensayo|pagina|nota|fuente"
_WHAT_A_NOTE_SAYS = re.compile(
    rf"{POLITE}(?:(?:tell me )?what (?:does |did )?(?:the|that|my) (?P<name>.{{0,60}}?)(?:{_NOTE})"
    r"(?: (?:that )?i (?:saved|read))?(?: (?:on|about)(?P<subject> .{1,60}?))? says? (?:on|about)"
    rf"|que (?:dice|decia) (?:el|la|mi|es[ea]) (?:{_NOTE})(?: que (?:guarde|lei))? (?:sobre|del?)) "
)
_SMALL_TALK = re.compile(
    r"(?:\W*(?:hi|hello|hey|there|thanks|thank you|ok|okay|bye|good (?:morning|evening|night)|great"
    r"|hola|buen[oa]s(?: dias| tardes| noches)?|(?:muchas )?gracias|vale|adios|genial)\b)*\W*"
)
_FORWARDED = re.compile(
    r"(?im)^[^\w\n]*(?:(?:begin )?forwarded message|mensaje reenviado|(?:from|de): .*@)"
)
_LONG = 4_000  # characters; so much was pasted, not said


class _Sorted(BaseModel):
    route: Route


def is_question(text: str) -> bool:
    words = re.sub(r"https?://\S+?(?=\??(\s|$))", "", text)
    return bool(re.search(r"[?¿？]", words) or _ASKING.match(words))


def is_lookup(text: str) -> bool:
    """Whether a message asks to be told something, though not as a question."""
    return bool(_LOOKUP.match(folded(text[:200]).replace("’", "'")))


def subject_of(text: str) -> str:
    """The text less an opening such as "tell me about", whose words would only mislead a search."""
    opening = folded(text[:200])
    if found := _WHAT_A_NOTE_SAYS.match(opening):
        which = (text[slice(*found.span(part))] for part in ("name", "subject") if found[part])
        return " ".join([*map(str.strip, which), text[found.end() :]])
    found = _BEFORE_A_SUBJECT.match(opening)
    return text[found.end() :] if found else text


def is_small_talk(text: str) -> bool:
    return len(text) < 60 and bool(_SMALL_TALK.fullmatch(folded(text)))


def is_pasted(text: str) -> bool:
    """Such a message may be a stranger's words, though the owner sent it."""
    if len(text) >= _LONG or _FORWARDED.search(text):
        return True
    return is_document(text, indented_code=False)


def reminder_in(text: str) -> str | None:
    """The text less its "remind me", which stands first or after the time."""
    if (found := after_opening(text, "remind")) is not None:
        return found
    if later := re.search(r"(?<= )(?:remind me|recuerdame|avisame)\b", folded(text[:80])):
        with suppress(ValueError):
            if not time_phrases.read(text[: later.start()]).rest:
                return text[: later.start()] + text[later.end() :]
    return None


def after_opening(text: str, kind: Literal["remind", "keep", "task"]) -> str | None:
    """What follows "remind me", "remember that" or "task:", if the text starts so."""
    found = {"remind": _REMIND, "keep": _KEEP, "task": _TASK}[kind].match(folded(text[:200]))
    return text[found.end() :].strip() if found else None


def by_rule(text: str) -> Route | None:
    if after_opening(text, "task"):
        return "task"
    if is_question(text) if len(text) < _LONG else _long_one_asks(text):
        return "full"
    if after_opening(text, "keep") or is_pasted(text) or links_in(text):
        return "capture"
    if is_lookup(text):
        return "full"
    return "short" if is_small_talk(text) else None


def _long_one_asks(text: str) -> bool:
    """Whether a long message asks something at either end, around what the owner has pasted."""
    if after_opening(text, "keep"):
        return False
    paragraphs = [one for one in re.split(r"\n[ \t]*\n", text) if one.strip()] or [""]
    last_sentence = "".join(list(up_to_each_stop(text.strip()))[-1:])
    ends = (text[:200], text[-200:], paragraphs[0], paragraphs[-1], last_sentence)
    return any(map(is_question, ends))


def by_model(model: Model, text: str, language: Language) -> Route:
    """Ask the model for a route. In doubt it is a full turn, which can do anything."""
    system = prompt("classify", language)
    request = Request(system, (Asked(text),), effort="low", tokens=1000)
    try:
        return ask_for(model, request, _Sorted).route
    except BrainDeclined:
        return "full"
