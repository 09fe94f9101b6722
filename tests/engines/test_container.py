from fractions import Fraction

import av
import pytest

from tests.support import files
from vaultagent.sources.media import media_file


def in_latin_1(file):
    """As an old tagger writes it."""
    file.write_bytes(file.read_bytes().replace(b"CafQ", "Café".encode("latin-1")))
    return file


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.m4a", "a.mkv"])
def test_tags_that_are_not_utf_8_cost_only_their_bad_letters(tmp_path, name):
    file = files.media(tmp_path / name, files.chord(1), title="CafQ talk", artist="Íñigo")
    about = media_file.describe(in_latin_1(file)).about
    assert about.title in ("Caf\ufffd talk", "Café talk")  # ID3 says which encoding it has
    assert about.authors == ("Íñigo",)


def test_so_do_those_of_a_chapter_and_of_a_stream(tmp_path):
    plain, tagged = files.media(tmp_path / "a.mkv", files.chord(1)), tmp_path / "b.mkv"
    with av.open(str(plain)) as source, av.open(str(tagged), "w") as copy:
        stream = copy.add_stream_from_template(source.streams.audio[0])
        stream.metadata["title"] = "CafQ sound"
        times = {"id": 1, "start": 0, "end": 1, "time_base": Fraction(1)}
        copy.set_chapters([times | {"metadata": {"title": "CafQ one"}}])
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = stream
            copy.mux(packet)
    about = media_file.describe(in_latin_1(tagged)).about
    assert [marker.title for marker in about.markers] == ["Caf\ufffd one"]
    assert about.title == "Caf\ufffd sound"
