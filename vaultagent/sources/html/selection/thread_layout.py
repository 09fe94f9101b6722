"""A thread as blocks: each post under its author, and replies quoted under what they answer."""

import re
from collections import Counter
from copy import deepcopy
from typing import Any

from lxml import html

from vaultagent.sources.html.blocks import Block, Line, blocks_of
from vaultagent.sources.html.keeping import keep_elements
from vaultagent.sources.html.selection import authors
from vaultagent.sources.html.selection.outline import kind_of
from vaultagent.sources.html.selection.posts import COMMENT, Post, is_named, is_signature, lineage
from vaultagent.sources.html.selection.threads import Thread

_DEEPEST = 10  # replies below this stand beside what they answer
_NESTING = re.compile(r"\b(ul|ol|reply|replies|child|children|nested|respuestas?|comments)\b")
_LEVEL_KEYS = ("indent", "depth", "data-depth", "data-level", "data-indent", "aria-level")
_INDENT = re.compile(
    r"\b(?:depth|level|nivel|indent)-(\d{1,4})|(?:margin|padding)-left: ?(\d{1,4})"
)
_CONTROL = re.compile(r"(?i)\W*(click to expand|reply|responder|quote|citar|permalink|share)\W*")


def lay_out(thread: Thread, page: Block, base_url: str) -> Block:
    root = Block(page.element)
    for leaf in page.leaves():
        leaf.kept = leaf in thread.opening
    keep_elements(page)
    if thread.opening and thread.opener is not None:
        date = opening_date(thread)
        root.children.append(_kept_whole(blocks_of(_byline(thread.author, date), base_url)))
    root.children += [page, _laid_out(thread.posts, base_url)]
    return root


def opening_date(thread: Thread) -> str:
    """The date of the opening post, as the page writes it. That of a reply is not the thread's."""
    if thread.opening:
        opener = thread.opener
        return "" if opener is None else authors.date_in(list(opener.getparent().iter()))
    holding = Counter(element for post in thread.posts for element in lineage(post.body))
    return _date(thread.posts[0], holding) if thread.author else ""


def _laid_out(posts: list[Post], base_url: str) -> Block:
    depths = _depths(posts)
    holding = Counter(element for post in posts for element in lineage(post.body))
    bylines = [_byline(post.author, _date(post, holding)) for post in posts]
    posts = _copied(posts)
    holders = [html.Element("div")]
    holders[0].extend(lineage(posts[0].body)[-1].findall(".//template"))  # they hold the footnotes
    for post in reversed(posts):
        _cut_out(post)
    for post, byline, depth in zip(posts, bylines, depths, strict=True):
        del holders[max(1, min(depth, _DEEPEST)) :]
        if depth:
            holders[-1].append(quote := html.Element("blockquote"))
            holders.append(quote)
        holders[-1].extend([byline, post.body])
    return _kept_whole(blocks_of(holders[0], base_url))


def _copied(posts: list[Post]) -> list[Post]:
    """The same posts in a copy of the page, which can be taken apart."""
    tree = lineage(posts[0].body)[-1]
    copies = dict(zip(tree.iter(), deepcopy(tree).iter(), strict=True))
    return [Post(copies[post.body], copies.get(post.name), copies[post.frame]) for post in posts]


def _kept_whole(block: Block) -> Block:
    for leaf in block.leaves():
        leaf.kept = not (isinstance(leaf, Line) and _CONTROL.fullmatch(leaf.text))
    return block


def _byline(author: str, date: str) -> Any:
    line, name = html.Element("p"), html.Element("b")
    name.text = author or "?"
    name.tail = f" · {date}" if date else ""
    holder = html.Element("div")
    line.append(name)
    holder.append(line)
    return holder


def _date(post: Post, holding: Counter[Any]) -> str:
    """The post's own date. `holding` counts the posts in each element."""
    if post.frame is post.body:
        return "" if post.name is None else authors.date_in(list(_header(post).iter()))
    for frame in lineage(post.frame)[:4]:
        if frame is not post.frame and holding[frame] > 1:
            break
        elements, pending = [], [frame]
        while pending:
            element = pending.pop()
            is_another_post = holding[element] and element not in lineage(post.body)
            if not (element is post.body or is_another_post or authors.has_another_date(element)):
                elements.append(element)
                pending += reversed(element)
        if date := authors.date_in(elements):
            return date
    return ""


def _header(post: Post) -> Any:
    """The element that holds the author's name and little else."""
    around = lineage(post.body)
    inner = [element for element in lineage(post.name) if element not in around]
    return [post.name, *(one for one in inner if len(authors.text_of(one)) < 80)][-1]


def _cut_out(post: Post) -> None:
    """Leave a body with its own text alone, and take it from the body that it may stand in."""
    body = post.body
    if post.name is not None and body in post.name.iterancestors():
        _header(post).drop_tree()
        for date in body.findall("time"):
            date.drop_tree()
    for part in [one for one in body.iterdescendants() if is_signature(one)]:
        part.drop_tree()
    outermost = post.frame if post.frame.getparent() is not None else body
    for element in dict.fromkeys((body, outermost)):
        if element.getparent() is not None:
            element.drop_tree()
    body.tag, body.tail = "div", None


def _depths(posts: list[Post]) -> list[int]:
    """How many posts each one stands under, by the levels that the page gives or by its tree."""
    levels = list(map(_stated_level, posts))
    is_stated = len(set(levels)) > 1
    depths: list[int] = []
    above: list[int] = []
    for at, post in enumerate(posts):
        while above and not (
            levels[above[-1]] < levels[at] if is_stated else _answers(post, posts[above[-1]])
        ):
            above.pop()
        depths.append(len(above))
        above.append(at)
    if all(depths[1:]) and depths.count(1) > 1 and not is_named(posts[0].body, COMMENT, 2):
        return [max(0, depth - 1) for depth in depths]  # all of them answer the opening post
    return depths


def _stated_level(post: Post) -> int:
    around = lineage(post.frame)[:3]
    spacers = [cell for one in around for cell in one.findall("td[@class='ind']")]
    for element in (*spacers, *around):
        stated = [element.get(key, "") for key in _LEVEL_KEYS]
        stated += element.xpath("self::td[@class='ind']/img/@width")
        if indent := _INDENT.search(f"{element.get('class', '')} {element.get('style', '')}"):
            stated.append(indent[1] or indent[2])
        if level := next((one for one in stated if re.fullmatch("[0-9]{1,4}", one)), None):
            return int(level)
    return 0


def _answers(post: Post, earlier: Post) -> bool:
    """Whether a post stands further in than an earlier one, in a list or in a copy of its shape."""
    own, others = lineage(post.frame), lineage(earlier.frame)
    shared = next(element for element in own if element in others)
    way = own[: own.index(shared)]
    if kind_of(post.frame) == kind_of(earlier.frame) and len(way) <= others.index(shared):
        return False
    kinds = {kind_of(element) for element in others[: others.index(shared)]}
    is_listed = any(is_named(one, _NESTING) for one in way[1:] if kind_of(one) not in kinds)
    is_beside = others.index(shared) > 2 and kind_of(post.frame) != kind_of(earlier.frame)
    return shared is earlier.frame or (
        not is_beside and (is_listed or kind_of(shared) in map(kind_of, way))
    )
