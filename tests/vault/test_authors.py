"""A model's text keeps its formatting, and loses what runs or loads."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.vault.test_inert import KEPT_TAGS, PIECES, READER
from vaultagent.channels.formatting import from_markdown
from vaultagent.mind.turn.citations import cited
from vaultagent.search.passages import without_markup
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.authors import WouldRun, of_edit, of_model, of_model_line
from vaultagent.vault.markup.inert import inert_line

KEPT = [
    "- [x] pay rent #home ==soon== [[Plan]]\n\t- [ ] llamar a mamá 📅 2031-04-05",
    "> [!warning]- ¡Ojo!\n> Frost ~~today~~ _tomorrow_",
    r"$0<x<1$, $a_1*b_2*c$ and $\{x\}$ for $5 or $6",
    "$$\n\\sum_{i<n} x_i\n=\n[[a]] \\\\ b\n$$",
    "A claim.[^1] Another.^[inline]\n\n[^1]: doi:10.1000/182",
    "H<sub>2</sub>O, <https://e.org>, [a](https://e.org/a_(b)) and [b](Plan.md) ^mine",
    "```python\nm = [[1, 2]]\nprint('<b>', '![a](https://e.org/i.png)')\n```\n\n==next==",
    "`[[1, 2]]` = a matrix, `<div>` a tag, `>= 5` a bound",
    "- item\n\n  ~~~js\n  a[0](x)\n  ~~~",
    "| a | b |\n|:-|-:|\n| [[Plan\\|it]] | x<br>y |",
    "![[Plan#Beds]] %%an aside%% due:: Monday, in C:\\data\\class",
]


def resolve(name):
    return "Plan.md" if name == "Plan" else None


def assert_nothing_runs(text):
    assert "<%" not in text
    tokens = READER.parse(f"{text}\n\n# end")
    assert tokens[-3].type == "heading_open"
    for token in tokens:
        assert token.type != "html_block" and "dataviewjs" not in token.info
        for part in [token, *(token.children or ())]:
            assert part.type != "image"
            assert part.type != "html_inline" or part.content in KEPT_TAGS
            assert part.type != "link_open" or not part.attrs["href"].startswith("obsidian")
            assert part.type == "inline" or "<%" not in part.content
            if part.type in ("fence", "code_block", "code_inline"):
                assert not part.content.strip().startswith(("=", "$="))


@pytest.mark.parametrize("text", KEPT)
def test_formatting_keeps_every_byte(text):
    assert cited(text, resolve, "en").markdown == text
    assert of_edit("Mine.\n", f"Mine.\n\n{text}\n") == f"Mine.\n\n{text}\n"


@pytest.mark.parametrize(
    "text",
    [
        "[^1]: <sub>\n`<img src=x>`",
        "`\n[^1]: <img src=x>`",
        "[^1]: > ```dataviewjs",
        "[^1]: 1. \t= x",
        "[^1]:\n\t\t= x",
    ],
)
def test_a_footnote_hides_nothing_that_runs_or_loads(text):
    assert_nothing_runs(of_model(text))


@settings(max_examples=1000)
@given(st.lists(st.sampled_from([*PIECES, "$", "$$", "[^1]: "]), max_size=14).map("".join))
@pytest.mark.slow
def test_nothing_that_runs_or_loads_survives(text):
    assert_nothing_runs(of_model(text, 3))
    assert_nothing_runs(of_model_line(text))


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("<%+ 1 %> &#60;% `<%* x %>`", "< %+ 1 %> &#60; % `< %* x %>`"),
        ("> ```dataviewjs\n> dv.x()\n> ```", "> ```text\n> dv.x()\n> ```"),
        ("`$= dv.x()` and `= this.a`", "`\u200b$= dv.x()` and `\u200b= this.a`"),
        ("![a](https://e.org/i.png) ![[All.base]]", "[a](https://e.org/i.png) [[All.base]]"),
        ("~~~<b>dataviewjs\na", "~~~text\na\n~~~"),
        ("<iframe src=x>", "&lt;iframe src=x>"),
        ("[go](javascript:x)", "[go]\\(javascript:x)"),
        (r"$\href{a}{b} \def\x{y}$", "$\\\u200bhref{a}{b} \\\u200bdef\\x{y}$"),
        ("$`$ ![](https://e.org) $`$", "$`$ !\u200b[](https://e.org) $`$"),
        (
            "$$\n```\n$$\n<img src=x>\n```",
            "$$\n```\n$$\n<\u200bimg src=x>\n```".replace("$$", "\\$\\$", 1),
        ),
        ("```\nopen", "```\nopen\n```"),
        ("50%% of it", "50\\%\\% of it"),
        ("Said so. ^e-0123456789", "Said so. \\^e-0123456789"),
        ("a\u202eb\U000e0041", "ab"),
        ("# Top\n\nUnder\n---", "### Top\n\n#### Under"),
    ],
)
def test_what_runs_loads_or_spills_is_broken_and_stays_readable(text, safe):
    assert of_model(text, 3) == safe


def test_only_a_citation_in_prose_is_checked():
    found = cited("[[Plan]] [[Nada]] `[[1, 2]]`\n\n    [[3, 4]]", resolve, "es")
    assert found.markdown == "[[Plan]] «Nada» (esa nota no existe) `[[1, 2]]`\n\n    [[3, 4]]"
    assert found.paths == ("Plan.md",)


def test_an_edit_leaves_what_the_owner_runs_and_adds_nothing_that_does():
    mine = "May <% tp.date.now() %> ![](https://e.org/a.png)\n\n```dataviewjs\ndv.a()\n```\n"
    assert of_edit(mine, mine.replace("May", "June")) == mine.replace("May", "June")
    assert "![" not in of_edit(mine, mine.replace("a.png", "secret.png"))
    assert of_edit("a <b\n", "a <% 1 %>b\n") == "a < % 1 %>b\n"
    with pytest.raises(WouldRun):
        of_edit(mine, mine.replace("dv.a()", "dv.b()"))
    with pytest.raises(WouldRun):
        of_edit("```\n<img src=x>\n```\n", "<img src=x>\n```\n")


@pytest.mark.parametrize(
    "words",
    [
        "Dial *4417# and then 12*34",
        "Marca *#06# o 2*3*4",
        "a == b, x[0], 2**10 and 5 * 3",
        "k" * 99,
    ],
)
def test_signs_that_are_part_of_the_words_reach_every_reader(words):
    for stored in (words, inert_line(words), of_model_line(words)):
        assert without_markup(f"- {stored} *(told)* ^e-0123456789") == f"{words} (told)"
        reply = cited(stored, resolve, "en")
        assert reply.text == from_markdown(stored).text == words
        assert markdown.prose(reply.markdown) == [words]


def test_plain_words_keep_code_and_math_and_lose_only_marks():
    text = "**a *b*** ==c== ~~d~~ [e](https://e.org) `[[1, 2]] *x*` $\\{y\\}$ ?a&copy=1"
    assert without_markup(text) == "a b c e [[1, 2]] *x* $\\{y\\}$ ?a&copy=1"
    assert without_markup("```py\n# m = [[1, 2]] ** 2\n```") == "# m = [[1, 2]] ** 2"


@pytest.mark.parametrize("fence", ["```", "~~~"])
def test_a_fence_that_also_reads_as_a_tables_head_is_closed(fence):
    assert of_model(f"{fence}||\n-|-") == f"{fence}text\n-|-\n{fence}"
