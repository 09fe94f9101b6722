"""Caption files (VTT, SRT, json3, srv3) as cues, and which track to use."""

import html
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from vaultagent.engines.languages import language_code
from vaultagent.engines.speech.types import Cue
from vaultagent.sources.media import stream_choice
from vaultagent.sources.media.sound_labels import without_sounds
from vaultagent.text import encoding

SUFFIXES = (".json3", ".srv3", ".vtt", ".srt")  # the first two have no rolling repeats
LIMIT_BYTES = 50_000_000

_TIME = r"(?:(\d{1,3}):)?(\d{1,2}):(\d\d)(?:[.,](\d{1,3}))?"
_TIMING = re.compile(rf"^[ \t]*{_TIME}[ \t]*-+>[ \t]*{_TIME}.*$", re.MULTILINE)
_MARKUP = re.compile(
    r"""</?(?:[biu]|ruby|rt)(?:\.[\w.-]{1,100})?>
    | </?(?:c|v|s|lang|font|span|br)(?:[.\ /][^<>\n]{0,200})?>
    | <\d{1,3}:[\d:.]{1,12}> | \{\\[^{}]{0,200}\}""",
    re.IGNORECASE | re.VERBOSE,
)
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n)+")
_VTT_ASIDE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
_ROLLING_GAP = 1.0
_SECONDS_PER_CHARACTER = 0.09


@dataclass(frozen=True)
class Track:
    language: str  # empty if the track does not say
    cues: tuple[Cue, ...]


@dataclass(frozen=True)
class RemoteTrack:
    """A track that a site has, not yet fetched."""

    language: str
    entry: dict[str, Any]


def remote_tracks(info: dict[str, Any]) -> tuple[str, list[RemoteTrack]]:
    """The spoken language, if yt-dlp knows it, and the tracks worth fetching, best first.

    Manual captions come before the original automatic ones. A translation is never used.
    """
    tag = stream_choice.spoken_tag(info).lower()
    spoken, dubs = language_code(tag), stream_choice.regional_dubs(info)
    candidates = []
    for tracks in (info.get("subtitles") or {}, info.get("automatic_captions") or {}):
        for key in sorted(tracks, key=lambda key: _distance(key, tag)):
            usable = [entry for entry in tracks[key] if _is_usable(entry)]
            language = language_code(key)
            of_a_dub = key.lower().removesuffix("-orig") in dubs
            fits = not spoken or (language in (spoken, "") and not of_a_dub)
            if usable and key != "live_chat" and fits:
                best = min(usable, key=lambda entry: SUFFIXES.index(f".{entry['ext']}"))
                candidates.append(RemoteTrack(language, best))
    return spoken, candidates


def parse(raw: bytes) -> tuple[Cue, ...]:
    """A caption file's cues, by its content and not its name. Empty for any other file."""
    text = encoding.decode_source(raw.replace(b"\r\r\n", b"\r\n")).lstrip()  # converted twice
    try:
        if text.startswith("{"):
            return cleaned(_json3(text))
        return cleaned(_srv3(text) if text.startswith("<") else _timed_text(text))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, OverflowError):
        return ()


def cleaned(cues: Iterable[Cue]) -> tuple[Cue, ...]:
    """The cues without markup, sound effects and rolling repeats. Newlines part a cue's lines."""
    timed = (cue for cue in cues if 0 <= cue.start < math.inf and not math.isnan(cue.end))
    shown = [(cue, _lines(cue.text)) for cue in sorted(timed, key=lambda cue: cue.start)]
    shown = [(cue, lines) for cue, lines in shown if lines]
    carried = [0] + [
        _carried(before, lines) if cue.start - last.end < _ROLLING_GAP else 0
        for (last, before), (cue, lines) in pairwise(shown)
    ]
    # Captions that roll bring a line along with each new one. Elsewhere a repeat was really said.
    rolls = sum(0 < count < len(lines) for count, (_, lines) in zip(carried, shown, strict=False))
    rolling = rolls > 0 and rolls * 5 >= len(shown)
    result: list[Cue] = []
    for (cue, lines), count in zip(shown, carried, strict=False):
        if rolling and count == len(lines) > 1 and cue.end - cue.start > 0.1:
            count -= 1  # the new line says again what the last one said
        text = without_sounds("\n".join(lines[count if rolling else 0 :]))
        if re.search(r"\w", text):
            # A cue stays on screen after its words, which would hide the pauses.
            spoken = 1 + len(text) * _SECONDS_PER_CHARACTER
            result.append(Cue(cue.start, max(cue.start, min(cue.end, cue.start + spoken)), text))
    return tuple(result)


