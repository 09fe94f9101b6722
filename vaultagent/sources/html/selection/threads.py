"""Whether a page is a discussion, as opposed to an article with comments or an index."""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from vaultagent.sources.html.blocks import Block, Leaf, Line
from vaultagent.sources.html.selection import authors
from vaultagent.sources.html.selection.features import declared_types
from vaultagent.sources.html.selection.outline import HEADINGS, kind_of, words_in
from vaultagent.sources.html.selection.posts import (
    COMMENT,
    REPLY,
    Post,
    Survey,
    is_named,
    is_post,
    lineage,
)

_DISCUSSION = re.compile(r"DiscussionForumPosting|QAPage")
_PUBLICATION = re.compile(r"(?<!og:)Article|Product|Recipe")  # forums too say og:Article
_OPENING = re.compile(r"\b(question|pregunta|issue|topic|tema|thread|hilo|selftext|toptext|op)\b")
_LONG_OPENING = 400  # characters
_SENTENCE_END = re.compile(r"[.!?。…][\"”')]?$")


@dataclass(frozen=True)
class Thread:
    posts: list[Post]
    author: str  # who opened it
    # An opening post may have a shape of its own, as a question or a shared link has.
    opening: frozenset[Leaf] = frozenset()
    opener: Any = None  # the element with the name of that post's author


def find(page: Block, likely: Container[Leaf]) -> Thread | None:
    """`likely` are the lines that look like the page's main content."""
    declared = declared_types(page.element)
    if "NewsArticle" in declared and not _DISCUSSION.search(declared):
        return None
    for leaf in page.leaves():
        leaf.kept = leaf in likely
    survey = Survey(page.element)
    posts = survey.posts()
    if not posts or _are_teasers(posts):
        return None
    opening, elsewhere = _outside(page, survey, posts)
    opener = _opener(survey, posts)
    if not _is_discussion(declared, survey, posts, opening, opener, elsewhere):
        return None
    if _opens_apart(posts[0], opening, opener):
        leaves = _opening_leaves(page, survey, posts[0], opening, opener)
        return Thread(posts, authors.name_in(opener), leaves, opener)
    may_be_a_reply = is_named(posts[0].body, COMMENT, 3) and _shared_link(page)
    return Thread(posts, "" if may_be_a_reply else posts[0].author)


def _opens_apart(first: Post, opening: list[Line], opener: Any) -> bool:
    """Whether the first of the posts already answers something above it."""
    if any(is_named(line.parent.element, _OPENING, 2) and line.kept for line in opening):
        return authors.name_in(opener) != first.author or is_named(first.body, REPLY, 1)
    is_by_another = authors.name_in(opener) != first.author and opener is not None
    is_content = any(line.kept for line in opening)
    return (is_by_another or is_content) and is_named(first.body, REPLY, 3)


def _are_teasers(posts: list[Post]) -> bool:
    """The entries of an index have authors too, but each has a title that leads elsewhere."""
    path = ".//*[self::h1 or self::h2 or self::h3 or self::h4]/descendant::a | .//a[h2 or h3 or h4]"
    titles = {
        authors.text_of(link)
        for post in posts
        for link in post.frame.xpath(path)[:1]
        if len(authors.text_of(link).split()) > 2 and "#" not in link.get("href", "")
        if post.name not in link.iter()
        if post.body is post.frame or post.body not in link.iterancestors()
    }
    return len(titles) > max(1, len(posts) / 2)


def _outside(page: Block, survey: Survey, posts: list[Post]) -> tuple[list[Line], int]:
    """The sentences between the title and the first post, and how much else is main content."""
    frames = {part for post in posts for part in (post.frame, post.name)}
    bodies = {post.body for post in posts}
    title = page.element.find(".//h1")
    first = survey.order[posts[0].frame]
    start = survey.order[title] if title is not None and survey.order[title] < first else 0
    opening, elsewhere = [], 0
    for line in page.leaves():
        if not isinstance(line, Line) or line.parent.tag in HEADINGS:
            continue
        element, text = line.parent.element, " ".join(line.text.split())
        around, size = lineage(element), len(text) - line.linked
        is_beside_a_post = not frames.isdisjoint(around) and not (line.kept and size > 100)
        if is_beside_a_post or not bodies.isdisjoint(around):
            continue
        is_sentence = size > 100 or (size > 25 and _SENTENCE_END.search(text))
        is_content = line.kept or (survey.order[element] > start and element in survey.read)
        if is_sentence and is_content and survey.order[element] < first:
            opening.append(line)
        elif line.kept:
            elsewhere += len(text)
    return opening, elsewhere


