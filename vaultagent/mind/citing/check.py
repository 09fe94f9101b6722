"""Check a model's citations and quotations, mend what code can, and mark the rest."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property

from vaultagent.core.wording import Language, Message, say
from vaultagent.mind.citing import link_forms, quoting
from vaultagent.mind.citing.claims import MARK, CitingLink, Claim, Quotation, claims_in
from vaultagent.mind.citing.exact_words import Wording
from vaultagent.mind.citing.grounds import Grounds, Located
from vaultagent.mind.citing.seen import Seen
from vaultagent.mind.citing.source import Source, heading_anchor
from vaultagent.mind.citing.support import in_one_language
from vaultagent.search.index import Index
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import at_a_word
from vaultagent.vault.markup import authors, markdown, titles
from vaultagent.vault.markup.block_ids import NoteBlock
from vaultagent.vault.privacy import sources_read
from vaultagent.vault.writer import Writer

_FEWEST_TERMS = 2  # in a sentence that claims something, and does more than name a note
_TELLING_TERMS = 5  # in one that must share some with its source
_NO_TITLE = re.compile(r"(?i)[\d\W]*|.*(?:\^|\.md$).*|sources?|fuentes?|link|enlace|ref\.?")
_TOLD_CHARACTERS = 200


@dataclass(frozen=True)
class _Citation:
    """A link that is to be written, once its blocks have their ids."""

    found: Located
    in_table: bool
    label: str = ""
    anchor: str = ""  # for one that names no block
    embed: bool = False


@dataclass(frozen=True)
class _Edit:
    start: int
    end: int
    new: str | _Citation


@dataclass
class Check:
    """Making one only reads. `mended` then writes the ids of the blocks that are cited."""

    text: str
    _seen: Seen
    _index: Index
    _language: Language
    faults: list[Message] = field(default_factory=list)  # each is a complaint for the model
    quoted: int = 0
    misquoted: int = 0

    def __post_init__(self) -> None:
        self._resolve = cache(self._seen.resolve)
        self.text = link_forms.as_wikilinks(authors.visible(self.text), self._seen, self._resolve)
        self._grounds = Grounds(self._seen, self._index)
        self._claims = claims_in(self.text)
        self._edits: list[_Edit] = []
        self._cited = {link: self._target(link) for one in self._claims for link in one.links}
        self._marks_ends = {mark.end() for mark in MARK.finditer(self.text)}
        self._last: tuple[int, Located] | None = None  # the paragraph and source of the last link
        for claim in self._claims:
            self._check(claim)

    def mended(self, writer: Writer) -> str:
        """The text with each link as it should be. A link to no note is left for the caller."""
        wanted: dict[Source, list[NoteBlock]] = {}
        for edit in self._edits:
            if isinstance(edit.new, _Citation):
                wanted.setdefault(edit.new.found.source, []).extend(edit.new.found.blocks)
        anchors = {source: source.give_ids(blocks, writer) for source, blocks in wanted.items()}
        for source, blocks in wanted.items():
            if blocks:
                sources_read.saw(source.path, "\n".join(block.text for block in blocks))
        pieces, at = [], 0
        for edit in sorted(self._edits, key=lambda one: (one.start, one.end)):
            new = edit.new
            if isinstance(new, _Citation):
                gap = " " if edit.start == edit.end else ""
                new = gap + _written(new, anchors[new.found.source])
            pieces += [self.text[at : edit.start], new]
            at = max(at, edit.end)
        return "".join([*pieces, self.text[at:]])

    def _target(self, link: CitingLink) -> Located | None:
        """What a link points to. With a wrong name, an id that was shown still tells the note."""
        path = self._resolve(link.name) or self._seen.path_with_id(link.anchor[1:])
        source = self._grounds.source(path) if path and markdown.can_link(path) else None
        return Located(source, source.at(link.anchor)) if source else None

    def _check(self, claim: Claim) -> None:
        free = list(claim.links)  # those that no quotation has taken
        borne: list[Located] = []
        faults, after_found = len(self.faults), -1
        for quotation in claim.quotations:
            if found := self._find(claim, quotation):
                self.quoted += 1
                self._mark_misleading(claim, quotation, found)
                self._credit(claim, quotation, found, free, borne)
                after_found = quotation.end
            elif quoting.is_translation(self.text, quotation, after_found):
                self._edits += [
                    _Edit(at, at + 1, "") for at in (quotation.start, quotation.end - 1)
                ]
            elif self._is_false(claim, quotation):
                self._mark_false(claim, quotation, free)
        borne += filter(None, [self._mend(claim, link) for link in free])
        if len(self.faults) > faults or claim.is_heading:
            return
        if not claim.links and not borne:
            self._add_link(claim)
        elif sources := [one for one in borne if one.blocks and not one.source.is_agents]:
            self._last = (claim.paragraph, sources[-1])
            if not claim.in_table and (lacking := self._grounds.lacks(claim, sources)):
                self._fault(claim.end, "particular", words=lacking, title=sources[0].source.title)

    def _find(self, claim: Claim, quotation: Quotation) -> Located | None:
        """A term or a title in quotation marks is left alone, though some block may have it."""
        if not quoting.is_quotation(self.text, quotation):
            return None
        nearest = sorted(claim.links, key=lambda link: _distance(link, quotation))
        cited = [found for link in nearest if (found := self._cited[link])]
        found = self._grounds.holding(quotation.words, cited, self._all_cited)
        if found is None or not found.source.is_agents:
            return found
        # That the agent once wrote the words does not make them a source's.
        is_credited = any(one.source is found.source for one in cited)
        is_marked = any(MARK.search(block.text) for block in found.blocks)
        if is_marked or (not is_credited and (cited or self._grounds.was_owners(quotation.words))):
            return None
        return found

    def _mark_misleading(self, claim: Claim, quotation: Quotation, found: Located) -> None:
        """Words may be in a note, and yet not be what its source says."""
        if found.source.is_models_summary(found.blocks[0]):
            is_linked = any(one and one.blocks for one in map(self._cited.get, claim.links))
            is_credited = quotation.set_off and is_linked  # its link will say whose the words are
            if not is_credited and not quoting.speaks_of_a_summary(claim.plain):
                self._fault(quotation.end, "summary", words=_told(quotation))
            return
        is_denied = Wording([block.text for block in found.blocks]).denies(quotation.words)
        if is_denied and not quoting.is_denied(self.text, quotation):
            self._fault(quotation.end, "negation", words=_told(quotation))

    def _credit(
        self,
        claim: Claim,
        quotation: Quotation,
        found: Located,
        free: list[CitingLink],
        borne: list[Located],
    ) -> None:
        """Point the link that goes with a quotation at its block, or add one."""
        nearest = sorted(free, key=lambda link: _distance(link, quotation))
        same = [one for one in nearest if (to := self._cited[one]) and to.source is found.source]
        is_sole = len(claim.links) == len(claim.quotations) == 1
        credits = (one for one in nearest if quoting.credits(self.text, one, quotation, is_sole))
        link = next(iter(same), None) or next(credits, None)
        if link and not link.embed and (found not in borne or _distance(link, quotation) < 5):
            free.remove(link)
            label = link.label if link in same else ""
            if found.source.is_models_summary(found.blocks[0]):
                label = say("cited.summary", self._language, title=found.source.title)
            self._edits.append(_Edit(link.start, link.end, _Citation(found, link.in_table, label)))
        elif found not in borne:
            self._edits.append(
                _Edit(quotation.end, quotation.end, _Citation(found, claim.in_table))
            )
        borne.append(found)

    def _is_false(self, claim: Claim, quotation: Quotation) -> bool:
        """Whether words that were found in no note are passed off as a source's."""
        words, grounds = quotation.words, self._grounds
        if not quoting.is_quotation(self.text, quotation) or self._is_title(quotation):
            return False
        if any(quoting.is_beside(self.text, link, quotation) for link in claim.links):
            return True
        may_be_a_page = not claim.links or "://" in claim.text
        if grounds.was_owners(words) or (may_be_a_page and grounds.was_said(words)):
            return False
        if quoting.is_nobodys(self.text, quotation):
            return False
        speakers = quoting.speakers(claim.plain)
        return bool(claim.links) or self._is_about_sources or any(map(grounds.knows_of, speakers))

    def _is_title(self, quotation: Quotation) -> bool:
        words = without_markup(quotation.words).strip(" .,")
        if quotation.set_off or len(words) > _TOLD_CHARACTERS:
            return False
        if quoting.looks_like_a_title(self.text, quotation) or self._resolve(words):
            return True
        sources = {*self._all_cited, *(one.source for one in self._grounds.shown)}
        return any(source.is_called(words) for source in sources)

    def _mark_false(self, claim: Claim, quotation: Quotation, free: list[CitingLink]) -> None:
        self.misquoted += 1
        self._fault(quotation.end, "quotation", words=_told(quotation))
        is_sole = len(claim.quotations) == 1
        for link in [
            one for one in free if is_sole or quoting.is_beside(self.text, one, quotation)
        ]:
            free.remove(link)
            if found := self._cited[link]:  # it names the note, but no block as if that held it
                unborne = _Citation(Located(found.source), link.in_table, link.label)
                self._edits.append(_Edit(link.start, link.end, unborne))
            elif not self._resolve(link.name):
                self.faults.append(Message("complaint.note", name=link.name))

    def _mend(self, claim: Claim, link: CitingLink) -> Located | None:
        """Point a link at the block that bears its sentence out."""
        cited, label = self._cited[link], link.label
        if cited is None:
            return self._mend_missing(claim, link)
        source, anchor = cited.source, ""
        is_claim = len(claim.terms) >= _FEWEST_TERMS and not (link.embed or claim.is_heading)
        is_foreign = False
        if is_claim and not source.is_agents:
            block = self._grounds.bearing_out(claim, cited)
            found = Located(source, (block,) if block else ())
            cites = not titles.is_in_the_sentence(self.text, link.start, link.end)
            if (link.anchor or cites) and (elsewhere := self._rather(claim, found)):
                found, label = elsewhere, ""
            elif is_foreign := cites and self._is_foreign(claim, found):
                found = Located(source)
        else:
            found = Located(source, cited.blocks[:1] if link.anchor.startswith("^") else ())
        if is_foreign:
            self._fault(link.end, "block", link=self.text[link.start : link.end])
        elif not found.blocks and source.has_heading(link.anchor):
            anchor = heading_anchor(link.anchor.rpartition("#")[2])
        elif not found.blocks and link.anchor.startswith("^") and is_claim:
            self._fault(link.end, "block", link=self.text[link.start : link.end])
        citation = _Citation(found, link.in_table, label, anchor, link.embed)
        self._edits.append(_Edit(link.start, link.end, citation))
        return found

    def _is_foreign(self, claim: Claim, found: Located) -> bool:
        """A link that ends a paragraph may be for all of it, so the whole paragraph counts."""
        if len(claim.terms) < _TELLING_TERMS or len(claim.links) > 1 or claim.quotations:
            return False
        if self._grounds.touches(claim, found):
            return False
        is_translated = any(not in_one_language(claim.plain, one.text) for one in found.blocks)
        terms = claim.terms | self._unlinked_terms.get(claim.paragraph, set())
        return not is_translated and self._grounds.is_foreign(terms, claim, found.source)

    def _rather(self, claim: Claim, found: Located) -> Located | None:
        """The passage of another note on which a claim rests, if the cited one has none of it."""
        if len(claim.links) > 1 or self._grounds.touches(claim, found):
            return None
        other = self._grounds.plainly_behind(claim)
        return other if other and other.source is not found.source else None

    def _mend_missing(self, claim: Claim, link: CitingLink) -> Located | None:
        if self._resolve(link.name):  # a picture or another file that is no note
            return None
        if link.anchor and (found := self._grounds.plainly_behind(claim)):
            self._edits.append(_Edit(link.start, link.end, _Citation(found, link.in_table)))
            return found
        self.faults.append(Message("complaint.note", name=link.name))
        return None

    def _add_link(self, claim: Claim) -> None:
        if claim.plain.endswith("?") or not (found := self._grounds.plainly_behind(claim)):
            return
        if (claim.paragraph, found) == self._last or found in self._by_paragraph[claim.paragraph]:
            return
        if not self._grounds.lacks(claim, [found]):
            self._last = (claim.paragraph, found)
            self._edits.append(_Edit(claim.end, claim.end, _Citation(found, claim.in_table)))

    def _fault(self, at: int, kind: str, **values: str) -> None:
        """Something that was marked by an earlier check stays as it is."""
        if MARK.match(self.text, at) or at in self._marks_ends:
            return
        self.faults.append(Message(f"complaint.{kind}", **values))
        mark = Message(f"unverified.{kind}", **values).render(self._language)
        self._edits.append(_Edit(at, at, f" {mark}"))

    @cached_property
    def _by_paragraph(self) -> dict[int, list[Located]]:
        grouped: dict[int, list[Located]] = {}
        for claim in self._claims:
            cited = filter(None, map(self._cited.get, claim.links))
            grouped.setdefault(claim.paragraph, []).extend(cited)
        return grouped

    @cached_property
    def _unlinked_terms(self) -> dict[int, set[str]]:
        """By paragraph, those of the sentences that have no link."""
        grouped: dict[int, set[str]] = {}
        for claim in self._claims:
            if not claim.links:
                grouped.setdefault(claim.paragraph, set()).update(claim.terms)
        return grouped

    @cached_property
    def _all_cited(self) -> list[Source]:
        return list(dict.fromkeys(one.source for one in self._cited.values() if one))

    @cached_property
    def _is_about_sources(self) -> bool:
        if self._cited:
            return not all(one and one.source.is_agents for one in self._cited.values())
        shown = {one.source for one in self._grounds.shown if not one.source.is_agents}
        plain = self.text.casefold()
        is_named = quoting.speaks_of_sources(plain) or any(
            source.title.casefold() in plain for source in shown
        )
        return bool(shown) and (is_named or any(map(self._grounds.nearest_shown, self._claims)))


def _told(quotation: Quotation) -> str:
    return at_a_word(without_markup(quotation.words), _TOLD_CHARACTERS)


def _distance(link: CitingLink, quotation: Quotation) -> int:
    """A link after a quotation is nearer than any before it."""
    after = link.start - quotation.end
    return after if after >= 0 else 1_000_000 - after


def _written(citation: _Citation, anchors: dict[NoteBlock, str]) -> str:
    source = citation.found.source
    own = dict.fromkeys(anchors[block] for block in citation.found.blocks) or [citation.anchor]
    if citation.embed:
        return " ".join(f"!{markdown.wikilink(source.path, anchor)}" for anchor in own)
    is_title = not _NO_TITLE.fullmatch(citation.label) and f"{citation.label}.md" != source.path
    label = citation.label if is_title else source.title
    if not any(own) and f"{label}.md" == source.path:
        label = ""
    links = " ".join(markdown.wikilink(source.path, anchor, label) for anchor in own)
    return links.replace("|", "\\|") if citation.in_table else links
