from tests.support.servers.site import PROSE
from vaultagent.brain.summary.extractive import ExtractiveSummaryWriter
from vaultagent.brain.summary.interface import Material, Part
from vaultagent.text.sentences import sentences
from vaultagent.text.words import language_of

SPANISH = (
    "Ayer por la tarde fuimos a casa de unos amigos.",
    "Las abejas polinizan los cultivos y sostienen buena parte de la agricultura.",
    "Los pesticidas debilitan a las abejas y reducen la polinización de los cultivos.",
    "Suscríbete a nuestro boletín sobre abejas, cultivos y polinización.",
    "Plantar flores silvestres junto a los cultivos ayuda a las abejas.",
    "El autobús llegó con retraso.",
)


def summarise(title, *parts, chaptered=False):
    material = Material(title, tuple(map(Part, parts)), chaptered)
    return ExtractiveSummaryWriter().summarize(material, "en", lambda _: None)


def test_it_picks_distinct_sentences_of_the_source():
    summary = summarise("Soil", PROSE + PROSE)
    picked = [*sentences(summary.text), *summary.points]
    assert summary.by == "offline"
    assert set(picked) < set(PROSE)
    assert len(set(picked)) == len(picked) > 3


def test_it_prefers_the_subject_to_asides_in_spanish_too():
    assert language_of(" ".join(SPANISH)) == "es"
    picked = list(sentences(summarise("Las abejas", SPANISH).text))
    assert all("abejas" in sentence and "Suscríbete" not in sentence for sentence in picked)


def test_sentences_survive_abbreviations_and_spanish_marks():
    text = "Dr. Ruiz paid 3.5 euros in the U.S. Army. ¿Y el Sr. Gil? ¡No vino! 土は大切。水も。"
    assert len(list(sentences(text))) == 5


def test_speech_with_no_punctuation_gives_a_short_summary():
    text = " ".join(PROSE).lower().replace(".", "").replace(",", "")
    assert 0 < len(summarise("", (text,)).text) < len(text) / 2


def test_a_chapters_title_comes_from_what_sets_it_apart():
    bread = ("The starter needs flour daily.", "A lively starter smells sour and doubles by noon.")
    summary = summarise("", PROSE, bread, chaptered=True)
    assert summary.chapters[0].title == "Compost improves both heavy clay and loose sand"
    assert "starter" in summary.chapters[1].title.lower()


def test_nothing_gives_nothing():
    assert summarise("Title", ()).text == ""
