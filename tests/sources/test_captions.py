import json

import pytest

from tests.support.videos import vtt
from vaultagent.engines.languages import language_code
from vaultagent.sources.media import captions

SRT = (
    "1\n00:00:01,000 --> 00:00:02,500\n<i>Sow</i> in {\\an8}March &amp; wait\n\n"
    "2\n01:00:03,000 --> 01:00:04,000\nEl ñame\ncrece\n"
)
VTT = (
    "WEBVTT\nKind: captions\n\nNOTE a remark\n\nintro\n00:01.000 --> 00:02.500 align:start\n"
    "<v Ana>Sow<00:00:01.500><c> in</c> March &amp; wait\n\n00:02.600 --> 00:02.900\n[Music]\n\n"
    "01:00:03.000 --> 01:00:04.000\n♪ El ñame\ncrece ♪\n"
)
SRV3 = (
    '<?xml version="1.0"?><timedtext format="3"><body><w t="0" id="1"/>'
    '<p t="1000" d="1500"><s>Sow</s><s t="200"> in March &amp; wait</s></p><p t="2600" a="1">\n</p>'
    '<p t="3603000" d="1000">El ñame<br/>crece</p></body></timedtext>'
)
EVENTS = [
    {"tStartMs": 0, "dDurationMs": 9},
    {
        "tStartMs": 1000,
        "dDurationMs": 1500,
        "segs": [{"utf8": "Sow"}, {"utf8": " in March & wait"}],
    },
    {"tStartMs": 2600, "aAppend": 1, "segs": [{"utf8": "\n"}]},
    {"tStartMs": 3603000, "dDurationMs": 1000, "segs": [{"utf8": "El ñame\ncrece"}]},
]
FORMS = {
    "srt": SRT.encode(),
    "srt from Windows": SRT.replace("\n", "\r\n").encode("cp1252"),
    "srt in UTF-16": SRT.encode("utf-16"),
    "srt with no empty lines": SRT.replace("\n\n", "\n").encode(),
    "srt with spaces on its empty lines": SRT.replace("\n\n", "\n \n").encode(),
    "srt with every line doubly ended": SRT.replace("\n", "\r\r\n").encode(),
    "srt with an empty line after every line": SRT.replace("\n", "\n\n").encode(),
    "srt with an empty line in a cue": SRT.replace("ñame\n", "ñame\n\n").encode(),
    "srt with an empty line after each timing": SRT.replace("00\n", "00\n\n").encode(),
    "vtt": VTT.encode("utf-8-sig"),
    "vtt with empty lines in cues": VTT.replace("start\n", "start\n\n")
    .replace("ñame\n", "ñame\n\n")
    .replace("[Music]\n", "[Music]\n\nNOTE two\nlines\n\nlast part")
    .encode(),
    "srv3": SRV3.encode(),
    "json3": json.dumps({"events": EVENTS}).encode(),
}


def said(*texts):
    cues = [(2 * at, 2 * at + 2, text) for at, text in enumerate(texts)]
    return " ".join(cue.text for cue in captions.parse(vtt(cues).encode()))


@pytest.mark.parametrize("form", FORMS)
def test_every_format_gives_the_same_cues(form):
    assert [(cue.start, cue.text) for cue in captions.parse(FORMS[form])] == [
        (1, "Sow in March & wait"),
        (3603, "El ñame crece"),
    ]


def test_rolling_lines_are_said_once():
    assert (
        said("plant the", "plant the\nseeds deep", "seeds deep\nthen water")
        == "plant the seeds deep then water"
    )


def test_code_that_is_read_out_is_not_taken_for_markup():
    line = "if a<b and c>d use arr[i] and List<String>."
    assert said(f"<v Ana><i>{line}</i> [Music]") == line


