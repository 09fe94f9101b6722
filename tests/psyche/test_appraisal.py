import pytest

from vaultagent.psyche.appraisal import of_message
from vaultagent.psyche.speech import Claims, Remark, refusal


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
    ],
)
def test_a_remark_is_read_with_its_negation_and_its_target(rig, text, approval, congruence):
    found = of_message(text, rig.agent.kit.life.nature.lexicon())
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
