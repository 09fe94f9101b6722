"""A model's text as sentences, each with its links and its quotations."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from vaultagent.mind.citing import support
from vaultagent.search.passages import without_markup
from vaultagent.vault.markup.links import WIKILINK
from vaultagent.vault.markup.stretches import Stretches

# What stands after a claim that has failed a check, in every language.
MARK = re.compile(r" ?\(⚠ [^()]{0,400}+\)")

# While a text is cut up, what must stay whole stands as a run of one of these.
_CODE, _LINK, _QUOTED = "\0", "\1", "\2"
_NOT_PROSE = re.compile(r"\]\([^()\n]{0,600}\)|<[a-z/][^<>\n]{0,300}>|https?://[^\s\"”»]+")
_QUOTATION = re.compile(
    r"«[^«»]{1,3000}+»|„[^„“”]{1,3000}+[“”]|“(?:[^“”]|“[^“”]{1,300}+”){1,3000}+”|“[^“”\"]{1,3000}+\""
    r"|(?<!\S)”(?=\w)[^“”]{1,3000}+”"
    r"|(?<![\w\"])\"(?:[^\"“”]|“[^“”\"]{1,300}+”){1,3000}+[\"”]"
    r"|(?<![\w'’])['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){20,1000}+(?<=\S)['’](?!\w)"
)
# A stop, with any links that trail it. A link before a small letter is the next one's subject.
_STOP = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Dr|Mr|Ms|Sr|St|vs|al|pp))(?<!\b(?:Mrs|Sra|Dra|e\.g|i\.e))[.!?。]"
    r"[*_)\x02]{0,4}+(?:[ (—–,;]{0,4}+\x01++[).]{0,2}+){0,20}\s++(?![a-záéíóúñ])"
)
_CALLOUT = re.compile(r"[> ]*\[!(\w+)[^\n]*")
_ATTRIBUTION = re.compile(r"(?:\n[> ]*| )(?:[—–―]|--|- (?=\x01))[^\n]{0,400}\Z")
_OWN_LINKS = re.compile(r"\x01[\x01\s>(),;.*_—–-]*+\Z")
_TRAILING = " \t\n>.,;:!?|"


@dataclass(frozen=True)
class CitingLink:
    start: int
    end: int
    name: str
    anchor: str
    label: str
    embed: bool
    in_table: bool


@dataclass(frozen=True)
class Quotation:
    start: int
    end: int
    words: str
    set_off: bool = False  # as a block, with no quotation marks around it


@dataclass(frozen=True)
class Claim:
    """A sentence, a table's row, or a block quotation with the lines that say whose it is."""

    text: str  # without its links and marks
    end: int  # where a link to its source would go
    paragraph: int
    links: tuple[CitingLink, ...]
    quotations: tuple[Quotation, ...]
    in_table: bool = False
    is_heading: bool = False

    @cached_property
    def plain(self) -> str:
        return without_markup(self.text)

    @cached_property
    def terms(self) -> set[str]:
        return support.terms_in(self.plain)


@dataclass(frozen=True)
class _Part:
    start: int
    end: int
    kind: str  # "prose", "heading", "row" or "quote"


def claims_in(text: str) -> list[Claim]:
    """Every link that is not in code or math is in exactly one of them."""
    stretches = Stretches(text)
    parts = list(_parts(stretches))
    rows = [part for part in parts if part.kind == "row"]
    found = (one for one in WIKILINK.finditer(text) if stretches.at(one.start()).kind == "prose")
    reader = _Reader(stretches, [_link(one, rows) for one in found])
    claims = [claim for at, part in enumerate(parts) for claim in reader.claims(part, at)]
    claims = _with_attributions(claims)
    placed = {link for claim in claims for link in claim.links}
    strays = (link for link in reader.links if link not in placed)
    return claims + [Claim("", link.end, -1, (link,), ()) for link in strays]


def _link(found: re.Match[str], rows: Sequence[_Part]) -> CitingLink:
    row = bisect_left(rows, found.start(), key=lambda part: part.end)
    in_table = row < len(rows) and rows[row].start <= found.start()
    anchor, label = (found["anchor"] or "").strip(), found["label"] or ""
    return CitingLink(
        *found.span(), found["name"].strip(), anchor, label, bool(found["embed"]), in_table
    )


def _parts(stretches: Stretches) -> Iterator[_Part]:
    done = 0
    for at, token in enumerate(stretches.tokens):
        start, end = stretches.extent(token)
        if not token.map or start < done:
            continue
        if token.type == "blockquote_open":
            callout = _CALLOUT.match(stretches.text, start)
            if callout and (callout[1].lower() not in ("quote", "cite") or callout.end() >= end):
                continue
            yield _Part(callout.end() + 1 if callout else start, end, "quote")
        elif token.type == "tr_open":
            yield _Part(start, end, "row")
        elif token.type == "inline":
            is_heading = stretches.tokens[at - 1].type == "heading_open"
            yield _Part(start, end, "heading" if is_heading else "prose")
        else:
            continue
        done = end


