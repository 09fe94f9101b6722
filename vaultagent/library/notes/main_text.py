"""What a source itself says, without its references and notices: for summaries and views."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, takewhile

from vaultagent.brain.summary.interface import Material, Part
from vaultagent.library.notes import side_matter
from vaultagent.library.notes.text_blocks import TextBlock, blocks_of
from vaultagent.text import boilerplate, formulas
from vaultagent.text.sentences import sentences
from vaultagent.vault.markup.syntax import MATH

_BEFORE_AN_ABSTRACT = 1500  # characters of prose
_LONGEST_ABSTRACT = 3500
_EDGE_BLOCKS = 3  # how near its start or its end a text presents its author
_ENOUGH_PARAGRAPHS = 6
_LOWEST_HEADING = 6
_LONGEST_JOTTING = 420
_SHORTEST_SPOKEN_LINE = 60  # bytes, so that a script without spaces needs fewer characters
_LINK_OR_FORMULA = re.compile(r"[*_]*\[.*\)[*_.]*|\$\$.*", re.DOTALL)
_YEAR = re.compile(r"\b(?:1[89]|20)\d\d")
_KEYWORDS = re.compile(r" (?:Key ?words|Index Terms|Palabras claves?) ?[:—.]", re.IGNORECASE)
_ABSTRACT_GOES_ON = re.compile(
    r"(?:background|objectives?|aims?|methods?|results|findings|conclusions?|antecedentes"
    r"|objetivos?|métodos?|metodología|resultados|conclusi(?:ón|ones))\b[\w ]{0,20}(?:[.:]|$)",
    re.IGNORECASE,
)


def material_of(title: str, content: str, abstract: str = "") -> Material:
    """`content` is a note's Markdown. With no `abstract`, one is looked for at its start."""
    blocks = main_blocks(content)
    abstract = MATH.sub(_in_characters, abstract or _abstract_in(blocks))
    part = part_of(_with_unpunctuated_prose(blocks))
    return Material(title, (part,), abstract=" ".join(abstract.split()))


def main_blocks(content: str) -> list[TextBlock]:
    blocks = blocks_of(content)
    is_pdf = any(block.role == "page" for block in blocks)  # its quotes are notes and affiliations
    kept = [one for one in _outside_side_matter(blocks) if not (is_pdf and one.quoted)]
    kept = [one for one in kept if one.role != "picture" and not _is_side_matter(one)]
    prose = [one for one in kept if one.role == "prose"]
    edges = prose[-_EDGE_BLOCKS:] if len(prose) > _EDGE_BLOCKS else []
    authors = [one for one in edges if boilerplate.is_biography(one.text)]
    return [one for one in kept if one not in authors]


def part_of(blocks: Sequence[TextBlock]) -> Part:
    worded = [block for block in blocks if block.text]
    prose = [block for block in worded if block.role == "prose"]
    # Quotations are other people's words, unless the text is mostly made of them, as a thread is.
    quotes_aside = 3 * sum(block.quoted for block in prose) < len(prose)
    # An item leans on the line that leads into its list, so paragraphs are better where they serve.
    items_aside = sum(not block.listed for block in prose) >= _ENOUGH_PARAGRAPHS
    asides = frozenset(
        at
        for at, block in enumerate(worded)
        if block.role != "prose"
        or (block.quoted and quotes_aside)
        or (block.listed and items_aside)
    )
    return Part(tuple(block.text for block in worded), asides=asides)


def _with_unpunctuated_prose(blocks: Sequence[TextBlock]) -> Sequence[TextBlock]:
    """In a jotting or a pasted transcript, lines with no full stop are the text, and no labels."""
    labels = (one for one in blocks if one.role == "label" and not one.level)
    lines = [one for one in labels if one.text and not _LINK_OR_FORMULA.fullmatch(one.source)]
    prose = sum(len(one.text) for one in blocks if one.role == "prose")
    is_jotting = not prose and sum(len(one.text) for one in blocks) <= _LONGEST_JOTTING
    text = {one for one in lines if is_jotting or _runs_on(one.text)}
    if sum(len(one.text) for one in text) <= prose:
        return blocks
    return [replace(one, role="prose") if one in text else one for one in blocks]


