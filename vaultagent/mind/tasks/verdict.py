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
# What the writer was given, and not any note or source that a text may be about.
_GIVEN = (
    r"(?:(?:the|your|these|those|this|my|provided|available|supplied|l[oa]s?|el|tus?|mis?"
    rf"|est[eoa]s?) (?:\w+ ){{0,2}}(?:{_MATERIAL}|articles?|articulos?))"
)
_CANNOT = (
    r"(?:can ?not|can't|could ?n[o']t|(?:un|n't be |n't been |n't |not |not be |not been )able to"
    r"|won't|will not|not (?:in a position|possible) to|impossible to|no way to|have no way to"
    r"|failed to|did ?n[o']t manage to)"
)
_DOING = (
    r"(?:write|complete|produce|draft|provide|create|generate|compose|do|help|assist|fulfil+|comply"
    r"|answer|summari[sz]e|compare|revise|proceed|continue|deliver|prepare|carry out|finish|make"
    r"|shorten|translate|add|give|put)"
)
_HACER = (
    r"(?:escribir|redactar|completar|hacer|realizar|elaborar|generar|crear|producir|ayudar|cumplir"
    r"|responder|resumir|comparar|revisar|preparar|proporcionar|ofrecer|continuar|llevar a cabo"
    r"|acortar|traducir|anadir|atender|terminar)"
)
_NO_PUEDO = (
    r"\bno (?:\w+ ){0,2}?(?:puedo|pude|he podido|podre|soy capaz de|he sido capaz de|voy a poder"
    r"|logre|he logrado|consegui|he conseguido|me (?:es|fue|ha sido|resulta|sera) posible)"
)
_NO_SE_PUEDE = (
    r"\b(?:no (?:podemos|se puede|se pudo|se ha podido|(?:es|fue|ha sido|resulta|sera) posible)"
    r"|imposible|incapaz de)"
)
_END = r" ?(?:[.,:;!]|$)"
_OBJETO = r"(?:l[oae]|te|[^\w ]|$| (?:est[eoa]|es[eoa]|el|la|lo|una?|tu|su|con|a|nada|ningun\w*)\b)"
# The writer says that this very text was not written.
_UNWRITTEN = re.compile(
    rf"(?:{_CANNOT} {_DOING}|\bi (?:have|did|do) ?n[o']t (?:write|written|produced?)"
    rf"|(?:{_NO_PUEDO}|{_NO_SE_PUEDE}) {_HACER}|\bno he (?:escrito|redactado)) (?:[\w-]+ ){{1,3}}"
    rf"(?:essay|report|summary|task|draft|comparison|ensayo|informe|resumen|tarea|encargo)\b"
)
# Anyone but the writer may be unable to do things, so there the object must be the text.
_REFUSAL = re.compile(
    rf"{_UNWRITTEN.pattern}|\bi(?:'m|'ve)? (?:\w+ ){{0,3}}?(?:was|have)?{_CANNOT}"
    rf"(?:{_END}| (?:\w+ )?"
    rf"{_DOING}(?:{_END}| (?:this|that|the|an?|it|your?|with|what|any\w*|these|them|such|one)\b))"
    rf"|{_CANNOT} {_DOING} (?:(?:this|that|it){_END}|(?:\w+ ){{1,2}}(?:request|text|piece|note)\b)"
    rf"|^\W*(?:unable to|cannot|can't|could not) {_DOING}\b"
    rf"|\b(?:this|it|{_TEXTS})(?: \w+)? {_CANNOT} be (?:written|done|completed|produced|answered"
    r"|made|fulfilled|drafted|revised|carried out|delivered|finished|provided)\b"
    rf"|\b(?:writing|producing) (?:\w+ ){{1,2}}{_TEXTS} is (?:not |im)possible"
    r"|\bi (?:have|did) ?n[o']t (?:write|written) (?:it|this|anything)\b"
    r"|\bi (?:must|have to|will have to) (?:decline|refuse)|\bi decline\b|\bas an ai\b"
    rf"|\b(?:not|n't|no|too little|insufficient)\b[^.]{{0,60}}\bto {_DOING} (?:\w+ ){{1,3}}{_TEXTS}"
    rf"|{_NO_PUEDO}(?:{_END}| {_HACER}{_OBJETO})"
    rf"|{_NO_SE_PUEDE} {_HACER}(?:l[oa]\b|{_END}| (?:\w+ ){{1,2}}{_TEXTS})"
    rf"|\b{_TEXTS} (?:\w+ )?no (?:puede|pudo|ha podido) (?:{_HACER}se|ser)\b"
    r"|\b(?:debo|tengo que) (?:rechazar|declinar)"
    rf"|\b(?:no|insuficientes?|faltan?)\b[^.]{{0,60}}\bpara {_HACER} (?:\w+ ){{1,2}}{_TEXTS}"
)
_GAP = re.compile(
    rf"\b{_GIVEN}\b[^.]{{0,60}}(?:(?:not|n't) (?:\w+ )?(?:contain|include|provide|say|mention"
    r"|cover|address|offer|have|hold|discuss|support|enough|sufficient|available|found|yield|return)"
    r"|\b(?:is|are|was|were|came back|came up) (?:empty|insufficient|missing|unavailable|silent)"
    r"|\blacks?\b|\b(?:no|nothing|only (?:\w+ )?(?:metadata|titles?|properties))\b"
    r"|\bvaci[oa]s?\b|\binsuficientes?\b|\bcarecen?\b)"
    rf"|\b(?:no|not enough|insufficient|none of the|n't enough|lack of) (?:\w+ ){{0,2}}"
    rf"{_MATERIAL}\b(?! that)"
    rf"|\b(?:i|we)\b[^.]{{0,20}}(?:{_CANNOT}|did ?n[o']t|do ?n[o']t) (?:find|locate|access|open"
    r"|read|see|get (?:at|to|hold)|retrieve|load|reach|have (?:access|enough|any|the|sufficient))"
    r"|\b(?:found|have|is|there's) nothing\b(?! (?:like|but|\w+ than))"
    r"|\bnothing (?:\w+ ){0,4}(?:found|relevant|vault|notes)"
    r"|^\W*(?:n/?a|none|nothing|no (?:results?|data|content)|not found|unknown|nada|ninguno)\W*$"
    r"|\bno (?:\w+ ){0,2}?(?:encontr|encuentr|hall[eoa]|dispon|tengo (?:acceso|suficiente))"
    rf"|{_NO_PUEDO} (?:acceder|leer|abrir)"
    rf"|\b(?:no (?:hay|tengo|existen?|cuento con)|sin|faltan?|carezco de|ninguna de las)"
    rf" (?:\w+ ){{0,2}}(?:{_MATERIAL}|nada(?! como| mejor)|resultados)\b"
)
_ASKS_THE_OWNER = re.compile(
    r"\b(?:(?:please|could you|can you) (?:provide|share|send|paste|add|save|link|clarify|specify)"
    r"|i need more|necesito mas|por favor,? (?:proporciona|comparte|envia|guarda|anade|indica))"
    r"|\b(?:(?:would|do) you (?:like|want|prefer|mean)|(?:should|shall) i|quieres|prefieres|debo"
    r"|te refieres)\b[^.?]{0,200}\?"
)
_COURTESY = re.compile(
    r"^\W*(?:(?:i'm |i am )?(?:sorry|afraid)|i apologi[sz]e|sure\W*$|sure[,!]|certainly\W*$|ok\W*$"
    r"|okay\W*$|done\W*$|of course\W*$|here(?: is|'s| are) (?:the|your|an?)\b|please\b|let me know"
    r"|if you (?:can|could|share|provide|send|give|add|save|have|want|like|would|'d)|(?:could|can"
    r"|would) you|once you|i(?:'d| would|'ll| will) (?:need|be (?:happy|glad))|i need|feel free"
    r"|i(?:'ve| have) (?:now )?(?:shortened|revised|updated|added|rewritten|made|translated)"
    r"|lo siento|lo lamento|disculp|claro\W*$|claro[,!]|hecho\W*$|listo\W*$|por supuesto\W*$"
    r"|aqui (?:tienes|esta|va)|por favor|avisame|si (?:me |puedes|quieres|compartes|guardas|lo des)"
    r"|(?:i'll|i will|let me|i'm going to) (?:\w+ )?(?:start|begin|search|read|look|write|check)"
    r"|(?:voy a|dejame) (?:empezar|buscar|leer|escribir|redactar)|todo\W*$|tbd\W*$|error:"
    r"|(?:puedes|podrias) |necesit(?:o|aria)|(?:ya )?(?:lo )?he (?:acortado|revisado|anadido))"
)
_LETTER = re.compile(
    r"\W*(?:subject:|asunto:|(?:dear|hi|hello|hola|querid[oa]s?|estimad[oa]s?),? \w+)"
)
_NO_STATEMENT = re.compile(r"(?m)^#{1,6} .*|^\[[\w ]*\]$|<tool_call>.*|[\"“«][^\"“”«»\n]*[\"”»]")
_CITATION = re.compile(r"\[\[[^\[\]\n]*\]\]|https?://\S+")
_OPENING = 2  # sentences
# The words that a text must have besides, to be a result though it says one of these things.
_BESIDE_A_REFUSAL, _BESIDE_A_GAP, _BESIDE_A_QUESTION = 150, 60, 20
_BESIDE_UNWRITTEN = 400


