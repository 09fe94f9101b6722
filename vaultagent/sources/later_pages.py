"""Join the pages of one article into one document."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from vaultagent.core import limits
from vaultagent.core.errors import Failure
from vaultagent.core.wording import Message
from vaultagent.sources.document import Document, NextPage, Page
from vaultagent.web import urls

# Code is matched too, so that what looks like a footnote's mark in it is passed over.
_CODE_OR_MARK = re.compile(
    r"^[ >]*(`{3,}+)(?s:.*?)^[ >]*\1|`[^`\n]*`|(?<!\\)\[\^(?P<label>[^\[\]\s]{1,100})\]",
    re.MULTILINE,
)
_PAGE_NUMBER = re.compile(r"\b(page|p[aá]g(ina)?)\b\W{0,2}\d+(\W{0,3}(of|de)?\W{0,3}\d+)?|\(\d.*\)")
_PAGER_WORDS = 12
_MOST_BYTES = limits.TEXT_BYTES // 2  # making a text inert lengthens it

Fetch = Callable[[str], tuple[Page, str]]  # gives what an address holds, and where that was


def with_later_pages(first: Document, url: str, onward: NextPage | None, fetch: Fetch) -> Document:
    """The article with all of its pages that can be had, and a remark on those that cannot."""
    texts, remarks = [first.content], list(first.remarks)
    if not onward or not onward.starts_a_series:
        return first
    if onward.number > 2:
        remarks.append(Message("remark.earlier_pages", number=onward.number - 1))
    seen, labels = {urls.link_id(url)}, set(_labels_in(first.content))
    while onward and urls.link_id(onward.url) not in seen:
        if len(texts) == limits.ARTICLE_PAGES:
            remarks.append(Message("remark.page_limit", limit=limits.ARTICLE_PAGES))
            break
        try:
            page, reached = fetch(onward.url)
            later = page.document()
            text = _without_repeats(later.content, first.content)
            _check_size([*texts, text])
        except Failure as failure:
            lack = Message("remark.page_failed", number=onward.number, reason=failure.message)
            remarks.append(lack)
            break
        if urls.link_id(reached) in seen or not text or text in texts:
            break
        if not _continues(first, later, onward, reached):
            if onward.is_certain:
                remarks.append(Message("remark.page_elsewhere", number=onward.number))
            break
        seen |= {urls.link_id(onward.url), urls.link_id(reached)}
        texts[-1] = _without_pager(texts[-1], onward.url)
        texts.append(_relabelled(text, labels))
        remarks += [one for one in later.remarks if all(one.key != old.key for old in remarks)]
        onward = page.next_page
    return replace(first, content="\n\n".join(texts), remarks=tuple(remarks))


def _check_size(texts: list[str]) -> None:
    if sum(len(text.encode(errors="replace")) for text in texts) > _MOST_BYTES:
        raise Failure(Message("fetch.too_large", limit=_MOST_BYTES // limits.MB))


def _continues(first: Document, later: Document, onward: NextPage, reached: str) -> bool:
    """Where the address leaves a doubt, the titles must agree but for a page number."""
    if not urls.same_site(reached, onward.url):
        return False
    if onward.is_certain and urls.link_id(reached) == urls.link_id(onward.url):
        return True
    one, other = (_PAGE_NUMBER.sub("", page.title.casefold()) for page in (first, later))
    return re.findall(r"\w+", one) == re.findall(r"\w+", other) or not other


def _without_repeats(text: str, first: str) -> str:
    """A later page without the byline or the standfirst with which every page opens."""
    opening, blocks = set(first.split("\n\n")), text.split("\n\n")
    new = (at for at, block in enumerate(blocks) if block not in opening)
    repeated = next(new, len(blocks))
    plain = (at for at, block in enumerate(blocks[:repeated]) if re.search(r"```|^>|\*\*", block))
    return "\n\n".join(blocks[next(plain, repeated) :]) if repeated < len(blocks) else ""


def _without_pager(text: str, next_url: str) -> str:
    """A page without its closing "Page 1 of 2, next", now that the next page follows it."""
    rest, _, last = text.rpartition("\n\n")
    is_pager = f"]({next_url})" in last and len(last.split()) <= _PAGER_WORDS
    return rest if rest and is_pager else text


def _labels_in(text: str) -> list[str]:
    return [found["label"] for found in _CODE_OR_MARK.finditer(text) if found["label"]]


def _relabelled(text: str, used: set[str]) -> str:
    """Give the footnotes labels that earlier pages have not `used`, and add them to those."""
    free = (label for label in map(str, count(1)) if label not in used)
    new = dict(zip(dict.fromkeys(_labels_in(text)), free, strict=False))
    used.update(new.values())
    return _CODE_OR_MARK.sub(lambda m: f"[^{new[m['label']]}]" if m["label"] else m[0], text)
