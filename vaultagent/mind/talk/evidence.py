"""What the engine finds for a message, so that no model has to go and look."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from vaultagent.core.in_turns import in_turns
from vaultagent.core.wording import phrasings
from vaultagent.mind.citing.source import Source, heading_anchor
from vaultagent.mind.messages.conversations import Utterance
from vaultagent.mind.talk import asking, follow_ups, listings, requests, routing
from vaultagent.mind.talk.follow_ups import Earlier
from vaultagent.mind.talk.listings import ListAnswer
from vaultagent.mind.turn import named_notes
from vaultagent.mind.turn.long_queries import found_for
from vaultagent.mind.turn.named_notes import Named
from vaultagent.mind.turn.turn import Turn
from vaultagent.search.filters import Filters
from vaultagent.search.finder import Hit
from vaultagent.search.finding.query import Query
from vaultagent.search.passages import without_markup
from vaultagent.text import stems
from vaultagent.text.cut import at_a_word
from vaultagent.text.sentences import sentences
from vaultagent.text.words import folded_words
from vaultagent.vault import names
from vaultagent.vault.layout import (
    AGENDA,
    AGENT,
    CONVERSATIONS,
    EPISODES,
    IDENTITY,
    INTENTIONS,
    JOURNAL,
    KNOWLEDGE,
    MEMORY,
    READING,
    RECORDS,
    TASKS,
)
from vaultagent.vault.markup.block_ids import NoteBlock
from vaultagent.vault.note import Note
from vaultagent.vault.privacy.derived import KEY_LENGTH

_PASSAGES, _MEMORIES = 8, 3
_LOOKED_AT, _CLOSEST = 16, 2
_FIRST_PERSON = frozenset({"i", "my", "our", "yo", "mi", "mis", "nuestro", "nuestra"})
_FROM_ONE_NOTE = 4  # passages, after which those of other notes go first
_CITED, _FROM_CITED_NOTES, _FEW = 6, 2, 5
_BLOCK_CHARACTERS = 3_000
_LEAST_NEIGHBOUR = 40  # characters
_CITATION = re.compile(
    r"\[\[([^\[\]|#\n]{1,300})(?:#([^\[\]|\n]{1,200}?))?\\?(?:\|[^\[\]\n]*)?\]\]"
)
_EXCHANGE_KEY = re.compile(r"\^[mfrxq]-(\w+)\s*$")
_QUESTION_EPISODE = re.compile(r"\A[^“«]*[“«]([^”»]*)[”»][^“«]* \^q-\w+\s*\Z")


@dataclass(frozen=True)
class Found:
    """Each has the best first."""

    passages: tuple[Hit, ...] = ()  # of sources and notes
    memories: tuple[Hit, ...] = ()
    point: str = ""  # the part of an earlier answer that the message names
    follows: bool = False  # the message goes on from an earlier answer
    named: Named = field(default_factory=Named)  # to be shown whole
    listing: ListAnswer | None = None
    closest: tuple[Hit, ...] = ()  # when nothing is near
    of_the_agent: bool = False  # the message asks about the agent, and no source bears on that


def for_message(
    turn: Turn, message: str, thread: Sequence[Utterance], shown: Sequence[Utterance] = ()
) -> Found:
    """Lines that are `shown` anyway are not recalled. A first-hand turn gets no outside text."""
    named = _named_in(turn, message)
    if turn.about and not asking.compares(message):
        return Found(memories=tuple(_memories(turn, message, shown)), named=named)
    earlier = Earlier() if turn.first_hand else follow_ups.earlier_in(thread)
    follows = bool(earlier.answers) and follow_ups.refers_back(message)
    if not named and (listing := listings.asked_for(turn, message)):
        return Found(listing=listing)
    stands_alone = not (named or follows or Query.typed(message).is_about_talk)
    if stands_alone and asking.is_about_the_agent(message):
        return Found(of_the_agent=True)
    titles = " ".join(f"{note.path} {note.get('title')}" for note in named.notes)
    if named.notes and asking.only_names(message, titles):
        return Found(named=named)
    if not (named or follows) and (meant := _to_sum_up(turn, message)):
        return Found(named=meant)
    point = follow_ups.point_in(earlier, message) if follows else ""
    has_subject = not follows or follow_ups.has_subject(message)
    own = _own(turn, message) if has_subject else []
    if has_subject and not (follows or named):
        own = in_turns(own, _in_owners_notes(turn, message, own))
    if follows:
        earlier = follow_ups.other_than_the_last(thread, message) or earlier
        hits = _going_on(turn, message if has_subject else "", own, earlier, point)
    else:
        more = [] if named else _in_the_last_sources(turn, message, own, earlier)
        hits = [*own[:_FEW], *more, *own[_FEW:]]
    passages = _distinct(hits)[: _FEW if point and not has_subject else _PASSAGES]
    has_sources = bool(passages or named.notes)
    subject = routing.subject_of(message)
    memories = _memories(turn, subject, shown, has_sources) if has_subject else []
    if not (has_sources or memories or follows) and routing.is_question(message):
        return Found(named=named, closest=_closest(turn, subject))
    return Found(tuple(passages), tuple(memories), point, follows, named)


def telling_stems(text: str) -> set[str]:
    return set(stems.stems(folded_words(text), None)) - stems.empty_stems()


def has_all_words(hit: Hit, text: str) -> bool:
    held = set(stems.stems(folded_words(f"{hit.title} {hit.text}"), None))
    return all(not held.isdisjoint(forms) for forms in stems.wanted(text))


def _named_in(turn: Turn, message: str) -> Named:
    """A pasted text chooses no note."""
    kit = turn.kit
    named = Named() if turn.first_hand or turn.outside else named_notes.in_text(kit, message)
    is_meant = turn.about and not turn.first_hand and kit.vault.stamp(turn.about)
    if is_meant and (note := kit.notes.peek(turn.about)):
        return replace(named, notes=(note, *named_notes.without(named, note.path).notes))
    return named


def _to_sum_up(turn: Turn, message: str) -> Named:
    """The note that a request for a summary describes, by part of its title or in translation."""
    words = "" if turn.first_hand or turn.outside else asking.note_to_sum_up(message)
    if not words or asking.compares(message):
        return Named()
    near = _near(turn, words)
    titled = [hit for hit in near if telling_stems(words) <= telling_stems(hit.title)]
    best = titled or (near if len({hit.path for hit in near[:2]}) == 1 and near[1:] else [])
    note = turn.kit.notes.peek(best[0].path) if best else _spelt_like(turn, words)
    return Named((note,)) if note else Named()


def _spelt_like(turn: Turn, name: str) -> Note | None:
    """A name such as "hugonotes" means little to search, and is still much like its translation."""
    notes, words = turn.kit.notes, " ".join(follow_ups.subject_words(name))
    alike = (path for path, title in notes.titles() if asking.is_spelt_like(words, title))
    paths = (path for path in alike if not names.within(path, AGENT) and notes.resolve(path))
    return next(filter(None, map(notes.peek, paths)), None)


def _own(turn: Turn, message: str) -> list[Hit]:
    """What a message's own words find, each side of a comparison or each question in turn."""
    if sides := asking.sides_of(message):
        alike = {one: note.stem for one in sides if (note := _spelt_like(turn, one))}
        sides = [f"{one.strip('¿?')} {alike.get(one, '')}".strip() for one in sides]
        queries = [*sides, ", ".join(sides)]
    else:
        queries = [*asking.questions_among_others(message), routing.subject_of(message)]
    return in_turns(*(_near(turn, one) for one in queries))


