import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

from vaultagent.vault.markup.inert import contained, inert, inert_line, inert_tag, inert_value
from vaultagent.vault.markup.markdown import parser, prose

# It knows no math, so a formula must be harmless as Markdown too.
READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
READER.use(footnote_plugin, inline=False, move_to_end=False)
READER.validateLink = lambda url: True
PIECES = [
    *("<%", "<", "%", "+ 1 %>", "&lt;", "&#37;", "&#96;", "\\", "`", "``", "```", "~~~", "$=", "="),
    *(
        "dataviewjs",
        "\n",
        "\n\n",
        "> ",
        "- ",
        "1. ",
        "    ",
        "# ",
        "#tag",
        "[",
        "]",
        "[[",
        "]]",
        "!",
    ),
    *(
        "(",
        ")",
        "](https://e.org/a)",
        "](obsidian://x)",
        "![a](https://e.org/i.png)",
        "<iframe ",
        ">",
    ),
    *(
        "<https://e.org>",
        "[x]: https://e.org",
        "[x]",
        "|",
        "| a | b |\n|-|-|\n",
        "*",
        "_",
        " ",
        "a",
    ),
    *("%%", "<br>", "\x00", "\ufeff", "&#10;", "---", "[](x)", "<img src=x>", "^id", "\t", "&#1;"),
    *("$", "$", "$$", "$$\n", "\n$$", "\\href", "\\def", "[^1]", "\n[^1]: ", "^[", "[ ] ", "=="),
    *("> [!note]", "[!tip]- ", "~~", "<sub>", "</sub>", "<sup>", "</sup>", "<del>", "</del>", ":"),
]
KEPT_TAGS = ("<br>", "<sub>", "</sub>", "<sup>", "</sup>")


def assert_inert(text, clipped=False):
    assert "<%" not in text
    for token in parser().parse(text):
        for part in [token, *(token.children or ())]:
            assert part.tag != "math" or not re.search(r"\\(href|def)(?![a-zA-Z])", part.content)
    tokens = READER.parse(text)
    for item, first in zip(tokens, tokens[2:], strict=False):
        assert item.type != "list_item_open" or not re.match(r"\[.\] ", first.content)
    for token in tokens:
        assert token.type != "html_block"
        assert token.tag not in ("h1", "h2")
        assert token.info != "dataviewjs"
        for part in [token, *(token.children or ())]:
            assert part.type != "image"
            assert part.type != "html_inline" or part.content in KEPT_TAGS
            assert part.type != "link_open" or part.attrs["href"].startswith("http")
            assert part.type == "inline" or "<%" not in part.content
            if part.type in ("fence", "code_block", "code_inline"):
                assert not part.content.strip().startswith(("=", "$="))
        if token.type == "inline" and "`" not in token.content:
            unescaped = re.sub(r"\\.|\]\([^)]*\)", "·", token.content)
            assert not re.search(r"%%|(^|\s)#\w|\s\^\w+$", unescaped)
            assert clipped or not re.search(r"\[\[|==", unescaped)


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
@pytest.mark.slow
def test_nothing_active_survives(text):
    assert_inert(inert(text))
    assert_inert(inert(text, clipped=True), clipped=True)
    assert_inert(inert_line(text))


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("Run <%+ 1+1 %> now", "Run < %+ 1+1 %> now"),
        ("```\n<%* x %>\n```", "```\n< %* x %>\n```"),
        ("`$= dv.pages()`", "`\u200b$= dv.pages()`"),
        ("> ~~~dataviewjs\n> dv.x()\n> ~~~", "> ```\n> dv.x()\n> ```"),
        ("<iframe src=x>", "&lt;iframe src=x>"),
        ("![alt](https://e.org/i.png)", "[🖼](https://e.org/i.png)"),
        ("[![alt](https://e.org/i.png)](https://e.org)", "[🖼](https://e.org/i.png)"),
        ("[go](javascript:alert(1)) [[Note]] #tag", r"go \[\[Note\]\] \#tag"),
        ("Hi\\![link](https://e.org)", "Hi\\![link](https://e.org)"),
        ("# Top\n\n## Under", "### Top\n\n#### Under"),
    ],
)
def test_it_stays_readable(text, safe):
    assert inert(text) == safe


@pytest.mark.parametrize(
    "text",
    [
        "Plain **bold**, *italic*, `a_b` and snake_case in C# for $5 at 3 < 4.",
        "Q & A in [a link](https://e.org/?a=1&b=2).",
        "1. one\n   - nested\n2. two\n\n   ```python\n   a = 1\n\n   b = 2\n   ```",
        "| a | b |\n| --- | --- |\n| x \\| y | • one<br>• two |",
        "> quoted\n>\n> twice",
    ],
)
def test_ordinary_markdown_is_unchanged(text):
    assert inert(text) == text


@given(st.text("ab #*_[]<>`$=~|-1.\\&;!^", min_size=1).filter(str.strip))
def test_a_plain_line_still_says_the_same(text):
    assert prose(inert_line(text)) == [" ".join(text.split())]


def test_properties_and_tags():
    assert inert_value("F# tips [2/3] | why?") == "F# tips [2/3] | why?"
    assert not re.search(r"<%|\[\[|\n", inert_value("a\n<%+ 1 %> [[x]]"))
    assert (inert_tag("Soil life!"), inert_tag("2024")) == ("soil-life", None)


def test_the_owners_words_keep_their_links_and_cannot_spill():
    assert contained("See [[Garden]] #soil\n- [ ] read") == "See [[Garden]] #soil\n- [ ] read"
    assert contained("## Summary\n```\nopen") == "### Summary\n```\nopen\n```"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("<!-- open", "\\<!-- open"),
        ("<pre>\na", "\\<pre>\na"),
        ("<div>\n```\n\na", "\\<div>\n```\n\na\n```"),
        ("<!-- shut -->\n<b>a</b>", "<!-- shut -->\n<b>a</b>"),
        ("><div>\na\n=", ">\\<div>\na\n="),
        ("```\n```a", "```\n```a\n```"),
        ("a\r# b", "a\n### b"),
    ],
)
def test_only_what_the_owner_left_open_is_closed(text, kept):
    assert contained(text) == kept
