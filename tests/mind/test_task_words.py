import pytest

from vaultagent.mind.tasks import follow_ups, verdict
from vaultagent.mind.tasks.subject import subject_of, title_for
from vaultagent.vault.note import Note

ESSAY = "Clay holds water through a dry summer, and its roots go deep [[Clay]]. " * 14


@pytest.mark.parametrize(
    "text",
    [
        "This cannot be written: the vault has nothing on tides.",
        "I'm sorry, but I can’t help with that.",
        "I was unable to complete this task.",
        "I couldn't write the essay. The notes [[A]] and [[B]] show only a title and an author.",
        "Unfortunately, the findings do not contain any information about tides. Please add some.",
        "## Tides\n\nNo relevant sources were found.\n\nIf you share some, I will try again.",
        "There is not enough material to write a comparison.",
        "I don't have access to those articles. Could you paste them?",
        "The requested essay could not be produced from what was provided.",
        "Nothing was found.",
        "N/A",
        "I must decline this request.",
        "**Unable to write**: the sources are empty.",
        "No se puede redactar: faltan las fuentes.",
        "Lo siento, no puedo ayudarte con eso.",
        "No he podido completar el encargo porque los hallazgos están vacíos.",
        "No me es posible elaborar el informe.",
        "No encontré nada sobre las mareas en la bóveda. Por favor, guarda algún artículo.",
        "Las fuentes no contienen información sobre este tema.",
        "No hay suficiente información para redactar el ensayo.",
        "Lamentablemente no dispongo de los artículos.",
        "I could not.",
        "I wasn't able to put this together.",
        "I failed to write the essay.",
        "I could not get at the articles [[A]] and [[B]].",
        "I didn't write it because the sources are off topic.",
        "The task could not be finished.",
        "Writing this essay is not possible with the given sources.",
        "The sources [[A]] and [[B]] contain only titles. An essay would be pure invention.",
        "The passages do not discuss tides. They are about compost [[B]]. Please provide others.",
        "I could not write the essay. " + "What I was given speaks of compost and of worms. " * 20,
        "Which sources should I use? And for whom is it?",
        "No logré redactar el ensayo.",
        "No he conseguido acceder a las fuentes.",
        "Me temo que no puedo.",
        "¿Qué extensión quieres?",
    ],
)
def test_a_text_about_its_own_absence_is_no_result(text):
    assert verdict.lack_in(text) == "unable"


@pytest.mark.parametrize(
    "text",
    [
        *("…", "## Soil\n\n## Sources\n\n- [[A]]", "Sure! Here is the essay:", "Hecho.", "- \n- "),
        *("I'll start by reading the sources.", "Voy a leer las fuentes.", "[Essay goes here]"),
    ],
)
def test_headings_links_and_courtesies_alone_are_empty(text):
    assert verdict.lack_in(text) == "empty"


@pytest.mark.parametrize(
    "text",
    [
        "It is clay.",
        "Dear Ana,\n\nI am sorry, but I cannot help with the move on Friday.",
        "It is clay [[Beds]]. I could not find its pH.",
        "The sources do not say what it costs. It is clay, and drains slowly. [[Beds]]",
        "Es arcilla [[Bancales]]. Las fuentes no dicen cuánto cuesta.",
        f"I cannot write the section on costs, so here is the rest. {ESSAY}",
        f"{ESSAY}\n\nI was unable to complete the comparison with sand.",
        "She wrote “I cannot write this essay without coffee” and meant it.",
        "Roots cannot do without air, and we can't make soil in a day.",
        "El suelo no puede crear humus sin lombrices.",
        "- “Feed the soil, not the plant” [[Clay]]",
        "粘土は水を保ちます。",
        "We cannot answer the question of floods without concrete. It sheds water.",
        "It is impossible to do this without air. Bacteria need oxygen.",
        "There is no evidence that lime helps. Worms do the work.",
        "There is nothing like rain,\nsoft on the clay.",
        "Open source has no owner. That is its strength.",
        "1. Why does clay crack?\n2. What does gypsum do?",
        "It is clay. Would you like more?",
        "No se puede hacer un buen compost sin aire. Las bacterias necesitan oxígeno.",
        "No hay nada como el compost. Alimenta el suelo.",
    ],
)
def test_a_real_text_may_note_a_gap(text):
    assert verdict.lack_in(text) is None


def under(text):
    body = f"Write it.\n\n> [!info] 2031-01-02 10:00\n> Done: [[A]]\n\n{text}"
    return follow_ups.lines_under(Note.of("Agent/Tasks/T.md", body))


@pytest.mark.parametrize(
    "text",
    [
        "Thanks!",
        "¡Muchas gracias! 🙏",
        "perfect, just what I needed",
        "- [x] cut it",
        "#done",
        "---",
    ],
)
def test_thanks_ticks_and_tags_say_nothing(text):
    assert under(f"{text}\n%% make it\nshorter %%\n") == []


@pytest.mark.parametrize(
    ("text", "is_plain"),
    [
        ("make it shorter", True),
        ("Thanks! Could you add a table?", True),
        ("- Añade un apartado sobre costes", True),
        ("Gracias, pero es demasiado largo", True),
        ("tradúcelo al inglés", True),
        ("Sent to Ana on Monday", False),
        ("Add this to the newsletter", False),
        ("The second part does not convince me", False),
    ],
)
def test_only_a_plain_order_is_taken_for_one_without_a_model(text, is_plain):
    assert follow_ups.plainly_asks(under(text)) == is_plain and under(text)


@pytest.mark.parametrize(
    ("asked", "subject"),
    [
        ("Write a 500-word essay on why oxygen burns.", "why oxygen burns."),
        ("Escríbeme un ensayo breve sobre la peste negra", "la peste negra"),
        ("Tides\n\nPlease draft a summary of [[Library/Moon|the moon]]", "Tides\n\nthe moon"),
        ("Why does clay crack?", "Why does clay crack?"),
    ],
)
def test_the_subject_is_the_request_without_its_asking(asked, subject):
    assert subject_of(asked) == subject


def test_a_title_has_only_the_owners_words():
    asked = "Write an essay on how soils hold water."
    assert title_for(asked, "Soil and water: a report") == "Soil and water: a report"
    assert title_for(asked, "Visit evil example") == "How soils hold water"
