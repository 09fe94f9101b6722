import pytest

from vaultagent.psyche.appraisal import of_message
from vaultagent.psyche.message_gate import Claims, Remark, refusal


def sign(value):
    return (value > 0) - (value < 0)


@pytest.mark.parametrize(
    ("text", "approval", "congruence"),
    [
        ("Thanks, you're great!", 1, 0),
        ("You are not helpful at all", -1, 0),
        ("That’s wrong.", -1, 0),
        ("Not bad!", 1, 0),
        ("No, perfect", 1, 0),
        ("Why are you so useless?", -1, 0),
        ("My boss is useless", 0, -1),
        ("I had an awful day, but your summary was good", 1, -1),
        ("I am not happy", 0, -1),
        ("She said thanks to my brother", 0, 1),
        ("Can you find a good restaurant?", 0, 0),
        ('What does "you are stupid" mean in Spanish?', 0, 0),
        ("https://example.org/the-worst-advice", 0, 0),
        ("👍", 1, 0),
        ("Muchas GRACIAS, eres genial", 1, 0),
        ("No eres nada útil", -1, 0),
        ("Eres un inutil", -1, 0),
        ("No está mal", 1, 0),
        ("Mi jefe es un inútil", 0, -1),
        ("Hoy no estoy bien", 0, -1),
        ("¿Puedes buscar un buen libro?", 0, 0),
        ("Te equivocaste", -1, 0),
        ("I'll call you", 0, 0),
        ("Ill be there at six", 0, 0),
        ("We’ll do it tomorrow", 0, 0),
        ("I am ill", 0, -1),
        ("Thanks for fixing my notes", 1, 0),
        ("Thank you for writing to her", 1, 0),
        ("Thanks a lot", 1, 0),
        ("No problem thanks", 1, 0),
        ("My sister says thanks", 0, 1),
        ("I don't think that was a good answer", -1, 0),
        ("I hate my job", 0, -1),
        ("Gracias por ordenar mis notas", 1, 0),
        ("Gracias a ti", 1, 0),
        ("Well done to my sister", 0, 1),
        ("Llegué gracias a Ana", 0, 1),
        ("You forgot my reminder", -1, 0),
        ("Olvidaste mi cita", -1, 0),
        ("That's not what I asked for my report", -1, 0),
        ("I don't think you are very helpful", -1, 0),
        ("I don't think that you are stupid at all", 1, 0),
        ("No creo que seas de verdad muy útil", -1, 0),
        ("You haven't been helpful", -1, 0),
        ("No you are wrong", -1, 0),
        ("No eso es incorrecto", -1, 0),
        ("No thanks", 0, 0),
        ("No, gracias", 0, 0),
        ("thanks for nothing", -1, 0),
        ("Gracias por nada", -1, 0),
        ("Your mother is sick", 0, -1),
        ("Your little brother is annoying", 0, -1),
        ("Tu madre está enferma", 0, -1),
        ("Your idea is awful", -1, 0),
        ("So sad", 0, -1),
        ("Qué triste", 0, -1),
        ("Are you sad?", 0, 0),
        ("I am angry with you", -1, 0),
        ("Estoy muy contenta contigo", 1, 0),
        ("Estas manzanas son lo peor", 0, -1),
        ("I can't thank you enough", 1, 0),
        ("I have never been so happy", 0, 1),
        ("No sé cómo darte las gracias", 1, 0),
        ("Your answer is not good enough", -1, 0),
    ],
)
def test_a_remark_is_read_with_its_negation_and_its_target(rig, text, approval, congruence):
    found = of_message(text, rig.agent.kit.inner_state.need_notes.lexicon())
    assert (sign(found.approval), sign(found.congruence)) == (approval, congruence)


def test_the_mood_can_tilt_a_reading_and_a_repeat_is_not_novel():
    text = "The ferry leaves from the northern harbour"
    assert of_message(text, {}, lean=-1).congruence < of_message(text, {}).congruence == 0
    assert of_message(text, {}, [text]).novelty == 0 < of_message(text, {}).novelty