def _distance(key: str, tag: str) -> tuple[bool, bool, bool, int]:
    """A track's rank. For sound in `en-us`: `en-US`, `en`, `en-GB`, then one with no language."""
    exact = key.lower().removesuffix("-orig") == tag
    return not exact, not language_code(key), not key.endswith("-orig"), len(key)


def _is_usable(entry: dict[str, Any]) -> bool:
    translated = "tlang=" in (entry.get("url") or "")
    plain = entry.get("protocol") in (None, "http", "https")
    return f".{entry.get('ext')}" in SUFFIXES and plain and not translated


def _lines(text: str) -> list[str]:
    lines = html.unescape(_MARKUP.sub("", text)).encode(errors="replace").decode().split("\n")
    return [" ".join(line.split()) for line in lines if line.strip()]


def _carried(before: Sequence[str], lines: Sequence[str]) -> int:
    """How many lines a cue takes over from the end of the one before."""
    for count in range(min(len(before), len(lines), 4), 0, -1):
        if before[-count:] == lines[:count]:
            return count
    return 0


def _timed_text(text: str) -> Iterator[Cue]:
    """A cue's words run to the next timing, since real files have empty lines inside cues."""
    timings = list(_TIMING.finditer(text))
    if not timings:
        return
    is_vtt = text.startswith("WEBVTT")
    numbered = text[: timings[0].start()].strip().rpartition("\n")[2].isdecimal()
    ends = [*(timing.start() for timing in timings[1:]), len(text)]
    for timing, end in zip(timings, ends, strict=True):
        words = text[timing.end() : end]
        if end < len(text):
            words = _without_next_name(words, is_vtt, numbered)
        first, *later = _BLANK_LINES.split(words)
        spoken = [block for block in later if not (is_vtt and _VTT_ASIDE.match(block))]
        groups = timing.groups()
        yield Cue(_seconds(*groups[:4]), _seconds(*groups[4:]), "\n".join([first, *spoken]))


def _without_next_name(words: str, is_vtt: bool, numbered: bool) -> str:
    """The line above a timing may be that cue's number or name."""
    before, _, last = words.rstrip().rpartition("\n")
    is_number = last.strip().isdecimal()
    touches_timing = words[len(words.rstrip()) :].count("\n") == 1
    follows_gap = "\n" in before and not before.rpartition("\n")[2].strip()
    if touches_timing and follows_gap and (is_vtt or is_number or before.strip()):
        return before
    is_spaced_out = not is_vtt and follows_gap and bool(before.strip())
    return before if numbered and is_number and (touches_timing or is_spaced_out) else words


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction or 0}")


def _json3(text: str) -> Iterator[Cue]:
    for event in json.loads(text)["events"]:
        start = float(event.get("tStartMs", 0)) / 1000
        words = "".join(piece.get("utf8", "") for piece in event.get("segs") or ())
        yield Cue(start, start + float(event.get("dDurationMs", 0)) / 1000, words)


def _srv3(text: str) -> Iterator[Cue]:
    for element in re.split(r"<p\s", text)[1:]:
        attributes, _, rest = element.partition(">")
        times = {name: int(ms) / 1000 for name, ms in re.findall(r'\b([td])="(\d+)"', attributes)}
        words = re.sub(r"<br\s*/?>", "\n", rest.partition("</p>")[0])
        yield Cue(times["t"], times["t"] + times.get("d", 0), words)
