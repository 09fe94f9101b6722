"""What the classifier knows of each line. After any change here, train it again."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from vaultagent.sources.html.blocks import Block, Code, Line
from vaultagent.sources.html.selection.outline import (
    HEADINGS,
    Numbers,
    Outline,
    numbered,
    words_in,
)

_OWN_TAGS = (("p",), ("h1",), ("h2",), HEADINGS[2:], ("li", "dd", "dt"), ("td", "th"), ("div",))
_TAGS_AROUND = (
    *("main", "article", "section", "aside", "header", "footer", "form", "li", "table"),
    *("figure", "blockquote", "details"),
)
_PATTERNS = tuple(
    re.compile(pattern)
    for pattern in (r"[,;，、]", r"[.!?。](?:\s|$)", r"\d", r"[A-ZÀ-Ý]", r"[$€£¥₹]", r"[|•·»›>©@]")
)
_ENDINGS = ((".", "!", "。", '."', ".”"), (":",), ("?",), ("...", "…", "…]"))
_HIDDEN = re.compile(r"display:\s*none|visibility:\s*hidden")
PARAGRAPH = 80  # characters


def of_lines(page: Outline, extracted: Sequence[str]) -> Numbers:
    """One row for each line. `extracted` is trafilatura's reading of the page."""
    linked = linked_shares(page)
    prose = page.sizes * (1 - linked) * (page.sizes > PARAGRAPH)
    verdict = found_in(page, extracted)
    columns = [
        *_text(page),
        *_markup(page),
        *_place(page, prose),
        *_shape(page, linked),
        *_whole_page(page, linked, prose, verdict),
        *_spread(page, linked),
        *_spread(page, verdict),
        *_mass(page, prose),
    ]
    return _table(page, columns)


def of_words(page: Outline, names: Numbers, text: Numbers) -> Numbers:
    """Features from the score of each block's names and of each line's words."""
    named = page.around(names)
    columns = [
        *(named, named - np.average(named, weights=page.sizes), named - named.max()),
        *(page.around(names.clip(max=0)), page.around(names.clip(min=0))),
        *(names[page.home], names[np.array(page.parents)[page.home]]),
        *(named - _shifted(named, step) for step in (1, -1)),
        *_spread(page, text),
        text[_headings(page)],
    ]
    return _table(page, columns)


def of_first_pass(page: Outline, chances: Numbers) -> Numbers:
    """Where each line stands among the lines that the first pass took for content."""
    mass = chances * page.sizes
    places = np.arange(len(mass))
    heading = _headings(page)
    sure = chances > 0.7
    columns = [
        *_spread(page, chances),
        *_mass(page, mass),
        _mean_by(page, heading, chances),
        chances[heading],
        places - np.maximum.accumulate(np.where(sure, places, -1000)),
        np.minimum.accumulate(np.where(sure, places, len(mass) + 1000)[::-1])[::-1] - places,
        mass.sum(),
        mass.sum() / page.sizes.sum(),
        (mass * chances).sum() / (mass.sum() + 1),
    ]
    return _table(page, columns)


def linked_shares(page: Outline) -> Numbers:
    linked = np.array([line.linked if isinstance(line, Line) else 0 for line in page.lines])
    return np.asarray(np.minimum(linked / page.sizes, 1))


def _table(page: Outline, columns: list[Any]) -> Numbers:
    table = np.empty((len(page.lines), len(columns)), dtype=np.float32)
    for at, column in enumerate(columns):
        table[:, at] = column
    return table


def _text(page: Outline) -> Iterator[Any]:
    yield page.sizes
    yield [len(words) for words in page.words]
    for pattern in _PATTERNS:
        yield np.array([len(pattern.findall(text)) for text in page.texts]) / page.sizes
    for endings in _ENDINGS:
        yield [text.endswith(endings) for text in page.texts]
    yield [isinstance(line, Code) for line in page.lines]
    yield [isinstance(line, Line) and line.continues for line in page.lines]
    yield np.array([_emphasised(line) for line in page.lines]) / page.sizes
    wording = numbered(page.texts)
    yield np.bincount(wording)[wording]
    yield from _spread(page, np.diff(np.maximum.accumulate(wording), prepend=-1) == 0)  # a repeat

    tree = page.blocks[0].element
    described = "head/meta[@name='description' or @property='og:description']/@content"
    for path in ("head/title/text()", described):
        subject = set(words_in(" ".join(tree.xpath(path))))
        shared = np.array([len(subject.intersection(words)) for words in page.words])
        yield shared / (len(subject) + 1)
        yield shared / np.array([len(words) + 1 for words in page.words])
    uses = Counter(word for words in page.words for word in set(words) if len(word) > 4)
    yield [sum(uses[word] > 2 for word in words) / (len(words) + 1) for words in page.words]


def _emphasised(line: Line | Code) -> int:
    spans = line.spans if isinstance(line, Line) else ()
    return sum(len(text.strip()) for text, style in spans if style.emphasis)


def _markup(page: Outline) -> Iterator[Any]:
    for tags in _OWN_TAGS:
        is_one = np.isin(page.tags, tags)
        yield from (is_one, _shifted(is_one, 1), _shifted(is_one, -1))
    every_tag = np.array([block.tag for block in page.blocks])
    for tag in _TAGS_AROUND:
        yield page.around(every_tag == tag)
    for tag in ("main", "article"):
        yield (every_tag == tag).sum()
        yield page.around((every_tag == tag) * page.inside(page.sizes)) / page.sizes.sum()
    yield page.around(np.array([_is_hidden(block) for block in page.blocks]))
    depth = page.around(np.ones(len(page.blocks)))
    yield from (depth - np.average(depth, weights=page.sizes), depth - _shifted(depth, 1))


