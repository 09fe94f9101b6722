"""What the engine finds for a message, so that no model has to go and look."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from vaultagent.core.wording import phrasings
from vaultagent.mind.citing.source import Source, heading_anchor
from vaultagent.mind.messages.conversations import Utterance
from vaultagent.mind.talk import follow_ups, requests, routing
from vaultagent.mind.talk.follow_ups import Earlier
from vaultagent.mind.turn.long_queries import found_for
from vaultagent.mind.turn.turn import Turn
from vaultagent.search.filters import Filters
from vaultagent.search.finder import Hit
from vaultagent.search.finding.query import Query
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import at_a_word, up_to_each_stop
from vaultagent.text.time_phrases import folded
from vaultagent.text.words import folded_words
from vaultagent.vault import names
from vaultagent.vault.layout import (
    AGENDA,
    CONVERSATIONS,
    EPISODES,
    IDENTITY,
    INTENTIONS,
    JOURNAL,
    KNOWLEDGE,
    MEMORY,
    RECORDS,
    TASKS,
)
from vaultagent.vault.markup.block_ids import NoteBlock
from vaultagent.vault.privacy.derived import KEY_LENGTH

_PASSAGES, _MEMORIES = 8, 3
_LOOKED_AT = 16
_FROM_ONE_NOTE = 4  # passages, after which those of other notes go first
_CITED, _FROM_CITED_NOTES, _FEW = 6, 2, 5
_BLOCK_CHARACTERS = 3_000
_QUERY_CHARACTERS = 290  # one search's worth
_LEAST_NEIGHBOUR = 40  # characters
_CITATION = re.compile(
    r"\[\[([^\[\]|#\n]{1,300})(?:#([^\[\]|\n]{1,200}?))?\\?(?:\|[^\[\]\n]*)?\]\]"
)
_EXCHANGE_KEY = re.compile(r"\^[mfrxq]-(\w+)\s*$")
_QUESTION_EPISODE = re.compile(r"\A[^“«]*[“«]([^”»]*)[”»][^“«]* \^q-\w+\s*\Z")
_COMPARES = re.compile(
    r"\b(?:compar|differ|diferen|contrast|versus|vs\b|in common|en comun|alike|se parece|similar)"
)
_COMPARES_FIRST = re.compile(r"(?i)^.{0,40}?\b(?:between|entre) |^\W*compar\w+ ")
_JOINTS = [
    re.compile(rf"(?i) (?:{words}) ")
    for words in (
        r"vs\.?|versus|frente a|(?:compares?|differs?) (?:with|to|from)",
        "and|y|e",
        "with|con|to",
    )
]


@dataclass(frozen=True)
class Found:
    """Each has the best first."""

    passages: tuple[Hit, ...] = ()  # of sources and notes
    memories: tuple[Hit, ...] = ()
    point: str = ""  # the part of an earlier answer that the message names
    follows: bool = False  # the message goes on from an earlier answer


def for_message(
    turn: Turn, message: str, thread: Sequence[Utterance], shown: Sequence[Utterance] = ()
) -> Found:
    """Lines that are `shown` anyway are not recalled. A first-hand turn gets no outside text."""
    if turn.about and not _COMPARES.search(folded(message[:_QUERY_CHARACTERS])):
        return Found(memories=tuple(_memories(turn, message, shown)))  # that note is loaded
    earlier = Earlier() if turn.first_hand else follow_ups.earlier_in(thread)
    follows = bool(earlier.answers) and follow_ups.refers_back(message)
    point = follow_ups.point_in(earlier, message) if follows else ""
    has_subject = not follows or follow_ups.has_subject(message)
    subject = routing.subject_of(message)
    own = _near(turn, subject) if has_subject else []
    if has_subject and (parts := _sides_of(message) or _questions_among_others(message)):
        own = _in_turns(*(_near(turn, part) for part in parts), own)
    cited = _cited(turn, [point] if "[[" in point else earlier.answers)
    if follows:
        before = without_markup(_CITATION.sub("", point)) or earlier.question
        query = at_a_word(f"{message if has_subject else ''} {before}".strip(), _QUERY_CHARACTERS)
        blocks = cited[:_CITED]
        joint, around = _near(turn, query), _around(blocks)
        first = [_as_hit(source, block) for source, block in blocks]
        hits = [*_in_turns(joint, own, first), *around]
        hits = hits if has_subject else [*first, *_in_turns(joint, around)]
    else:
        # "Who paid for the study?" names a subject, and yet may mean the source just spoken of.
        paths = {source.path for source, _ in cited} - {hit.path for hit in own}
        more = _near(turn, message, tuple(sorted(paths))) if paths else []
        hits = [*own[:_FEW], *more[:_FROM_CITED_NOTES], *own[_FEW:]]
    memories = _memories(turn, subject, shown) if has_subject else []
    passages = _distinct(hits)[: _FEW if point and not has_subject else _PASSAGES]
    return Found(tuple(passages), tuple(memories), point, follows)


def _sides_of(message: str) -> list[str]:
    """The two things that a message compares. In one search, either could take every place."""
    if len(message) > _QUERY_CHARACTERS or not _COMPARES.search(folded(message)):
        return []
    asked = _COMPARES_FIRST.sub("", message)
    halves = (asked.split(joint[0], 1) for form in _JOINTS if (joint := form.search(asked)))
    sides = next((pair for pair in halves if all(map(follow_ups.has_subject, pair))), [])
    return [side.strip() for side in sides]


def _questions_among_others(message: str) -> list[str]:
    """In a message of several sentences, the words of the rest make an answer seem far."""
    said = [one.strip() for one in up_to_each_stop(message[: _QUERY_CHARACTERS + 1]) if one.strip()]
    if len(said) < 2 or len(message) > _QUERY_CHARACTERS:  # a long one is searched for in parts
        return []
    asked = (one for one in said if routing.is_question(one) or routing.is_lookup(one))
    return [routing.subject_of(one) for one in asked if follow_ups.has_subject(one)][-2:]


def _near(turn: Turn, query: str, paths: tuple[str, ...] = ()) -> list[Hit]:
    """Memories are looked for apart, and the prompt has identity and knowledge already."""
    kit = turn.kit
    without = (*RECORDS, AGENDA, INTENTIONS, IDENTITY, KNOWLEDGE, TASKS, kit.vault.inbox)
    filters = Filters(paths, without=without, first_hand=turn.first_hand)
    hits = found_for(
        query, lambda part: kit.index.find(part, filters, _LOOKED_AT, embed_first=False)
    )
    near = _distinct(hit for hit in hits if hit.near)
    places = {hit: sum(one.path == hit.path for one in near[:at]) for at, hit in enumerate(near)}
    return sorted(near, key=lambda hit: places[hit] >= _FROM_ONE_NOTE)[:_PASSAGES]


def _memories(turn: Turn, message: str, shown: Sequence[Utterance]) -> list[Hit]:
    """Episodes stand for the conversations, unless the message asks what was said."""
    of_talk = Query.typed(message).is_about_talk
    folders = (MEMORY, AGENDA, INTENTIONS, *((CONVERSATIONS, JOURNAL) if of_talk else ()))
    filters = Filters(folders, first_hand=turn.first_hand)
    hits = found_for(message, lambda part: turn.kit.recall.find(part, filters, 4 * _MEMORIES))
    keys = {key[:KEY_LENGTH] for key in (turn.key, *(line.key for line in shown))}
    kept = []
    for hit in hits:
        key = found[1][:KEY_LENGTH] if (found := _EXCHANGE_KEY.search(hit.text)) else None
        is_echo = key in keys or hit.text in message
        if hit.near and not (is_echo or _is_planted(hit)) and (of_talk or not _only_asks(hit)):
            kept.append(hit)
    return kept[: 2 * _MEMORIES if of_talk else _MEMORIES]


def _only_asks(hit: Hit) -> bool:
    """The record of a question, without its answer, in which the owner told nothing."""
    said = _QUESTION_EPISODE.search(hit.text)
    return said is not None and not requests.may_hold_one(said[1])


def _is_planted(hit: Hit) -> bool:
    """What a model chose to remember after outside text may be a page's doing.

    It is left for a search to find, or the page could put its words into later prompts.
    """
    told = (f"*({one})*" for one in phrasings("origin.outside"))
    return names.within(hit.path, EPISODES) and any(one in hit.text for one in told)


def _cited(turn: Turn, answers: Iterable[str]) -> list[tuple[Source, NoteBlock]]:
    """The blocks that these answers cite, as far as they are still there."""
    lines = (line for answer in answers for line in answer.partition("\n✓")[0].split("\n"))
    links = [(*link, line) for line in lines for link in _CITATION.findall(line)]
    cited: dict[tuple[Source, NoteBlock], None] = {}
    for name, anchor, line in links[: 2 * _CITED]:
        path = turn.kit.notes.resolve(name)
        if not path or names.is_within(path, (*RECORDS, AGENDA)):
            continue
        if (source := turn.seen.source(path)) and (block := _meant(source, anchor, line)):
            cited[source, block] = None
    return list(cited)


def _meant(source: Source, anchor: str, claim: str) -> NoteBlock | None:
    """A link to a heading or to a whole note means the block that is most like the claim."""
    if anchor.startswith("^"):
        return next((one for one in source.blocks if source.anchor(one) == anchor), None)
    under = [one for one in source.blocks if heading_anchor(one.heading) == anchor]
    said = set(folded_words(_CITATION.sub("", claim)))
    blocks = under if anchor else source.blocks
    return max(blocks, key=lambda one: len(said.intersection(folded_words(one.text))), default=None)


def _around(cited: Iterable[tuple[Source, NoteBlock]]) -> list[Hit]:
    """The block after each of these, and then the block before each, within its section."""
    after: list[Hit] = []
    before: list[Hit] = []
    for source, block in cited:
        at = source.blocks.index(block)
        for hits, beside in ((after, at + 1), (before, at - 1)):
            one = source.blocks[beside] if 0 <= beside < len(source.blocks) else None
            if one and one.heading == block.heading and len(one.text) >= _LEAST_NEIGHBOUR:
                hits.append(_as_hit(source, one))
    return after + before


def _as_hit(source: Source, block: NoteBlock) -> Hit:
    note, text = source.note, at_a_word(block.text, _BLOCK_CHARACTERS)
    lines, title = (block.first_line, block.last_line), note.get("title") or note.stem
    day, outside = note.get("created")[:10], note.holds_outside_text
    return Hit(note.path, *lines, block.heading, text, 0, title, "note", day, outside)


def _in_turns(*lists: Sequence[Hit]) -> list[Hit]:
    return list(filter(None, chain.from_iterable(zip_longest(*lists))))


def _distinct(hits: Iterable[Hit]) -> list[Hit]:
    """A key point that only repeats a sentence leaves its place to that sentence's paragraph."""
    taken: list[tuple[Hit, str]] = []
    for hit in hits:
        words = without_markup(hit.text)
        for at, (other, its_words) in enumerate(taken):
            if other.path == hit.path and (words in its_words or its_words in words):
                taken[at] = max(taken[at], (hit, words), key=lambda pair: len(pair[1]))
                break
        else:
            taken.append((hit, words))
    return [hit for hit, _ in taken]
