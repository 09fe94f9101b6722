"""Whether the owner asks the agent to do something, judged by their words alone.

A mistake here costs a second call or some evidence. It never lets outside text act.
"""

import re

from vaultagent.mind.talk import routing
from vaultagent.text.cut import up_to_each_stop
from vaultagent.text.time_phrases import folded
from vaultagent.web import urls

_LONGEST = 400  # characters
_HOST = r"(?:[a-z\d-]+\.)+(?:[a-z]{2,}|\d+)(?::\d+)?(?:/\S*?)?"
_ADDRESS = rf"(?:https?://\S+|{_HOST})"
_BARE_ADDRESS = re.compile(rf"(?i)(?<![\w@/.:-]){_HOST}(?=[.,;:!?)]*(?:\s|$))")
_TONE = (
    r"(?:(?:in)?formal|casual|serious|friendl|warm|cold|cheerful|funn|polite|chatty|talkative|playful"
    r"|blunt|rude|stiff|seri[oa]|cercan[oa]|amable|alegre|divertid[oa]|simpatic[oa]|hablador)"
)
_AGENDA_ITEM = r"(?:reminders?|alarms?|wake-ups?|agenda|recordatorios?|avisos?|alarmas?)"
_PLAIN = re.compile(
    rf"""{routing.POLITE}(?:
      (?:(?:don't|do\ not|never|stop)\ )?call(?:ing)?\ me\ |my\ name\ is\ |from\ now\ on\b
    | (?:no\ me\ llames|llamame|llamarme|me\ llamo)\ |tuteame|tutearme|tratame\ de\b
    | (?:a\ partir\ de|desde)\ ahora\b|de\ ahora\ en\ adelante\b
    | (?:(?:don't|do\ not|no)\ )?(?:be|sound|se|ser|seas)\ (?:[\w']+\ ){{0,3}}{_TONE}
    | (?:cancel|delete|remove|drop|close|clear|move|postpone|cancela|borra|quita|elimina|anula
        |cierra|aplaza)r?\ .{{0,80}}\b{_AGENDA_ITEM}\b
    | (?:remember|note|recuerda|recordar|apuntar?|anotar?)\ (?:that|que)\ (?:i|my|we|our|yo|mis?)\b
    | (?:check|ping|comprueba|comprobar|revisar?|verificar?|mirar?(?=\ si))
        \ (?:(?:if|whether|that|si|que)\ (?:funciona\ )?)?{_ADDRESS}
        (?:\ (?:is|esta|funciona|responde|works)(?:\ \w+){{0,2}})?(?:,?\ (?:please|por\ favor))?\W*$
    )""",
    re.VERBOSE,
)
_MAY_BE_REQUEST = re.compile(
    r"\W*(?:please|por favor|(?:can|could|would|will) you|why (?:don't you|not)|how about"
    r"|(?:me |te )?(?:puedes|podrias|importa(?:ria)?)|por que no"
    rf"|(?:is|esta|funciona) (?:\w+ )?{_HOST}(?![\w.])|me \w+[ae]s\b)"
)


def is_plain(text: str) -> bool:
    """Whether the whole message asks for something that needs no source and no earlier answer."""
    if routing.is_pasted(text) or len(text) > _LONGEST:
        return False
    said = [one for one in _sentences(text) if not routing.is_small_talk(one)]
    return bool(said) and all(_PLAIN.match(_bare(one)) or _is_reminder(one) for one in said)


def may_hold_one(text: str) -> bool:
    """False for a message that only asks to be told something."""
    if routing.is_pasted(text):
        return False
    clauses = (part for one in _sentences(text) for part in re.split(r"[,;] (?=[^?¿]{12}|¿)", one))
    return any(_may_be_one(one) for one in clauses if not routing.is_small_talk(one))


def addresses_in(text: str) -> frozenset[str]:
    """The links that the owner may mean by a name such as example.org."""
    named = (found[0].rstrip("/") for found in _BARE_ADDRESS.finditer(text))
    forms = (
        f"{how}://{one}{end}" for one in named for how in ("http", "https") for end in ("", "/")
    )
    return frozenset(urls.clean(one) for one in forms if urls.is_web(one))


def _may_be_one(clause: str) -> bool:
    if routing.is_lookup(clause):
        return False
    return bool(_MAY_BE_REQUEST.match(_bare(clause))) or not routing.is_question(clause)


def _is_reminder(sentence: str) -> bool:
    asked = routing.reminder_in(sentence)
    return asked is not None and not routing.ASKS_TO_BE_TOLD.match(asked)


def _sentences(text: str) -> list[str]:
    return [one.strip() for one in up_to_each_stop(text) if one.strip()]


def _bare(text: str) -> str:
    return folded(text).replace("’", "'")
