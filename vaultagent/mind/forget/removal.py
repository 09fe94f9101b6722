"""`forget`: find a memory in all of the agent's own notes, and take it out of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure
from vaultagent.mind.character import identity
from vaultagent.mind.forget import owners_sentences
from vaultagent.mind.memory import episodes
from vaultagent.mind.memory.episodes import Episode
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.psyche.appraisal import normalised
from vaultagent.text.cut import shortened
from vaultagent.vault import layout, names
from vaultagent.vault.disk import cloud
from vaultagent.vault.files import Vault
from vaultagent.vault.folders.note_folder import short_title
from vaultagent.vault.markup import blocks, properties
from vaultagent.vault.markup.stretches import unescaped
from vaultagent.vault.note import EPISODE_TAG, MADE_FROM, Note
from vaultagent.vault.privacy import forgotten

SHORTEST = 3  # letters

_TELLING_WORDS = 4  # a shorter sentence may stand anywhere
_QUOTED_WORDS = 12  # as many as a digest quotes
_LOGS = (layout.JOURNAL, layout.LOG, layout.REPORTS, layout.QUEUE)
_BY_LINE = (layout.MEMORY, layout.ARCHIVE, layout.KNOWLEDGE, *_LOGS)
_WHOLE = (layout.OUTBOX, layout.PROPOSALS, layout.WORK, layout.MESSAGES, layout.ARRIVALS)
# Here the owner writes too, so only what the agent made is taken out.
_ASKED_FOR = (layout.AGENDA, layout.TASKS, layout.SEEDS)
_SHARED = (*_ASKED_FOR, layout.NOTES, layout.IDENTITY, layout.INTENTIONS)
_AGENTS_NAME = re.compile(r" [0-9a-f]{6}\.md$")
_DATED_LINE = re.compile(r" \^[rx]-[0-9a-f]{8}$")
_SAID = re.compile(r"^> \*\*\d\d:\d\d .*(?:\n>.*)*(?P<id>\n\n\^[a-z]-\w+$)?", re.MULTILINE)
_SAID_AND_GAP = re.compile(rf"({_SAID.pattern})\n{{0,2}}", re.MULTILINE)
_LINE_AND_GAP = re.compile(r"^(.+)(?:\n\n?|\Z)", re.MULTILINE)
_AROUND_WORDS = re.compile(r"\A(?:> \*\*.*?\):|- \d\d:\d\d)| \*\([^()]*\)\*|\^[\w-]+\Z")
_ID = re.compile(r"\^([\w-]+)$")
_WANTED_ID = re.compile(r"(?:.*#)?(?:\^|(?=[a-z]-[0-9a-z]{8}))([\w-]+)(?:\|.*|\]{0,2})")


@dataclass(frozen=True)
class Trace:
    path: str
    text: str  # a line, or an entry of a conversation
    whole: bool = False  # the note goes with it
    key: str = ""  # under which the agent wrote that note


@dataclass(frozen=True)
class Removal:
    wanted: str
    traces: list[Trace]
    left: list[str]  # the other files that hold the words
    marks: list[str]  # of the owner's sentences there, which are no longer to be recalled

    @cached_property
    def _phrases(self) -> list[str]:
        """A note that goes whole may be named after part of the words."""
        texts = (normalised(one.path) if one.whole else _words(one.text) for one in self.traces)
        return [one for one in (normalised(self.wanted), *texts) if len(one) >= SHORTEST]

    def is_in(self, text: str) -> bool:
        return _holds(text, self._phrases)


def plan_removal(kit: Kit, wanted: str) -> Removal:
    vault = unscreened(kit.notes)
    pieces = list(_pieces(vault))
    found = _traces(pieces, wanted)
    phrases = [normalised(wanted), *_openings(found), *_sentences(found)]
    staying = {one for one in pieces if not _is_paragraph(one)} - set(found)
    found = [part for one in found for part in _sparing_additions(kit, one, phrases)]
    found += _sources_listed_for(found, staying)
    staying -= set(found)
    # Another memory with the same words is named, and is still recalled.
    memories = {one.path for one in staying if _holds(one.text, phrases)}
    by_path: dict[str, list[Trace]] = defaultdict(list)
    for piece in (*found, *staying):
        by_path[piece.path].append(piece)
    gone = {one.path for one in found if one.whole}

    def owners_part(note: Note) -> str:
        if note.path == layout.HOME and (block := blocks.find(note.text, "attention")):
            return note.text.replace(block[0], "")
        return _without(by_path[note.path], note) if note.path in by_path else note.text

    owners = owners_sentences.holding(vault, phrases, owners_part)
    owners = {path: marks for path, marks in owners.items() if path not in gone}
    marks = {mark for some in owners.values() for mark in some} - vault.privacy.forgotten_marks()
    return Removal(wanted, found, sorted({*owners, *memories}), sorted(marks))


def _traces(pieces: list[Trace], wanted: str) -> list[Trace]:
    """`wanted` is some words, or a block's id. With an episode goes what was made from it."""
    if by_id := _WANTED_ID.fullmatch(wanted.strip()):
        chosen = {one for one in pieces if _id(one) == by_id[1]}
    else:
        phrase = [normalised(wanted)]
        holding = (one for one in pieces if _holds(_searched(one), phrase))
        chosen = {one for one in holding if not _is_paragraph(one)}
    keys = set(filter(None, map(_key, chosen)))
    chosen |= {one for one in pieces if _key(one) in keys}
    cited, openings = _names(chosen), _openings(chosen)
    # A memory that stays may hold the same words, and a quotation of it is not of this one.
    alike = [one for one in _openings(set(pieces) - chosen) if _holds(one, openings)]

    def is_made_from_it(piece: Trace) -> bool:
        if _is_paragraph(piece) or _episodes_in(piece):
            return False
        if not cited.isdisjoint(_cited_in(piece.text)):
            return True
        return _is_agents(piece) and _holds(piece.text, openings, apart_from=alike)

    chosen |= set(filter(is_made_from_it, pieces))
    chosen |= _copies_of_replies(pieces, chosen)
    return [piece for piece in pieces if piece in chosen]


