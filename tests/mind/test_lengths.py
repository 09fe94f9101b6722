import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultagent.brain.prompts import abridged
from vaultagent.text.cut import in_parts, shortened, up_to_each_stop

texts = st.text("ab .?。\n", max_size=200)


@given(texts, st.integers(1, 40))
@pytest.mark.slow
def test_parts_fit_and_lose_nothing(text, most):
    parts = in_parts(text, most)
    assert max(map(len, parts)) <= most
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert "".join(up_to_each_stop(text)) == text


def test_a_part_ends_after_a_sentence_or_else_a_word():
    assert in_parts("One two. Three four five six", 16) == ["One two.", "Three four five", "six"]


def test_an_abridged_text_keeps_its_ends_and_counts_the_gap():
    assert abridged("abcdefghij", 10, "en") == "abcdefghij"
    assert abridged("abcdefghij", 4, "es") == "ab\n[… aquí se omiten 6 caracteres …]\nij"


def test_a_wikilink_is_shortened_to_what_it_shows():
    assert shortened("See [[a/b/Plan]] and\n[[a/Plan|this/that]]", 60) == "See Plan and this/that"


@pytest.mark.parametrize("unit", ["[", "[[a|", "[[a/"])
def test_a_flood_of_brackets_is_shortened(unit):
    assert shortened(unit * 250_000, 8) == (unit * 8)[:8] + "…"
