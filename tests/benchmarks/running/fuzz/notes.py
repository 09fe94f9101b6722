"""Properties, with ruamel.yaml as a second reader, and the lines of episodes."""

import warnings
from contextlib import suppress
from datetime import date

from hypothesis import strategies as st
from ruamel.yaml import YAML

from tests.benchmarks.running.fuzz.search import Target, texts
from tests.vault.test_properties import TRICKY, VALUES
from vaultagent.core.errors import NeedsOwner
from vaultagent.mind.memory import episodes
from vaultagent.psyche.affect import Pad
from vaultagent.text import encoding
from vaultagent.vault.markup.properties import compose, parse, splice, with_body
from vaultagent.vault.markup.yaml12 import plain_value
from vaultagent.vault.note import Note

NOTES = [
    TRICKY,
    '---\n{"a": 1, "b": [2, {"c": null}],\n "status": "x"}\n---\nBody',
    "---\n  a: &x [1, 2]\n  b: *x # same\n  status: |+\n    kept\n\n  c: >-\n    d\n---\n",
    '---\ntitle: "Ñame 🌱"\ntags:\n- a\n# why\n- b\nstatus:\n\n? a\n: 1\n---\n\n# Head\n---\n',
]
YAML_PIECES = [
    *("---\n", "...\n", "\n", "\n  ", " ", "a", "a: ", "b:", "status: ", "- ", "? ", ": ", " # c"),
    *("[", "]", "{", "}", ",", '"', "'", "|", ">-", "|+", "&x ", "*x", "!!str ", "! ", "!x ", "~"),
    *("\\", "\\ud800", "\\U0011ffff", "\\0", "%YAML 1.2\n", "<<: ", "0x1F", "0o7", "1e3", ".inf"),
    *("-.5", "no", "True", "null", "2031-04-05", "T08:15", "11:45", "1_0", "0b1", "=", "\ufeff"),
]
_WORDS = texts(["Soil: a primer", "https://e.org/a?b=1#c", "0123456789abcdef"], YAML_PIECES)
_NUMBERS = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
_VALUE = st.booleans() | _NUMBERS | _WORDS | st.text() | st.lists(_WORDS, max_size=3)
_ENTRY = st.tuples(
    st.sampled_from(["k{}", "'k{}'", '"k{}"', "k{} "]),
    st.sampled_from([*VALUES, "&x 1", "|+\n  a", "[a,\n  b]", "[]", "\n  - a: 1\n    b:", "\n  -"]),
    st.sampled_from(["", "\n", "# 🌱: é\n", "\n# a\n\n"]),
)


def _second_reading(block, kind):
    with warnings.catch_warnings(action="ignore"):
        return YAML(typ=kind, pure=True).load(block) or {}


def _agree(ours, spelled):
    if isinstance(ours, dict):
        return list(ours) == list(spelled) and all(_agree(ours[k], spelled[k]) for k in ours)
    if isinstance(ours, list):
        return len(ours) == len(spelled) and all(map(_agree, ours, spelled))
    return ours in (spelled, plain_value(spelled))


def any_note_is_read_and_spliced_or_refused(typed, key, value):
    text = encoding.decode(typed.encode())
    before = parse(text)
    assert text.endswith(before.body)
    assert with_body(text, before.body) in (text, f"{text}\n")
    assert not before.problem or before.problem.render("en")
    spelled = None
    # Both libraries take these for line ends, as YAML 1.1 did, and each in its own way.
    if before.layout and not set(text) & set("\x85\u2028\u2029\ufeff"):
        with suppress(Exception):
            spelled = _second_reading(before.block, "base")
    assert not (spelled and before.properties) or _agree(before.properties, spelled)
    with suppress(NeedsOwner):
        result = splice(text, {key: value})
        after = parse(result)
        assert (after.body, after.problem) == (before.body, None)
        assert after.properties | {key: None} == before.properties | {key: None}
        assert after.properties.get(key) == value
        assert splice(result, {key: value}) == result


