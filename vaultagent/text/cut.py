"""Cut a text to a length, or into parts."""

import re
from collections.abc import Iterator, Sequence

_WIKILINK = re.compile(r"`[^`]*`|\[\[(?P<inside>[^\[\]]*)\]\]")  # one in code is passed over
_SENTENCE_END = re.compile(r"[.!?…][\"'”’»)]?\s|[。！？\n]")


def shortened(text: str, most: int) -> str:
    """A text as one short line with its wikilinks as words, for a title or a preview."""
    return at_a_word(_WIKILINK.sub(_shown_words, " ".join(text.split())), most)


def _shown_words(link: re.Match[str]) -> str:
    if link["inside"] is None:
        return link[0]
    target, bar, alias = link["inside"].partition("|")
    return alias if bar else target.partition("#^")[0].rpartition("/")[2]


def up_to_each_stop(text: str) -> Iterator[str]:
    """A text's sentences and lines, which joined give that text again."""
    start = 0
    for end in _SENTENCE_END.finditer(text):
        yield text[start : end.end()]
        start = end.end()
    if start < len(text):
        yield text[start:]


def in_parts(text: str, most: int) -> list[str]:
    """A text in parts of at most `most`, each cut after a sentence or else after a word."""
    parts, start = [], 0
    while len(text) - start > most:
        window = text[start : start + most]
        ends = [end.end() for end in _SENTENCE_END.finditer(window, most // 4)]
        length = ends[-1] if ends else window.rfind(" ", most // 4) + 1 or most
        parts.append(window[:length].strip())
        start += length
    return [*filter(None, [*parts, text[start:].strip()])] or [""]


def share_of(sizes: Sequence[int], room: int) -> int:
    """The most that one text may take. Only the longest give way, so none crowds out another."""
    left = room
    for at, size in enumerate(sorted(sizes)):
        if size > (share := left // (len(sizes) - at)):
            return share
        left -= size
    return room


def first_bytes(text: str, most: int) -> str:
    """The whole characters that fit in `most` bytes of UTF-8."""
    return text.encode(errors="replace")[:most].decode(errors="ignore")


def last_bytes(text: str, most: int) -> str:
    return text.encode(errors="replace")[-most:].decode(errors="ignore")


def clipped(text: str, most_bytes: int) -> str:
    """An excerpt, which ends in an ellipsis if there was more."""
    start = first_bytes(text, most_bytes)
    return start if len(start) == len(text) else f"{start}…"


def at_a_word(text: str, most: int) -> str:
    return text if len(text) <= most else (text[:most].rpartition(" ")[0] or text[:most]) + "…"
