import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.servers import bot_rules
from vaultagent.channels.formatting import Formatted, Span, from_markdown, split, to_markdown
from vaultagent.library.captures.find_links import links_in
from vaultagent.vault.markup.inert import inert, inert_line


def styled(text):
    found = from_markdown(text)
    return [(span.style, found.text[span.start : span.end]) for span in found.spans]


@pytest.mark.parametrize(
    "text", ["my_note (v1.2) - 3*4 < 20!", "[[not a link]] <b> & `x` #tag $1 $2", "1. \\ _a_ ~~b~~"]
)
def test_plain_text_comes_through_intact(text):
    assert from_markdown(inert_line(text)) == Formatted(text)


def test_markdown_becomes_styles_lists_and_names():
    text = "# Plan\n\nSee **[[Library/Soil#^b1]]** [[A/B|↗]]\n\n- one\n  1. `a*b`\n- two\n\n> *so*"
    assert from_markdown(text).text == "Plan\n\nSee Soil \n\n• one\n  1. a*b\n• two\n\nso"
    assert set(styled(text)) == {
        *(("bold", "Plan"), ("bold", "Soil"), ("italic", "Soil"), ("code", "a*b")),
        *(("blockquote", "so"), ("italic", "so")),
    }


def test_only_web_links_are_links_and_code_keeps_its_brackets():
    assert styled("[a](tg://user?id=1) [b](https://b.example) `[[1]]`") == [
        ("text_link", "b"),
        ("code", "[[1]]"),
    ]


@pytest.mark.parametrize("text", ["🌱" * 5000, "👩‍👩‍👧" * 1500, "x" * 9000])
def test_a_long_run_is_cut_between_whole_characters(text):
    parts = [part.text for part in split(Formatted(text))]
    assert "".join(parts) == text and len(parts) > 1
    assert all(bot_rules.units(part) <= 4096 and part[0] == text[0] for part in parts)


@given(st.lists(st.sampled_from([*"*_`[]()>#-|\n\n 🌱a\\", "**b** " * 60, "word " * 500, "[[N]]"])))
def test_any_markdown_fits_telegram_with_no_word_lost(pieces):
    whole = from_markdown(inert("".join(pieces)))
    parts = list(split(whole))
    assert "".join("".join(part.text for part in parts).split()) == "".join(whole.text.split())
    for part in parts:
        assert 0 < bot_rules.units(part.text) <= 4096 and len(part.spans) <= 100
        assert all(0 <= span.start < span.end <= len(part.text) for span in part.spans)


@pytest.mark.parametrize("outside", [False, True])
def test_hidden_and_bare_links_are_found_and_those_in_code_are_not(outside):
    text = "Wow!this [x] a.example/p_q_ notes.md https://c.example"
    spans = (
        Span("text_link", 4, 12, "https://b.example/a_(b)"),
        Span("url", 13, 27),
        Span("url", 28, 36),
        Span("code", 37, 54),
    )
    found = links_in(to_markdown(Formatted(text, spans), outside))
    assert list(found) == ["https://b.example/a_%28b%29", "https://a.example/p_q_"]


def test_a_reply_with_many_styles_is_cut_where_they_run_out():
    parts = list(split(from_markdown("`a` " * 2000)))
    assert [len(part.spans) for part in parts] == [100] * 20