def lack_in(text: str) -> Lack | None:
    """An essay that notes a gap is a result. One that is about its own absence is none."""
    plain = _NO_STATEMENT.sub("x", folded(text).replace("’", "'").replace("*", ""))
    plain = _CITATION.sub("@", plain)
    if _LETTER.match(plain):  # whose regrets are its sender's
        return None
    said = [one.strip() for one in up_to_each_stop(plain) if re.search(r"[^\W_x]", one)]
    refusals, gaps, asking = (
        {at for at, one in enumerate(said) if pattern.search(one)}
        for pattern in (_REFUSAL, _GAP, _ASKS_THE_OWNER)
    )
    excuses = refusals | gaps | asking
    stated = [
        one
        for at, one in enumerate(said)
        if at not in excuses and not (_COURTESY.match(one) and "@" not in one)
    ]
    if not stated:
        return "unable" if excuses else None if _quotes(text) else "empty"
    words = sum(len(one.split()) for one in stated)
    is_backed = any("@" in one for one in stated) or re.search(r"[.!?] @", plain)
    if min(refusals, default=_OPENING) < _OPENING:
        needed = _BESIDE_UNWRITTEN if _UNWRITTEN.search(said[min(refusals)]) else _BESIDE_A_REFUSAL
        needed = _BESIDE_A_GAP if is_backed else needed
    elif 0 in gaps:
        needed = _BESIDE_A_GAP if asking or not is_backed else 0
    elif refusals and not is_backed:
        needed = _BESIDE_A_GAP
    else:
        needed = _BESIDE_A_QUESTION if 0 in asking and not is_backed else 0
    return "unable" if words < needed else None


def without_preamble(text: str) -> str:
    """Without a first line such as "Here is the shorter version:"."""
    first, _, rest = text.strip().partition("\n")
    is_preamble = first.rstrip("* ").endswith(":") and _COURTESY.match(folded(first))
    return rest.strip().removeprefix("---\n").strip() if is_preamble and rest.strip() else text


def _quotes(text: str) -> bool:
    """A list of quotations has no statement of its own."""
    return any(one[0] in '"“«' and len(one.split()) > 2 for one in _NO_STATEMENT.findall(text))
