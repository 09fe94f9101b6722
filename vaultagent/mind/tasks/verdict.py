"""Whether what a model wrote is a result, or only says that there is none."""

import re
from typing import Literal

from vaultagent.text.cut import up_to_each_stop
from vaultagent.text.time_phrases import folded

Lack = Literal["empty", "unable"]

_TEXTS = (
    r"(?:essay|report|summary|note|text|task|request|piece|article|draft|revision|comparison"
    r"|answer|result|ensayo|informe|resumen|nota|texto|tarea|encargo|articulo|peticion|solicitud"
    r"|revision|comparacion|respuesta)"
)
_MATERIAL = (
    r"(?:findings?|sources?|notes?|passages?|materials?|vault|context|excerpts?|documents?|search"
    r"|information|evidence|hallazgos?|fuentes?|notas?|pasajes?|material(?:es)?|boveda|contexto"
    r"|fragmentos?|documentos?|busqueda|informacion|datos)"
)
_CANNOT = (
    r"(?:can ?not|can't|could ?n[o']t|(?:un|n't be |n't |not |not be )able to|won't|will not"
    r"|not (?:in a position|possible) to|impossible to|no way to|have no way to)"
)
_DOING = (
    r"(?:write|complete|produce|draft|provide|create|generate|compose|do|help|assist|fulfil+|comply"
    r"|answer|summari[sz]e|compare|revise|proceed|continue|deliver|prepare|carry out|finish|make"
    r"|shorten|translate|add|give|put together)"
)
_HACER = (
    r"(?:escribir|redactar|completar|hacer|realizar|elaborar|generar|crear|producir|ayudar|cumplir"
    r"|responder|resumir|comparar|revisar|preparar|proporcionar|ofrecer|continuar|llevar a cabo"
    r"|acortar|traducir|anadir|atender)"
)
_OBJETO = r"(?:l[oae]|te|[^\w ]|$| (?:est[eoa]|es[eoa]|el|la|lo|una?|tu|su|con|a|nada|ningun\w*)\b)"
_REFUSAL = re.compile(
    rf"\b(?:i|we|it)(?:'m|'s|'re| am| is| are| was| were)? ?(?:\w+ ){{0,2}}?{_CANNOT} (?:\w+ )?"
    rf"{_DOING}(?:\W*$| (?:this|that|the|an?|it|you|your|with|what|any\w*|these|them|such|one)\b)"
    rf"|^\W*(?:unable to|cannot|can't|could not) {_DOING}\b"
    rf"|\b(?:this|it|{_TEXTS})(?: \w+)? {_CANNOT} be (?:written|done|completed|produced|answered"
    r"|made|fulfilled|drafted|revised|carried out)\b"
    r"|\bi (?:must|have to|will have to) (?:decline|refuse)|\bi decline\b|\bas an ai\b"
    rf"|\b(?:not|n't|no|too little|insufficient)\b[^.]{{0,60}}\bto {_DOING} (?:\w+ ){{1,3}}{_TEXTS}"
    r"|\bno (?:\w+ ){0,2}?(?:puedo|podemos|pude|he podido|se puede|se pudo|se ha podido|podre"
    rf"|(?:es|fue|ha sido|resulta|sera) posible|soy capaz de|voy a poder) {_HACER}{_OBJETO}"
    rf"|\b{_TEXTS} (?:\w+ )?no (?:puede|pudo|ha podido) (?:{_HACER}se|ser)\b"
    rf"|\b(?:imposible|incapaz de) {_HACER}{_OBJETO}|\b(?:debo|tengo que) (?:rechazar|declinar)"
    rf"|\b(?:no|insuficientes?|faltan?)\b[^.]{{0,60}}\bpara {_HACER} (?:\w+ ){{1,2}}{_TEXTS}"
)
_GAP = re.compile(
    rf"\b{_MATERIAL}\b[^.]{{0,60}}(?:(?:not|n't) (?:\w+ )?(?:contain|include|provide|say|mention"
    r"|cover|address|offer|have|hold|discuss|support|enough|sufficient|available|found|yield|return)"
    r"|\b(?:is|are|was|were|came back|came up) (?:empty|insufficient|missing|unavailable|silent)"
    r"|\blacks?\b|\b(?:no|nothing|only metadata)\b)"
    rf"|\b(?:no|not enough|insufficient|none of the|n't enough|lack of) (?:\w+ ){{0,2}}"
    rf"{_MATERIAL}\b"
    rf"|\b(?:i|we)\b[^.]{{0,20}}(?:{_CANNOT}|did ?n[o']t|do ?n[o']t|failed to) (?:find|locate"
    r"|access|open|read|see|have (?:access|enough|any|the|sufficient))"
    r"|\b(?:found|have|is|there's) nothing\b|\bnothing (?:\w+ ){0,4}(?:found|relevant|vault|notes)"
    r"|^\W*(?:n/?a|none|nothing|no (?:results?|data|content)|not found|unknown|nada|ninguno)\W*$"
    r"|\bno (?:\w+ ){0,2}?(?:encontr|encuentr|hall[eoa]|dispon|tengo (?:acceso|suficiente))"
    rf"|\b(?:no (?:hay|tengo|existen?|cuento con)|sin|faltan?|carezco de|ninguna de las)"
    rf" (?:\w+ ){{0,2}}(?:{_MATERIAL}|nada|resultados)\b"
    rf"|\b{_MATERIAL}\b[^.]{{0,60}}(?:\bno (?:\w+ )?(?:contien|inclu|dic|mencion|aport|ofrec|trat"
    r"|habl|bast|permit|cubr|suficient)|\bvaci[oa]s?\b|\binsuficientes?\b|\bcarecen?\b)"
)
_COURTESY = re.compile(
    r"^\W*(?:(?:i'm |i am )?(?:sorry|afraid)|i apologi[sz]e|sure\W*$|sure[,!]|certainly\W*$|ok\W*$"
    r"|okay\W*$|done\W*$|of course\W*$|here(?: is|'s| are) (?:the|your|an?)\b|please\b|let me know"
    r"|if you (?:can|could|share|provide|send|give|add|save|have|want|like|would|'d)|(?:could|can"
    r"|would) you|once you|i(?:'d| would|'ll| will) (?:need|be (?:happy|glad))|i need|feel free"
    r"|i(?:'ve| have) (?:now )?(?:shortened|revised|updated|added|rewritten|made|translated)"
    r"|lo siento|lo lamento|disculp|claro\W*$|claro[,!]|hecho\W*$|listo\W*$|por supuesto\W*$"
    r"|aqui (?:tienes|esta|va)|por favor|avisame|si (?:me |puedes|quieres|compartes|guardas|lo des)"
    r"|(?:puedes|podrias) |necesit(?:o|aria)|(?:ya )?(?:lo )?he (?:acortado|revisado|anadido))"
)
_LETTER = re.compile(
    r"\W*(?:subject:|asunto:|(?:dear|hi|hello|hola|querid[oa]s?|estimad[oa]s?),? \w+)"
)
_NO_STATEMENT = re.compile(r"(?m)^#{1,6} .*|[\"“«][^\"“”«»\n]*[\"”»]")
_CITATION = re.compile(r"\[\[[^\[\]\n]*\]\]|https?://\S+")
_OPENING = 2  # sentences
# The words that a text must have besides, to be a result though it says one of these things.
_BESIDE_A_REFUSAL, _BESIDE_A_GAP = 150, 60