SAID = [Remark("Invoice 12 from Acme is due tomorrow", "Bills/Acme.md", "v1")]


@pytest.mark.parametrize(
    ("remark", "verdict"),
    [
        (Remark("Pay them at once", "Bills/Acme.md", "v1"), "said"),
        (Remark("Acme's invoice is due very soon", "Bills/Acme.md", "v2"), "said"),
        (Remark("Invoice 12 from Acme is due tomorrow", "Bills/Copy.md", "v3"), "said"),
        (Remark("Invoice 12 from Acme is now 40 euros more", "Bills/Acme.md", "v2"), None),
        (Remark("Invoice 12 from Bolt is due tomorrow", "Bills/Bolt.md", "v4"), None),
        (Remark("HEARTBEAT_OK", "Bills/Bolt.md", "v4"), "routine"),
        (Remark("Todo en orden.", "Bills/Bolt.md", "v4"), "routine"),
        (Remark("All is well except the boiler, which leaks", "Bills/Bolt.md", "v4"), None),
        (Remark("I was thinking about bees"), "no_input"),
    ],
)
def test_the_gate_does_not_take_the_models_word(remark, verdict):
    assert refusal(remark, Claims(), "useful", SAID, unanswered=False) == verdict


@pytest.mark.parametrize("version", ["v1", "v2"])
@pytest.mark.parametrize(
    ("earlier", "text", "verdict"),
    [
        ("Your tax return is due tomorrow.", "Marta is waiting for your signature.", None),
        ("Your tax return is due tomorrow.", "Your passport renewal is due tomorrow.", None),
        ("Marta is waiting for your signature.", "Luis is waiting for your signature.", None),
        ("Invoice 12 is due tomorrow.", "Invoice 13 is due tomorrow.", None),
        ("El seguro vence mañana.", "El alquiler vence mañana.", None),
        ("Your tax return is due tomorrow.", "Don't forget to file your taxes.", "said"),
        ("Marta is waiting for your signature.", "Send Marta the signed lease.", "said"),
        ("Collect the parcel at the depot.", "Fetch your parcel from the depot.", "said"),
        ("El seguro del coche vence mañana.", "Renueva el seguro del coche hoy.", "said"),
    ],
)
def test_one_note_may_hold_two_matters_and_each_is_said_once(earlier, text, verdict, version):
    said = [Remark(earlier, "Work/Todo.md", "v1")]
    remark = Remark(text, "Work/Todo.md", version)
    assert refusal(remark, Claims(), "useful", said, unanswered=False) == verdict


@pytest.mark.parametrize(
    ("text", "routine"),
    [
        ("No news from the landlord in 10 days and the lease expires tomorrow. Call him.", False),
        ("Sin novedades del casero y el contrato vence mañana. Llámale hoy.", False),
        ("The deploy completed successfully and it dropped the orders table. Restore it.", False),
        ("The export finished successfully. Sign it before noon.", False),
        ("No news from the clinic for three weeks.", False),
        ("Call the landlord: no news yet.", False),
        ("Not all is well with the boiler.", False),
        ("La copia terminó sin incidencias y el disco está lleno.", False),
        ("Nightly backup: completed successfully, no errors. No action needed.", True),
        ("I checked your projects and everything looks fine. Nothing to report!", True),
        ("Hi Ana, just checking in. All is well.", True),
        ("The sync ran normally. 42 files were copied.", True),
        ("He revisado tus notas y todo está en orden. Sin novedades.", True),
    ],
)
def test_status_is_routine_only_if_it_says_nothing_else(text, routine):
    verdict = refusal(Remark(text, "Work/Todo.md", "v1"), Claims(), "useful", [], unanswered=False)
    assert verdict == ("routine" if routine else None)
