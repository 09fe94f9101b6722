"""The names that sync services and file managers give to a second copy of a file.

An owner's own name can look the same, as `Chapter 2` does, so a name alone proves nothing.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

# How much the ending of a name says. A `sure` one is written only by a sync service, a `likely`
# one by people too, and a `possible` one is any word after a hyphen, as a computer's name may be.
Strength = Literal["possible", "likely", "sure"]
_STRENGTHS: tuple[Strength, ...] = ("possible", "likely", "sure")

_COMPUTER = r"desktop|laptop|macbook|imac|mac[ -]?(?:mini|studio|pro)|surface|pc|iphone|ipad"
_ENDINGS: tuple[tuple[Strength, re.Pattern[str]], ...] = (
    ("sure", re.compile(r"(?i) ?[(\[][^()\[\]]*(?:conflict|konflikt|conflit)[^()\[\]]*[)\]]")),
    ("sure", re.compile(r"(?i)_conf\(\d+\)|[ _.-](?:sync-)?conflict(?:ed)?(?:[ _-]?\d[\w-]*)?")),
    ("sure", re.compile(rf"(?i)-(?:[\w'’ ]+[ -])?(?:{_COMPUTER})\b[\w'’ -]*")),
    # Obsidian's own "Make a copy" adds " 1", and no sync service does.
    ("likely", re.compile(r"(?i) (?:[2-9]|[1-9]\d)| ?\(\d{1,3}\)|(?: -)? cop(?:y|ia)")),
    ("likely", re.compile(r"-(?=[\d-]*[A-Z])[A-Z\d][A-Z\d-]{3,}")),
    ("possible", re.compile(r"-\w[\w'’ .-]*")),
)
_OPENING = re.compile(r"(?i)(?:copy of|copia de) ")
_ENDING_STARTS = re.compile(r"(?<=\S)[ _.(\[-]")
_MOST_ENDINGS = 3  # as in `X (conflict 2031-04-05) 2`


class Original(NamedTuple):
    path: str
    strength: Strength


@lru_cache(maxsize=4096)
def originals_of(path: str) -> tuple[Original, ...]:
    """The files of which this one may be a copy, by its name. The shortest name comes first."""
    folder, slash, name = path.rpartition("/")
    stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
    found: dict[str, Strength] = {}
    latest: dict[str, Strength] = {stem: "sure"}
    for _ in range(_MOST_ENDINGS):
        earlier, latest = latest, {}
        for longer, so_far in earlier.items():
            for shorter, strength in _shortened(longer):
                weakest = min(so_far, strength, key=_STRENGTHS.index)
                best = max(weakest, found.get(shorter, weakest), key=_STRENGTHS.index)
                found[shorter] = latest[shorter] = best
    return tuple(
        Original(f"{folder}{slash}{one}{dot}{suffix}", found[one]) for one in sorted(found, key=len)
    )


def _shortened(stem: str) -> list[tuple[str, Strength]]:
    found: list[tuple[str, Strength]] = []
    if opening := _OPENING.match(stem):
        found.append((stem[opening.end() :], "likely"))
    for start in (one.start() for one in _ENDING_STARTS.finditer(stem)):
        strengths = [strength for strength, ending in _ENDINGS if ending.fullmatch(stem, start)]
        if strengths:
            found.append((stem[:start], strengths[0]))
    return found
