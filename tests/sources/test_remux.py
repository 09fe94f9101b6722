import av
import numpy as np
import pytest

from vaultagent.sources.media import remux


def pictures(file, codec):
    with av.open(str(file), "w") as media:
        stream = media.add_stream(codec, 5, width=64, height=64)
        for shade in range(10):
            frame = av.VideoFrame.from_ndarray(np.full((64, 64, 3), shade * 20, np.uint8))
            media.mux(stream.encode(frame))
        media.mux(stream.encode())
    return file


def sound(file, codec):
    with av.open(str(file), "w") as media:
        stream = media.add_stream(codec, 48_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.ones((1, 96_000), np.int16), "s16", "mono")
        frame.sample_rate, frame.pts = 48_000, 0
        media.mux([*stream.encode(frame), *stream.encode()])
    return file


@pytest.mark.parametrize(
    ("picture", "heard", "suffix"),
    [
        (("p.mp4", "libx264"), ("s.webm", "libopus"), ".mkv"),
        (("p.mp4", "libx265"), ("s.m4a", "aac"), ".mp4"),
        (("p.mp4", "libsvtav1"), ("s.m4a", "aac"), ".mp4"),
        (("p.mp4", "libsvtav1"), ("s.webm", "libopus"), ".webm"),
        (("p.webm", "libvpx-vp9"), ("s.webm", "libopus"), ".webm"),
        (("p.webm", "libvpx-vp9"), ("s.aac", "aac"), ".mkv"),
        (("p.ts", "libx264"), ("s.webm", "libopus"), ".mkv"),
        (("p.ts", "libx264"), ("s.mp3", "mp3"), ".mp4"),
        (("p.mkv", "libx264"), ("s.ts", "aac"), ".mp4"),
    ],
)
def test_pictures_and_sound_become_one_file_of_a_kind_that_holds_both(
    tmp_path, picture, heard, suffix
):
    kept = remux.playable(
        pictures(tmp_path / picture[0], picture[1]), sound(tmp_path / heard[0], heard[1])
    )
    with av.open(str(kept)) as media:
        assert (kept.suffix, suffix[1:] in media.format.extensions) == (suffix, True)
        times = [frame.time for frame in media.decode(video=0)]
    with av.open(str(kept)) as media:
        seconds = sum(frame.samples / frame.sample_rate for frame in media.decode(audio=0))
    assert times == pytest.approx([step / 5 for step in range(10)], abs=0.1)
    assert seconds == pytest.approx(2, abs=0.1)
