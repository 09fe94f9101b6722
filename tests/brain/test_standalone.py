"""Sentences that are fit to be quoted alone, and the titles of chapters."""

import pytest

from vaultagent.brain.summary.extractive import ExtractiveSummaryWriter
from vaultagent.brain.summary.interface import Material, Part
from vaultagent.text.doubtful import is_doubtful
from vaultagent.text.standalone import stands_alone

ENGLISH = (
    "You can make compost on a balcony, with one bucket. A good bucket has a lid, and small holes.",
    "Kitchen scraps are the greens, and they bring nitrogen. Add a handful of greens each day.",
    "So, stir the mix once a week. It should feel as damp as a sponge, when the mix is right.",
)
SPANISH = (
    "Hoy vamos a preparar la masa de pan con harina y agua, y dejamos que la masa repose un rato.",
    "Luego hay que vigilar la temperatura del horno, porque un horno frío no dora nada de nada.",
    "Bueno, la corteza debe sonar hueca. Si la corteza sigue blanda, esperamos cinco minutos más.",
)


def summarise(*texts, chaptered=False):
    material = Material("", tuple(Part((text,)) for text in texts), chaptered)
    return ExtractiveSummaryWriter().summarize(material, "en", lambda _: None)


def titles(*texts):
    return [gist.title for gist in summarise(*texts, chaptered=True).chapters.values()]


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("en", "This makes the ice thinner."),
        ("en", "However, the ice stayed thin."),
        ("en", "The corners, however, stayed thin."),
        ("en", "Most of these ponds froze early."),
        ("en", "In 2019, she measured forty ponds."),
        ("en", "The ice was thin, he said."),
        ("en", "A skater needs the following:"),
        ("en", "The results are shown in Table 2."),
        ("en", "“The ice was thin in every corner."),
        ("en", "“We were lucky with the weather.”"),
        ("en", "where t is the time in days."),
        ("en", "The thickness grows as , for small ponds."),
        ("en", "The extensions selected by the server."),
        ("en", "I agree, the ice is thin."),
        ("en", "With a drill and a long tape."),
        ("en", "Thin Corners in Small Frozen Ponds."),
        ("en", "Why do ponds freeze from the edges?"),
        ("en", "The ice was thin and..."),
        ("en", "To help you with this, we made a list of ponds."),
        ("en", "As a consequence the ice stayed thin."),
        ("en", "Even that estimate may be low."),
        ("en", "The result is a thinner sheet of ice."),
        ("en", "A: We measure the ice every week."),
        ("en", "Get more maps of the ponds here!"),
        ("en", "Great for a skate on a cold morning."),
        ("en", "Doesn’t always freeze, depending on the wind."),
        ("en", "Stops processing the current readings."),
        ("en", "Not just thinner ice, but more of it."),
        ("en", "Thickness may vary. ** Skates are sold separately."),
        ("es", "Ideal para patinar por la mañana."),
        ("es", "Envío gratis a partir de treinta euros."),
        ("es", "Para ayudarte un poco con esto, hicimos una lista."),
        ("es", "Esto hace que el hielo sea más fino."),
        ("es", "Sin embargo, el hielo siguió fino."),
        ("es", "Por eso el hielo siguió fino."),
        ("es", "Dicho estanque se heló en enero."),
        ("es", "«El hielo era muy fino», explicó."),
        ("es", "Un patinador necesita lo siguiente."),
    ],
)
def test_a_sentence_that_needs_another_does_not_stand_alone(language, sentence):
    assert not stands_alone(sentence, language)


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("en", "It is dangerous to skate alone."),
        ("en", "This paper measures the ice on forty ponds."),
        ("en", "Hens stop laying when the days grow short."),
        ("en", "Instead of salt, the council spreads sand."),
        ("en", "“The ice was thin,” said Ana Ruiz."),
        ("en", "The pond was drained by the council."),
        ("es", "El hielo crece desde las orillas."),
        ("es", "Este estudio mide el hielo de cuarenta estanques."),
        ("es", "Está prohibido patinar de noche."),
    ],
)
def test_a_whole_statement_stands_alone(language, sentence):
    assert stands_alone(sentence, language)


def test_the_middle_of_a_quotation_is_not_picked():
    quotation = "“We came early. The ice was thin in the corners. We left,” Ana said."
    summary = summarise(quotation, "The pond froze in January.")
    assert (summary.text, summary.points) == ("The pond froze in January.", ())


@pytest.mark.parametrize(
    ("language", "doubted", "others"),
    [
        ("en", "The council tried to address this through thicker pond ice.", ENGLISH[:2]),
        ("en", "A guide to the compost bucket, greens and scraps for beginners.", ENGLISH[:2]),
        ("en", "A guide to the compost bucket, and what affects the greens.", ENGLISH[:2]),
        ("en", "Promoting compost for balcony buckets, greens and kitchen scraps.", ENGLISH[:2]),
        ("en", "Covering the compost bucket, its lid, greens and kitchen scraps.", ENGLISH[:2]),
        ("es", "La corteza y la masa del horno dependen mucho de este proceso.", SPANISH),
        ("es", "Una guía sobre masa, harina, corteza y horno para principiantes.", SPANISH),
    ],
)
def test_a_doubtful_sentence_yields_to_the_others(language, doubted, others):
    assert stands_alone(doubted, language)
    assert is_doubtful(doubted, language)
    assert doubted not in summarise(doubted, *others).text


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("en", "A failure in the pump has delayed the launch."),
        ("en", "The number of bees in cities grows every year."),
        ("en", "A good lid keeps flies out of compost."),
        ("en", "The ponds froze early this year."),
        ("es", "Un horno con vapor dora la corteza."),
        ("es", "Este estudio mide el hielo de cuarenta estanques."),
    ],
)
def test_a_sentence_with_a_subject_and_a_verb_is_not_doubted(language, sentence):
    assert not is_doubtful(sentence, language)


def test_a_chapter_is_named_by_a_clause_or_a_noun_phrase():
    assert titles(*ENGLISH) == [
        "A good bucket has a lid",
        "Add a handful of greens each day",
        "Stir the mix once a week",
    ]
    assert titles(*SPANISH) == [
        "La masa de pan",
        "La temperatura del horno",
        "La corteza debe sonar hueca",
    ]


def test_a_clause_is_found_in_speech_that_has_no_commas():
    said = "Finished compost is dark and smells like a forest floor."
    assert titles(said, ENGLISH[2])[0] == "Finished compost is dark"


def test_captions_with_no_punctuation_give_a_noun_phrase():
    said = "so um today we look at the roots of the tree and yeah the roots go really deep you know"
    assert titles(said, "okay yeah so") == ["The roots of the tree", ""]


def test_chapters_that_say_the_same_get_different_titles():
    assert len(set(titles(*[ENGLISH[0]] * 3))) == 3
