"""Whether a note is a text to be read, or links to be fetched with remarks about them."""

import re
from itertools import islice, pairwise

from vaultagent.core import limits
from vaultagent.library.captures.find_links import Link, find_links
from vaultagent.sources.formats.clipping import word_count

_DOCUMENT_WORDS = 150
_REMARK_WORDS = 70  # the most that a list says between two links
_INLINE_REMARK_WORDS = 25  # the same, for a list that runs on in one line
_INTRODUCTION_WORDS = 20
_CLOSING_LINKS = 2  # more are a text's references
_CLOSING_WORDS = 5  # as a tag or a thank-you
_WORDS_FOR_EACH_LINK = 8
_LABEL_OPENING = re.compile(r"\[[^\[\]]*\]\(<?$")
_FOOTER = re.compile(r"unsubscribe|opt.?out|de baja|suscripci[oó]n", re.IGNORECASE)


def is_document(body: str, indented_code: bool = True) -> bool:
    """True of a long text in which links merely occur. A text with no link is a message."""
    links = list(islice(find_links(body, indented_code), limits.LINKS_PER_NOTE + 1))
    if not links or len(links) > limits.LINKS_PER_NOTE:
        return False
    between = (body[one.end : other.start] for one, other in pairwise(links))
    gaps = [word_count(text) for text in (body[: links[0].start], *between, body[links[-1].end :])]
    woven = [_is_woven(body, link) for link in links]
    if not any(woven) and (_is_remark(body, links, gaps) or _is_annotated(body, links, gaps)):
        return False
    longest_remarks = [
        0 if is_woven else _longest_remark(body, link)
        for link, is_woven in zip(links, woven, strict=True)
    ]
    allowed = map(min, pairwise([_REMARK_WORDS, *longest_remarks, _REMARK_WORDS]))
    prose = sum(words for words, most in zip(gaps, allowed, strict=True) if words > most)
    return prose >= max(_DOCUMENT_WORDS, sum(gaps) / 2, _WORDS_FOR_EACH_LINK * len(links))


def _line_around(body: str, link: Link) -> tuple[str, str]:
    before = body[max(0, link.start - 400) : link.start].rpartition("\n")[2]
    return before, body[link.end : link.end + 400].partition("\n")[0]


def _longest_remark(body: str, link: Link) -> int:
    """More words than this beside the link are running text."""
    before, after = _line_around(body, link)
    is_mid_line = word_count(before) > 3 and word_count(after) > 3
    return _INLINE_REMARK_WORDS if is_mid_line and not _is_item(before) else _REMARK_WORDS


def _is_item(line: str) -> bool:
    return re.match(r"\s*(?:\||\[|(?:[-*+]|\d+[.)])\s)", line) is not None


def _is_woven(body: str, link: Link) -> bool:
    """Whether the link hides behind words of a sentence, as opposed to being an item of a list."""
    before, after = _line_around(body, link)
    label = _LABEL_OPENING.search(before)
    if not label or _is_item(before):
        return False
    lead = before[: label.start()]
    is_announced = lead.rstrip().endswith(tuple(":–—|-"))
    return not is_announced and word_count(lead) > 0 and word_count(lead + after) > 10


def _is_remark(body: str, links: list[Link], gaps: list[int]) -> bool:
    """Links that open the note, or bare ones that close it, are what its words are about."""
    if sum(gaps[:-1]) <= _INTRODUCTION_WORDS * len(links) and gaps[0] <= _INTRODUCTION_WORDS:
        return not _FOOTER.search(body, 0, links[-1].end)
    ending = body[body.rfind("\n", 0, links[0].start) + 1 :]
    is_bare = not any(body.endswith(("](", "](<"), 0, link.start) for link in links)
    is_short = len(links) <= _CLOSING_LINKS and sum(gaps[1:]) <= _CLOSING_WORDS
    return is_bare and is_short and not _FOOTER.search(ending)


def _is_annotated(body: str, links: list[Link], gaps: list[int]) -> bool:
    """From the top, each link opens its line, and has less than a document's words under it."""
    leads = (_LABEL_OPENING.sub("", _line_around(body, link)[0]) for link in links)
    return (
        gaps[0] <= _INTRODUCTION_WORDS
        and max(gaps) < _DOCUMENT_WORDS
        and all(word_count(lead) <= 1 for lead in leads)  # an item's number
        and not _FOOTER.search(body)
    )
