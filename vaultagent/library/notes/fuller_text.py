"""Put a fuller text of a source in its note, and keep all that the owner has added there."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

from vaultagent.core.cache import digest
from vaultagent.library.notes import as_written, compose, footnote_labels, headings
from vaultagent.library.notes.as_written import REVISION, SUMMARY_SECTIONS, Written, words_of
from vaultagent.sources.formats.clipping import word_count
from vaultagent.sources.html.walls import wall_in
from vaultagent.vault.markup import block_ids, properties
from vaultagent.vault.markup.links import without_code
from vaultagent.vault.note import Note

_FEWEST_NEW_WORDS = 15  # two readings of one page differ by a byline or a caption
_LEAST_GROWTH = 1.1
_OPENING_WORDS = 6
_HIGHLIGHT = re.compile(r"(?<!\\)==(.+?)==")
_MOST_HIGHLIGHTS = 50  # that are carried into one block
_WIKILINK = re.compile(r"(?<![\\!])\[\[[^\[\]\n]+\]\]")
_OWNERS_MARK = re.compile(r"(?<!\\)(==|%%|\[\[|#\w)|\s\^[\w-]+$")


def is_fuller(content: str, old: Note, written: Written | None) -> bool:
    before = written.words if written else word_count(headings.text_of(old.body, "content"))
    return word_count(content) >= max(before + _FEWEST_NEW_WORDS, before * _LEAST_GROWTH)


def is_same_text(content: str, old: Note) -> bool:
    """Whether much of the shorter of two texts is in the longer."""
    texts = (content, headings.text_of(old.body, "content"))
    one, other = (set(pairwise(words_of(text))) for text in texts)
    return len(one & other) * 3 > min(len(one), len(other))


def next_revision(old: Note) -> int:
    return int(old.get(REVISION)) + 1 if old.get(REVISION).isdecimal() else 2


def renewed(old: Note, fresh: Note, written: Written | None) -> str:
    """`old` with the text and the summary of `fresh`, a note made from the fuller text alone."""
    bare = old.with_text(block_ids.without_given(old.text))
    return block_ids.with_given_again(_renewed(bare, fresh, written), old.text)


def _renewed(old: Note, fresh: Note, written: Written | None) -> str:
    language = headings.language_of(old.body, "en")
    own = {name: _owners_lines(old, name, written) for name in SUMMARY_SECTIONS}
    # The model's later summary replaces these sections whole, so it waits on no edited one.
    awaits_model = compose.awaits_upgrade(fresh) and not any(own.values())
    body = old.body
    for name, lines in own.items():
        offered = as_written.summary_lines(fresh.body, name)
        new = [line for line in offered if line not in lines.split("\n")]
        gap = "\n" if lines.startswith("- ") and name == "key_points" else "\n\n"
        body = headings.put(body, name, "\n".join(new) + gap + lines, language)
    texts = (headings.text_of(one.body, "content") for one in (old, fresh))
    mine, theirs = map(as_written.blocks_of, texts)
    # A text of the owner's own is a later version, in which they may have taken marks out.
    blocks = _merged(mine, theirs, written, keep_marks=not old.original)
    body = footnote_labels.kept_apart(headings.put(body, "content", "\n\n".join(blocks), language))
    body = compose.labelled_like(body, fresh, awaits_model).rstrip("\n") + "\n"
    changes = _property_changes(old, fresh, written)
    changes["agent_upgrade"] = compose.seal(body) if awaits_model else None
    return properties.splice(properties.with_body(old.text, body), changes)


def _property_changes(
    old: Note, fresh: Note, written: Written | None
) -> dict[str, properties.Value | None]:
    changes: dict[str, properties.Value | None] = {
        "agent_summarizer": fresh.get("agent_summarizer"),
        REVISION: next_revision(old),
        compose.AWAITS_RELATED: "pending",
    }
    if fresh.get("author") and not old.get("author"):
        changes["author"] = properties.texts_of(fresh.properties["author"])
    if fresh.get("published") and not old.get("published"):
        changes["published"] = fresh.get("published")
    described = old.get("description")
    if not described or (written and digest(described) in written.summary):
        changes["description"] = fresh.get("description") or described or None
    tags, offered = (properties.texts_of(one.properties.get("tags")) for one in (old, fresh))
    if new := [tag for tag in offered if tag.casefold() not in map(str.casefold, tags)]:
        changes["tags"] = [*tags, *new]
    return changes


def _owners_lines(old: Note, name: str, written: Written | None) -> str:
    """The lines of a summary section that the owner has written or changed."""
    if compose.awaits_upgrade(old):
        return ""
    content = " ".join(words_of(headings.text_of(old.body, "content")))

    def is_agents(line: str) -> bool:
        if written:
            return digest(line) in written.summary
        sentences = re.split(r"(?<=[.!?…])\s+", line)  # an offline summary only quotes the text
        quotes = all(" ".join(words_of(sentence)) in content for sentence in sentences)
        return quotes and not _OWNERS_MARK.search(line)

    lines = as_written.summary_lines(old.body, name)
    return "\n".join(line for line in lines if not line or not is_agents(line)).strip("\n")


def _merged(
    mine: Sequence[str], theirs: Sequence[str], written: Written | None, keep_marks: bool
) -> list[str]:
    """The new blocks, with each of the owner's in place of, or after, the one that it belongs to.

    A block that the owner has edited or deleted does not come back. With `keep_marks`, one that
    came with the owner's highlights or wikilinks from an earlier clipping is theirs too.
    """
    places = _Places(theirs)
    present = set(map(digest, mine))
    base = written.blocks if written and mine else {}
    withdrawn = {words for block, words in base.items() if block not in present}
    result: list[str | None] = [None if digest(*words_of(b)) in withdrawn else b for b in theirs]
    added: dict[int, list[str]] = defaultdict(list)
    at = -1
    for block in mine:
        twin = ""
        if (found := places.of(block, after=at)) is not None:
            at, twin = found, theirs[found]
        if digest(block) in base and not (keep_marks and _marks_in(block) - _marks_in(twin)):
            continue
        if not written and _looks_unedited(block, twin, places.follows(block, at, bool(twin))):
            continue
        if joined := _joined(block, twin):
            result[at] = joined
        else:
            added[at].append(block)
    following = (one for at, block in enumerate(result) for one in (block, *added[at]))
    return [*added[-1], *filter(None, following)]


class _Places:
    """Where a block of the old text stands in the new: by all its words, else by its first."""

    def __init__(self, blocks: Sequence[str]) -> None:
        self._places: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for at, block in enumerate(blocks):
            for key in self._keys(block):
                self._places[key].append(at)
        bare = list(map(_bare, blocks))
        self._text, self._starts = "".join(bare), [0, *accumulate(map(len, bare))]

    def follows(self, block: str, at: int, is_found: bool) -> bool:
        """Whether the new text goes on as `block` does, from block `at` or else from the next."""
        start = self._starts[at if is_found else at + 1]
        return self._text.startswith(_bare(block.rstrip(" .…")) or block, start)

    def of(self, block: str, after: int) -> int | None:
        for key in self._keys(block):
            places = self._places.get(key, [])
            if places and places[-1] > after:
                return places[bisect_right(places, after)]
        return None

    @staticmethod
    def _keys(block: str) -> list[tuple[str, ...]]:
        words = words_of(block)
        return [("all", *words), ("first", *words[:_OPENING_WORDS])]


def _bare(block: str) -> str:
    """A block without what differs between a formula or a footnote and its escaped text."""
    return re.sub(r"[\s\\*_\u200b]", "", block.replace("&lt;", "<"))


def _marks_in(block: str) -> set[str]:
    """The highlighted words and the wikilinks of a block. A saved picture is the agent's."""
    prose = without_code(block)
    return {*_HIGHLIGHT.findall(prose), *_WIKILINK.findall(prose)}


