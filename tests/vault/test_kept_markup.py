"""What a stranger's text keeps of Obsidian's formatting, and what is read back from it."""

import pytest

from tests.vault.test_inert import assert_inert
from vaultagent.vault.markup.inert import inert
from vaultagent.vault.markup.markdown import literal, prose


@pytest.mark.parametrize(
    "text",
    [
        r"The rate is $r = \frac{k}{2}$, and $a_i * b_j$ when $0<x<1$ or $\{y\} \in [0,1]$.",
        "$$\nQ = \\sum_i q_i\n$$",
        "$$\n\\begin{aligned}\n  a &= b \\\\\n  &= \\text{if $c$}\n\\end{aligned}\n$$",
        "$$E = mc^2$$",
        "- so\n\n  $$\n  x\n  $$\n- $y$",
        "| a | b |\n| --- | --- |\n| $\\|x\\|$ | $5 |",
        "### The $n$th term[^a]\n\n[^a]: One.",
        "14[^1] y más[^n-ñ].\n\n[^1]: One\n\n    Two\n\n    ```\n    a\n    ```\n\n[^n-ñ]: Sí",
        "A[^1]\n\n[^1]:\n    - one\n    - two",
        "A claim^[with *a* [link](https://e.org) in it] stands.",
        "> [!note] Remember\n> Spread them.",
        "> [!faq]- ¿Por **qué**?\n> Porque sí.\n>\n> > [!tip]+\n> > - one",
        "> [!warning]",
        "~~30~~ 24 pounds, ~~Friday~~ Saturday",
        "H<sub>2</sub>O and 2<sup>*n*+1</sup>",
    ],
)
def test_formatting_is_kept_as_typed(text):
    assert inert(text) == text
    assert_inert(text)


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("From $5 to $10, or 5$ and 6$.", r"From \$5 to \$10, or 5\$ and 6\$."),
        ("Son 5$/mes o 50$/año, 2$\\times$ más", r"Son 5\$/mes o 50\$/año, 2$\times$ más"),
        ("$5 for $x$", r"\$5 for $x$"),
        ("So:\n$$a\n+ b\n=\nc$$\nthen", "So:\n\n$$\na\n+b\n{}=\nc\n$$\n\nthen"),
        ("So $$a % why\nb$$ holds", "So $$a b$$ holds"),
        ("$$\nopen\n\n## Next", "\\$\\$\nopen\n\n### Next"),
        ("$$\n## Summary\n$$", "$$\n\\#\\# Summary\n$$"),
        (r"$\href{x}{y} \def\a{b} \left($", "$\\\u200bhref{x}{y} \\\u200bdef\\a{b} \\left($"),
        ("$<%+ 1 %>$ $[[a]] ![b](c) <img src=x>$", "$< %+ 1 %>$ $[ [a]] ! [b] (c) < img src=x>$"),
        ("No note[^9] for [^abc]", r"No note\[^9\] for \[^abc\]"),
        ("A[^fn:1] b[^1]\n\n[^fn:1]: x\n[^1]: y", "A[^2] b[^1]\n\n[^2]: x\n\n[^1]: y"),
        ("> a[^1]\n>\n> [^1]: b\n\nc", "> a[^1]\n\nc\n\n[^1]: b"),
        ("[a[^1]](https://e.org)\n\n[^1]: b", "[a](https://e.org)[^1]\n\n[^1]: b"),
        ("a[^1]\\(b)\n\n[^1]: ![](https://e.org/i)", "a[^1]\\(b)\n\n[^1]: [🖼](https://e.org/i)"),
        ("> [!note] <img src=x> #tag", "> [!note] &lt;img src=x> \\#tag"),
        ("> \\[!note] quoted", "> \\[!note\\] quoted"),
        ('<SUP onclick="x">a</SUP> <sub>open', "<sup>a</sup> &lt;sub>open"),
        ("<sub>`<img src=x>`</sub>", "<sub>&lt;img src=x></sub>"),
        ("<del>30</del> 24", "~~30~~ 24"),
        ("- [ ] ==a== [[B]] %%c%% ^id", r"- \[ \] \=\=a\=\= \[\[B\]\] \%\%c\%\% \^id"),
    ],
)
def test_only_what_runs_loads_spills_or_poses_is_changed(text, safe):
    assert inert(text) == safe
    assert_inert(safe)


def test_plain_text_has_no_math():
    assert prose(inert(literal("Use $HOME/$USER_*a*"))) == ["Use $HOME/$USER_*a*"]


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("==It **holds**== in [[Ice#Thin|ice]], ![[a.png|100]] and [[Año_1]].", None),
        ("| a |\n| --- |\n| [[B\\|c]] |", None),
        ("a == b == c", r"a \=\= b \=\= c"),
        ("![[All.base]] ![x](https://e.org/i)", "[[All.base]] [🖼](https://e.org/i)"),
        ("![[https://e.org/i.png]]", r"!\[\[https://e.org/i.png\]\]"),
        ("[[a]](obsidian://x) [[<%+ 1 %>]] #tag", r"\[a\] \[\[< %+ 1 %>\]\] \#tag"),
    ],
)
def test_a_clipping_keeps_the_owners_highlights_and_wikilinks(text, safe):
    assert inert(text, clipped=True) == (safe or text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "It costs ~~30~~ 24, on ~~Friday~~ ~~Sunday~~ Saturday ~~too~~.",
            "It costs 24, on Saturday.",
        ),
        ("It was 14[^1], or more^[so *they* say].\n\n[^1]: One\n\n    Two", "It was 14, or more."),
        (r"So $a_i * b_j$ is \$5.", "So $a_i * b_j$ is $5."),
        ("$$\na\n+ b\n$$", "$$a + b$$"),
        ("H<sub>2</sub>O, m<sup>2</sup>, 1<sup>st</sup>, e<sup>kt</sup>", "H₂O, m², 1st, e^kt"),
        ("True.<sup>[3]</sup> So<sup>[4](https://e.org)</sup>.", "True. So."),
        ("> [!note]-\n> ==Mind== [[Notes/Ice|the ice]] ![[a.png]]", "Mind the ice"),
    ],
)
def test_prose_is_what_the_text_now_says(text, words):
    assert prose(text) == [words]


@pytest.mark.parametrize("quote", ["", "> "])
@pytest.mark.parametrize(
    ("row", "written"),
    [
        ("| $P(a|b)$ | given |", r"| $P(a\|b)$ | given |"),
        ("| [[Capas|ver]] | `a|b` |", r"| [[Capas\|ver]] | `a\|b` |"),
        ("| one | two | three |", r"| one | two \| three |"),
        ("| $x$ | $y$ | |", "| $x$ | $y$ |"),
    ],
)
def test_a_row_with_more_bars_than_its_head_loses_no_words(quote, row, written):
    table = "\r\n".join(quote + line for line in ("| a | b |", "|-|-|", row))
    assert inert(table, clipped=True).split("\n")[-1] == quote + written