def a_splice_keeps_every_other_byte(entries, indent, which, value):
    def indented(text):
        return "".join(indent + line if line != "\n" else line for line in text.splitlines(True))

    lines = [
        indented(f"{key.format(at)}: {text}".rstrip(" ") + f"\n{gap}")
        for at, (key, text, gap) in enumerate(entries)
    ]
    # Empty lines after `|+` are part of the value.
    own = [indented(gap.lstrip("\n") if "|+" in text else gap) for _, text, gap in entries]
    joins = 0 < which < len(entries) and "|+" in entries[which - 1][1] and own[which][:1] == "\n"
    if value is None and joins:
        return  # the empty line left behind would change that value, so this is refused
    result = splice("".join(["---\n", *lines, "---\nBody"]), {f"k{which}": value})
    assert result.startswith("".join(["---\n", *lines[:which]]))
    assert result.endswith("".join([*own[which : which + 1], *lines[which + 1 :], "---\nBody"]))


def a_value_reads_back(value):
    parsed = parse(compose({"a": value}, "Body"))
    assert (repr(parsed.properties), parsed.body) == (repr({"a": value}), "Body")
    with suppress(ValueError):  # it makes dates, and some do not exist
        second = _second_reading(parsed.block, "safe")["a"]
        dated = any(isinstance(one, date) for one in (second if type(second) is list else [second]))
        assert dated or second == value


LINES = [
    "- 09:15 Sowed beans *(said)* %%calm (0.1 -0.2 0), salience 0.5 #ab12%% ^e-1\n- [x] typed",
    "# Day\n* Ñ %%glad (1 1 1), salience 1, recalled 2× 2031-04-05 #ab12%%\n%% no %%",
]
LINE_PIECES = [
    *("- ", "[ ] ", "09:15 ", " ", "\n", "word", " ^", "id", " *(", ")*", "%%", " %%calm (", "#"),
    *("0.1", "-", "1 1 1", "), salience ", ", recalled 1× ", "2031-02-30", " #ab12%%", "9" * 400),
]


def _episodes(text):
    return episodes.of(Note("Agent/Memory/Episodes/2031-04-05.md", text.encode()))


def a_new_tag_changes_no_words(text, feeling, salience):
    tag = episodes.EpisodeTag(Pad(*feeling), salience, "ab12", 3, date(2031, 4, 6))
    for one in _episodes(text):
        assert one.words in one.line and 0 <= one.salience <= 1
        if one.tag:
            assert all(-1 <= value <= 1 for value in one.tag.feeling)
            (again,) = _episodes("\n" + one.retagged(tag, "es"))
            assert (again.time, again.words, again.id) == (one.time, one.words, one.id)
            assert (again.tag.recalls, again.tag.salience) == (3, round(salience, 2))


_KEY, _FEELING = st.sampled_from(["a", "b", "status"]), st.tuples(*[st.floats(-1, 1)] * 3)
_NOTE = texts(NOTES, YAML_PIECES) | texts(["a: 1"], YAML_PIECES).map("---\n{}\n---\nBody".format)
_BLOCK = (st.lists(_ENTRY, max_size=5), st.sampled_from(["", "  "]), st.integers(0, 5))
TARGETS = [
    Target(
        "properties",
        [
            (any_note_is_read_and_spliced_or_refused, st.tuples(_NOTE, _KEY, st.none() | _VALUE)),
            (a_splice_keeps_every_other_byte, st.tuples(*_BLOCK, st.none() | _VALUE)),
            (a_value_reads_back, st.tuples(_VALUE)),
        ],
        lambda text: (compose({"a": text}, ""), splice(text, {"status": None, "new": 1})),
        NOTES,
        YAML_PIECES,
    ),
    Target(
        "episodes",
        [
            (
                a_new_tag_changes_no_words,
                st.tuples(texts(LINES, LINE_PIECES), _FEELING, st.floats(0, 1)),
            )
        ],
        lambda text: [one.text for one in _episodes(text)],
        LINES,
        LINE_PIECES,
    ),
]