def _in_owners_notes(turn: Turn, message: str, found: Sequence[Hit]) -> list[Hit]:
    """A large library crowds out the one short note that has the answer in other words."""
    is_personal = not _FIRST_PERSON.isdisjoint(folded_words(message[: asking.LONGEST]))
    has_one = any(not hit.outside for hit in found)
    if turn.first_hand or has_one or not turn.kit.index.by_meaning or (found and not is_personal):
        return []
    return _near(replace(turn, first_hand=True), routing.subject_of(message))[:_CLOSEST]


def _going_on(turn: Turn, words: str, own: list[Hit], earlier: Earlier, point: str) -> list[Hit]:
    """For a follow-up. `words` are the message, if that names a subject."""
    blocks = _cited(turn, [point] if "[[" in point else earlier.answers)[:_CITED]
    before = without_markup(_CITATION.sub("", point)) or earlier.question
    joint = _near(turn, at_a_word(f"{words} {before}".strip(), asking.LONGEST))
    first, around = [_as_hit(source, block) for source, block in blocks], _around(blocks)
    if words:
        return [*in_turns(joint, own, first), *around]
    return [*first, *in_turns(joint, around)]


def _in_the_last_sources(turn: Turn, message: str, own: list[Hit], earlier: Earlier) -> list[Hit]:
    is_answered = any(has_all_words(hit, message) for hit in own)
    if is_answered or not asking.may_mean_the_last_source(message):
        return []
    paths = {source.path for source, _ in _cited(turn, earlier.answers)}
    paths -= {hit.path for hit in own}
    return _near(turn, message, tuple(sorted(paths)))[:_FROM_CITED_NOTES] if paths else []


