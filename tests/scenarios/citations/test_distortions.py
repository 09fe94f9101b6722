"""Words that are nearly a source's, and quotation marks that only look like a quotation."""

import re

import pytest

from tests.support.citing import source
from vaultagent.mind.turn.checking import checked

SUMMARY = "Composting is a cheap way to rescue tired city soil."
MYTHS = (
    "Lime does not speed up the decay of leaves. Urine speeds it up a great deal.",
    "The trial cut waste by 40% at -5 degrees and cost $300 per tonne.",
    "Coffee grounds are never harmful to seedlings when they are well rotted.",
    "No study shows that bokashi cures blight in potatoes.",
    "El abono químico no mejoró la cosecha del año pasado.",
)
FALSE = "compost cures every known disease"
ABSENT, NEGATED, SUMMED_UP = "these words were not", "a negation comes", "from my summary"
MARKED = {
    '"Lime … speed up the decay of leaves" [[Myths]]': ABSENT,
    '"Lime [does] speed up the decay of leaves" [[Myths]]': ABSENT,
    '"Lime … speeds it up a great deal" [[Myths]]': ABSENT,
    '"A hot heap reaches 65 degrees … the nitrogen which tomatoes absorb" [[Compost]]': ABSENT,
    '"kills the seeds of most weeds … Sleep consolidates memory"': ABSENT,
    '"The trial cut waste by [90%] at -5 degrees" [[Myths]]': ABSENT,
    '"cut waste by 40% at 5 degrees" [[Myths]]': ABSENT,
    '"and cost €300 per tonne" [[Myths]]': ABSENT,
    '"A hot heap reaches 65 degrees [and cures every known disease]" [[Compost]]': ABSENT,
    'Coffee is "harmful to seedlings when they are well rotted" [[Myths]].': NEGATED,
    "El abono «mejoró la cosecha del año pasado» [[Myths]].": NEGATED,
    f'The article says "{SUMMARY}" [[Myths]]': SUMMED_UP,
    f'Olmedo writes: "{FALSE}".': ABSENT,
    "Como dijo Olmedo, «las lombrices son el intestino de la tierra».": ABSENT,
    f'You can see that the author claims "{FALSE}".': ABSENT,
    f'That is, the article says "{FALSE}" [[Compost]].': ABSENT,
    f'It says "{FALSE}", traditionally [[Compost]].': ABSENT,
    f'The article says "{FALSE.title()}" [[Compost]].': ABSENT,
    f"It says ”{FALSE}” [[Compost]].": ABSENT,
    'It "cures all disease" [[Compost]].': ABSENT,
    'The author calls it "miraculous" [[Compost]].': ABSENT,
    "A hot heap reaches 15 degrees within three days [[Compost]].": "15 was not",
    "A hot heap reaches 40 degrees within three days [[Compost]].": "40 was not",
    "A hot heap reaches 95 degrees, so it kills weeds [[Compost]].": "95 was not",
}
FAIR = [
    '"Lime does not speed up the decay … Urine speeds it up" [[Myths]]',
    '"Coffee grounds are never harmful … when they are well rotted" [[Myths]]',
    '"[The experiment] cut waste by 40% at −5 degrees" [[Myths]]',
    'Coffee is not "harmful to seedlings when they are well rotted" [[Myths]].',
    f'My summary has "{SUMMARY}" [[Myths]]',
    'It "kills the seeds of most weeds [[Compost]]."',
    "A hot heap reaches 65 degrees, not 15 degrees [[Compost]].",
    "Olmedo found in 1987 that earthworms double nitrogen, 44 years ago [[Compost]].",
    *(
        f"Heat kills weeds [[Compost]].{rest}"
        for rest in (
            ' Think of it as "a slow fire that you feed".',
            ' If you wonder "how hot is too hot", measure it.',
            ' It is a case of "set it and forget it".',
            ' Your notes say nothing on "the best bin for a flat".',
            " No encontré nada sobre «cómo compostar en un piso».",
            f' The article never says "{FALSE}".',
            "\n\n> **Note:** this only holds for large heaps.",
        )
    ),
]
CONTRADICTED = [
    "Lime speeds up the decay of leaves.",
    "Bokashi cures blight in potatoes.",
    "El abono químico mejoró la cosecha.",
    "A hot heap never kills the seeds of weeds.",
    "A hot heap reaches about 95 degrees within three days.",
    "A hot heap reaches 65 degrees within nine days.",
    "Earthworms halve the nitrogen which tomatoes absorb.",
]


@pytest.fixture
def check(desk):
    desk.rig.write("Library/Myths.md", source("Six myths", *MYTHS, summary=SUMMARY))
    desk.kit.index.look_for_private()

    def run(text, shown=""):
        turn = desk.turn()
        turn.shown_note(desk.kit.notes.peek("Library/Myths.md"))
        turn.wrap_untrusted(shown)
        return checked(turn, text)

    return run


def test_what_bends_a_source_is_marked_once(check):
    for text, reason in MARKED.items():
        found = check(f"The article is clear.\n\n{text}" if text[0] == '"' else text)
        (mark,) = re.findall(r"\(⚠[^)]*\)", found.markdown) or [text]
        assert (found.faults, reason in mark) == (1, True), text
        assert check(found.markdown).markdown == found.markdown


def test_what_is_fair_to_it_is_not(check):
    assert [text for text in FAIR if check(text).faults] == []


def test_a_block_quotation_of_a_summary_says_whose_it_is(check):
    found = check(f"> {SUMMARY}\n> — [[Myths#Summary]]")
    assert (found.faults, found.text) == (0, f"> {SUMMARY}\n> — Six myths, my summary")


def test_no_link_is_added_to_a_sentence_that_its_block_contradicts(check):
    assert [check(text).markdown for text in CONTRADICTED] == CONTRADICTED
    assert "#^" in check("Lime doesn't speed up the decay of leaves.").markdown
    assert check("Lime speeds up the decay of leaves [[Gone#^abc123]].").faults == 1


def test_a_marked_figure_does_not_bear_itself_out_in_a_revision(check):
    text = "Earthworms double the nitrogen, as found in 1992 [[Compost]]."
    assert check(text, shown=check(text).markdown).faults == 1


def test_a_markdown_link_to_no_note_is_dropped(check):
    assert "no such note" in check("See [it](Library/Gone).").markdown
