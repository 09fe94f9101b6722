"""What a request is about, without the words that only ask, and a name for its result."""

import re

from vaultagent.text import stems
from vaultagent.text.cut import shortened, up_to_each_stop
from vaultagent.text.time_phrases import folded
from vaultagent.text.words import folded_words

_ASKING = re.compile(
    r"""(?m)^[^\w\n\[“"«]*(?:(?:please|por\ favor|can\ you|could\ you|puedes|podrias)[,\ ]+)?
    (?:(?:write|draft|prepare|make|give|put\ together|i\ (?:want|need)|escrib\w+|redact\w+
        |prepar\w+|haz(?:me)?|dame|quiero|necesito)\ )?
    (?:[\w-]+\ ){0,5}?
    (?:essay|report|summary|note|article|post|piece|overview|brief(?:ing)?|paragraphs?|words|page
        |ensayo|informe|resumen|nota|articulo|texto|parrafos?|palabras|pagina)[ ]
    (?:(?:[\w-]+\ ){0,4}?(?:on|about|sobre|acerca\ de)|of|explaining|del?)[ ]""",
    re.VERBOSE,
)
_LINK = re.compile(r"\[\[[^\[\]\n]*\]\]|https?://\S+")
_TITLE_CHARACTERS = 60
# A title may say what kind of text it is, though the request put that in another way.
_KINDS = """essay report summary notes overview comparison compared draft guide brief review versus
    ensayo informe resumen notas comparación comparativa borrador guía reseña frente"""


def subject_of(request: str) -> str:
    """To search for. "Write a short essay on" would find whatever is about writing essays."""
    text = _LINK.sub(lambda link: shortened(link[0], 100) if link[0][0] == "[" else "", request)
    plain = folded(text)
    pieces, at = [], 0
    for asking in _ASKING.finditer(plain):
        pieces.append(text[at : asking.start()])
        at = asking.end()
    return "".join([*pieces, text[at:]]).strip()


def title_for(request: str, proposed: str) -> str:
    """A title is a file's name, which outside text may not choose: it has the owner's words."""
    known = {form for word in folded_words(f"{request} {_KINDS}") for form in stems.forms(word)}
    known |= stems.empty_stems()
    words = folded_words(proposed)
    if words and all(not known.isdisjoint(stems.forms(word)) for word in words):
        return proposed
    first = next(filter(folded_words, up_to_each_stop(subject_of(request))), request)
    title = shortened(first, _TITLE_CHARACTERS).strip(" .,:;…#")
    return title[:1].upper() + title[1:]