def lack_in(text: str) -> Lack | None:
    """An essay that notes a gap is a result. One that is about its own absence is none."""
    plain = _NO_STATEMENT.sub("x", folded(text).replace("’", "'").replace("*", ""))
    plain = _CITATION.sub("@", plain)
    if _LETTER.match(plain):  # whose regrets are its sender's
        return None
    said = [one.strip() for one in up_to_each_stop(plain) if re.search(r"[^\W_x]", one)]
    refusals = [at for at, one in enumerate(said) if _REFUSAL.search(one)]
    gaps = [at for at, one in enumerate(said) if _GAP.search(one)]
    stated = [
        one
        for at, one in enumerate(said)
        if at not in (*refusals, *gaps) and not (_COURTESY.match(one) and "@" not in one)
    ]
    words = sum(len(one.split()) for one in stated)
    is_backed = any("@" in one for one in stated) or (words and re.search(r"[.!?] @", plain))
    if refusals and refusals[0] < _OPENING and words < _BESIDE_A_REFUSAL:
        return None if is_backed and words >= _BESIDE_A_GAP else "unable"
    if (refusals or gaps[:1] == [0]) and not is_backed and words < _BESIDE_A_GAP:
        return "unable"
    if not stated:
        return "unable" if gaps or refusals else None if _quotes(text) else "empty"
    return None


def without_preamble(text: str) -> str:
    """Without a first line such as "Here is the shorter version:"."""
    first, _, rest = text.strip().partition("\n")
    is_preamble = first.rstrip("* ").endswith(":") and _COURTESY.match(folded(first))
    return rest.strip().removeprefix("---\n").strip() if is_preamble and rest.strip() else text


def _quotes(text: str) -> bool:
    """A list of quotations has no statement of its own."""
    return any(found[0] != "#" and len(found.split()) > 2 for found in _NO_STATEMENT.findall(text))
