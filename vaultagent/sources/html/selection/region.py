"""Turn the classifier's verdicts on single lines into a text with no holes in it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from vaultagent.sources.html.blocks import Block, Code, Image, Leaf, Line
from vaultagent.sources.html.selection import furniture
from vaultagent.sources.html.selection.outline import HEADINGS, Numbers, Outline

_SENTENCE = 40  # characters
_LITTLE_FURNITURE = 1200  # characters
_SLIDE_WORDS = 5
_FEW_BLOCKS = 50
_PICTURE_WRAPPERS = 3  # before the text begins, a picture in more of them is a slide or a banner
_POSSIBLE = 0.15  # the least chance at which a line is kept for the sake of its neighbours
_LISTS = ("ul", "ol", "dl")
_TEXT_TAGS = frozenset(("p", "blockquote", "li", "dt", "dd", *_LISTS, *HEADINGS))


def mark(page: Outline, chances: Numbers) -> None:
    """Mark the leaves that are kept."""
    barred = _barred(page, chances)
    chances = chances * ~barred
    least = _best_cut(chances, page.sizes)
    for line, chance in zip(page.lines, chances, strict=True):
        line.kept = bool(chance >= least and chance > 0)
    addable = _addable(page, barred)
    _fill_main_region(page, addable)
    _fill_bodies(page, addable, dict(zip(page.lines, chances.tolist(), strict=True)))
    _complete_structures(page, barred)
    barred |= _drop_copies(page)
    _add_what_stands_inside(page, {page.lines[at] for at in np.flatnonzero(barred)})
    for line in reversed([line for line in page.lines if line.kept][1:][-2:]):
        if line.parent.tag not in HEADINGS or _is_link(line) or len(line.text) > 2 * _SENTENCE:
            break
        line.kept = False  # a heading with nothing under it belonged to something that was cut


def _barred(page: Outline, chances: Numbers) -> Numbers:
    """The lines that stay out whatever the classifier makes of them."""
    mass = page.inside(chances * page.sizes)
    titles = page.inside(page.tags == "h1")
    in_main = page.around(np.array([block.tag in ("main", "article") for block in page.blocks]))
    has_main = bool(((page.tags == "h1") & (in_main > 0)).any())
    holds_main = page.inside(in_main)
    is_out = np.zeros(len(page.blocks))
    for at in np.flatnonzero((mass > 0) & (titles == 0)).tolist():
        block = page.blocks[at]
        if has_main and not holds_main[at]:
            is_out[at] = furniture.is_aside(block)
        elif mass[at] < 0.5 * mass[0] or (has_main and block.tag != "article"):
            is_out[at] = furniture.is_never_content(block) and mass[at] < 0.9 * mass[0]
    barred = page.around(is_out) > 0
    if page.sizes[~barred & (page.tags != "h1")].sum() < _SENTENCE:
        barred[:] = False  # the page has nothing else
    barred |= np.array(list(map(furniture.is_label, page.lines)))
    is_elsewhere = False
    for at, line in enumerate(page.lines):
        is_elsewhere = furniture.opens_other_section(line) or (
            is_elsewhere and _is_link(line) and _is_listed(line)
        )
        barred[at] |= is_elsewhere
    return np.asarray(barred)


def _best_cut(chances: Numbers, sizes: Numbers) -> float:
    """The least chance to keep, for the best expected F1. It is low on a page of doubtful lines."""
    order = np.argsort(-chances)
    right = np.cumsum((chances * sizes)[order])
    return float(chances[order[np.argmax(right / (np.cumsum(sizes[order]) + right[-1]))]])


def _addable(page: Outline, barred: Numbers) -> set[Leaf]:
    """The lines that may be kept for where they stand. A link must be in a list with a lead-in."""
    addable: set[Leaf] = set()
    is_announced = is_elsewhere = has_begun = False
    for line, is_barred in zip(page.lines, barred, strict=True):
        is_listed, is_heading = _is_listed(line), line.parent.tag in HEADINGS
        if not is_listed:
            is_announced = is_heading or line.text.rstrip().endswith(":") or _is_sentence(line)
            is_elsewhere = is_elsewhere and not is_heading and not line.kept
            is_elsewhere = is_elsewhere or furniture.opens_other_section(line)
        is_stray = _is_link(line) and not (is_listed and is_announced)
        has_begun = has_begun or (line.kept and _is_sentence(line))
        is_byline = not has_begun and not is_listed and furniture.is_byline(line)
        if not (is_barred or is_elsewhere or is_stray or is_byline):
            addable.add(line)
    return addable


def _fill_main_region(page: Outline, addable: set[Leaf]) -> None:
    """Plain markup gives the classifier little to go on, and has little furniture to leave out."""
    kept = page.inside(page.sizes * _are_kept(page))
    titles = page.inside(page.tags == "h1")
    is_bare = page.sizes.sum() - kept[0] < _LITTLE_FURNITURE and (kept == 0).sum() < _FEW_BLOCKS
    regions = [
        at
        for at, block in enumerate(page.blocks)
        if (
            block.tag in ("main", "article")
            and (titles[at] or is_bare)
            and kept[at] >= 0.7 * kept[0]
        )
        or (block.tag == "body" and is_bare)
    ]
    if not regions:
        return
    region = page.blocks[regions[-1]]
    for line in addable.intersection(region.leaves()):
        wrappers = list(_outside_of({region}, line))
        is_framing = any(block.tag == "header" or furniture.is_aside(block) for block in wrappers)
        if not is_framing and (is_bare or _are_plain(wrappers)):
            line.kept = True


def _fill_bodies(page: Outline, addable: set[Leaf], chances: dict[Leaf, float]) -> None:
    """A block that holds the article's paragraphs holds the plain text beside them too."""
    members = defaultdict(list)
    for line in page.lines:
        members[_body_of(line)].append(line)
    for body, lines in members.items():
        sentences = list(filter(_is_sentence, lines))
        kept_size = sum(len(line.text) for line in sentences if line.kept)
        if kept_size * 3 <= sum(len(line.text) for line in sentences):
            continue
        places = [at for at, line in enumerate(lines) if line.kept]
        for at, line in enumerate(lines):
            wrappers = list(_outside_of({body}, line))
            if line.kept or line not in addable or any(map(furniture.is_aside, wrappers)):
                continue
            is_plain, is_possible = _are_plain(wrappers), chances[line] > _POSSIBLE
            if places[0] < at < places[-1]:
                line.kept = is_plain or is_possible
            elif at > places[0] or _is_sentence(line):
                line.kept = is_plain and is_possible


