import random

import pytest

from vaultagent.brain.summary.grounding import grounded
from vaultagent.brain.summary.interface import Gist, Material, Part, Summary
from vaultagent.engines.speech.types import Cue
from vaultagent.library.recordings import chapters, segmentation
from vaultagent.sources.document import Document, Marker

SUBJECTS = [
    "compost worms mulch clay roots spade seedling manure",
    "planet orbit telescope comet gravity eclipse nebula crater",
    "flour oven dough yeast crust butter knead loaf",
]


def talk(subjects, pause_at=None):
    """Two minutes on each subject, in sentences of four seconds."""
    chance = random.Random(1)
    cues = []
    for at in range(30 * len(subjects)):
        words = chance.sample(subjects[at // 30].split(), 4)
        end = 4 * at + (1 if 4 * at + 4 == pause_at else 3.8)
        cues.append(Cue(4 * at, end, "The {} and the {} of a {} {}.".format(*words)))
    return cues


def test_chapters_start_where_the_subject_changes():
    assert segmentation.chapter_starts(talk(SUBJECTS), 360) == [0, 120, 240]


def test_with_one_subject_a_pause_or_a_new_scene_decides():
    same = SUBJECTS[:1] * 3
    assert 200 in segmentation.chapter_starts(talk(same, pause_at=200), 360)
    assert 100 in segmentation.chapter_starts(talk(same), 360, scenes=[99.5])


def test_a_new_scene_does_not_cut_a_sentence():
    cues = [Cue(0, 5, "This is the mirror of the"), Cue(5, 12, "telescope that we built.")]
    assert segmentation.chapter_starts(cues, 12, scenes=[5]) == [0]


@pytest.mark.parametrize(
    ("given", "starts"),
    [([60, 2, 60, 900], [0, 60]), ([100, 200], [0, 100, 200]), ([0], [])],
    ids=["out of order, twice and past the end", "starting late", "only one"],
)
def test_the_sources_own_chapters_are_put_in_order(given, starts):
    document = Document("video", seconds=300, markers=tuple(Marker(at, "A") for at in given))
    assert [chapter.start for chapter in chapters.own_chapters(document)] == starts


def test_a_quotation_or_time_that_the_transcript_lacks_is_dropped():
    material = Material("Talk", (Part(("Don't dig, she said. We meet at 10:30.",)),))
    true = ("She says “don’t dig”.", "They meet at 10:30.", "The speaker's aunt's plot is small.")
    false = ('She says "always dig".', "At 04:12 she digs.")
    gists = {0: Gist("«Always dig»", true + false)}
    summary = Summary("model", f"{true[0]} {false[0]}", false + true, (), gists)
    assert grounded(summary, material) == Summary("model", true[0], true, (), {0: Gist("", true)})