@pytest.mark.parametrize(
    ("codec", "line"),
    [
        ("cp1251", "Здоровая почва держит воду."),
        ("cp1250", "Příliš žluťoučký kůň úpěl ďábelské ódy."),
        ("cp1250", "Zażółć gęślą jaźń, proszę."),
        ("gbk", "健康的土壤能保持水分。"),
        ("shift_jis", "健康な土は水を保ちます。"),
        ("cp1252", "Mañana será otro día."),
    ],
)
def test_captions_in_an_old_encoding(codec, line):
    (cue,) = captions.parse(f"1\r\n00:00:01,000 --> 00:00:02,000\r\n{line}\r\n".encode(codec))
    assert cue.text == line


@pytest.mark.parametrize(
    "line",
    [
        "It is [not] safe.",
        "[not]",
        "the list [1, 2, 3] and [] and [x]",
        "[1, 2, 3]",
        "Dijo que [él] no vendría [sic].",
        "[the music] was loud",
        "shift a >> 2",
        "42",
    ],
)
def test_words_in_brackets_and_numbers_are_speech(line):
    assert said(line, "End.") == f"{line} End."


def test_sounds_are_left_out():
    cues = ["[Música]", ">> Sow [APPLAUSE] now. >> Yes", "[eerie jazz music]", "[risas] [音楽] ya"]
    assert said(*cues) == "Sow now. Yes ya"


def test_a_cue_that_is_a_number_is_not_taken_for_the_next_cues_number():
    srt = "1\n00:01,0 --> 00:02,0\n1984\n\n2\n00:03,0 --> 00:04,0\n\n3\n00:05,0 --> 00:06,0\n7\n"
    assert [cue.text for cue in captions.parse(srt.encode())] == ["1984", "7"]


def test_real_repetition_survives():
    assert said("Dig.", "Dig.", "Dig.", "Now rest.") == "Dig. Dig. Dig. Now rest."
    assert (
        said("go", "go\nand dig", "and dig\nand dig", "and dig\nmore") == "go and dig and dig more"
    )


@pytest.mark.parametrize("raw", [b"", b"<html>Busy</html>", b'{"events": 3}', b"{" * 9999, b"\0\1"])
def test_what_is_no_caption_file_gives_nothing(raw):
    assert captions.parse(raw) == ()


@pytest.mark.parametrize("key", ["tStartMs", "dDurationMs"])
@pytest.mark.parametrize("time", [10**400, "nan"], ids=["huge", "nan"])
def test_a_time_that_is_no_number_gives_no_cue(key, time):
    assert captions.parse(json.dumps({"events": [EVENTS[1] | {key: time}]}).encode()) == ()


def test_a_cue_can_be_written_to_a_note():
    events = [{"tStartMs": at, "segs": [{"utf8": "a\ud800"}]} for at in (-1, 0, "inf")]
    (cue,) = captions.parse(json.dumps({"events": events}).encode())
    assert (cue.start, cue.text) == (0, "a?")


def track(name, *extensions, query=""):
    return [{"ext": ext, "url": f"https://example.com/{name}.{ext}{query}"} for ext in extensions]


def offered(**info):
    return [
        candidate.entry["url"].rpartition("/")[2] for candidate in captions.remote_tracks(info)[1]
    ]


def test_manual_in_the_spoken_language_then_the_original_automatic_and_never_a_translation():
    automatic = {
        "en": track("translated", "json3", query="?tlang=en"),
        "es-orig": track("original", "vtt", "json3", "ttml"),
    }
    manual = {"en": track("english", "vtt"), "live_chat": track("chat", "json3")}
    assert offered(subtitles=manual, automatic_captions=automatic) == ["original.json3"]
    manual["es-419"] = track("spanish", "srt")
    assert offered(subtitles=manual, automatic_captions=automatic)[0] == "spanish.srt"
    assert offered(subtitles=manual, language="fr") == []


def test_a_language_has_one_code():
    assert set(map(language_code, ["es", "es-419", "spa", "Spanish", "es_MX", "es.sdh"])) == {"es"}
    assert set(map(language_code, ["", "und", "forced"])) == {""}
