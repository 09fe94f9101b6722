"""The headings, in English and Spanish, under which a source has something other than its text."""

import re

_NUMBER = r"\W*(?:(?:\d+(?:\.\d+)*|[ivx]+|[a-z])[.)]?\s)?"
_ONE = r"""
    references(?:\ cited)?|reference\ list|bibliography|(?:works|literature)\ cited
    |(?:foot|end)\ ?notes?|acknowledge?ments?|funding\ (?:information|statement)
    |(?:declaration\ of\ )?(?:conflicts?\ of|competing)\ interests?(?:\ statement)?
    |author(?:s|s'|'s)?\ (?:contributions?|information|bio)|(?:about|meet)\ the\ (?:author|writer)s?
    |(?:data|code)\ availability(?:\ statement)?|further\ reading|see\ also|external\ links
    |related\ (?:articles?|posts?|stories|links|content|reading)|read\ (?:more|next)|key\ ?words
    |you\ (?:may|might)\ also\ like|more\ (?:from|stories).{0,30}|(?:share|cite)\ this.{0,12}
    |(?:subscribe\ to|sign\ up\ for)\ (?:our|my).{0,30}|leave\ a\ (?:reply|comment)|disclaimer
    |table\ of\ contents|submission\ history|affiliate\ disclosure|media\ contacts?
    |referencias(?:\ bibliográficas)?|bibliografía|obras\ citadas|notas\ (?:al|a)\ pie.{0,12}
    |agradecimientos?|conflictos?\ de\ inter[eé]s(?:es)?|palabras\ clave|véase\ también
    |(?:sobre|acerca\ de)l?\ (?:el\ |la\ |los\ |las\ )?autor(?:a|es|as)?|enlaces\ externos
    |(?:artículos|noticias|entradas)\ relacionad[oa]s|lecturas\ (?:recomendadas|adicionales)
    |(?:también\ )?te\ puede\ interesar|deja\ un[a]?\ (?:comentario|respuesta)
    |contribuci(?:ón|ones)\ de\ (?:los\ )?autor(?:es|ía)|tabla\ de\ contenidos?|suscríbete.{0,30}
"""
# These may also name a part of the text itself, such as the sources of a river.
_AMBIGUOUS = r"""
    notes?|sources?|citations?|credits|thanks|funding|disclosures?|copyright|licen[sc]e|newsletter
    |how\ to\ cite|notas?|fuentes?|créditos|financiación|financiamiento|licencia|cómo\ citar
"""
_SURE = re.compile(
    rf"{_NUMBER}(?:(?:{_AMBIGUOUS})\ (?:and|y|&)\ )?(?:{_ONE})"
    rf"(?:\ (?:and|y|&)\ (?:{_ONE}|{_AMBIGUOUS}))?\W*",
    re.VERBOSE,
)
_CLOSING = re.compile(rf"{_NUMBER}(?:{_AMBIGUOUS})\W*", re.VERBOSE)
_ABSTRACT = re.compile(
    r"(?:\d\.? )?(?:Abstract|ABSTRACT|Resumen|RESUMEN)"
    r"(?:\W*$| ?[:.—–]+-? ?| - | (?P<unmarked>(?=[A-ZÁÉÍÓÚ])))"
)
_OPENERS = {"we", "this", "the", "in", "a", "an", "este", "el", "la", "en", "se", "los", "las"}
_LONGEST = 70


def names_side_matter(heading: str, near_the_end: bool) -> bool:
    name = heading.lower().replace("’", "'")
    if len(name) > _LONGEST:
        return False
    return bool(_SURE.fullmatch(name) or (near_the_end and _CLOSING.fullmatch(name)))


def names_a_box(heading: str) -> bool:
    """Whether side matter of this name may stand inside a text, as a list of related links does."""
    return not re.search(r"refer|biblio|acknowl|agradec|auth?or|not[ea]s", heading.lower())


def names_the_author(heading: str) -> bool:
    return bool(re.search(r"auth?or|writer", heading.lower()))


def names_references(heading: str) -> bool:
    return bool(re.search(r"referenc", heading.lower()))


def opens_side_matter(paragraph: str) -> bool:
    """Whether a paragraph starts with such a heading, as in "Acknowledgements. We thank …"."""
    lead = re.match(r"([^.:—]{5,40})[.:—]", paragraph)
    return bool(lead and names_side_matter(lead[1], near_the_end=False))


def after_abstract_label(text: str, bold: bool) -> str | None:
    """What follows an opening "Abstract" or "Resumen", or None if there is none."""
    label = _ABSTRACT.match(text)
    if not label:
        return None
    rest = text[label.end() :]
    if label["unmarked"] is None or label[0].isupper():
        return rest
    # "Abstract Expressionism began in New York" has no label.
    return rest if bold or rest.split()[0].lower() in _OPENERS else None
