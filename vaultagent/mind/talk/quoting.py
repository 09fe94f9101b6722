"""An answer that needs no model: the best few passages, each with its source."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from vaultagent.mind.character.identity import is_shipped
from vaultagent.mind.messages.conversations import Utterance
from vaultagent.mind.talk import evidence, follow_ups
from vaultagent.mind.turn import named_notes
from vaultagent.mind.turn.checking import checked
from vaultagent.mind.turn.citations import Cited
from vaultagent.mind.turn.long_queries import found_for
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

_QUOTED = 3
_QUOTE_CHARACTERS = 450
_KEYWORDS = 6
_OF_A_THOUGHT = frozenset(
    folded_words("i my we our me buy call pay send mi mis yo comprar llamar pagar enviar")
)
_NO_ANSWER = re.compile(r"\?\W*$| \^q-\w+$")


def passages_for(turn: Turn, question: str, thread: Sequence[Utterance]) -> list[Hit]:
    """From different notes, unless the question is about one."""
    named = [turn.about] if turn.about else _named(turn, question)
    if hits := _within(turn, question, named):
        near = [hit for hit in hits if hit.near] or hits
        return _spread(near, fill=True)
    if turn.about:
        return []
    found = evidence.for_message(turn, question, thread)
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
    return _spread(sorted([*found.passages, *own], key=lambda hit: -hit.score), fill=False)


def has_a_source(hits: Iterable[Hit]) -> bool:
    return not all(map(_is_record, hits))


def have_all_words(hits: Iterable[Hit], text: str) -> bool:
    """Whether one passage of a source or a note has every word of the text."""
    wanted = stems.wanted(text)
    holding = (_stems(f"{hit.title} {hit.text}") for hit in hits if not _is_record(hit))
    return any(all(not held.isdisjoint(forms) for forms in wanted) for held in holding)


def are_keywords(text: str) -> bool:
    words = folded_words(text)
    is_a_sentence = text.rstrip().endswith((".", "!")) or not _OF_A_THOUGHT.isdisjoint(words)
    return 0 < len(words) <= _KEYWORDS and not is_a_sentence


def answer(turn: Turn, question: str, hits: Sequence[Hit]) -> Cited:
    quotes = []
    for hit in hits:
        turn.shown(hit)  # so that the reply counts as drawn from it
        words = markdown.literal(_bearing_on(turn, question, without_markup(hit.text)))
        day = f", {hit.date}" if hit.date else ""
        quotes.append(f"> {words}\n> — {turn.link_to(hit)}{day}")
    lead = turn.kit.say("talk.closest" if quotes else "talk.nothing_found")
    told = checked(turn, "\n\n".join([lead, *quotes]))
    return replace(told, text=unescaped(told.markdown))  # a terminal, too, gets the links


def _named(turn: Turn, question: str) -> list[str]:
    return [note.path for note in named_notes.in_text(turn.kit, question).notes]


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
    shared = _stems(question) & _stems(memory.text) - stems.empty_stems()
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
