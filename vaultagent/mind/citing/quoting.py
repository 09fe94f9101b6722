"""What quotation marks are doing in a sentence, as far as the words around them tell."""

import re

from vaultagent.mind.citing.claims import CitingLink, Quotation
from vaultagent.mind.citing.exact_words import NEGATION, words_in
from vaultagent.mind.citing.support import terms_in
from vaultagent.text.words import folded_words

_FEWEST_WORDS = 4  # fewer are a term or scare quotes, unless somebody is said to have said them
_AROUND = 60  # characters
_SAYING = (
    r"(?:says?|said|writes?|wrote|states?|stated|puts? it|conclude[sd]?|claim(?:s|ed)|argue[sd]"
    r"|warn(?:s|ed)|explain(?:s|ed)|insists|adds|observes|quote|dicen?|dijo|escribe|escribió"
    r"|afirm[aó]|concluye|señal[aó]|advierte|sostiene|explic[aó]|asegur[aó])"
)
_SAID = re.compile(rf"(?i)\b{_SAYING}(?: that| que)?[,:]?[ *_]*\Z")
_INTRODUCED = re.compile(r":[ *_]*\Z")
_SPEAKER = re.compile(
    rf"\b([A-ZÁÉÍÓÚ]\w{{2,}})(?=,? (?:\w+ )?{_SAYING}\b)"
    rf"|\b(?:{_SAYING}|words of|palabras de) ([A-ZÁÉÍÓÚ]\w{{2,}})"
)
_CALLED = re.compile(
    r"(?i)\b(?:(?<!so-)call(?:s|ed) [\w ]{1,30}|llam[aó] [\w ]{0,30}"
    r"|(?:describ|calific|conden|defin|refer)\w+ [\w ]{0,30}\b(?:as|como|de)) ?[*_]*\Z"
)
_A_TERM = re.compile(
    r"(?i)\b(?:so-called|known as|such as|(?:kind|sort) of|llamad[oa]s?|especie de) ?[*_]*\Z"
)
_LINK_NEXT = re.compile(r"[*_.,]{0,3} ?\(?\[\[")
_OFFERED = re.compile(
    r"(?i)\b(?:you (?:could|can|might|may|should)|try|something like|search(?:ed)? for|I suggest"
    r"|ask (?:me|yourself)|how about|titled|podrías|puedes|prueba (?:con|a)|algo (?:como|así)"
    r"|busca|busqué|pregúnta\w+|sugiero|titulad[oa]|think of \w+ as|imagine|imagina|piénsalo como"
    r"|wonder(?:ing)?|you ask(?:ed)?|te preguntas|the saying|el (?:dicho|refrán))\b"
    r"(?P<rest>[^.!?\n]*)\s*\Z"
    r"|\b(?:case|matter|kind|sort|caso|cuestión|especie) (?:of|de) [*_]*\Z"
)
# Between an offer and its words, this makes them a source's after all.
_REPORTED = re.compile(rf"(?i)\b(?!say\b|write\b|put\b|state\b|quote\b){_SAYING}\b")
_LACKING = re.compile(
    r"(?i)\b(?:(?:nothing|anything|nada|no \w+) (?:\w+ ){0,3}(?:on|about|for|sobre|acerca de)"
    r"|(?:never|not|n't|no|nunca) (?:says?|mentions?|contains?|find|dice|menciona|encontré))"
    r"(?: the (?:phrase|words))? [*_]*\Z"
)
_OWN_ASIDE = re.compile(
    r"(?i)[>\W]*(?:note|tip|warning|caveat|important|in short|summary|tl;dr|bottom line|takeaway"
    r"|key takeaway|nota|consejo|aviso|ojo|importante|en resumen|resumen)\**:"
)
_SUMMARY = re.compile(r"(?i)\b(?:summary|key points?|resumen|puntos? clave|ideas? clave)\b")
_SOURCES = re.compile(
    r"\b(?:articles?|papers?|sources?|authors?|notes?|videos?|essay|study|passages?|according to"
    r"|it (?:says|states)|the (?:book|text|post|piece|report)|el (?:libro|texto|informe)"
    r"|artículos?|fuentes?|autor\w*|notas?|vídeos?|ensayo|estudio|pasajes?|según)\b"
)
_TRANSLATED = re.compile(r"(?i)[ *_]*[(\[,—–-][ a-z]{0,16}(?:translat|traduc)")
_TRANSLATING = re.compile(
    r"(?i)\b(?:translat\w+|traduc(?:e|id[oa]|ción)|in english|en español)\b[^.\"“«]{0,20}\Z"
)
_GLOSSING = re.compile(r"(?i)\b(?:es decir|o sea|that is|meaning)[,: *_]*\Z")
_BESIDE = re.compile(r"[\s>*_(),.;:—–―-]*")
_SMALL_WORD = 3  # letters; such a word has no capital in a title