def _runs_on(line: str) -> bool:
    """Whether it reads as speech does, and not as the name of a product or a title."""
    words = line.split()
    names = sum(word[0].isupper() or not word[0].isalpha() for word in words)
    return len(line.encode()) >= _SHORTEST_SPOKEN_LINE and 4 * names < len(words)


def _outside_side_matter(blocks: Sequence[TextBlock]) -> Iterator[TextBlock]:
    """A section such as "References" runs to the next heading of its rank, or the next post."""
    read = list(accumulate(len(block.text) for block in blocks))
    own = (at for at, block in enumerate(blocks) if _heads_own_section(block))
    last_section = max(own, default=0)
    skipping = 0  # the level of the heading whose section is being left out
    is_box = False  # of links, after which the text goes on unannounced
    for at, block in enumerate(blocks):
        starts_a_post = block.role == "byline" and block.source.startswith("**")
        if 0 < block.level <= skipping or starts_a_post or (is_box and _is_paragraph(block)):
            skipping = 0
        late = 2 * read[at] > read[-1]
        if block.level and not skipping:
            skipping = _skipped_level(block, blocks[at + 1 : at + 2], late, at >= last_section)
            is_box = side_matter.names_a_box(block.text) and 4 * read[at] < 3 * read[-1]
        if not skipping or block.role == "page":
            yield block


def _skipped_level(
    heading: TextBlock, following: Sequence[TextBlock], late: bool, last: bool
) -> int:
    """The level of heading that ends a section of side matter, or 0 if this is none."""
    if not side_matter.names_side_matter(heading.text, near_the_end=late and last):
        return 0
    # A manual may have a section about references, whose paragraphs are not dated entries.
    explains = any(_is_paragraph(one) and not _YEAR.search(one.text) for one in following)
    if side_matter.names_references(heading.text) and explains and not (late or last):
        return 0
    if side_matter.names_the_author(heading.text):  # whose name may follow in bold
        return min(heading.level, _LOWEST_HEADING)
    return heading.level


def _heads_own_section(block: TextBlock) -> bool:
    return bool(block.level) and not side_matter.names_side_matter(block.text, near_the_end=True)


def _is_paragraph(block: TextBlock) -> bool:
    return block.role == "prose" and not block.listed


def _is_side_matter(block: TextBlock) -> bool:
    if block.role in ("heading", "row", "page"):
        return False
    if boilerplate.is_reference(block.text) or side_matter.opens_side_matter(block.text):
        return True
    if len(block.text) > 600:
        return False
    said = list(sentences(block.text))
    return 2 * sum(map(boilerplate.is_notice, said)) > len(said)


def _abstract_in(blocks: Sequence[TextBlock]) -> str:
    before = 0
    for at, block in enumerate(blocks):
        bold = bool(re.match(r"\*\*\w+\*\*", block.source))
        rest = side_matter.after_abstract_label(block.text, bold)
        if rest is not None and not (block.listed or (rest and block.role == "heading")):
            following = [one for one in blocks[at + 1 : at + 40] if one.text]
            opening = [replace(block, text=rest, role="prose")] if rest else []
            if abstract := _abstract_from([*opening, *following], block):
                return _KEYWORDS.split(abstract)[0]
        before += len(block.text) if block.role == "prose" else 0
        if before > _BEFORE_AN_ABSTRACT:
            break
    return ""


def _abstract_from(blocks: Sequence[TextBlock], label: TextBlock) -> str:
    """The whole section under a heading. Where no heading ends it, its first paragraph and those
    that carry on from it with "Methods", "Results" and so on."""

    def is_inside(block: TextBlock) -> bool:
        return block.role != "heading" or block.level > label.level > 0

    section = list(takewhile(is_inside, blocks))
    texts = [block.text for block in section if block.role in ("prose", "caption")]
    ends = label.role == "heading" and len(section) < len(blocks)
    if ends and sum(map(len, texts)) <= _LONGEST_ABSTRACT:
        return " ".join(texts)
    texts, announced = [], True
    for block in section:
        goes_on = bool(_ABSTRACT_GOES_ON.match(block.text))
        if not (announced or goes_on):
            break
        announced = goes_on and block.role != "prose"
        if not announced and len(block.text.split()) > 5:
            texts.append(block.text)
    return " ".join(texts) if sum(map(len, texts)) <= _LONGEST_ABSTRACT else ""


def _in_characters(formula: re.Match[str]) -> str:
    return formulas.in_characters(formula["display"] or formula["inline"]) or formula[0]
