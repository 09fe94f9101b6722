"""A page's lines and blocks as arrays, so that they can be measured all at once."""

import re
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vaultagent.sources.html.blocks import Block, Code, Image, Leaf, Line

Numbers = NDArray[Any]
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CONTAINERS = 4
_NAMING = ("class", "id", "role", "itemprop", "data-testid", "aria-label")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
# Scripts that use no spaces count a character as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def names_of(element: Any) -> list[str]:
    """The words by which a page's author named an element: "postBody" gives "post" and "body"."""
    names = " ".join([value for key, value in element.items() if key in _NAMING])
    return [word.lower() for word in _NAME_WORD.findall(names[:300])]


def kind_of(element: Any) -> str:
    """What the elements that come from one template have in common."""
    first_class = (element.get("class") or element.get("id") or "").split(None, 1)[:1]
    return ".".join([element.tag, *(re.sub(r"\d+", "", name) for name in first_class)])


def numbered(keys: Iterable[Hashable]) -> Numbers:
    """The same number for equal keys, from 0 up."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=int)


class Outline:
    """Lines and blocks are numbered in reading order. Block `b` holds lines `start[b]:end[b]`."""

    def __init__(self, root: Block) -> None:
        self.lines: list[Line | Code] = []
        self.texts: list[str] = []
        self.blocks: list[Block] = []
        self.parents: list[int] = []  # the root is its own parent
        homes, starts, pictures = [], [], []
        pending: list[tuple[Block | Leaf, int]] = [(root, 0)]
        while pending:
            node, parent = pending.pop()
            if isinstance(node, Block):
                pending += [(child, len(self.blocks)) for child in reversed(node.children)]
                self.blocks.append(node)
                self.parents.append(parent)
                starts.append(len(self.lines))
            elif isinstance(node, Image):
                pictures.append(parent)
            elif isinstance(node, Line | Code) and (text := " ".join(node.text.split())):
                self.lines.append(node)
                self.texts.append(text)
                homes.append(parent)
        self.words = [words_in(text) for text in self.texts]
        self.sizes = np.array([len(text) for text in self.texts], dtype=float)
        self.home = np.array(homes, dtype=int)  # each line's own block
        self.start = np.array(starts, dtype=int)
        self.end = self.start + self._gathered(homes)
        self.pictures = self._gathered(pictures)
        self.tags = np.array([block.tag for block in self.blocks])[self.home]
        kinds = [kind_of(block.element) for block in self.blocks]
        self.siblings = numbered(zip(self.parents, kinds, strict=True))
        self.template = self._templates(kinds)[self.home]
        self.containers = self._containers()

    def inside(self, values: Numbers) -> Numbers:
        """For each block, the sum of its lines' values."""
        running = np.concatenate([[0], np.cumsum(values)])
        return np.asarray(running[self.end] - running[self.start])

    def around(self, values: Numbers) -> Numbers:
        """For each line, the sum of the values of the blocks around it."""
        slots = len(self.lines) + 1
        steps = np.bincount(self.start, values, slots) - np.bincount(self.end, values, slots)
        return np.cumsum(steps)[:-1]

    def _gathered(self, owners: list[int]) -> Numbers:
        counts = np.bincount(np.array(owners, dtype=int), minlength=len(self.blocks)).tolist()
        for block in range(len(self.blocks) - 1, 0, -1):
            counts[self.parents[block]] += counts[block]
        return np.array(counts, dtype=int)

    def _templates(self, kinds: list[str]) -> Numbers:
        """The same number for blocks that are reached through the same kinds of element."""
        known: dict[tuple[int, str], int] = {}
        paths = [0]
        for parent, kind in zip(self.parents[1:], kinds[1:], strict=True):
            paths.append(known.setdefault((paths[parent], kind), len(known) + 1))
        return np.array(paths)

    def _containers(self) -> list[Numbers]:
        """For each line, the next few blocks around it, each with more lines than the last."""
        counts = (self.end - self.start).tolist()
        larger, outermost = [0], [0]
        for block, parent in enumerate(self.parents[1:], 1):
            only_wraps = counts[parent] == counts[block]
            larger.append(larger[parent] if only_wraps else parent)
            outermost.append(outermost[parent] if only_wraps else block)
        step = np.array(larger)
        levels = [np.where(np.array(counts)[self.home] > 1, self.home, step[self.home])]
        while len(levels) < _CONTAINERS:
            levels.append(step[levels[-1]])
        return [np.array(outermost)[level] for level in levels]
