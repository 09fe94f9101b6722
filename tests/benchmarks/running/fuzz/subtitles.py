"""Caption files in their four formats."""

import html
import json
import math

from hypothesis import strategies as st

from tests.benchmarks.running.fuzz.search import Target, texts
from tests.sources.test_captions import EVENTS, SRT, SRV3, VTT
from vaultagent.sources.media import captions

FILES = [SRT, VTT, SRV3, json.dumps({"events": EVENTS})]
PIECES = [
    *("00:01.000", "1:00:02,5", " --> ", "-", "\n", "\n\n", "\r\n", "1", "word", " ", "<", ">"),
    *("<c.a>", "</c>", "<v ", "<br", "<p ", "</p>", 't="', '"', "{\\", "}", "[", "]", "♪", "&#"),
    *("&amp;", "&#xd800;", "&#10;", "\\ud800", "e999", "NaN", "null", "9" * 400, ",", ":", "{"),
]
_ODD = st.sampled_from([None, True, "1", "nan", "a\ud800", [], {}, 10**400]) | st.floats()
_TIME = st.integers(-5, 10**8) | _ODD
_SEGS = st.lists(st.fixed_dictionaries({"utf8": st.just("word") | _ODD}), max_size=2)
_EVENT = st.fixed_dictionaries({"segs": _SEGS}, optional={"tStartMs": _TIME, "dDurationMs": _TIME})
_JSON3 = st.lists(_EVENT, max_size=3).map(lambda events: json.dumps({"events": events}))
_SAID = st.lists(st.sampled_from(["sow", "ñame", "3 < 4", "Q&A", "1984", "it's"]), min_size=1)
_CUES = st.lists(st.tuples(st.integers(1, 4_000_000), st.integers(1, 9000), _SAID), max_size=5)


def cues_are_in_order_and_fit_a_note(text):
    cues = captions.parse(text.encode())
    assert [cue.start for cue in cues] == sorted(cue.start for cue in cues)
    for cue in cues:
        assert 0 <= cue.start <= cue.end < math.inf
        assert cue.text.encode() and cue.text == " ".join(cue.text.split())


def every_format_says_the_same(planned, line_end, codec):
    def stamp(ms, point):
        return (
            f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}"
        )

    cues, start, srt, vtt, srv3, events = [], 0, "", "WEBVTT\n\n", "<timedtext>", []
    for number, (gap, length, words) in enumerate(planned, 1):
        start, text = start + gap, " ".join(words)
        cues.append((start, text))
        srt += f"{number}\n{stamp(start, ',')} --> {stamp(start + length, ',')}\n{text}\n\n"
        vtt += f"{stamp(start, '.')} --> {stamp(start + length, '.')}\n{html.escape(text)}\n\n"
        srv3 += f'<p t="{start}" d="{length}">{html.escape(text)}</p>\n'
        events.append({"tStartMs": start, "dDurationMs": length, "segs": [{"utf8": text}]})
    for file in (srt, vtt, srv3, json.dumps({"events": events}, indent=1)):
        found = captions.parse(file.replace("\n", line_end).encode(codec))
        assert [(round(cue.start * 1000), cue.text) for cue in found] == cues


_ENDS = st.sampled_from(["\n", "\r\n", "\r"])
_CODECS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
TARGETS = [
    Target(
        "captions",
        [
            (cues_are_in_order_and_fit_a_note, st.tuples(texts(FILES, PIECES) | _JSON3)),
            (every_format_says_the_same, st.tuples(_CUES, _ENDS, _CODECS)),
        ],
        lambda text: captions.parse(text.encode()),
        FILES,
        PIECES,
    )
]
