"""Search in the lived-in vault, through `search -`, beside the released ranking."""

from collections import defaultdict

from tests.benchmarks.bench import searched, show_beside
from tests.benchmarks.finding.lived import kept, xquad
from vaultagent.vault.layout import AGENT

K = 5
LANGUAGES = {"es": "Spanish", "en": "English"}
HALVES = ("first 12 articles, for tuning", "last 12 articles, held out", "all articles")
# Model-written, on subjects that the vault does not have. The first half is for tuning.
ABOUT_NOTHING = (
    "How do axolotls regrow their limbs?",
    "¿Quién descifró la escritura lineal B?",
    "What caused the eruption of Krakatoa?",
    "¿Cómo se orientan las anguilas hasta el mar de los Sargazos?",
    "Who was the last ruler of the Kingdom of Aksum?",
    "¿Cuál es la capital de Kirguistán?",
    "How is a bassoon reed made?",
    "¿Qué reglas tiene el sumo?",
    "Why does Uranus spin on its side?",
    "¿En qué año se hundió el galeón Vasa?",
    "tardigrade cryptobiosis",
    "cetrería con azores",
    "What did Kierkegaard mean by the knight of faith?",
    "¿Cuántas lenguas se hablan en Papúa Nueva Guinea?",
    "Who carved the statues of Easter Island?",
    "¿Por qué son rosas los flamencos?",
    "How does an octopus change colour?",
    "¿Quién compuso la ópera Turandot?",
    "When did Shackleton's ship sink?",
    "¿Cómo funciona un sismógrafo?",
    "What is the offside rule in water polo?",
    "¿Qué comían los dodos?",
    "Sumerian cuneiform tablets",
    "camellos del desierto de Gobi",
)


def holds_answer(hit, question):
    text = " ".join(hit["text"].replace("\\", "").split())
    return hit["path"].startswith("Library/") and question.answer in text


def finds_nothing(hits):
    return not any(hit.get("near", True) for hit in hits)


def scores(rig, questions):
    """Lists of scores, by half of the articles and by what is measured."""
    asked = [(one, language) for one in questions for language in LANGUAGES]
    queries = [getattr(one, language) for one, language in asked]
    answers = searched(rig, [*queries, *ABOUT_NOTHING], K)
    found = defaultdict(list)

    def add(is_held_out, label, *values):
        for half in (HALVES[is_held_out], HALVES[2]):
            found[half, label] += values

    for (question, language), hits in zip(asked, answers, strict=False):
        is_held_out, name = question.article >= xquad.TUNING_ARTICLES, LANGUAGES[language]
        titles = [hit["title"] for hit in hits if holds_answer(hit, question)]
        is_right = bool(titles)
        add(is_held_out, f"recall@{K}, {name} questions", is_right)
        # Another source may hold an answer such as "1985" by chance.
        add(
            is_held_out, f"recall@{K}, {name} questions, own article only", question.title in titles
        )
        add(is_held_out, f"wrongly says that nothing is near, {name}", finds_nothing(hits))
        if not question.asked:
            add(is_held_out, f"recall@{K}, {name} questions, never asked before", is_right)
        if question.asked == language:
            own = [hit["path"].startswith(f"{AGENT}/") for hit in hits]
            add(is_held_out, f"repeated question: recall@{K}", is_right)
            add(is_held_out, "repeated question: hits that are the agent's records", *own)
    for number, hits in enumerate(answers[len(asked) :]):
        is_held_out = number >= len(ABOUT_NOTHING) // 2
        add(is_held_out, "rightly says that nothing is near", finds_nothing(hits))
    return found


def sample(questions, stride):
    """Every so many of each kind: a plain stride could miss all that were asked before."""
    kinds = ("", *LANGUAGES)
    return [one for kind in kinds for one in [q for q in questions if q.asked == kind][::stride]]


def run(bench):
    questions = sample(xquad.questions(bench.data), bench.stride)
    with kept.current(bench) as rig:
        ours = scores(rig, questions)
    theirs = {}
    if bench.release:
        with kept.released(bench) as rig:
            theirs = scores(rig, questions)
    for half in HALVES:
        print(f"  {half}")
        for key in sorted(key for key in ours if key[0] == half):
            show_beside(f"  {key[1]}", ours[key], theirs.get(key))
