import subprocess
import sys
from itertools import chain

import av
import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.support import files, videos
from tests.support.videos import Slide
from vaultagent.core import limits
from vaultagent.engines.video import visuals


@pytest.fixture
def watch(tmp_path):
    def watching(pictures, read_text=False, rate=5):
        file = files.media(tmp_path / "a.mp4", pictures=pictures, rate=rate)
        return visuals.watch(lambda _: None, file, read_text, True, tmp_path)

    return watching


def times(seen):
    return [frame.time for frame in seen.frames]


def distance(frame, picture):
    saved = Image.open(frame.file).resize(picture.size)
    return np.abs(np.asarray(saved, int) - np.asarray(picture, int)).mean()


@pytest.mark.parametrize("seconds", [3, 20], ids=["decoded whole", "decoded where it changes"])
def test_slides_that_differ_in_one_line_are_each_found(watch, seconds):
    slides = [slide.drawn() for slide in videos.deck(6)]
    seen = watch(videos.shown(slides, [seconds] * 6))
    assert times(seen) == pytest.approx(range(0, 6 * seconds, seconds), abs=0.7)
    assert all(frame.file.stat().st_size < 60_000 for frame in seen.frames)


def test_no_frame_is_blank_or_from_the_middle_of_a_fade(watch):
    black = Image.new("RGB", videos.WIDE)
    slides = [Slide("Clay", ("Holds water",)).drawn(), Slide("Sand", theme=videos.DARK).drawn()]
    seen = watch(videos.shown([black, *slides, black], [3, 5, 5, 4], fade=2))
    assert len(seen.frames) == 2
    assert all(distance(frame, slide) < 4 for frame, slide in zip(seen.frames, slides, strict=True))


def test_a_slide_that_comes_back_or_is_built_up_is_kept_once(watch):
    lines = ("Turn the heap weekly", "Keep it damp in summer", "Cover it in winter")
    steps = [Slide("Care", lines[:count]).drawn() for count in (1, 2, 3)]
    agenda = Slide("Agenda", ("Soil, then seeds", "Questions at the end")).drawn()
    seen = watch(videos.shown([agenda, *steps, agenda], [3] * 5))
    assert times(seen) == pytest.approx([0, 3], abs=0.7)
    assert distance(seen.frames[1], steps[2]) < distance(seen.frames[1], steps[1])


def test_a_moving_pointer_is_no_new_slide(watch):
    pictures = [Slide("Clay", ("Holds water",)).drawn() for _ in range(4)]
    for at, picture in enumerate(pictures):
        x = 400 + 90 * at
        ImageDraw.Draw(picture).polygon([(x, 400), (x, 418), (x + 12, 413)], "black")
    assert len(watch(videos.shown(pictures, [2] * 4)).frames) == 1


def test_a_speaker_in_the_corner_hides_no_slide_and_adds_none(watch):
    slides = videos.shown([slide.drawn() for slide in videos.deck(4)], [6] * 4)
    seen = watch(videos.with_inset(slides, videos.talking(24, (240, 135))))
    assert times(seen) == pytest.approx([0, 6, 12, 18], abs=0.7)


def test_a_talking_head_gets_a_few(watch):
    assert 2 <= len(watch(videos.talking(150, (480, 270))).frames) <= 4


def test_frames_are_capped_and_spread_over_the_whole(watch):
    slides = [slide.drawn((480, 270)) for slide in videos.deck(200)[::2]]
    seen = watch(videos.shown(slides, [2] * 100, rate=2), rate=2)
    assert len(seen.frames) == limits.FRAMES
    assert max(np.diff([0, *times(seen), 200])) <= 8


def test_the_words_of_a_portrait_clip_are_read(watch):
    shots = [
        videos.with_words(videos.panning(4, videos.TALL, seed=seed), words)
        for seed, words in enumerate(["MULCH", "WATER", "HARVEST"])
    ]
    seen = watch(chain(*shots), read_text=True)
    assert [(frame.width, frame.height) for frame in seen.frames] == [videos.TALL] * 3
    read = [line.text for screen in seen.screens for line in screen.lines]
    assert list(dict.fromkeys(read)) == ["MULCH", "WATER", "HARVEST"]


def test_a_phone_video_stored_on_its_side_is_turned_upright(tmp_path):
    upright = Slide("Up").drawn(videos.TALL)
    stored = [upright.rotate(90, expand=True)] * 10
    data = bytearray(files.media(tmp_path / "a.mp4", pictures=stored).read_bytes())
    matrix = data.index(b"tkhd") + 44  # a quarter turn clockwise, as phones write it
    data[matrix : matrix + 20] = np.array([0, 65536, 0, -65536, 0], ">i4").tobytes()
    (tmp_path / "a.mp4").write_bytes(data)
    (frame,) = visuals.watch(lambda _: None, tmp_path / "a.mp4", False, False, tmp_path).frames
    assert (frame.width, frame.height) == videos.TALL
    assert distance(frame, upright) < 4


def test_a_video_that_is_cut_short_keeps_what_it_has(tmp_path):
    slides = [slide.drawn() for slide in videos.deck(6)]
    file = files.media(tmp_path / "a.mkv", pictures=videos.shown(slides, [3] * 6))
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    with av.open(str(file)) as media:
        assert sum(1 for _ in media.decode(video=0)) < 90
    assert 2 <= len(visuals.watch(lambda _: None, file, False, False, tmp_path).frames) < 6


def test_without_ocr_there_are_frames_and_no_text(tmp_path):
    script = (
        "import sys, pathlib; sys.modules['rapidocr'] = None\n"
        "from vaultagent.engines.video.visuals import watch\n"
        "seen = watch(lambda _: None, sys.argv[1], True, False, pathlib.Path(sys.argv[2]))\n"
        "print(len(seen.frames), len(seen.screens))"
    )
    line = [sys.executable, "-c", script, files.DEMO_VIDEO, tmp_path]
    assert subprocess.check_output(line, text=True) == "4 0\n"