def _closest(turn: Turn, query: str) -> tuple[Hit, ...]:
    """Across languages an answer is now and then taken for far, which a model can tell."""
    hits = _hits(turn, query) if turn.kit.index.by_meaning else []
    return tuple(hit for hit in hits[:_CLOSEST] if len(hit.text) >= _LEAST_NEIGHBOUR)


def _hits(turn: Turn, query: str, paths: tuple[str, ...] = ()) -> list[Hit]:
    """Memories are looked for apart, and the prompt has identity and knowledge already."""
    kit = turn.kit
    without = (*RECORDS, AGENDA, INTENTIONS, IDENTITY, KNOWLEDGE, TASKS, kit.vault.inbox)
    filters = Filters(paths, without=without, first_hand=turn.first_hand)
    return found_for(
        query, lambda part: kit.index.find(part, filters, _LOOKED_AT, embed_first=False)
    )


def _near(turn: Turn, query: str, paths: tuple[str, ...] = ()) -> list[Hit]:
    hits = _hits(turn, query, paths)
    near = _distinct(hit for hit in hits if hit.near)
    places = {hit: sum(one.path == hit.path for one in near[:at]) for at, hit in enumerate(near)}
    return sorted(near, key=lambda hit: places[hit] >= _FROM_ONE_NOTE)[:_PASSAGES]


def _memories(
    turn: Turn, message: str, shown: Sequence[Utterance], has_sources: bool = False
) -> list[Hit]:
    """Episodes stand for the conversations, unless the message asks what was said."""
    of_talk = Query.typed(message).is_about_talk
    folders = (MEMORY, AGENDA, INTENTIONS, *((CONVERSATIONS, JOURNAL) if of_talk else ()))
    filters = Filters(folders, first_hand=turn.first_hand)
    # Search takes a record that has all of a question for its echo, and a bare subject is in many.
    query = message if routing.is_question(message.strip("¿? ")) else message.strip("¿? ")
    hits = found_for(query, lambda part: turn.kit.recall.find(part, filters, 4 * _MEMORIES))
    keys = {key[:KEY_LENGTH] for key in (turn.key, *(line.key for line in shown))}
    kept = []
    for hit in hits:
        key = found[1][:KEY_LENGTH] if (found := _EXCHANGE_KEY.search(hit.text)) else None
        is_echo = key in keys or hit.text in message
        adds_nothing = _only_asks(hit) or (has_sources and _is_made_from_sources(hit))
        if hit.near and not (is_echo or _is_planted(hit)) and (of_talk or not adds_nothing):
            kept.append(hit)
    return kept[: 2 * _MEMORIES if of_talk else _MEMORIES]


def _only_asks(hit: Hit) -> bool:
    """The record of a question, without its answer, in which the owner told nothing."""
    said = _QUESTION_EPISODE.search(hit.text)
    return said is not None and not requests.may_hold_one(said[1])


def _is_made_from_sources(hit: Hit) -> bool:
    """An earlier answer or a musing, which beside the sources would only repeat or distort them."""
    is_answer = any(f"*({one})*" in hit.text for one in phrasings("origin.answer"))
    return is_answer or (hit.outside and names.is_within(hit.path, (READING, INTENTIONS)))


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


def _distinct(hits: Iterable[Hit]) -> list[Hit]:
    """Of the hits of several searches, none that is part of another, or a summary made of them."""
    taken: list[tuple[Hit, str]] = []
    for hit in hits:
        words = without_markup(hit.text)
        for at, (other, its_words) in enumerate(taken):
            if other.path == hit.path and (words in its_words or its_words in words):
                taken[at] = max(taken[at], (hit, words), key=lambda pair: len(pair[1]))
                break
        else:
            taken.append((hit, words))

    def is_excerpt(summary: Hit, words: str) -> bool:
        rest = " ".join(its for one, its in taken if one.path == summary.path and one != summary)
        repeated = [sentence in rest for sentence in sentences(words)]
        return 2 * sum(repeated) >= len(repeated)

    summaries = phrasings("heading.summary")
    return [hit for hit, its in taken if not (hit.heading in summaries and is_excerpt(hit, its))]
