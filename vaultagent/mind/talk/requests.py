"""Whether the owner asks the agent to do something, judged by their words alone.

A mistake here costs a second call or some evidence. It never lets outside text act.
"""

import re

from vaultagent.mind.agenda.schedule import Unclear, understand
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
    r"|blunt|rude|stiff|curious|outgoing|kind|nice|calm|patient|enthusiastic|extr[ao]vert|agreeable"
    r"|seri[oa]|cercan[oa]|amable|alegre|divertid[oa]|simpatic[oa]|hablador|curios[oa]|paciente)"
)
_AGENDA_ITEM = r"(?:reminders?|alarms?|wake-ups?|agenda|recordatorios?|avisos?|alarmas?)"
_OPENING = (
    rf"{routing.POLITE}(?:(?:i\ want|i\ need|i'd\ like|i\ would\ like)\ you\ to\ "
    r"|(?:quiero|prefiero|me\ gustaria)\ que\ )?"
)
_HENCEFORTH = (
    r"(?:from\ now\ on|going\ forward|(?:a\ partir\ de|desde)\ ahora|de\ ahora\ en\ adelante)"
)
_PLAIN = re.compile(
    rf"""{_OPENING}(?:
      (?:(?:don't|do\ not|never|stop|just)\ )?call(?:ing)?\ me\ |my\ name\ is\ |i\ go\ by\b
    | (?:(?:no\ )?me\ llames|llamame|llamarme|me\ llamo)\ |tuteame|tutearme|tratame\ de\b
    | {_HENCEFORTH}\b
    | (?:(?:don't|do\ not|no)\ )?(?:be|sound|se|ser|seas)\ (?:[\w']+\ ){{0,3}}{_TONE}
    | (?:cancel|delete|remove|drop|close|clear|move|postpone|cancela|borra|quita|elimina|anula
        |cierra|aplaza)r?\ .{{0,80}}\b{_AGENDA_ITEM}\b
    | (?:remember|note|don't\ forget|keep\ in\ mind)\ (?:that\ (?:my|our)|(?:that\ )?(?:i|we))\b
    | (?:recuerda|recuerdes|recordar|apuntar?|anotar?|no\ olvides)\ que
        \ (?:no\ )?(?:yo|mis?|me|soy|estoy|tengo|vivo|prefiero)\b
    | (?:check|ping|comprueba|comprobar|revisar?|verificar?|mirar?(?=\ si))
        \ (?:(?:if|whether|that|si|que)\ (?:funciona\ )?)?{_ADDRESS}
        (?:\ (?:is|esta|funciona|responde|works)(?:\ \w+){{0,2}})?(?:,?\ (?:please|por\ favor))?\W*$
    )""",
    re.VERBOSE,
)
# These are plain too, unless they speak of a source or an answer.
_MOSTLY_PLAIN = re.compile(
    rf"""{_OPENING}(?:
      (?:cancel|cancelar?|canceles|anular?)\ (?:the|my|el|la|lo\ del?|mis?)\b
    | (?:add|put|anade|anadir|apuntar?|pon|poner)\ .{{1,200}}
        \ (?:to|on|in|a|en)\ (?:my|the|mi|la|el)\ (?:agenda|calendar|calendario)\b
    | (?:change|make|set|update|adjust|cambiar?|cambies|actualizar?)\ (?:your|tus?|de)\ (?:body|eyes
        |colou?rs?|shape|personality|interests|identity|name|cuerpo|ojos|forma|personalidad
        |intereses|identidad|nombre)\b
    | wake\ (?:me|yourself|up)\b|despierta[mt]e\b
    | (?:stop\ (?:using|saying)|never\ (?:use|say)|deja\ de\ (?:usar|decir)|nunca\ (?:uses|digas))\b
    | (?:always|siempre)\ (?:answer|reply|write|speak|use|responde|contesta|escribe|habla|usa)
    | (?:answer|reply|write|speak|talk|use|keep|responde|contesta|escribe|habla|usa)\w*
        \ .{{1,100}}\ {_HENCEFORTH}\W*$
    )""",
    re.VERBOSE,
)
_OF_A_SOURCE = re.compile(
    r"\b(?:articles?|sources?|pages?|papers?|videos?|authors?|points?|says|said"
    r"|mention\w*|it|that|those|these|them|articulos?|fuentes?|paginas?|autora?|puntos?|dicen?"
    r"|dijiste|menciona\w*|es[aeo]|es[ao]s|this|esto|ideas?|examples?|ejemplos?"
    r"|(?:your|the) answer|respuesta)\b"
)
_ALSO_ASKS = re.compile(
    r"(?:[,;:]|\b(?:and|but|then|y|pero|luego)) (?:what|who|which|why|how|tell me|explain|summari"
    r"|compare|(?:is|are|does|did) (?:it|there|the|that|this)|dime|explica|resume|compara|cuentame)"
    r"|\w\W+¿(?!(?:vale|ok|si|puedes|podrias|me)\b)"
)
_TO_DO = re.compile(r"to |\w+[aei]r(?:[mt]e|l[aeo]s?)?\b")
_OWNERS_FACT = re.compile(
    rf"""{routing.POLITE}(?:
      i(?:'m|\ am)\ (?:an?|allergic|vegan|vegetarian|from|moving|married|\d+)\b
    | (?:i|we)(?:'ve|\ have)?\ (?:just\ |now\ |really\ )?(?:live|moved|work|prefer|hate|love|like
        |started|adopted|got\ an?)\b(?!\ (?:the|your|how|what)\b)
    | (?:my|our|mi|nuestr[oa])\ (?!question|doubt|pregunta|duda)
        (?:[\w']+\ ){{1,3}}(?:is|es|se\ llama)\b
    | (?:yo\ )?(?:soy|vivo|trabajo|prefiero|odio
        |(?:no\ )?me\ (?:gustan?|encantan?|mude|he\ mudado))\b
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
    return bool(said) and all(_is_order(one) and not _ALSO_ASKS.search(_bare(one)) for one in said)


def tells_of_owner(text: str) -> bool:
    """Whether a message is one sentence, such as "I moved to Lyon", that speaks of no source."""
    if len(text) > _LONGEST or len(_sentences(text)) > 1 or routing.is_pasted(text):
        return False
    words = _bare(text)
    return bool(_OWNERS_FACT.match(words)) and not (
        _OF_A_SOURCE.search(words) or _ALSO_ASKS.search(words)
    )


def may_hold_one(text: str) -> bool:
    """False for a message that only asks to be told something."""
    if routing.is_pasted(text):
        return False
    if any(map(_is_order, re.split(r"(?i)[.,;!?] | (?:and|then|y|luego) ", text))):
        return True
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


def _is_order(sentence: str) -> bool:
    words = _bare(sentence)
    if _PLAIN.match(words) or _is_reminder(sentence):
        return True
    return bool(_MOSTLY_PLAIN.match(words)) and not _OF_A_SOURCE.search(words)


def _is_reminder(sentence: str) -> bool:
    """Not "remind me of the author's name", which asks to be told now."""
    asked = routing.reminder_in(sentence)
    if asked is None or routing.ASKS_TO_BE_TOLD.match(asked):
        return False
    try:
        return bool(_TO_DO.match(_bare(asked))) or understand(asked, day_first=False).says_when
    except Unclear:
        return True


def _sentences(text: str) -> list[str]:
    return [one.strip() for one in up_to_each_stop(text) if one.strip()]


def _bare(text: str) -> str:
    return folded(text).replace("’", "'")