def is_quotation(text: str, quotation: Quotation) -> bool:
    count = len(words_in(quotation.words))
    if quotation.set_off or count >= _FEWEST_WORDS:
        return count > 1
    before, is_cited = _before(text, quotation), _LINK_NEXT.match(text, quotation.end)
    is_said = _SAID.search(before) or _INTRODUCED.search(before)
    if count == _FEWEST_WORDS - 1:
        return bool(is_said or (is_cited and not _A_TERM.search(before)))
    return bool(count and is_cited and (_CALLED.search(before) or (is_said and count > 1)))


def is_translation(text: str, quotation: Quotation, end_of_original: int) -> bool:
    """Whether the words are given as a translation. They then lose their quotation marks."""
    if quotation.set_off:
        return False
    between = text[end_of_original : quotation.start] if end_of_original >= 0 else ""
    is_gloss = between.rstrip(" *_").endswith("(") and text[quotation.end :][:3].count(")") > 0
    is_named = (
        _TRANSLATED.match(text, quotation.end)
        or _TRANSLATING.search(_before(text, quotation))
        or _GLOSSING.search(between[-_AROUND:])
    )
    return is_gloss or bool(is_named and is_quotation(text, quotation))


def is_nobodys(text: str, quotation: Quotation) -> bool:
    """Whether the words are a suggestion, an aside, or what a source is said to lack."""
    before = _before(text, quotation)
    if _LACKING.search(before) or (quotation.set_off and _OWN_ASIDE.match(quotation.words)):
        return True
    offer = _OFFERED.search(before)
    return bool(offer and not _REPORTED.search(offer["rest"] or ""))


def looks_like_a_title(text: str, quotation: Quotation) -> bool:
    long = [word for word in re.findall(r"[^\W\d_]+", quotation.words) if len(word) > _SMALL_WORD]
    has_capitals = 1 < len(long) <= 12 and all(word.istitle() for word in long)
    return has_capitals and not _SAID.search(_before(text, quotation))


def speakers(sentence: str) -> set[str]:
    """Who is said to say something, as in "Olmedo writes", by the folded last word of the name."""
    names = folded_words(" ".join(first or second for first, second in _SPEAKER.findall(sentence)))
    return {name for name in names if terms_in(name)}


def is_denied(text: str, quotation: Quotation) -> bool:
    """Whether a word such as "not" leads up to the quotation."""
    return bool(NEGATION.search(" ".join(words_in(_before(text, quotation)))))


def speaks_of_a_summary(sentence: str) -> bool:
    return bool(_SUMMARY.search(sentence))


def speaks_of_sources(text: str) -> bool:
    return bool(_SOURCES.search(text))


def is_beside(text: str, link: CitingLink, quotation: Quotation) -> bool:
    """Whether the link follows the quotation at once, or is that of a block quotation."""
    follows = link.start >= quotation.end and _BESIDE.fullmatch(text, quotation.end, link.start)
    return quotation.set_off or bool(follows)


def credits(text: str, link: CitingLink, quotation: Quotation, is_sole: bool) -> bool:
    """Whether a link says whose the words are, and does not merely share their sentence."""
    is_plain = is_sole and (link.start < quotation.start or bool(link.anchor))
    return is_plain or is_beside(text, link, quotation)


def _before(text: str, quotation: Quotation) -> str:
    return text[max(0, quotation.start - _AROUND) : quotation.start]
