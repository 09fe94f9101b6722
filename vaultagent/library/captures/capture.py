"""A capture is one source that the owner sent, with what they said about it."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from vaultagent.core import limits
from vaultagent.core.cache import digest
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.library.captures.find_links import fits_each, has_written_link, links_in
from vaultagent.library.captures.link_lists import is_document
from vaultagent.library.notes import own_properties
from vaultagent.sources.formats.clipping import is_clipping
from vaultagent.sources.media import captions
from vaultagent.sources.registry import FILE_SUFFIXES
from vaultagent.vault.markup.inert import contained
from vaultagent.vault.markup.properties import texts_of
from vaultagent.vault.note import Note, read_note
from vaultagent.web import urls
from vaultagent.web.urls import link_id

NOTE_SUFFIXES = (".md", ".txt", ".markdown")
Extra = Literal["canvas", "story"]
EXTRAS: tuple[Extra, ...] = ("canvas", "story")
_SOURCE_PROPERTIES = ("source", "url", "source_url", "link", "fuente", "enlace")
_SAMPLE_BYTES = 1 << 20
_SAMPLES = 32


@dataclass(frozen=True)
class Capture:
    """A link has a `url`, a dropped file has a `file`, and a clipping has both."""

    id: str
    url: str = ""
    file: str = ""
    words: str = ""
    extras: tuple[Extra, ...] = ()
    private: bool = False
    properties: str = ""  # the owner's own on the dropped note, as YAML
    version: str = ""  # tells two clippings of one link apart


Captures = tuple[Capture, ...]


@dataclass(frozen=True)
class InboxFile:
    captures: Captures = ()
    problem: Message | None = None
    message: str = ""  # a note with no link is said to the agent


def extras_in(note: Note) -> tuple[Extra, ...]:
    return tuple(extra for extra in EXTRAS if note.ticked(extra))


def link_capture(url: str, words: str = "") -> Capture:
    return Capture(link_id(url), urls.clean(url), words=contained(words.strip()).strip())


def file_id(file: Path) -> str:
    """An id from a file's content. A large file is sampled, so that no film holds up the inbox."""
    size = file.stat().st_size
    sha256 = hashlib.sha256(str(size).encode())
    step = max(_SAMPLE_BYTES, size // _SAMPLES)
    with file.open("rb") as stream:
        for start in [*range(0, size, step), max(0, size - _SAMPLE_BYTES)]:
            stream.seek(start)
            sha256.update(stream.read(_SAMPLE_BYTES))
    return sha256.hexdigest()[:16]


def captures_of(file: Path, path: str, in_private_folder: bool = False) -> InboxFile:
    """What a file holds, were it at `path` in the vault."""
    suffix = file.suffix.lower()
    if suffix in FILE_SUFFIXES:
        return InboxFile((Capture(file_id(file), file=path),))
    if suffix in captions.SUFFIXES:  # read with its recording, which may still be on its way
        usable = file.stat().st_size <= captions.LIMIT_BYTES and captions.parse(file.read_bytes())
        return InboxFile(problem=None if usable else Message("file.captions_unread"))
    if suffix not in NOTE_SUFFIXES:
        raise NeedsOwner(Message("file.unsupported"))
    note = read_note(file, path)
    if "\0" in note.text:
        raise NeedsOwner(Message("file.binary"))
    problem = Message("note.bad_properties", reason=note.problem) if note.problem else None
    captures = _in_note(note, markdown=suffix != ".txt")
    private = note.is_marked_private
    if (private or in_private_folder) and not has_written_link(note.text):
        captures = ()  # nothing private goes out on a guess
    held = captures or problem or note.is_outside or note.ticked("draft") or private
    message = "" if held else note.body.strip()
    if len(message) > limits.MESSAGE_CHARACTERS:
        return InboxFile(problem=Message("talk.too_long", limit=limits.MESSAGE_CHARACTERS))
    own = _own_properties(note, captures) if captures else ""
    if len(own) > own_properties.MOST_CHARACTERS:
        own, problem = "", Message("note.properties_too_long", limit=own_properties.MOST_CHARACTERS)
    extras = extras_in(note)
    asked = (replace(one, extras=extras, private=private, properties=own) for one in captures)
    return InboxFile(tuple(asked), problem, message)


def _own_properties(note: Note, captures: Captures) -> str:
    """An author or a date is left out where the text is read for it, or it may be any link's."""
    is_one_link = len(captures) == 1 and not captures[0].file
    named = ((key.lower(), note.get(key)) for key in note.properties)
    without = [name for name, text in named if name in _SOURCE_PROPERTIES and links_in(text)]
    if not is_one_link:
        without += own_properties.ABOUT_THE_SOURCE
    return own_properties.of_dropped(note, without)


def _sources_of(note: Note) -> list[str]:
    """The links in the first of the usual properties that has any."""
    for name in _SOURCE_PROPERTIES:
        values = [value for key, value in note.properties.items() if key.lower() == name]
        if sources := [url for text in texts_of(values) for url in links_in(text)]:
            return list(dict.fromkeys(sources))
    return []


def _in_note(note: Note, markdown: bool) -> Captures:
    sources = _sources_of(note)
    if (len(sources) == 1 and is_clipping(note)) or is_document(note.body, markdown):
        version = digest(note.body.strip())
        if sources:
            return (Capture(link_id(sources[0]), sources[0], note.path, version=version),)
        return (Capture(version, file=note.path),)
    in_body = links_in(note.body, indented_code=markdown)
    remarked = sources if fits_each(note.body, len(sources)) else sources[:1]
    in_properties = dict.fromkeys(sources, "") | dict.fromkeys(remarked, note.body)
    found: dict[str, Capture] = {}
    for url, words in [*in_body.items(), *in_properties.items()]:
        capture = link_capture(url, words)
        if (earlier := found.get(capture.id)) and url in in_body:
            more = "" if capture.words in earlier.words or url in sources else capture.words
            capture = link_capture(earlier.url, f"{earlier.words}\n\n{more}")
        found[capture.id] = capture
    return tuple(found.values())