def _is_hidden(block: Block) -> bool:
    get = block.element.get
    styled = _HIDDEN.search(get("style", ""))
    return bool(styled) or get("hidden") is not None or get("aria-hidden") == "true"


def _place(page: Outline, prose: Numbers) -> Iterator[Any]:
    places = np.arange(len(page.lines))
    yield places / len(places)
    title = int(np.argmax(page.tags == "h1"))
    yield (page.tags == "h1").sum()
    yield places - title
    yield np.cumsum(prose) - prose[:title].sum()
    yield _closeness(page, title)
    is_heading = np.isin(page.tags, HEADINGS)
    yield places - _headings(page)
    yield np.cumsum(is_heading) - is_heading[:title].sum()


def _headings(page: Outline) -> Numbers:
    """For each line, the heading that it stands under."""
    return np.maximum.accumulate(np.isin(page.tags, HEADINGS) * np.arange(len(page.lines)))


def _closeness(page: Outline, line: int) -> Numbers:
    """For each line, the share of the page in the smallest block that holds `line` as well."""
    shares = page.inside(page.sizes) / page.sizes.sum()
    holds = (page.start <= line) & (line < page.end)
    return 1 + page.around(holds * (shares - shares[page.parents]))


def _shape(page: Outline, linked: Numbers) -> Iterator[Any]:
    sizes, counts = page.inside(page.sizes), page.end - page.start
    alike = np.bincount(page.siblings)[page.siblings]
    for block in page.containers:
        yield from (sizes[block], counts[block], sizes[block] / counts[block], alike[block])
        yield page.pictures[block] / counts[block]
        yield (np.arange(len(linked)) - page.start[block]) / counts[block]
    yield alike[page.home]
    yield np.bincount(page.template)[page.template]
    yield _mean_by(page, page.template, page.sizes)
    yield from (_shifted(page.sizes, step) for step in (-2, -1, 1, 2))


def _whole_page(page: Outline, linked: Numbers, prose: Numbers, verdict: Numbers) -> Iterator[Any]:
    total = page.sizes.sum()
    yield from (total, len(page.lines), prose.sum() / total)
    yield from (linked @ page.sizes / total, verdict @ page.sizes / total, verdict @ page.sizes)
    declared = declared_types(page.blocks[0].element)
    yield from (kind in declared for kind in ("Article", "Product", "ItemList", "FAQPage"))


def declared_types(tree: Any) -> str:
    """What the page says that it is, in the words of schema.org or after "og:"."""
    data = "".join(tree.xpath("//script[@type='application/ld+json']/text()"))
    types = re.findall(r'"@type"\s*:([^,}]{1,60})', data) + tree.xpath("//@itemtype")
    types += (f"og:{kind.title()}" for kind in tree.xpath("//meta[@property='og:type']/@content"))
    return " ".join(types).replace("BlogPosting", "Article")


def _spread(page: Outline, values: Numbers) -> Iterator[Numbers]:
    """A value of each line, of its neighbours, of its containers and of the lines like it."""
    yield from (values, _shifted(values, 1), _shifted(values, -1))
    weights = np.sqrt(page.sizes)
    sums, totals = (np.concatenate([[0], np.cumsum(one)]) for one in (values * weights, weights))
    places = np.arange(len(values))
    for first, last in ((places - 6, places), (places + 1, places + 7)):
        first, last = first.clip(0, len(values)), last.clip(0, len(values))
        yield (sums[last] - sums[first]) / (totals[last] - totals[first] + 1e-6)
    means = page.inside(values * weights) / (page.inside(weights) + 1e-6)
    yield from (means[block] for block in page.containers)
    yield _mean_by(page, page.template, values)


def _mass(page: Outline, amounts: Numbers) -> Iterator[Numbers]:
    """How much of the page's total is before each line, around it, and in the lines like it."""
    shares = amounts / (amounts.sum() + 1)
    yield from (np.cumsum(shares) - shares, shares.sum() - np.cumsum(shares))
    inside = page.inside(shares)
    yield from (inside[block] for block in page.containers)
    yield np.bincount(page.template, shares)[page.template]
    yield from (page.around(inside > most) - (inside > most).sum() for most in (0.55, 0.85))
    heart = np.argmax(np.bincount(page.containers[0], shares))
    yield _closeness(page, int(np.argmax(shares * (page.containers[0] == heart))))


def _mean_by(page: Outline, groups: Numbers, values: Numbers) -> Numbers:
    weights = np.sqrt(page.sizes)
    return np.bincount(groups, values * weights)[groups] / np.bincount(groups, weights)[groups]


def _shifted(values: Numbers, step: int) -> Numbers:
    """Each line's value of the line `step` before it, or 0 past the page's ends."""
    padded = np.concatenate([np.zeros(2), values, np.zeros(2)])
    return padded[2 - step : 2 - step + len(values)]


def found_in(page: Outline, extracted: Sequence[str]) -> Numbers:
    """The share of each line that is in the extracted text."""
    lines = [words_in(line) for line in extracted]
    whole = set(map(tuple, lines))
    runs = set(_runs([word for line in lines for word in line]))
    shares = []
    for words in page.words:
        if tuple(words) in whole:
            shares.append(1.0)
        else:
            shares.append(sum(run in runs for run in _runs(words)) / max(1, len(words) - 2))
    return np.array(shares)


def _runs(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(words, words[1:], words[2:], strict=False)
