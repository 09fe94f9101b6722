"""An answer that needs no model: the best few passages, each with its source."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from vaultagent.mind.character.identity import is_shipped
from vaultagent.mind.messages.conversations import Utterance
from vaultagent.mind.talk import asking, evidence, follow_ups, listings
from vaultagent.mind.talk.evidence import telling_stems
from vaultagent.mind.turn.checking import checked
from vaultagent.mind.turn.citations import Cited
from vaultagent.mind.turn.long_queries import found_for
from vaultagent.mind.turn.reading import excerpt
from vaultagent.mind.turn.reading.parts import blocks_of
from vaultagent.mind.turn.turn import Turn
from vaultagent.search.filters import Filters
from vaultagent.search.finder import Hit
from vaultagent.search.finding.query import Query
from vaultagent.search.passages import without_markup
from vaultagent.text import stems
from vaultagent.text.sentences import sentences
from vaultagent.text.words import folded_words
from vaultagent.vault import names
from vaultagent.vault.layout import KNOWLEDGE, RECORDS
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.stretches import unescaped
from vaultagent.vault.note import Note

_QUOTED = 3
_QUOTE_CHARACTERS = 450
_FAR_BEHIND = 3.5  # in score
_AROUND_A_MEMORY = re.compile(r"(?m)^- \d\d:\d\d | \*\([^()\n]*\)\*(?= |$)")
_NEXT_ITEM = re.compile(r"(?<=[^\s.!?:;])\n(?= *(?:[-*+]|\d+\.) )")
_NO_ANSWER = re.compile(r"\?\W*$| \^q-\w+$")


def passages_for(turn: Turn, question: str, thread: Sequence[Utterance]) -> list[Hit]:
    """From different notes, unless the question is about one."""
    if turn.about and not asking.compares(question):
        return _from_named(turn, question, [turn.about])
    found = evidence.for_message(turn, question, thread)
    if found.listing or found.of_the_agent:
        return []
    named = [note.path for note in found.named.notes]
    if asking.compares(question):
        lacking = [one for one in named if all(hit.path != one for hit in found.passages)]
        sides = [*_within(turn, question, lacking), *found.passages]
        if hits := _spread(sorted(sides, key=lambda hit: hit.path not in named), fill=False):
            return hits
    if asking.wants_a_summary(question) and named and not found.passages:
        return _spread([hit for note in found.named.notes for hit in _gist(note)], fill=True)
    if hits := _from_named(turn, question, named):
        return hits
    known = [hit for hit in _within(turn, question, [KNOWLEDGE]) if hit.near]
    own = [hit for hit in (*found.memories, *known) if _tells_something(hit)]
    if Query.typed(question).is_about_talk:
        return [*own, *found.passages][:_QUOTED]
    if found.passages:
        own = [hit for hit in own if _stands_beside(found.passages[0], hit, question)]
    if found.follows:
        told = folded_words(" ".join(follow_ups.earlier_in(thread).answers))
        fresh = [hit for hit in found.passages if not _was_quoted(hit, " ".join(told))]
        return _spread([*fresh, *own] or found.passages, fill=True)
    best = sorted([*found.passages, *own], key=lambda hit: -hit.score)
    if not asking.questions_among_others(question):  # whose scores are of different searches
        best = _without_filler(best, question)
    return _spread(best, fill=False)


def has_a_source(hits: Iterable[Hit]) -> bool:
    return not all(map(_is_record, hits))


def have_all_words(hits: Iterable[Hit], text: str) -> bool:
    """Whether one passage of a source or a note has every word of the text."""
    return any(evidence.has_all_words(hit, text) for hit in hits if not _is_record(hit))


def answer(turn: Turn, question: str, hits: Sequence[Hit]) -> Cited:
    if not hits and (listing := listings.asked_for(turn, question)):
        turn.outside |= listing.outside
        return turn.kit.linked("\n\n".join([listing.lead, "\n".join(listing.items)]).strip())
    if not hits and asking.is_about_the_agent(question):
        return turn.kit.linked(turn.kit.say("talk.about_myself"))
    quotes = []
    for hit in hits:
        turn.shown(hit)  # so that the reply counts as drawn from it
        words = markdown.literal(_bearing_on(turn, question, _words_of(hit)))
        day = f", {hit.date}" if hit.date not in hit.title else ""
        quotes.append(f"> {words}\n> — {turn.link_to(hit)}{day}")
    lead = turn.kit.say("talk.closest" if quotes else "talk.nothing_found")
    told = checked(turn, "\n\n".join([lead, *quotes]))
    return replace(told, text=unescaped(told.markdown))  # a terminal, too, gets the links


def _words_of(hit: Hit) -> str:
    """In one line. A memory loses its time and origin, and a list's items are kept apart."""
    text = _AROUND_A_MEMORY.sub("", hit.text) if _is_record(hit) else hit.text
    return without_markup(_NEXT_ITEM.sub(";\n", text))


