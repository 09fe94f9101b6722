"""The day on which a page was first published."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from urllib.parse import urlsplit

from vaultagent.sources.html.facts.byline import BylinePart
from vaultagent.sources.html.facts.declared import Declared, texts_in
from vaultagent.text.dates import MONTH_NUMBERS

_TAGS = (
    "citation_publication_date",
    "citation_date",
    "article:published_time",
    "og:published_time",
    "article:published",
    "parsely-pub-date",
    "sailthru.date",
    "dc.date.issued",
    "dcterms.issued",
    "pubdate",
    "publishdate",
    "publish-date",
    "publish_date",
)
_MONTHS = MONTH_NUMBERS | {"ago": 8}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?: ?(?:st|nd|rd|th|º))?"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<!\d){_YEAR}[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)(?!\d)",
        rf"\b{_DAY}\.?[ /-](?:of |de )?{_MONTH},?[ /-](?:del? )?{_YEAR}",
        rf"\b{_MONTH} {_DAY} ?,? {_YEAR}",
        rf"(?<![\d./-])(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}",
    )
]
_PUBLISHED = re.compile(
    r"publi(sh|c)|posted|written|escrito|created|\b(date|fecha):", re.IGNORECASE
)
_OTHER_DAY = re.compile(
    r"updat|modifi|edited|review|revis|actualiz|editado|joined|since|until|deadline|hasta|desde"
    r"|expir|effective|event|latest|last|[uú]ltim|starts|ends\b",
    re.IGNORECASE,
)
_WORDS_BESIDE_A_DATE = 8
_FIRST_YEAR = 1800  # an earlier one stands for an empty field, as does the start of 1970


def published_of(declared: Declared, byline: list[BylinePart], opened_on: str = "") -> str:
    """`opened_on` is the date of a thread's first post."""
    if declared.is_shop_or_list:
        return ""
    claimed = next(filter(None, _claims(declared, byline)), "")
    return claimed or _day_in(opened_on, declared.language)[0]


def _claims(declared: Declared, byline: list[BylinePart]) -> Iterator[str]:
    """Days, from the most trustworthy place to the least."""
    language = declared.language
    stated = [*texts_in(declared.work.get("datePublished")), *declared.all(*_TAGS)]
    stated += texts_in(declared.work.get("dateCreated"))
    yield from (_day_in(text, language)[0] for text in stated)
    yield from (_in_byline(part, language) for part in byline)
    yield from (_day_in(text, language)[0] for text in declared.all("dc.date", "date"))
    in_path = re.search(r"/\d{4}/\d\d/\d\d/(?=.)", urlsplit(declared.url).path)
    yield _day_in(in_path[0], language)[0] if in_path else ""


def _in_byline(part: BylinePart, language: str) -> str:
    is_marked = bool(_PUBLISHED.search(part.marks))
    if _OTHER_DAY.search(part.marks) and not is_marked:
        return ""
    named = _PUBLISHED.search(part.text)
    if named and re.search(r"\d{4}", part.text[: named.start()]) and _OTHER_DAY.match(part.text):
        part = replace(part, text=part.text[named.start() :], lead="")  # past an update's day
    day, start = _day_in(part.text, language)
    before = f"{part.lead} {part.text[:start]}"
    label = re.split(r"\d{4}|[|·•]", before)[-1][-40:]
    if _OTHER_DAY.search(label):
        return ""
    exact = part.element.get("datetime") or part.element.get("content")
    if exact and (part.element.tag == "time" or is_marked):
        if _is_in_sentence(part):
            return ""
        return _day_in(exact, language)[0] or day
    if not day or part.element.find(".//time[@datetime]") is not None:
        return ""  # the <time> itself comes next
    is_labelled = is_marked or _PUBLISHED.search(label) or re.search(r"date|fecha|meta", part.marks)
    is_phrase = re.search(r"(?<![\w.])[a-zá-ú]+ $", part.text[:start]) or part.text.endswith(".")
    is_bare = len(part.text.split()) <= 4 + _WORDS_BESIDE_A_DATE and not is_phrase
    is_signed = re.match(r"(?i)(by|por) ", part.text)
    return day if (is_labelled or is_bare or is_signed) and not _is_in_sentence(part) else ""


def _is_in_sentence(part: BylinePart) -> bool:
    paragraph = next(part.element.iterancestors("p"), None)
    text = "" if paragraph is None else paragraph.text_content().strip()
    return len(text.split()) > 2 * _WORDS_BESIDE_A_DATE and text.endswith(".")


def _day_in(text: str, language: str) -> tuple[str, int]:
    """The first date in a text and where it starts. No day, if it can be read in two ways."""
    matches = filter(None, (form.search(text) for form in _FORMS))
    if not (found := min(matches, key=lambda match: match.start(), default=None)):
        return "", 0
    name = found["month"].lower()
    day, month = int(found["day"]), _MONTHS.get(name) or int(name)
    if mark := found.groupdict().get("mark"):
        is_ambiguous = day != month and max(day, month) <= 12 and mark != "."
        if is_ambiguous and not language:
            return "", 0
        if month > 12 or (is_ambiguous and language in ("en", "en-us")):
            day, month = month, day
    with suppress(ValueError):
        whole = date(int(found["year"]), month, day)
        if whole.year >= _FIRST_YEAR and whole != date(1970, 1, 1):
            return whole.isoformat(), found.start()
    return "", 0