def _copies_of_replies(pieces: list[Trace], going: set[Trace]) -> set[Trace]:
    """The episode of an answer and the note in which it was kept, neither of which links to it."""
    replies = [one for one in going if names.within(one.path, layout.CONVERSATIONS)]
    replies = [one for one in replies if _is_agents(one)]
    gists = {f"x-{_key(one)}" for one in replies}
    kept = {digest("kept", _id(one)[2:]) for one in replies}
    return {one for one in pieces if one.key in kept or (_id(one) in gists and _episodes_in(one))}


def _sources_listed_for(going: list[Trace], pieces: Iterable[Trace]) -> list[Trace]:
    """The lines that say what a note was made from, which have its name."""
    leads = tuple(f"- [[{one.path.removesuffix('.md')}]] ← " for one in going if one.whole)
    listed = (one for one in pieces if names.within(one.path, layout.SOURCES))
    return sorted((one for one in listed if one.text.startswith(leads)), key=lambda one: one.text)


def remove(kit: Kit, removal: Removal) -> None:
    """Take the traces out of their notes. A second run does what is left."""
    vault = unscreened(kit.notes)
    owners_sentences.stop_recalling(vault, kit.writer, removal.marks)
    for path in dict.fromkeys(trace.path for trace in removal.traces):
        own = [trace for trace in removal.traces if trace.path == path]
        if not (whole := any(trace.whole for trace in own)):
            kit.writer.edit(path, partial(_without, own), "forget")
        note, lasting = vault.read(path), names.within(path, layout.KNOWLEDGE)
        if note and (whole or not (note.text.strip() or lasting)):
            kit.writer.delete(note, "forget")


def scrub_journal(kit: Kit, removal: Removal) -> None:
    touched, cited = {trace.path for trace in removal.traces}, _names(removal.traces)

    def unwanted(path: str, text: str) -> bool:
        # A sleep's plan holds its lines as JSON, in which an accented word would not be found.
        # Home shows the start of a message, which may end in the middle of the words.
        if path in touched or path == layout.HOME or names.within(path, layout.WORK):
            return True
        return removal.is_in(f"{path} {text}") or not cited.isdisjoint(_cited_in(text))

    kit.writer.journal.scrub(unwanted, [trace.text for trace in removal.traces])


def _without(found: list[Trace], note: Note) -> str:
    if any(trace.whole for trace in found):
        return ""
    unwanted, body = {trace.text for trace in found}, note.body
    body = _SAID_AND_GAP.sub(lambda entry: "" if entry[1] in unwanted else entry[0], body)
    body = _LINE_AND_GAP.sub(lambda line: "" if line[1] in unwanted else line[0], body)
    return properties.with_body(note.text, body)


def _pieces(vault: Vault) -> Iterator[Trace]:
    for note in _notes(vault, *_WHOLE):
        yield _whole(note)
    for note in _notes(vault, layout.CONVERSATIONS):
        yield from (Trace(note.path, one[0]) for one in _SAID.finditer(note.body) if one["id"])
    for note in filter(None, [*_notes(vault, *_BY_LINE), vault.read(layout.SAID)]):
        if note.path not in (layout.CURSOR, layout.FORGOTTEN):
            yield from _lines(note)
    for note in _notes(vault, *_SHARED):
        if _was_made_by_agent(note):
            yield _whole(note)
        else:
            for one in _lines(note):
                if _key(one) or _DATED_LINE.search(one.text) or identity.is_sealed(one.text):
                    yield one


def _was_made_by_agent(note: Note) -> bool:
    """A name alone does not tell, since one of the owner's may end in "202611" or "decade"."""
    if note.get("agent_id"):
        return True
    if not _AGENTS_NAME.search(note.path):
        return False
    name = _letters(_AGENTS_NAME.sub("", note.path).rpartition("/")[2])
    texts = (note.body.strip().partition("\n")[0], " ".join(_own_lines(note)))
    titles = (short_title(shortened(unescaped(text), 60)) for text in texts)
    stated = note.get("agent_item") or note.get("agent_time")
    return bool(stated) or name in map(_letters, titles)


