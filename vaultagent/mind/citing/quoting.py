"""What quotation marks are doing in a sentence, as far as the words around them tell."""

import re

from vaultagent.mind.citing.claims import CitingLink, Quotation
from vaultagent.mind.citing.exact_words import words_in

_FEWEST_WORDS = 4  # fewer are a term or scare quotes, unless somebody is said to have said them
_AROUND = 60  # characters
_SAID = re.compile(
    r"(?i)(?:\b(?:says?|said|writes?|wrote|states?|stated|puts it|concludes?|quote|dicen?|dijo"
    r"|escribe|escribió|afirma|concluye|señala)(?: that| que)?[,:]?|:)[ *_]*\Z"
)
_CALLED = re.compile(
    r"(?i)\b(?:(?<!so-)call(?:s|ed) [\w ]{1,30}|(?<!known )(?<!such )as|llam[aó] [\w ]{0,30}"
    r"|(?:describ|calific|conden|defin)\w+ [\w ]{0,30}(?:como|de)) ?[*_]*\Z"
)
_LINK_NEXT = re.compile(r"[*_.,]{0,3} ?\(?\[\[")
_OFFERED = re.compile(
    r"(?i)\b(?:you (?:could|can|might|may|should)|try|something like|search(?:ed)? for|I suggest"
    r"|ask (?:me|yourself)|how about|titled|podrías|puedes|prueba (?:con|a)|algo (?:como|así)"
    r"|busca|busqué|pregúnta\w+|sugiero|titulad[oa])\b"
    r"[^.!?\n]*\s*\Z"
)
_SOURCES = re.compile(
    r"\b(?:articles?|papers?|sources?|authors?|notes?|videos?|essay|study|passages?|according to"
    r"|artículos?|fuentes?|autor\w*|notas?|vídeos?|ensayo|estudio|pasajes?|según)\b"
)
_TRANSLATED = re.compile(r"(?i)[ *_]*[(\[,—–-][ a-z]{0,16}(?:transl|trad)")
_TRANSLATING = re.compile(
    r"(?i)(?:transl\w+|tradu\w+|in english|en español|es decir|that is|meaning)[^.\"“«]{0,20}\Z"
)
_BESIDE = re.compile(r"[\s>*_(),.;:—–―-]*")
_SMALL_WORD = 3  # letters; such a word has no capital in a title


def is_quotation(text: str, quotation: Quotation) -> bool:
    count = len(words_in(quotation.words))
    if quotation.set_off:
        return count > 1
    if count >= _FEWEST_WORDS or count < 2:
        return count > 1
    before, is_cited = _before(text, quotation), _LINK_NEXT.match(text, quotation.end)
    if _SAID.search(before):
        return count > 2 or bool(is_cited)
    return bool(is_cited and _CALLED.search(before))


def is_translation(text: str, quotation: Quotation, end_of_original: int) -> bool:
    """Whether the words are given as a translation. They then lose their quotation marks."""
    if quotation.set_off:
        return False
    between = text[end_of_original : quotation.start] if end_of_original >= 0 else ""
    is_gloss = between.rstrip(" *_").endswith("(") and text[quotation.end :][:3].count(")") > 0
    is_named = _TRANSLATED.match(text, quotation.end) or _TRANSLATING.search(
        _before(text, quotation)
    )
    return is_gloss or bool(is_named and is_quotation(text, quotation))


def is_offered(text: str, quotation: Quotation) -> bool:
    """Whether the words are a suggestion or an example, and so are nobody's yet."""
    before = _before(text, quotation)
    return bool(_OFFERED.search(before)) and not re.search(r"\b(?:says|writes|dice)\b", before)


def looks_like_a_title(words: str) -> bool:
    long = [word for word in re.findall(r"[^\W\d_]+", words) if len(word) > _SMALL_WORD]
    return 1 < len(long) <= 12 and all(word.istitle() for word in long)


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