def _from_named(turn: Turn, question: str, paths: Sequence[str]) -> list[Hit]:
    hits = _within(turn, question, paths)
    return _spread([hit for hit in hits if hit.near] or hits, fill=True)


def _without_filler(hits: Sequence[Hit], question: str) -> list[Hit]:
    """Less those far behind the first, unless they have a word of the question or it names them."""
    if not hits:
        return []
    least, asked = hits[0].score - _FAR_BEHIND, telling_stems(question)
    named = asked | telling_stems(hits[0].text)
    return [
        hit
        for hit in hits
        if hit.score >= least or asked & telling_stems(hit.text) or named & telling_stems(hit.title)
    ]


def _gist(note: Note) -> list[Hit]:
    """A source's summary and its key points, or how any other note begins."""
    blocks = [one for one in blocks_of(note) if not one.level]
    summary = [one for one in blocks if one.is_under("summary", "key_points")]
    return [excerpt.as_hit(note, one) for one in (summary or blocks)[:_QUOTED]]


def _within(turn: Turn, question: str, paths: Sequence[str]) -> list[Hit]:
    def find(query: str) -> list[Hit]:
        return turn.kit.index.find(query, Filters(tuple(paths)), 4 * _QUOTED, embed_first=False)

    return found_for(question, find) if paths else []


def _spread(hits: Sequence[Hit], fill: bool) -> list[Hit]:
    """The best of each note. If they `fill`, second passages take the places that are left."""
    firsts: dict[object, Hit] = {}
    for hit in hits:
        firsts.setdefault(hit if _is_record(hit) else hit.path, hit)
    seconds = [hit for hit in hits if hit not in firsts.values()] if fill else []
    return [*firsts.values(), *seconds][:_QUOTED]


def _bearing_on(turn: Turn, question: str, paragraph: str) -> str:
    """The sentences around the one that answers best. If that cannot be told, all of them."""
    if asking.wants_a_summary(question) and len(paragraph) <= 2 * _QUOTE_CHARACTERS:
        return paragraph
    parts = list(sentences(paragraph))
    if len(paragraph) <= _QUOTE_CHARACTERS or not follow_ups.has_subject(question):
        return paragraph
    scores, most = _by_words(question, parts), _QUOTE_CHARACTERS
    if not scores:  # meaning points less exactly, so more is kept
        scores, most = _by_meaning(turn, question, parts), 2 * _QUOTE_CHARACTERS
    if not scores:
        return paragraph
    best = scores.index(max(scores))
    start, end = best, best + 1
    for _ in parts:
        if end < len(parts) and len(" ".join(parts[start : end + 1])) <= most:
            end += 1
        if start and len(" ".join(parts[start - 1 : end])) <= most:
            start -= 1
    return f"{'… ' if start else ''}{' '.join(parts[start:end])}{' …' if parts[end:] else ''}"


def _by_words(question: str, parts: Sequence[str]) -> list[float]:
    """No scores if half of the question's words are missing, as they are in another language."""
    wanted = [forms for forms in stems.wanted(question) if stems.empty_stems().isdisjoint(forms)]
    held = [{forms for forms in wanted if not _stems(part).isdisjoint(forms)} for part in parts]
    counts = {forms: sum(forms in one for one in held) for forms in wanted}
    if 2 * sum(map(bool, counts.values())) <= len(wanted):
        return []
    # A word that is in every sentence does not say which of them answers.
    return [sum(1 / counts[forms] for forms in one) for one in held]


def _by_meaning(turn: Turn, question: str, parts: Sequence[str]) -> list[float]:
    likeness = turn.kit.index.similarities([question, *parts])
    return likeness[0][1:] if likeness else []


def _stands_beside(passage: Hit, memory: Hit, question: str) -> bool:
    """Not an earlier answer, the same words sent before, or a weak match with none of its words."""
    if memory.outside or f" {question.strip()} *(" in memory.text:
        return False
    shared = telling_stems(question) & telling_stems(memory.text)
    return bool(shared) or memory.score > passage.score


def _tells_something(hit: Hit) -> bool:
    return not _NO_ANSWER.search(hit.text) and not is_shipped(hit.text)


def _was_quoted(hit: Hit, told: str) -> bool:
    said = (" ".join(folded_words(one)) for one in sentences(without_markup(hit.text)))
    return all(one in told for one in said)


def _is_record(hit: Hit) -> bool:
    return names.is_within(hit.path, RECORDS)


def _stems(text: str) -> set[str]:
    return set(stems.stems(folded_words(text), None))
