"""Slides found in generated talks whose cuts are known, beside a threshold on the whole picture."""

import random
from bisect import bisect_right
from itertools import accumulate, pairwise

import av
import numpy as np

from tests.benchmarks.bench import show
from tests.support import files, videos
from vaultagent.engines.video import visuals

SLIDES = 24
HD = (1280, 720)
TALKS = {
    "plain": {},
    "dark, with small text": {"look": {"theme": videos.DARK, "text_size": 0.03}},
    "with one-second fades": {"fade": 1},
    "with the speaker inset": {"inset": True},
    "two to four seconds each": {"seconds": (2, 4)},
    "360p, heavily compressed": {"size": (640, 360), "crf": 36},
    "one picture a second": {"rate": 1},
}


def talk(file, seed, look=(), fade=0, inset=False, seconds=(4, 14), size=HD, crf=26, rate=15):
    chance = random.Random(seed)
    lengths = [chance.randint(*seconds) for _ in range(SLIDES)]
    slides = [slide.drawn(size) for slide in videos.deck(SLIDES, seed, **dict(look))]
    pictures = videos.shown(slides, lengths, rate, fade)
    if inset:
        pictures = videos.with_inset(pictures, videos.talking(sum(lengths), (320, 180), rate))
    files.media(file, pictures=pictures, rate=rate, crf=crf)
    return list(accumulate(lengths[:-1], initial=0))


def by_threshold(file):
    """The usual way: a cut is where the mean difference between two pictures is large."""
    with av.open(str(file)) as media:
        frames = (
            (frame.time, frame.to_ndarray(width=160, height=90, format="gray").astype(int))
            for frame in media.decode(video=0)
        )
        return [0, *(b[0] for a, b in pairwise(frames) if np.abs(a[1] - b[1]).mean() > 1)]


def score(times, cuts):
    found = {bisect_right(cuts, time + 0.5) for time in times}
    return np.array([len(found), len(times) - len(found), len(times)])


def run(bench):
    ours = theirs = 0
    for seed, (name, options) in enumerate(TALKS.items()):
        file = bench.scratch / "talk.mp4"
        cuts = talk(file, seed, **options)
        seen = visuals.watch(lambda _: None, file, False, False, bench.scratch / "frames")
        own = score([frame.time for frame in seen.frames], cuts)
        ours, theirs = ours + own, theirs + score(by_threshold(file), cuts)
        show(name, f"{own[0]} of {SLIDES}", f"duplicates: {own[1]}")
    for name, (found, extra, kept) in (("vaultagent", ours), ("threshold", theirs)):
        share = found / SLIDES / len(TALKS)
        show(f"slides found, {name}", f"{share:.1%}", f"duplicates: {extra / kept:.1%}")
