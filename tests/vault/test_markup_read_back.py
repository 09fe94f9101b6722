"""Search, sections, summaries and chats read math, footnotes, callouts and struck words."""

import pytest

from vaultagent.channels.formatting import from_markdown
from vaultagent.search.passages import cut, searchable
from vaultagent.vault.markup import sections
from vaultagent.vault.markup.inert import contained, inert_prose


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It costs ~~about ~30~~ 24, <del>Friday</del> Monday", "It costs 24, Monday"),
        (r"Not \~\~struck\~\~ nor `~~this~~`", "Not ~~struck~~ nor ~~this~~"),
        ("14[^1] cm of CO<sub>2</sub>^[dry]", "14 cm of CO2 (dry)"),
        ("[^1]: By the willow.", "By the willow."),
    ],
)
def test_search_reads_what_the_text_now_says(text, words):
    assert searchable(text) == words


def test_a_long_paragraph_is_never_cut_inside_struck_words():
    text = "The ice holds. " * 20 + "~~" + "Skate on Friday. " * 60 + "Do.~~ " + "Stay off. " * 30
    read = " ".join(searchable(passage.text) for passage in cut(text))
    assert read == ("The ice holds. " * 20 + "Stay off. " * 30).strip()


def test_formulas_callouts_and_footnotes_are_passages():
    blocks = [
        "$$\nQ\n+ q\n$$",
        "> [!note] Mind\n> the ice",
        "> [!tip] Alone",
        "[^1]: One",
        "    Two",
    ]
    passages = cut("\n\n".join(blocks))
    assert [passage.text for passage in passages] == [block.strip() for block in blocks]
    assert not any(passage.code for passage in passages)


def test_a_heading_in_math_ends_no_section_and_open_math_hides_none():
    body = "## A\n\n$$\n## x\n$$\n\n## B\n\n$$\nopen\n\n## C\n\n$$\ny\n$$\n"
    found = [sections.find(body, [name]).text for name in "ABC"]
    assert found == ["$$\n## x\n$$", "$$\nopen", "$$\ny\n$$"]


def test_math_that_the_owner_left_open_cannot_pair_with_the_sources():
    assert contained("$$\nopen") == "\\$\\$\nopen"
    for whole in ("$$\nx\n$$", "price: $$", "```\n$$\n```"):
        assert contained(whole) == whole


def test_a_summary_keeps_a_formula_and_nothing_else():
    assert inert_prose("So $a_i*b$ is *$5* [[x]]") == r"So $a_i*b$ is \*\$5\* \[\[x\]\]"
    assert inert_prose("Use $HOME/$USER") == r"Use \$HOME/\$USER"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("14[^1] m<sup>2</sup>^[or so] [^a-z]\n\n[^1]: Wet", "14[1] m² (or so) [^a-z]\n\n[1] Wet"),
        ("> [!tip]- Mind\n> the ice\n\n> [!warning]\n> Thin", "Mind\nthe ice\n\nWarning\nThin"),
        ("So:\n$$\na *b*\n+ c\n$$\nand $x_1*y_1*$", "So:\n\n$$\na *b*\n+ c\n$$\n\nand $x_1*y_1*$"),
    ],
)
def test_a_chat_shows_them_without_their_marks(text, said):
    assert from_markdown(text).text == said
