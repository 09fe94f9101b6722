"""Outside text on its way into a note, and Markdown on its way to and from a chat."""

import re

from hypothesis import strategies as st

from tests.benchmarks.running.fuzz.search import Target, texts
from tests.vault import test_inert
from tests.vault.test_inert import READER, assert_inert
from vaultagent.channels import formatting
from vaultagent.channels.formatting import Formatted, Span
from vaultagent.vault.markup import markdown, sections
from vaultagent.vault.markup.inert import contained, inert, inert_line, inert_prose, inert_value

PAGES = [
    "# Top\n\nSee **[a](https://e.org/a 't')**, `= x` and ![i](https://e.org/i.png) #tag ^id",
    "> - one\n>   ```dataviewjs\n>   $= dv.x()\n>   ```\n> 2. <%+ 1 %> [[Note]] %%x%%\n\nEnd\n===",
    "| a | `b\\|` |\n|---|---|\n| <img src=x><br>[x] | ~~c~~ $1$ |\n\n[x]: obsidian://open",
    "A $a<b$[^1] m<sup>2</sup>^[or $$c$$] ==d== [[E]]\n$$\nx\n+ y\n$$\n\n[^1]: One\n\n    > two",
    "> [!note]- $t$\n> $$\n> a\n> $$\n> > [!tip]\n> > - ~~b~~ [c[^n]](https://e.org)\n\n[^n]: d",
]
PIECES = [
    *test_inert.PIECES,
    "**",
    "&#13;",
    "&#35;",
    "&",
    "::",
    "\r",
    "<!--",
    "x://y",
    "`a` ",
    "<div>",
    "<pre>",
]
_TEXT = texts(PAGES, PIECES)
_STYLE = st.sampled_from(["text_link", "url", "code", "pre", "bold"])
_URL = st.sampled_from(["https://e.org/a_(b)", "tg://user", "https://e.org/<%x%>"])
_SPANS = st.lists(st.tuples(_STYLE, st.integers(0, 40), st.integers(1, 20), _URL), max_size=3)


def _stays_in_its_section(text):
    tokens = READER.parse(f"{text}\n\n## Next")
    tops = [one for one in tokens if one.tag in ("h1", "h2") and one.nesting > 0 and not one.level]
    return tops == tokens[-3:-2] != []


def _leaves_no_math_open(text):
    note = f"## Content\n\n{text}\n\n## Next\n\n$$\nx\n$$"
    following = [token.type for token in markdown.blocks(note)[-2:]]
    found = sections.find(note, ["Content"])
    return following == ["heading_close", "math_block"] and found.text == text.strip()


def nothing_active_survives(text):
    clip = inert(text, clipped=True)
    for safe in (inert(text), inert_line(text), clip):
        assert_inert(safe, clipped=safe is clip)
        assert _stays_in_its_section(safe)
        assert _leaves_no_math_open(safe)
    assert_inert(inert_prose(text))
    assert not re.search(r"<%|\[\[|!\[|\]\(|<[A-Za-z]|`\s*\$?=|\n", inert_value(text))


def the_owners_words_do_not_spill(text):
    kept = contained(text)
    assert "<%" not in kept
    assert _stays_in_its_section(kept)
    assert re.findall(r"\w+", kept) == re.findall(r"\w+", text)


def a_reply_fits_a_chat(text, times):
    whole = formatting.from_markdown(text * times)
    parts = list(formatting.split(whole))
    assert "".join("".join(part.text for part in parts).split()) == "".join(whole.text.split())
    for part in parts:
        assert 0 < formatting.units(part.text) <= 4096
        assert len(part.spans) <= formatting.MOST_SPANS
        assert all(0 <= span.start < span.end <= len(part.text) for span in part.spans)
        assert all(span.url.lower().startswith("http") for span in part.spans if span.url)


def a_message_is_safe_in_a_note(text, marks):
    spans = [Span(style, at, min(len(text), at + size), url) for style, at, size, url in marks]
    said = Formatted(text, tuple(span for span in spans if span.start < span.end))
    assert_inert(formatting.to_markdown(said, outside=True))
    assert _stays_in_its_section(formatting.to_markdown(said, outside=False))


def _every_treatment(text):
    for treat in (inert, inert_line, inert_prose, inert_value, contained, markdown.prose):
        treat(text)
    inert(text, clipped=True)


TARGETS = [
    Target(
        "inert",
        [
            (nothing_active_survives, st.tuples(_TEXT)),
            (the_owners_words_do_not_spill, st.tuples(_TEXT)),
        ],
        _every_treatment,
        PAGES,
        PIECES,
    ),
    Target(
        "formatting",
        [
            (a_reply_fits_a_chat, st.tuples(_TEXT, st.sampled_from([1, 1, 1, 2, 120]))),
            (a_message_is_safe_in_a_note, st.tuples(_TEXT, _SPANS)),
        ],
        lambda text: list(formatting.split(formatting.from_markdown(text))),
        PAGES,
        PIECES,
    ),
]