def _looks_unedited(block: str, twin: str, is_in_new_text: bool) -> bool:
    """A guess for lack of fingerprints: the block is unmarked, and cut short or a paywall's."""
    if _OWNERS_MARK.search(block):
        return False
    return is_in_new_text or (not twin and wall_in("", block) is not None)


def _joined(block: str, twin: str) -> str | None:
    """One block that says all that the owner's and its twin in the new text say, if any does."""
    said = iter(words_of(block))
    if twin and all(word in said for word in words_of(twin)):
        return _with_highlights_of(twin, block)
    marked = _HIGHLIGHT.findall(block)
    whole = _HIGHLIGHT.sub(r"\1", twin)
    if not marked or not _is_cut_from(_HIGHLIGHT.sub(r"\1", block), whole):
        return None
    stem = block.rstrip(" .…")
    return _with_highlights_of(twin, stem + whole[len(_HIGHLIGHT.sub(r"\1", stem)) :])


def _with_highlights_of(twin: str, block: str) -> str:
    """`block` with the highlights that its twin in a later clipping has, where it has none."""
    for words in _HIGHLIGHT.findall(without_code(twin))[:_MOST_HIGHLIGHTS]:
        at = _HIGHLIGHT.sub(lambda old: "\0" * len(old[0]), without_code(block)).find(words)
        if at >= 0 and f"=={words}==" not in block and "\0" not in words:
            block = f"{block[:at]}=={words}=={block[at + len(words) :]}"
    return block


def _is_cut_from(block: str, twin: str) -> bool:
    return bool(twin) and twin.startswith(block.rstrip(" .…"))
