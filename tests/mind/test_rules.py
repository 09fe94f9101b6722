import pytest

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.settings import Config
from vaultagent.mind.talk import routing
from vaultagent.mind.tools.arithmetic import calculate
from vaultagent.mind.tools.tool import Refused
from vaultagent.mind.turn import web_policy
from vaultagent.mind.turn.citations import cited


@pytest.mark.parametrize(
    ("route", "texts"),
    [
        (
            "full",
            ["ok?", "where is the key", "¿y eso", "dónde está la llave", "https://e.org why?"],
        ),
        ("capture", ["Remember that Ana is vegan", "apunta: leche", "see https://e.org/a?b=1"]),
        ("short", ["thanks!", "Buenos días", "👍"]),
        ("task", ["Task: compare the two, will you?"]),
        (None, ["When I dig I find worms.", "Plan my week"]),
    ],
)
def test_rules_settle_the_plain_cases(route, texts):
    assert [routing.by_rule(text) for text in texts] == [route] * len(texts)


def test_arithmetic():
    assert [calculate(None, text) for text in ("2^10 - 24", "0.1 + 0.2", "sqrt(9)")] == [
        *("1000", "0.3", "3")
    ]


@pytest.mark.parametrize(
    "text", ["9**9**9", "1/0", "open('x')", "(1).real", "'a'*9", "(-8)**0.5", "1e999", "(" * 400]
)
def test_what_is_not_bounded_arithmetic_is_refused(text):
    with pytest.raises(Refused):
        calculate(None, text)


@pytest.mark.parametrize(
    "text",
    [
        *("ana@example.org", "call 612 345 678", "q=c2VjcmV0IHRleHQgZnJvbSB0aGUgdmF1bHQ1"),
        *("/home/ana/notes", "calle%20ALAMO rent", "she sleeps badly after coffee", "x " * 200),
    ],
)
def test_private_text_does_not_leave(text):
    with pytest.raises(NeedsOwner):
        web_policy.check_text(text, ["Calle Álamo", ""], ["Note: she sleeps badly after coffee."])
    web_policy.check_text("best mulch for clay soil 2031", ["Calle Álamo", ""], ["clay soil"])


def test_the_domain_policy():
    config = Config(web_domains=["example.org"], web_blocked_domains=["ads.example.org"])
    hosts = ("example.org", "a.example.org", "notexample.org", "x.ads.example.org")
    assert [web_policy.allows(f"https://{host}/", config) for host in hosts] == [
        True,
        True,
        False,
        False,
    ]


def test_only_links_to_real_notes_survive_in_a_models_text():
    text = "See [[Soil#Clay|it]], ![[Soil]], [[Fake]] ![x](https://e.org/?q=1) <%+ 1 %>"
    found = cited(text, {"Soil": "Garden/Soil.md"}.get, "en")
    assert found.markdown == (
        "See [[Garden/Soil#Clay|it]], ![[Garden/Soil]], “Fake” (no such note) "
        "[x](https://e.org/?q=1) < %+ 1 %>"
    )
