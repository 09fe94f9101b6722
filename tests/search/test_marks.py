"""Highlights, comments and block ids, which are added to a note after it has been indexed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.search.test_passages import entry

LONG = " ".join(f"Bed {number} drains slowly after rain." for number in range(40))


def cuts(text):
    return [(row.passage.unit, row.meaning, row.key, row.body) for row in entry(text).rows]


@pytest.mark.parametrize("marked", ["==Bed 39==", "Bed 39 %%mine too%%", "==**Bed** 39=="])
def test_a_mark_holds_for_each_piece_of_its_paragraph(marked):
    *pieces, other = entry(f"{LONG.replace('Bed 39', marked)}\n\nSand is quick.").rows
    assert len(pieces) > 2
    assert all(row.highlighted for row in pieces)
    assert not other.highlighted


@pytest.mark.parametrize(
    "text",
    [
        "Use `==a==` or `%%b%%`.",
        "```\n==a==\n```",
        "So $a ==b== c$ holds.",
        "If a == b and c == d, or e==f and g==h.",
        r"A page's own \=\=signs\=\= and \%\%more\%\%.",
        "%% vaultagent:reply %%\nHello.\n%% /vaultagent:reply %%",
    ],
)
def test_what_is_no_mark_of_the_owners(text):
    assert not any(row.highlighted for row in entry(text).rows)


def test_the_agents_comments_are_no_marks():
    assert not entry("- Likes clay %%from e-1%%", "Agent/Knowledge/Soil.md").rows[0].highlighted


@pytest.mark.parametrize(
    "form",
    [
        "- loam{}\n- sand\n- clay",
        "1. loam\n   - fine{}\n2. sand",
        "> Clay is slow.{}",
        "Ana: one{}\n\nLuis: two\n\nAna: three\n\nLuis: four",
    ],
)
def test_an_id_at_the_end_of_a_line_changes_no_passage(form):
    assert cuts(form.format(" ^abc123")) == cuts(form.format(""))


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "block", ["| a | b |\n| - | - |\n| c | d |", "- loam\n- sand", f"> {LONG}", "```\nls\n```"]
)
def test_an_id_on_its_own_line_changes_no_passage(block, gap):
    assert cuts(f"{block}{gap}^abc123\n\nAfter.") == cuts(f"{block}\n\nAfter.")


def test_each_of_the_agents_records_still_stands_alone():
    assert len(cuts("- 10:00 Dug. ^e-1a\n- 10:05 Sowed. ^x-2b")) == 2


@given(
    st.lists(st.sampled_from(["Sow", "año.", "種子", "`x`", "deep\nrows"]), min_size=1, max_size=9),
    st.integers(1, 60),
    st.data(),
)
def test_an_id_and_a_highlight_move_no_cut(some, times, data):
    words = some * times
    first = data.draw(st.integers(0, len(words) - 1))
    last = data.draw(st.integers(first, len(words) - 1))
    plain = " ".join(words)
    words[first] = f"=={words[first]}"
    words[last] += "=="
    marked = f"{' '.join(words)} ^abc123"
    assert cuts(marked) == cuts(plain)
    assert "".join("".join(row.passage.text for row in entry(marked).rows).split()) == "".join(
        marked.split()
    )