class _Reader:
    def __init__(self, stretches: Stretches, links: Sequence[CitingLink]) -> None:
        self.links = links
        self._text = stretches.text
        masked = _filled(self._text, [(one.start, one.end) for one in links], _LINK)
        others = [(one.start, one.end) for one in stretches.all if one.kind != "prose"]
        masked = _filled(masked, others, _CODE)
        masked = MARK.sub(lambda found: _LINK * len(found[0]), masked)  # it trails like a link
        self._masked = _NOT_PROSE.sub(lambda found: _CODE * len(found[0]), masked)

    def claims(self, part: _Part, paragraph: int) -> Iterator[Claim]:
        masked = self._masked[part.start : part.end]
        spans = [found.span() for found in _QUOTATION.finditer(masked)]
        spans = [(start, end) for start, end in spans if masked[start:end].count("\n") < 40]
        quotations = [self._quotation(part.start + start, part.start + end) for start, end in spans]
        if part.kind == "quote":
            yield self._claim(
                part, part.start, part.end, paragraph, self._set_off(part, quotations)
            )
            return
        # A quotation's last sign stays, since its stop may be the sentence's too.
        inside = [span for start, end in spans for span in ((start, end - 2), (end - 1, end))]
        stops = _STOP.finditer(_filled(masked, inside, _QUOTED)) if part.kind == "prose" else ()
        cuts = [part.start, *(part.start + stop.end() for stop in stops), part.end]
        starts = [one.start for one in quotations]
        for start, end in pairwise(cuts):
            own = quotations[bisect_left(starts, start) : bisect_left(starts, end)]
            yield self._claim(part, start, end, paragraph, own)

    def _set_off(self, part: _Part, marked: list[Quotation]) -> list[Quotation]:
        """A block quotation's words: those in its quotation marks, or all but whose they are."""
        masked = self._masked[part.start : part.end].rstrip()
        credit = _ATTRIBUTION.search(masked, max(0, len(masked) - 420))
        if credit and ("\n" in credit[0] or _LINK in credit[0] or credit[0].count(" ") < 5):
            masked = masked[: credit.start()]
        if own := _OWN_LINKS.search(masked, max(0, len(masked) - 1_000)):
            masked = masked[: own.start()].rstrip(" (")
        masked = masked.rstrip(" \n>")
        letters = len(re.findall(r"\w", masked))
        if 2 * sum(len(re.findall(r"\w", one.words)) for one in marked) > letters:
            return [Quotation(one.start, one.end, one.words, set_off=True) for one in marked]
        end = part.start + len(masked)
        return [Quotation(part.start, end, self._text[part.start : end], set_off=True)]

    def _quotation(self, start: int, end: int) -> Quotation:
        return Quotation(start, end, self._text[start + 1 : end - 1])

    def _claim(
        self, part: _Part, start: int, end: int, paragraph: int, quotations: list[Quotation]
    ) -> Claim:
        first, last = (
            bisect_left(self.links, at, key=lambda one: one.start) for at in (start, end)
        )
        text = self._text[start:end]
        last_word = start + len(text.rstrip(_TRAILING))
        links, kinds = tuple(self.links[first:last]), (part.kind == "row", part.kind == "heading")
        bare = MARK.sub("", WIKILINK.sub("", text))
        return Claim(bare, last_word, paragraph, links, (*quotations,), *kinds)


def _with_attributions(claims: list[Claim]) -> list[Claim]:
    """Links that stand alone belong to what is before them, and so does a quotation's credit.

    A block quotation with no link of its own takes those of the sentence that leads up to it.
    """
    joined: list[Claim] = []
    for claim in claims:
        last = joined[-1] if joined else None
        if last and _credits(claim, last):
            joined[-1] = replace(last, links=(*last.links, *claim.links))
        else:
            joined.append(claim)
    for at, (lead, claim) in enumerate(pairwise(joined)):
        leads = lead.plain.endswith(":") and not lead.quotations and not lead.is_heading
        if leads and _is_set_off(claim) and not claim.links:
            joined[at : at + 2] = [replace(lead, links=()), replace(claim, links=lead.links)]
    return joined


def _credits(claim: Claim, last: Claim) -> bool:
    if not claim.links or claim.quotations or claim.in_table or last.is_heading:
        return False
    if claim.paragraph == last.paragraph:
        return not claim.terms
    is_short = len(claim.terms) <= (6 if claim.plain.startswith(("—", "–", "―", "(")) else 1)
    is_whole = bool(last.quotations) and (_is_set_off(last) or last.end <= last.quotations[-1].end)
    return is_whole and is_short and not last.links and not claim.plain.endswith(":")


def _is_set_off(claim: Claim) -> bool:
    return any(one.set_off for one in claim.quotations)


def _filled(text: str, spans: Sequence[tuple[int, int]], sign: str) -> str:
    pieces, at = [], 0
    for start, end in spans:
        pieces += [text[at:start], sign * (end - start)]
        at = end
    return "".join([*pieces, text[at:]])
