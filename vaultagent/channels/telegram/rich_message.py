"""Read a `rich_message` (Bot API 10.1), a tree of blocks, as text with its links and code."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from vaultagent.channels.formatting import Formatted, Span
from vaultagent.channels.interface import Json

_FILES = ("photo", "video", "animation", "audio", "voice_note", "document")
_STYLES = ("code", "pre")


def read(message: Json) -> Formatted:
    """Blocks are known by their fields, so that a type newer than this code keeps its words."""
    return _blocks(message.get("blocks", ()), "\n\n")


def _blocks(blocks: Iterable[Json], gap: str) -> Formatted:
    return _joined((part for block in blocks for part in _parts_of(block)), gap)


def _parts_of(block: Json) -> Iterator[Formatted]:
    if (kind := block.get("type")) in _FILES:  # it is not fetched, and this shows where it was
        file = block.get(kind)
        yield Formatted(f"📎 {file.get('file_name', kind) if isinstance(file, dict) else kind}")
    if place := block.get("location"):
        yield Formatted(f"📍 {place['latitude']}, {place['longitude']}")
    yield _text(block.get("summary"))
    yield _text(block)
    yield _blocks(block.get("blocks", ()), "\n\n")
    yield _joined(map(_item, block.get("items", ())), "\n")
    yield _joined(map(_row, block.get("cells", ())), "\n")
    yield _text(caption := block.get("caption"))
    yield _text(caption.get("credit") if isinstance(caption, dict) else None)
    yield _text(block.get("credit"))
    yield _joined(map(_text, block.get("buttons", ())), " · ")


def _item(item: Json) -> Formatted:
    box = ("☑" if item.get("is_checked") else "☐") if item.get("has_checkbox") else ""
    label = Formatted(box or item.get("label", ""))
    return _joined([label, _blocks(item.get("blocks", ()), "\n")], " ")


def _row(cells: Iterable[Json]) -> Formatted:
    """An empty cell keeps its column."""
    return _joined((text if text.text else Formatted("–") for text in map(_text, cells)), " | ")


def _text(node: object) -> Formatted:
    """A RichText is a string, a list of them, or an object around one."""
    if isinstance(node, list):
        return _joined(map(_text, node), "")
    if not isinstance(node, dict):
        return Formatted(node if isinstance(node, str) else "")
    if "expression" in node:
        return Formatted(f"${node['expression']}$")
    inner = _text(node.get("text") or node.get("alternative_text") or node.get("button"))
    if url := node.get("url"):
        if inner.text in ("", url):
            return Formatted(url)
        return Formatted(inner.text, (Span("text_link", 0, len(inner.text), url),))
    if node.get("type") in _STYLES:
        return Formatted(inner.text, (Span(node["type"], 0, len(inner.text)),))
    return inner


def _joined(parts: Iterable[Formatted], gap: str) -> Formatted:
    texts, spans, at = [], [], 0
    for part in parts:
        if part.text:
            texts.append(part.text)
            spans += [replace(one, start=one.start + at, end=one.end + at) for one in part.spans]
            at += len(part.text) + len(gap)
    return Formatted(gap.join(texts), tuple(spans))