def _complete_structures(page: Outline, barred: Numbers) -> None:
    """A table, a list, a quotation or a paragraph is kept whole if much of it is."""
    shares = page.inside(_are_kept(page) * page.sizes) / page.inside(page.sizes).clip(min=1)
    for at in np.flatnonzero((shares > 0.3) & (shares < 1)):
        block = page.blocks[at]
        is_text = block.tag in ("blockquote", "p", *_LISTS) and block.element.find(".//div") is None
        if (is_text and shares[at] > 0.6) or block.is_data_table:
            for place in range(page.start[at], page.end[at]):
                page.lines[place].kept = not barred[place]


def _drop_copies(page: Outline) -> Numbers:
    """A page may hold its text twice, as for wide and narrow screens. A refrain is no such copy."""
    first_at: dict[str, int] = {}
    copies = np.zeros(len(page.lines), dtype=bool)
    for at, line in enumerate(page.lines):
        if at and _is_next_slide(page.lines[at - 1], line):
            copies[at], line.kept = True, False
        elif line.kept and _is_sentence(line) and page.sizes[at] > 2 * _SENTENCE:
            first = first_at.setdefault(page.texts[at], at)
            bodies = {_body_of(line), _body_of(page.lines[first])}
            is_laid_out = len(bodies) > 1 and all(body.tag == "div" for body in bodies)
            copies[at] = is_laid_out and page.template[at] != page.template[first]
            line.kept = not copies[at]
    return copies


def _is_next_slide(before: Line | Code, line: Line | Code) -> bool:
    """A carousel repeats its words on each slide, each in a block of its own."""
    if line.text != before.text or len(line.text.split()) < _SLIDE_WORDS:
        return False
    return _body_of(line) is not _body_of(before) and _body_of(line).tag == "div"


def _add_what_stands_inside(page: Outline, barred: set[Leaf]) -> None:
    """Pictures, code, tables and headings have few words to be judged by, so their place counts."""
    leaves = list(page.blocks[0].leaves())
    places = [at for at, leaf in enumerate(leaves) if leaf.kept]
    places = [at for at in places if leaves[at].parent.tag != "h1"] or places
    if not places:
        return
    bodies = {_body_of(leaves[at]) for at in places}
    parents = {leaves[at].parent for at in places}
    holders = {block for parent in parents for block in parent.lineage()}
    sentences = (at for at in places if _is_sentence(leaves[at]))
    first_sentence = next(sentences, places[0])
    tables = {block for block in page.blocks if block.is_data_table}
    for at, leaf in reversed(list(enumerate(leaves))):
        if leaf.kept or leaf in barred:
            continue
        wrappers = list(_outside_of(holders, leaf))
        is_inside = places[0] < at < places[-1]
        home = wrappers[-1].parent if wrappers else leaf.parent
        is_at_home = home in bodies or _body_of(leaf) in bodies
        if not (is_inside or is_at_home) or any(map(furniture.is_aside, wrappers)):
            continue
        if isinstance(leaf, Image):
            is_near = len(wrappers) <= _PICTURE_WRAPPERS or (is_inside and at > first_sentence)
            leaf.kept = is_near and not leaf.leads_away
        elif not isinstance(leaf, Line):
            leaf.kept = at > places[0]
        elif not tables.isdisjoint(wrappers):
            leaf.kept = is_at_home and at > places[0]
        elif leaf.parent.tag in HEADINGS:
            leaf.kept = is_inside and is_at_home and leaves[at + 1].kept and not leaf.linked
        elif not re.search(r"\w", leaf.text):
            leaf.kept = is_inside and is_at_home and not wrappers


def _are_kept(page: Outline) -> Numbers:
    return np.array([line.kept for line in page.lines])


def _are_plain(blocks: list[Block]) -> bool:
    return not any(block.element.get("class") or block.tag == "div" for block in blocks)


def _body_of(leaf: Leaf) -> Block:
    """The block in which this leaf's paragraph, heading or list stands."""
    return next(block for block in leaf.parent.lineage() if block.tag not in _TEXT_TAGS)


def _outside_of(holders: Collection[Block], leaf: Leaf) -> Iterator[Block]:
    """The blocks around a leaf, up to the first of the holders."""
    for block in leaf.parent.lineage():
        if block in holders:
            return
        yield block


def _is_listed(line: Leaf) -> bool:
    return any(block.tag in _LISTS for block in _outside_of({_body_of(line)}, line))


def _is_link(line: Line | Code) -> bool:
    return isinstance(line, Line) and line.linked > 0.7 * _size(line)


def _is_sentence(line: Leaf) -> bool:
    return isinstance(line, Line) and _size(line) - line.linked > _SENTENCE


def _size(line: Line) -> int:
    return len(" ".join(line.text.split()))