def _opener(survey: Survey, posts: list[Post]) -> Any:
    """The last name before the first post that is marked up as the names in the posts are."""
    model = next((post.name for post in posts if post.name is not None), None)
    earlier = [one for one in survey.names if survey.order[one] < survey.order[posts[0].frame]]
    if model is None:
        return None
    if authors.links_to_profile(model):
        alike = list(filter(authors.links_to_profile, earlier))
    else:
        alike = [name for name in earlier if kind_of(name) == kind_of(model)]
    return alike[-1] if alike else None


def _is_discussion(
    declared: str,
    survey: Survey,
    posts: list[Post],
    opening: list[Line],
    opener: Any,
    elsewhere: int,
) -> bool:
    """An article's reader comments are posts too, but they are not what the page is for."""
    size = sum(survey.sizes[post.body] for post in posts)
    if _DISCUSSION.search(declared):
        return size * 2 > elsewhere
    names = [post.name for post in posts if post.name is not None]
    are_members = sum(map(authors.links_to_profile, names)) * 3 >= max(1, len(names))
    if not are_members and not is_post(posts[0].body, 3):
        return False
    are_comments = all(is_named(post.body, COMMENT, 3) for post in posts[:2])
    if _PUBLICATION.search(declared) and (are_comments or not are_members or len(names) < 3):
        return False
    if len({kind_of(post.frame) for post in posts}) > max(1, len(posts) / 2) and not any(
        is_named(post.body, REPLY, 2) for post in posts
    ):
        return False
    if elsewhere > min(size, max(_LONG_OPENING, size / 4)):
        return False
    if not opening:
        return len(posts) > 1
    place = opening[-1].parent.element
    is_article = bool(place.xpath("ancestor-or-self::article"))
    lead = sum(len(line.text) for line in opening)
    is_essay = is_article and (not are_members or (are_comments and lead > _LONG_OPENING))
    is_by_a_member = opener is not None and not is_essay
    if is_by_a_member or is_named(place, _OPENING, 2):
        return True
    return not are_comments and not is_article and len(posts) > 1 and size > 2 * (lead + elsewhere)


def _opening_leaves(
    page: Block, survey: Survey, first: Post, opening: list[Line], opener: Any
) -> frozenset[Leaf]:
    """Everything in the blocks where the opening's sentences stand, less the title and byline."""
    sentences = {line for line in opening if line.kept} or set(opening)
    homes = {line.parent.parent if line.parent.tag == "p" else line.parent for line in sentences}
    byline = [] if opener is None else lineage(opener)[:3]
    holds_posts = any(home and home.element in lineage(first.frame) for home in homes)
    leaves = set()
    for leaf in page.leaves():
        element = leaf.parent.element
        if survey.order[element] >= survey.order[first.frame] or element.tag == "h1":
            continue
        is_inside = not homes.isdisjoint(leaf.parent.lineage()) and element not in byline
        if leaf in sentences or (is_inside and (leaf.kept or not holds_posts)):
            leaves.add(leaf)
    return frozenset(leaves | _shared_link(page))


def _shared_link(page: Block) -> set[Leaf]:
    """On a board of links, the title itself leads to what is discussed."""
    title = words_in(page.element.findtext("head/title") or "")
    for line in page.leaves():
        if isinstance(line, Line) and any(style.link for _, style in line.spans):
            words = words_in(line.text.split(" (")[0])
            if len(words) > 1 and title[: len(words)] == words:
                return {line}
    return set()
