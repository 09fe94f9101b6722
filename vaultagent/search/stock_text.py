"""Recognise the text that the agent puts in every vault: its help and its stock remarks."""

import re
from functools import cache

from vaultagent.core.wording import LANGUAGES, phrasings, sentences
from vaultagent.search.passages import without_markup
from vaultagent.vault import shipped

_REMARKS = (
    "task.",
    "twice.task",
    "note.",
    "remark.",
    "propose.",
    "queue.",
    "sleep.concept",
    "did.nothing",
    "host.note",
)
_BLANK = re.compile(r"\{\w+\}")
_WIKILINK = re.compile(r"\[\[[^\[\]\n]{1,300}\]\]")
_BOOKKEEPING = re.compile(r"%% (?:/?vaultagent:|exact )[^%\n]*%%")
_LEAST_WORDS = 3  # with fewer words of its own, a sentence with blanks could be anyone's
_LONGEST = 1000


def is_stock(text: str) -> bool:
    """Whether each line of a paragraph is one that the agent ships, in either language."""
    lines = map(_words, _BOOKKEEPING.sub("", text).split("\n"))
    whole, with_blanks = _sentences()
    return all(
        line in whole or (len(line) < _LONGEST and with_blanks.fullmatch(line))
        for line in lines
        if line
    )


def _words(line: str) -> str:
    """What a line says, with each wikilink as the blank that a stock sentence has for one."""
    return without_markup(_WIKILINK.sub("{link}", line))


@cache
def _sentences() -> tuple[frozenset[str], re.Pattern[str]]:
    lines = set(map(_words, (*shipped.lines(), *phrasings(*_REMARKS), *_helps())))
    patterns = (
        ".{1,200}".join(map(re.escape, parts))
        for parts in map(_BLANK.split, sorted(lines))
        if len(parts) > 1 and len(re.findall(r"\w+", " ".join(parts))) >= _LEAST_WORDS
    )
    return frozenset(lines), re.compile("|".join(patterns))


def _helps() -> list[str]:
    rows = (row for language in LANGUAGES for row in sentences(language).items())
    return [text for key, text in rows if key.endswith(".help")]
