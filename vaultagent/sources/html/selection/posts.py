"""Find the posts on a page: texts in elements of one kind, each with a person's name beside it."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from vaultagent.sources.html.selection import authors
from vaultagent.sources.html.selection.outline import HEADINGS, kind_of, names_of

_ANSWERS = "answers?|questions?|respuestas?|preguntas?"
COMMENT = re.compile(r"comment|\bcomm?t|comentario")
REPLY = re.compile(rf"{COMMENT.pattern}|\b(reply|replies|{_ANSWERS})\b")
POST = re.compile(rf"{REPLY.pattern}|\b(t?post(body|msg|text|bit)?|message|msg|mensaje|thread)\b")
_SIGNATURE = re.compile(r"signature|\b(sig|firma)\b")
_ELSEWHERE = re.compile(r"\b(sidebar|related|similar|reviews?|testimonials?|reactions|likes)\b")
_UNREAD = frozenset(("head", "script", "style", "template", "noscript", "svg", "nav", "select"))
_MOST_KINDS = 10
_SHORTEST_REPLIES = 8  # characters, on average


@dataclass(frozen=True)
class Post:
    body: Any
    name: Any  # the element with the author's name, or None where the account is gone
    frame: Any  # the smallest element that holds both, or the body if that holds other posts too

    @property
    def author(self) -> str:
        """An attribute that names the author is surer than the name that stands nearest."""
        around = lineage(self.body)
        for element in (
            around[: around.index(self.frame) + 3] if self.name is not None else around[:3]
        ):
            if authors.could_be_name(
                stated := element.get("data-author") or element.get("author", "")
            ):
                return str(stated)
        return authors.name_in(self.name)


def is_named(element: Any, pattern: re.Pattern[str], levels: int = 0) -> bool:
    """Whether this element, or one of so many around it, has such a word among its names."""
    return any(
        pattern.search(" ".join([one.tag, *names_of(one)]))
        for one in lineage(element)[: levels + 1]
        if one.tag not in ("body", "html")
    )


def is_post(body: Any, levels: int) -> bool:
    """Whether a text is called a post, or is an <article> with no title of its own."""
    is_untitled = body.tag == "article" and not body.xpath(".//h1 | .//h2 | .//h3")
    return is_untitled or is_named(body, POST, levels)


def lineage(element: Any) -> list[Any]:
    return [element, *element.iterancestors()]


def is_signature(element: Any) -> bool:
    return bool(_SIGNATURE.search(element.get("class", "").lower())) and not is_named(
        element,
        re.compile(r"\bpost signature\b"),  # Q&A sites call the author's card so
    )


class Survey:
    """Where a page has names of people, and which elements hold its running text."""

    def __init__(self, tree: Any) -> None:
        self.order = {element: at for at, element in enumerate(tree.iter())}
        self.names: list[Any] = []
        self.sizes: Counter[Any] = Counter()  # of the text that is not in links
        self.read: set[Any] = set()  # what is neither a sidebar nor a signature
        self._walk(tree)
        self._places = [self.order[name] for name in self.names]

    def posts(self) -> list[Post]:
        """The commonest posts, and replies of another kind among them, in reading order."""
        by_kind = defaultdict(list)
        for holder in sorted(self.sizes, key=self.order.__getitem__):
            by_kind[kind_of(holder)].append(holder)
        groups = sorted(by_kind.values(), key=self._size, reverse=True)
        posts: list[Post] = []
        for bodies in filter(self._size, groups[:_MOST_KINDS]):
            if posts:
                posts += self._replies_among(posts, bodies)
            elif len(bodies) > 1 or is_named(bodies[0], REPLY, 2):
                posts = self._signed(bodies) or _plainly_signed(bodies)
        return sorted(posts, key=lambda post: self.order[post.body])

    def _size(self, bodies: list[Any]) -> int:
        return sum(self.sizes[body] for body in bodies)

    def _replies_among(self, posts: list[Post], bodies: list[Any]) -> list[Post]:
        if not is_named(bodies[0], REPLY, 2):
            return []
        if self._size(bodies) < _SHORTEST_REPLIES * len(bodies):
            return []
        replies = self._signed(bodies, among_others=True)
        taken = {part for post in posts for part in (post.name, post.frame)} - {None}
        is_new = all(taken.isdisjoint((reply.name, reply.frame)) for reply in replies)
        replies = [reply for reply in replies if reply.frame in lineage(reply.body)[:5]]
        is_text = any(reply.frame is not reply.body for reply in replies) or all(
            reply.body.find("p") is not None for reply in replies
        )
        return replies if is_new and is_text else []

    def _signed(self, bodies: list[Any], among_others: bool = False) -> list[Post]:
        """The bodies as posts, if most of them have a name of their own."""
        posts = self._paired(bodies, among_others)
        owners: dict[Any, Post] = {}
        for post in sorted(posts, key=lambda post: -len(lineage(post.frame))):
            if post.name is not None:
                owners.setdefault(post.name, post)
        if len(owners) < 0.6 * len(posts):
            return []
        usual = Counter(kind_of(post.frame) for post in owners.values()).most_common(1)[0][0]
        found = []
        for post in posts:
            around = lineage(post.body)
            frame = next((one for one in around if kind_of(one) == usual), None)
            reach = around[:8] if frame is None else around[: around.index(frame) + 1]
            if owners.get(post.name) is post and post.frame in reach:
                found.append(post)
            elif frame is not None:
                found.append(Post(post.body, None, frame))
        sharing = Counter(post.frame for post in found)
        return [replace(one, frame=one.body) if sharing[one.frame] > 1 else one for one in found]

    def _paired(self, bodies: list[Any], among_others: bool) -> list[Post]:
        """Each body with its nearest name, above it if that is where most of them have one."""
        edges = [0, *(bisect_left(self._places, self.order[body]) for body in bodies), None]
        near = [self.names[edges[at] : edges[at + 2]] for at in range(len(bodies))]
        posts = list(map(_with_nearest, bodies, near))
        if sum(post.name is not None and post.frame is post.body for post in posts) * 2 > len(
            posts
        ):
            return posts
        held = set(bodies)  # a name inside a text is only mentioned there
        near = [[name for name in names if held.isdisjoint(lineage(name))] for names in near]
        if among_others:  # the name above may be another post's
            return list(map(_with_nearest, bodies, near))
        above = [
            _with_nearest(body, [name for name in names if self.order[name] < self.order[body]])
            for body, names in zip(bodies, near, strict=True)
        ]
        holding = Counter(element for body in bodies for element in lineage(body))
        if sum(post.name is not None and holding[post.frame] == 1 for post in above) * 2 > len(
            above
        ):
            return above  # the names under a post are those who liked or edited it
        return list(map(_with_nearest, bodies, near))

    def _walk(self, tree: Any) -> None:
        pending = [(tree, tree, False)]
        while pending:
            element, holder, quoted = pending.pop()
            if element.tag in _UNREAD or _stands_apart(element):
                continue
            self.read.add(element)
            quoted = quoted or _is_quotation(element)
            if not quoted and authors.is_name(element):
                self.names.append(element)
            elif element.tag in ("a", "img"):
                self.sizes[holder] += 0  # a post may be only a link or a picture
            if element.tag in ("a", "button", "time", "label"):
                continue
            if not quoted and _holds_text(element):
                holder = element
            size = len((element.text or "").strip())
            for child in reversed(element):
                size += len((child.tail or "").strip())
                pending.append((child, holder, quoted))
            if size:
                self.sizes[holder] += size


def _stands_apart(element: Any) -> bool:
    names = element.get("class", "").lower()
    if _ELSEWHERE.search(names.replace("_", " ")):
        return len(names.split()) < 3 and not element.xpath("descendant-or-self::h1 | .//main")
    return is_signature(element)


def _is_quotation(element: Any) -> bool:
    if element.tag == "blockquote":
        return not is_named(element, POST)
    return element.tag == "pre" or bool(re.search(r"(?i)quote|onebox", element.get("class", "")))


def _holds_text(element: Any) -> bool:
    has_names = any(key in element.attrib for key in ("class", "id", "slot", "itemprop"))
    if not has_names and element.tag in ("li", "div"):
        return element.find("p") is not None and authors.is_name(element[0])
    if element.tag in ("p", "span", "li", "blockquote"):
        return has_names and bool(POST.search(" ".join(names_of(element))))
    return element.tag == "article" or (has_names and element.tag in ("div", "td", "section", "dd"))


def _with_nearest(body: Any, names: list[Any]) -> Post:
    """The body with the name that is closest to it in the tree."""
    if not names:
        return Post(body, None, body)
    around = {element: height for height, element in enumerate(lineage(body))}
    frames = [next(one for one in lineage(name) if one in around) for name in names]
    frame = min(frames, key=around.__getitem__)
    closest = [name for name, its in zip(names, frames, strict=True) if its is frame]
    declared = [name for name in closest if name.xpath("ancestor-or-self::*[@itemprop='author']")]
    name = (declared or list(filter(authors.links_to_profile, closest)) or closest)[0]
    for inner in closest:  # "by Ana, a member" may hold an element with "Ana" alone
        if name in inner.iterancestors():
            name = inner
    return Post(body, name, frame)


def _plainly_signed(bodies: list[Any]) -> list[Post]:
    """Posts whose names have no markup of their own, but are the first words in each."""
    if len(bodies) < 2 or not is_post(bodies[0], 2):
        return []
    holding = Counter(element for body in bodies for element in lineage(body))
    posts, is_dated = [], True
    for body in bodies:
        around = lineage(body)  # with nested replies, even a body's parent holds other posts
        own = [element for element in around if holding[element] == 1]
        own = own if len(own) > 1 else around[:2]
        found = ((name, frame) for frame in own if (name := _first_words(frame)) is not None)
        if (signed := next(found, None)) is None:
            return []
        posts.append(Post(body, *signed))
        is_dated = is_dated and bool(authors.date_in(list(islice(own[-1].iter(), 60))))
    is_each_signed = len({post.name for post in posts}) == len(posts)
    is_each_signed = is_each_signed and len({post.author for post in posts}) > 1
    return posts if is_each_signed and (is_dated or is_named(bodies[0], COMMENT, 2)) else []


def _first_words(frame: Any) -> Any:
    """The element that opens a frame, if it could be a name, and is no heading or sentence."""
    for element in frame.iter():
        if (element.text or "").strip():
            text = authors.text_of(element)
            is_heading = element.tag in HEADINGS[:3] or any(
                one.tag in HEADINGS[:3] or _is_quotation(one) for one in element.iterancestors()
            )
            is_name = authors.could_be_name(text) and len(authors.author_in(text).split()) < 4
            is_name = is_name and not text.endswith((".", "!", "?"))
            return element if is_name and element is not frame and not is_heading else None
    return None
