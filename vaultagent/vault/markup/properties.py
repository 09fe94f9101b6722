"""Find a note's properties, and change some of them without touching any other byte."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from frontmatter.default_handlers import YAMLHandler

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.vault.markup import yaml12

Value = str | int | float | bool | Sequence[str]
Changes = Mapping[str, Value | None]  # None removes the property

_KEY_LINE = re.compile(r"""^(?=["']?\w[^:\n]{0,80}:(?:\s|$))""", re.MULTILINE)
_PLAIN = re.compile(r"[^\W\d_](?:[\w ./()@%+=?&~,;'-]|:(?! ))*(?<![ :])|[0-9a-f]{16}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d)?)?")
# Older YAML readers, which other tools still use, take these for booleans.
_AMBIGUOUS = {"y", "n", "yes", "no", "on", "off"}
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_SALVAGED_ENTRIES = 200


class _Handler(YAMLHandler):
    FM_BOUNDARY = re.compile(r"^---[ \t]*(?:\n|\Z)", re.MULTILINE)

    def load(self, fm: str, **kwargs: object) -> Any:
        return yaml12.load(fm)


@dataclass(frozen=True)
class Parsed:
    """A note's text, taken apart. With a `problem`, `properties` holds what could be saved."""

    properties: dict[str, Any]
    body: str
    problem: Message | None = None
    block: str | None = None
    layout: yaml12.PropertyBlock | None = None


def parse(text: str) -> Parsed:
    handler = _Handler()
    if not handler.detect(text):
        return Parsed({}, text)
    try:
        block, body = handler.split(text)
    except ValueError:  # a rule at the top, never closed
        return Parsed({}, text)
    try:
        layout = handler.load(block)
    except yaml12.InvalidYaml as error:
        if not _KEY_LINE.search(block) and not block.lstrip().startswith("{"):
            return Parsed({}, text)
        return Parsed(_salvage(block), body, error.message, block)
    if layout.value is not None and not isinstance(layout.value, dict):
        return Parsed({}, text)
    return Parsed(layout.value or {}, body, None, block, layout)


def compose(properties: Changes, body: str) -> str:
    """The text of a new note."""
    entries = [key + _after_key(value) for key, value in properties.items() if value is not None]
    return "\n".join(["---", *entries, "---", body])


def with_body(text: str, body: str) -> str:
    head = text[: len(text) - len(parse(text).body)]
    return head + body if not head or head.endswith("\n") else f"{head}\n{body}"


def splice(text: str, changes: Changes) -> str:
    """`text` with those properties changed. It is parsed again to prove that nothing else did."""
    before = parse(text)
    if before.problem:
        raise NeedsOwner(Message("note.bad_properties", reason=before.problem))
    expected = dict(before.properties)
    block = before.block or ""
    for key, value in changes.items():
        stored = list(value) if isinstance(value, tuple) else value
        if value is None:
            if key in expected:
                block = _splice_key(block, key, None)
                del expected[key]
        elif type(expected.get(key)) is not type(stored) or expected[key] != stored:
            block = _splice_key(block, key, value)
            expected[key] = stored
    if block == (before.block or ""):
        return text
    if before.block is None:
        result = f"---\n{block}---\n{text}"
    else:
        start = text.index("\n") + 1
        result = text[:start] + block + text[start + len(before.block) :]
    after = parse(result)
    if after.problem or after.properties != expected or after.body != before.body:
        raise NeedsOwner(Message("note.cannot_splice", names=", ".join(changes)))
    return result


def typed_entries(text: str) -> dict[str, str]:
    """The lines of each property as they were typed, or anew if they mean less by themselves."""
    parsed = parse(text)
    block, spans = parsed.block or "", parsed.layout.spans if parsed.layout else {}
    entries = {}
    for key, value in parsed.properties.items():
        typed = block[spans[key].start : spans[key].end] + "\n" if key in spans else ""
        alone = parse(f"---\n{typed}---\n")
        is_whole = not alone.problem and alone.properties == {key: value}
        entries[key] = typed if is_whole else entry(key, value)
    return entries


def entry(key: str, value: object) -> str:
    """The lines of a property of any type."""
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return f"{_scalar(key)}{_after_key(value)}\n"
    return f"{_scalar(key)}: {_scalar(value)}\n"


def with_entries(text: str, entries: Mapping[str, str | None]) -> str:
    """`text` with these lines for those properties. None removes one. The rest stays as it is."""
    before = parse(text)
    expected = {key: value for key, value in before.properties.items() if key not in entries}
    expected |= parse(f"---\n{''.join(filter(None, entries.values()))}---\n").properties
    spans = before.layout.spans if before.layout else {}
    block, pieces, at = before.block or "", [], 0
    for key in filter(entries.__contains__, spans):
        pieces += [block[at : spans[key].start], entries[key] or ""]
        at = spans[key].end + block.startswith("\n", spans[key].end)
    new = (lines for key, lines in entries.items() if lines and key not in spans)
    start = text.find("\n") + 1
    result = "".join([text[:start], *pieces, block[at:], *new, text[start + len(block) :]])
    after = parse(result)
    if after.problem or after.properties != expected or after.body != before.body:
        raise NeedsOwner(Message("note.cannot_splice", names=", ".join(entries)))
    return result


def text_of(value: object) -> str:
    """A property as one piece of text, whatever type the owner's editor gave it."""
    if isinstance(value, list):
        return ", ".join(texts_of(value))
    return "" if value is None or isinstance(value, dict) else str(value).strip()


def texts_of(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [text for item in items if (text := text_of(item))]


def _salvage(block: str) -> dict[str, Any]:
    """The entries of a broken block that are valid by themselves."""
    saved: dict[str, Any] = {}
    for entry in _KEY_LINE.split(block, _SALVAGED_ENTRIES):
        with suppress(yaml12.InvalidYaml):
            if isinstance(value := yaml12.load(entry).value, dict):
                saved = value | saved
    return saved


def _splice_key(block: str, key: str, value: Value | None) -> str:
    layout = yaml12.load(block)
    if layout.braces:
        return _splice_in_braces(block, layout, key, value)
    first = next(iter(layout.spans.values()), None)
    indent = block[block.rfind("\n", 0, first.start) + 1 : first.start] if first else ""
    span = layout.spans.get(key)
    if value is not None:
        if span is None:
            return f"{block}{indent}{key}{_after_key(value, indent)}\n"
        return block[: span.key_end] + _after_key(value, indent) + block[span.end :]
    if span is None:
        return block
    comment, _, rest = block[span.end :].partition("\n")
    kept = f"{indent}{comment.lstrip()}\n" if comment.strip() else ""
    return block[: span.start - len(indent)] + kept + rest


def _splice_in_braces(
    block: str, layout: yaml12.PropertyBlock, key: str, value: Value | None
) -> str:
    span = layout.spans.get(key)
    if span is None:
        at = max((other.end for other in layout.spans.values()), default=block.find("{") + 1)
        comma = ", " if layout.spans else ""
        return f"{block[:at]}{comma}{_json(key)}: {_json(value)}{block[at:]}"
    if value is not None:
        return f"{block[: span.key_end]}: {_json(value)}{block[span.end :]}"
    rest, commas = re.subn(r"\A\s*,\s*", "", block[span.end :])
    head = block[: span.start]
    return (head if commas else re.sub(r",\s*\Z", "", head)) + rest


def _after_key(value: Value, indent: str = "") -> str:
    if isinstance(value, str | int | float):
        return f": {_scalar(value)}"
    if not value:
        return ": []"
    return ":" + "".join(f"\n{indent}  - {_scalar(item)}" for item in value)


def _scalar(value: object) -> str:
    if not isinstance(value, str):
        return _json(value)
    reads_back = yaml12.plain_value(value) == value and value.lower() not in _AMBIGUOUS
    if _DATE.fullmatch(value) or (reads_back and _PLAIN.fullmatch(value)):
        return value
    return _json(value)


def _json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match.group()):04x}", text)
