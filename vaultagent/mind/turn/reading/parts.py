"""A note's blocks and sections, without its properties and the rest of its machinery."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from vaultagent.core.wording import phrasings
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import in_parts
from vaultagent.text.words import folded_words
from vaultagent.vault.markup import markdown
from vaultagent.vault.note import Note

_LONGEST = 2_000  # characters of a block that is shown or left out as one
_OPENING = ("list_item_open", "heading_open")
_MACHINERY = re.compile(
    r"""(?:\s*+(?:%%(?:[^%]|%(?!%))*+%%|\[🖼\]\([^\n]*\)|!\[\]\([^\n]*\)
    |!\[\[[^\[\]\n]*\.(?:base|canvas|png|jpe?g|gif|webp|avif|svg)(?:[|\#][^\[\]\n]*)?\]\]))++\s*
    |(?:```|~~~)\s*(?:dataview|dataviewjs|base|query|tasks|compressed-json)\b(?s:.*)""",
    re.VERBOSE,
)
_LABEL = re.compile(r"\*.*\*|\[\[.*\]\]")  # above a source's first section
_ONLY_A_LINK = re.compile(r"[-*+] \[\[[^\[\]]*\]\]\s*")


@dataclass(frozen=True)
class ReadBlock:
    """A heading, a paragraph, a list item or the like. Lines count from 1, both ends inside."""

    first: int
    last: int
    text: str
    headings: tuple[str, ...]  # from the outermost in, and a heading's own comes last
    level: int = 0  # of a heading
    piece: int = 0  # its number, in a line that is too long to show as one

    def is_under(self, *names: str) -> bool:
        """Whether it is in one of these sections of a Library note, in any language."""
        spellings = phrasings(*(f"heading.{name}" for name in names))
        return bool(self.headings) and self.headings[0] in spellings


def blocks_of(note: Note) -> list[ReadBlock]:
    is_source = bool(note.get("agent_kind"))
    related = phrasings("heading.related")
    kept: list[ReadBlock] = []
    for block in _all_blocks(note):
        if is_source and not block.headings and _LABEL.fullmatch(block.text):
            continue
        if block.headings and block.headings[-1] in related:
            is_listed = is_source and len(block.headings) == 1
            if is_listed or block.level or _ONLY_A_LINK.fullmatch(block.text):
                continue
        if not _MACHINERY.fullmatch(block.text):
            kept += _in_pieces(block)
    return kept


def section(blocks: Sequence[ReadBlock], anchor: str) -> list[ReadBlock]:
    """What a link's `#Heading`, `#Heading#Subheading` or `#^block` leads to. Empty if nothing."""
    if anchor.startswith("^"):
        return _marked(blocks, anchor.strip())
    wanted = [words for part in anchor.split("#") if (words := folded_words(part))]
    if not wanted:
        return []
    headings = [(at, one) for at, one in enumerate(blocks) if one.level]
    trails = {at: list(map(folded_words, one.headings)) for at, one in headings}
    exact = [at for at, trail in trails.items() if trail[-1] == wanted[-1]]
    exact += [at for at, trail in trails.items() if trail[-1] == folded_words(anchor)]
    exact.sort(key=lambda at: not all(words in trails[at] for words in wanted))
    phrase = f" {' '.join(wanted[-1])} "
    loose = [at for at, trail in trails.items() if phrase in f" {' '.join(trail[-1])} "]
    if (start := next(iter(exact or loose), None)) is None:
        return []
    ends = (at for at, one in headings if at > start and one.level <= blocks[start].level)
    return list(blocks[start : next(ends, len(blocks))])


def outline(blocks: Sequence[ReadBlock]) -> list[tuple[ReadBlock, int]]:
    """Each heading, with the characters under it."""
    sizes: dict[ReadBlock, int] = {}
    above: list[ReadBlock] = []
    for block in blocks:
        if block.level:
            above = [*(one for one in above if one.level < block.level), block]
        for heading in above:
            sizes[heading] = sizes.get(heading, 0) + len(block.text)
    return list(sizes.items())


def _marked(blocks: Sequence[ReadBlock], mark: str) -> list[ReadBlock]:
    """The block with this id. An id on a line of its own is that of the block above."""
    ending = re.compile(rf"(?im)(?:^|\s){re.escape(mark)}\s*$")
    for at, block in enumerate(blocks):
        if ending.search(block.text):
            above = blocks[max(0, at - 1) : at] if block.text.strip() == mark else []
            return [*above, *(one for one in blocks if one.first == block.first)]
    return []


def _all_blocks(note: Note) -> Iterator[ReadBlock]:
    """Every line of the body is in one block, whatever the parser makes of it."""
    lines = note.body.split("\n")
    offset = note.text.count("\n") - note.body.count("\n") + 1
    starts: dict[int, tuple[int, str]] = {0: (0, "")}  # with a heading's level and words
    for token, following in pairwise([*markdown.blocks(note.body), None]):
        if not token or not token.map or token.level > (token.type in _OPENING):
            continue
        if token.type == "heading_open" and token.level == 0 and following:
            words = without_markup(following.content[:1000])[:200]
            starts[token.map[0]] = (int(token.tag[1]), words)
        elif token.type != "heading_open":
            starts[token.map[0]] = (0, "")
    trail: list[tuple[int, str]] = []
    for start, end in pairwise([*sorted(starts), len(lines)]):
        level = starts[start][0]
        if level:
            trail = [*(one for one in trail if one[0] < level), starts[start]]
        if text := "\n".join(lines[start:end]).rstrip():
            first, headings = offset + start, tuple(words for _, words in trail)
            yield ReadBlock(first, first + text.count("\n"), text, headings, level)


def _in_pieces(block: ReadBlock) -> Iterator[ReadBlock]:
    """A long block is cut between its lines, and a long line between its sentences."""
    if len(block.text) <= _LONGEST:
        yield block
        return
    numbered, size, part = [], 0, 0
    for number, line in enumerate(block.text.split("\n"), block.first):
        if size + len(line) > _LONGEST:
            size, part = 0, part + 1
        size += len(line) + 1
        numbered.append((part, number, line))
    for _, group in groupby(numbered, key=lambda one: one[0]):
        _, numbers, lines = zip(*group, strict=True)
        piece = replace(block, first=numbers[0], last=numbers[-1], text="\n".join(lines), level=0)
        if len(piece.text) <= _LONGEST:
            yield piece
        else:
            for number, text in enumerate(in_parts(piece.text, _LONGEST // 2), 1):
                yield replace(piece, text=text, piece=number)