def _sparing_additions(kit: Kit, trace: Trace, phrases: list[str]) -> list[Trace]:
    """A longer note in which the owner may have written loses only the lines with the words."""
    shared = trace.whole and names.is_within(trace.path, _SHARED)
    note = unscreened(kit.notes).read(trace.path) if shared else None
    if note is None or len(_own_lines(note)) <= 1 or kit.writer.wrote(note):
        return [trace]
    return [line for line in _lines(note) if _holds(line.text, phrases)]


def _own_lines(note: Note) -> list[str]:
    """A note's lines, without the outcomes and dated lines that the agent has put under them."""
    lines = (one for one in _lines(note) if one.text[0] != ">" and not _ID.search(one.text))
    return [one.text for one in lines]


def _letters(text: str) -> str:
    return normalised(text).replace(" ", "")


def _whole(note: Note) -> Trace:
    said = (note.get(key) for key in ("title", "agent_heard", "agent_quoted", "agent_name"))
    text = "\n".join(filter(None, [*said, note.body.strip()]))
    return Trace(note.path, text, whole=True, key=note.get("agent_id"))


def _lines(note: Note) -> Iterator[Trace]:
    lines = (line for line in note.body.split("\n") if line.strip() and line[:2] != "%%")
    return (Trace(note.path, line) for line in lines)


def _searched(piece: Trace) -> str:
    return f"{forgotten.name_of(piece.path)}\n{piece.text}" if piece.whole else piece.text


def _notes(vault: Vault, *folders: str) -> Iterator[Note]:
    for path in sorted(path for folder in folders for path in vault.walk(folder).files):
        if path.endswith(".md"):
            cloud.require(vault.root / path, path)  # or it would be passed over in silence
        with suppress(Failure):
            if path.endswith(".md") and (note := vault.read(path)):
                yield note


def _id(piece: Trace) -> str:
    found = _ID.search(piece.text)
    return found[1] if found else ""


def _key(piece: Trace) -> str:
    """An exchange and its episode have the same key, of which the episode has ten letters."""
    found = re.match(r"[a-z]-(\w{10})", _id(piece))
    return found[1] if found else ""


def _episodes_in(piece: Trace) -> tuple[Episode, ...]:
    return episodes.of(Note(piece.path, piece.text.encode())) if "/Episodes/" in piece.path else ()


def _names(pieces: Iterable[Trace]) -> set[str]:
    """The ids by which other lines cite these pieces."""
    found = set()
    for piece in pieces:
        found.add(_id(piece))
        found.update(name for one in _episodes_in(piece) for name in episodes.names_of(one))
    return found - {""}


def _cited_in(text: str) -> list[str]:
    return [*re.findall(r"#\^([\w-]+)", text), *" ".join(MADE_FROM.findall(text)).split()]


def _openings(pieces: Iterable[Trace]) -> list[str]:
    """How the episodes in these pieces begin. One word is too little to tell a quotation by."""
    texts = (normalised(one.text).split() for piece in pieces for one in _episodes_in(piece))
    return [" ".join(words[:_QUOTED_WORDS]) for words in texts if words[1:]]


def _sentences(pieces: Iterable[Trace]) -> list[str]:
    """The sentences that the owner dictated, which may have come from a note in the inbox."""
    told = (one.text for piece in pieces for one in _episodes_in(piece) if one.is_owners)
    found = (normalised(sentence) for text in told for sentence in forgotten.sentences_of(text))
    return [sentence for sentence in found if len(sentence.split()) >= _TELLING_WORDS]


def _is_agents(piece: Trace) -> bool:
    if names.within(piece.path, layout.CONVERSATIONS):
        return _id(piece).startswith(("r-", "x-"))
    if names.within(piece.path, layout.KNOWLEDGE) or piece.path == layout.WORKING:
        return identity.is_sealed(piece.text)
    if any(names.within(piece.path, one) for one in (layout.JOURNAL, layout.LESSONS)):
        return bool(_key(piece))
    return not names.is_within(piece.path, (layout.INTENTIONS, layout.AGENDA, layout.TASKS))


def _is_paragraph(piece: Trace) -> bool:
    """Several sentences of the owner's in a knowledge note, of which only they can pick one out."""
    owners = names.within(piece.path, layout.KNOWLEDGE) and not identity.is_sealed(piece.text)
    words = _ID.sub("", MADE_FROM.sub("", piece.text))
    return owners and bool(re.search(r"[^\W\d][.!?;] +[\w¿¡]", words))


def _words(text: str) -> str:
    """What a line says, without the time, the speaker and the marks around that."""
    bare = MADE_FROM.sub("", EPISODE_TAG.sub("", text))
    return normalised(_AROUND_WORDS.sub("", bare))


def _holds(text: str, phrases: list[str], apart_from: Sequence[str] = ()) -> bool:
    words = f" {normalised(re.sub(r'%%.*?%%', '', text))} "
    for other in apart_from:
        words = words if other in phrases else words.replace(f" {other} ", " | ")
    return any(f" {phrase} " in words for phrase in phrases)
