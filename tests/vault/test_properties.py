import codecs
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from vaultagent.core.errors import NeedsOwner
from vaultagent.text import encoding
from vaultagent.vault.markup.properties import compose, parse, splice
from vaultagent.vault.note import Note

TRICKY = """---
start: 11:45
lang: no
zip: 0123
# a comment
v: 1.10
up: [[Garden]]
status: 'open'  # mine
on: monday
content: hi
due: 2031-02-30
---
Body
"""
VALUES = [
    *("11:45", "no", "0123", "1.10", "[[Garden]]", "'it''s'", '"a: b"', "", "ñandú 🌱", "~"),
    *("[a, b]", "{a: 1}", "\n  - a\n  - b", "\n- a\n- 'b'", "|\n  one\n\n  two", ">-\n  a\n  b"),
    *("\n  inner: 1\n  more: [2]", "plain\n  continued", '"two\n  lines"', "!!str 5"),
]
NEW_VALUES = st.one_of(
    st.none(), st.booleans(), st.integers(), st.text(), st.lists(st.text(), max_size=3)
)


def test_values_read_as_yaml_1_2():
    found = parse(TRICKY).properties
    assert (found["start"], found["lang"], found["on"]) == ("11:45", "no", "monday")
    assert (found["content"], found["due"]) == ("hi", "2031-02-30")


def test_a_splice_keeps_every_other_byte_and_the_comment_on_its_own_line():
    assert splice(TRICKY, {"status": "done"}) == TRICKY.replace("'open'", "done")
    assert splice(TRICKY, {"new": 1}) == TRICKY.replace("---\nBody", "new: 1\n---\nBody")
    assert splice(TRICKY, {"status": "open", "absent": None}) == TRICKY


@settings(max_examples=600)
@given(
    entries=st.lists(
        st.tuples(st.sampled_from(VALUES), st.sampled_from(["", "\n", "# note: é\n"])), max_size=6
    ),
    which=st.integers(0, 6),
    value=NEW_VALUES,
    line_end=st.sampled_from(["\n", "\r\n"]),
    form=st.sampled_from([(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (b"\xff\xfe", "utf-16-le")]),
    body=st.sampled_from(["", "Text\n", "\n---\nkey0: 1\n---\nno final line end"]),
)
@pytest.mark.slow
def test_a_splice_changes_only_its_key(entries, which, value, line_end, form, body):
    mark, codec = form
    lines = [f"key{at}: {text}".rstrip() + f"\n{gap}" for at, (text, gap) in enumerate(entries)]
    gap = entries[which][1] if which < len(entries) else ""
    head, tail = "".join(["---\n", *lines[:which]]), "".join([gap, *lines[which + 1 :], "---\n"])

    def stored(text):
        return text.replace("\n", line_end).encode(codec)

    raw = mark + stored("".join(["---\n", *lines, "---\n", body]))
    written = encoding.encode_like(raw, splice(Note("", raw).text, {f"key{which}": value}))

    assert written.startswith(mark + stored(head))
    assert written.endswith(stored(tail + body))
    # ruamel.yaml is a second, independent reader of YAML 1.2.
    before, after = (
        YAML(typ="safe", pure=True).load(parse(Note("", x).text).block) or {}
        for x in (raw, written)
    )
    assert after.pop(f"key{which}", None) == value
    before.pop(f"key{which}", None)
    assert after == before


@pytest.mark.parametrize("block", ["d: {{date}}", "a: 1\na: 2", "t: a: b", "t: *bold*", "a: [1"])
def test_a_broken_block_is_never_rewritten_and_the_rest_is_still_read(block):
    text = f"---\nsource: https://example.org\n{block}\n---\nBody\n"
    parsed = parse(text)
    assert (parsed.body, parsed.properties["source"]) == ("Body\n", "https://example.org")
    with pytest.raises(NeedsOwner, match=r"line \d"):
        splice(text, {"x": 1})


@pytest.mark.parametrize("text", ["---\nA sentence.\n---\nMore\n", "---\n- a\n---\n", "---\nopen"])
def test_rules_at_the_top_are_body_text(text):
    assert (parse(text).body, parse(text).problem) == (text, None)
    assert splice(text, {"a": 1}) == f"---\na: 1\n---\n{text}"


def test_json_properties_stay_json():
    text = splice('---\n{"a": 1, "b": [2], "c": 3}\n---\n', {"a": None, "b": "x", "d": True})
    assert json.loads(parse(text).block) == {"b": "x", "c": 3, "d": True}


def test_a_removal_that_would_lengthen_the_value_above_is_refused():
    with pytest.raises(NeedsOwner):
        splice("---\na: |+\n  x\nb: 1\n\n---\n", {"b": None})


def test_a_change_that_an_alias_would_spread_is_refused():
    with pytest.raises(NeedsOwner):
        splice("---\na: &x 1\nb: *x\n---\n", {"a": 2})


@pytest.mark.parametrize(
    ("block", "reason"),
    [
        ("a: " + "[" * 100_000 + "]" * 100_000, "50 levels"),
        ("a: &a 1\nb: [" + "*a, " * 200 + "]", "100 YAML aliases"),
        (
            "k0: &a0 [1]\n" + "".join(f"k{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 10)),
            "100000 values",
        ),
        ("a: " + "x" * 1_100_000, "1 MB"),
    ],
    ids=["depth", "aliases", "expansion", "size"],
)
def test_limits_are_named(block, reason):
    parsed = parse(f"---\n{block}\n---\nBody")
    assert reason in parsed.problem.render("en")
    assert parsed.body == "Body"


@pytest.mark.parametrize(
    "title", ["Soil: a primer", "no", "0123", "#1", "[[x]]", "1e3", "a #b", "-"]
)
def test_new_values_read_back_as_text(title):
    assert parse(compose({"title": title}, "")).properties == {"title": title}
