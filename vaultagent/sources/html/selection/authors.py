"""The elements of a page that hold a person's name, or the day on which they wrote."""

import re
from typing import Any

_LONGEST_NAME = 40
_PERSON = re.compile(
    r"author|user|poster|creator|nick|commenter|byline|\bfn\b|(member|display)[-_]?name"
    r"|autor|usuari",
    re.IGNORECASE,
)
_ABOUT_A_PERSON = re.compile(
    r"title|rank|avatar|badge|count|date|time|status|action|text|body|content|flair|mention"
    r"|signature|location|group|extra|stats|score|contact|button|form",
    re.IGNORECASE,
)
_PROFILE = re.compile(
    r"(^|/)(u|users?|members?|memberlist|profiles?|usuarios?|miembros?|perfil)"
    r"([/.?]+[^/.?]|-\d)"
    r"|[?&;](action=profile|showuser=)|/[@~][\w.-]+/?$",
    re.IGNORECASE,
)
_AROUND_A_NAME = re.compile(
    r"(?i)^((posted|written|asked|answered|publicado|escrito) )?(by|por|from:|de:):? "
    r"| (says|said|wrote|dice|dijo|escribió):?$| [·•|–—].*"
)
_SOMEONE_ELSE = re.compile(r"(?i)last (post|reply)|edited|repl\w+ to|último|editado|respuesta a|@$")
_MONTHS = "jan|ene|feb|mar|apr|abr|may|jun|jul|aug|ago|sep|oct|nov|dec|dic"
_WEEKDAYS = "mon|tue|wed|thu|fri|sat|sun|lun|mar|mié|jue|vie|sáb|dom"
_DATE = re.compile(
    rf"""(?ix)
      \b\d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}\b
    | \b\d\d?(st|nd|rd|th|\.)?\ (de\ )?({_MONTHS})[a-z]*\.?(,?\ (de\ )?\d{{4}})?\b
    | \b({_MONTHS})[a-z]*\.?\ \d\d?(st|nd|rd|th)?(,?\ '?\d{{4}})?\b
    | \b(\d+|an?)\ ?[a-z]+\.?\ ago\b | \bhace\ (\d+|una?)\ \w+ | \b(yesterday|today|ayer|hoy)\b
    """
)
_JOINED = re.compile(r"(?i)join|regist|since|desde|ingreso")
_ACCOUNT = re.compile(r"(?i)\bpostprofile|user-?extra|statistics")
_DIGIT = re.compile(r"\d")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def text_of(element: Any) -> str:
    return " ".join("".join(element.itertext()).split())


def links_to_profile(element: Any) -> bool:
    return element.tag == "a" and bool(_PROFILE.search(element.get("href", "")))


def is_name(element: Any) -> bool:
    """Whether this is marked up as a person's name. A mention in mid-sentence is not one."""
    get = element.get
    label = f"{get('class', '')} {get('itemprop', '')} {get('rel', '')} {get('data-testid', '')}"
    is_labelled = _PERSON.search(label) and not _ABOUT_A_PERSON.search(label)
    if (
        not (is_labelled or links_to_profile(element))
        or "mention" in label
        or element.tag == "html"
    ):
        return False
    previous = element.getprevious()
    before = element.getparent().text if previous is None else previous.tail
    before, after = (" ".join((text or "").split()) for text in (before, element.tail))
    if (
        len(before) > _LONGEST_NAME
        or len(after) > 2 * _LONGEST_NAME
        or _SOMEONE_ELSE.search(before)
    ):
        return False
    return len(element) < 6 and could_be_name(text_of(element))


def name_in(element: Any) -> str:
    return "" if element is None else author_in(text_of(element))


def could_be_name(text: str) -> bool:
    name = author_in(text)
    is_weekday = name != text and re.fullmatch(_WEEKDAYS, name.lower())
    return 1 < len(name) <= _LONGEST_NAME and bool(re.search(r"[^\W\d]", name)) and not is_weekday


def author_in(text: str) -> str:
    """ "By Ana, 3 May" gives "Ana"."""
    if len(text) > 3 * _LONGEST_NAME:
        return text
    date = _DATE.search(text)
    undated = re.sub(r"\s(on|el)\s*$", "", text[: date.start()]) if date else text
    return _AROUND_A_NAME.sub("", undated.strip()).strip(" :,·•|»–—(")


def has_another_date(element: Any) -> bool:
    """Whether this tells when an author joined, or when a post was edited."""
    names = element.get("class", "")
    is_edit = re.match(r"(?i)\s*(last )?(edited|editad[oa])", element.text or "")
    return bool(is_edit or _JOINED.search(names) or _ACCOUNT.search(names))


def date_in(elements: list[Any]) -> str:
    """The first date in these elements. A day is preferred to "3 hours ago", which goes stale."""
    for element in elements:
        if element.tag in ("time", "relative-time") or _ISO_DAY.match(element.get("title", "")):
            shown = " ".join(next(filter(_DIGIT.search, element.itertext()), "").split())
            day = _ISO_DAY.match(element.get("datetime") or element.get("title") or "")
            if day and not re.search(r"\d{4}", shown):
                return day[0]
            if 0 < len(shown) <= _LONGEST_NAME:
                return shown
    texts = (
        text for element in elements for text in element.xpath("text()") if len(text.strip()) < 90
    )
    dates = (_DATE.search(" ".join(text.split())) for text in texts if not _JOINED.search(text))
    return next((date[0] for date in dates if date), "")
