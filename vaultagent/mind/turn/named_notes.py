"""The notes that a message or a task links to or names, and how they enter its prompt."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import unquote

from vaultagent.core.errors import Failure
from vaultagent.library.captures.find_links import links_in
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.long_queries import found_for
from vaultagent.mind.turn.reading import excerpt, parts, titles
from vaultagent.mind.turn.turn import Turn
from vaultagent.search.filters import Filters
from vaultagent.search.finder import Hit
from vaultagent.text.cut import share_of, shortened
from vaultagent.vault import names
from vaultagent.vault.layout import AGENT, NOTES
from vaultagent.vault.markup import links
from vaultagent.vault.markup.inert import inert_line, link_or_name
from vaultagent.vault.note import TEXT_SUFFIXES, Note

_MOST_NOTES = 40
_MOST_BY_TITLE = 8
_LEAST_ROOM = 700  # characters, in which a note can still say something
_AROUND_A_NOTE = 250
_HITS_A_NOTE = 6
_LISTED = 6  # names in a remark
_ANY_LINK = re.compile(r"\[\[[^\[\]\n]*\]\]|\[[^\[\]\n]*\]\([^()\n]*\)|https?://\S+")
_ANCHOR = re.compile(r"#([^|\\\]>]+?)(?:\\?\||\]\]|>?\)$)")
_NOT_READ = re.compile(r"(?i).*\.(?:png|jpe?g|gif|webp|avif|svg|base|canvas)")


@dataclass(frozen=True)
class Named:
    notes: tuple[Note, ...] = ()
    missing: tuple[str, ...] = ()  # as they were typed. A private note is among them
    anchors: tuple[tuple[str, str], ...] = ()  # a path, and a heading or block that is linked to
    more: tuple[str, ...] = ()  # the paths of notes past the limit

    def __bool__(self) -> bool:
        return bool(self.notes or self.missing)


@dataclass(frozen=True)
class Loaded:
    text: str = ""  # for the model
    remarks: tuple[str, ...] = ()  # for the owner, in safe Markdown: what was cut or not found
    whole: bool = True  # nothing of any note was left out
    paths: tuple[str, ...] = ()


def in_text(kit: Kit, text: str, folder: str = "") -> Named:
    """The notes that a text links to, and then those that it names. `folder` is the text's own."""
    prose = links.without_code(text)
    paths: list[str] = []
    missing, anchors = [], []
    for name, anchor in _links_in(prose, folder):
        if path := _resolved(kit, name):
            paths.append(path)
            anchors += [(path, anchor)] if anchor else []
        elif not _NOT_READ.fullmatch(name):
            missing.append(name)
    with suppress(Failure):  # more links than a note may have, which its capture tells
        paths += filter(None, map(kit.notes.saved_from, links_in(text)))
    paths += _by_title(kit, _ANY_LINK.sub(";", prose))
    paths = [one for one in dict.fromkeys(paths) if one.lower().endswith(TEXT_SUFFIXES)]
    notes = {path: _readable(kit, path) for path in paths[:_MOST_NOTES]}
    missing += [path for path, note in notes.items() if not note and kit.notes.resolve(path)]
    found = tuple(filter(None, notes.values()))
    return Named(found, tuple(dict.fromkeys(missing)), tuple(anchors), tuple(paths[_MOST_NOTES:]))


def shown(turn: Turn, named: Named, about: str, room: int) -> Loaded:
    """The notes in about `room` characters. Only the longest give way, to what bears on `about`."""
    kit = turn.kit
    notes = named.notes[: max(1, room // _LEAST_ROOM)]
    blocks = {note.path: parts.blocks_of(note) for note in notes}
    whole = {path: excerpt.without_echoes(every) for path, every in blocks.items()}
    sizes = {note.path: excerpt.size_of(note, whole[note.path]) for note in notes}
    around = sum(_AROUND_A_NOTE + len(note.path) for note in notes)
    share = share_of(list(sizes.values()), max(0, room - around))
    cut = [path for path, size in sizes.items() if size > share]
    hits = _nearest(kit, cut, about) if cut else []
    texts = []
    for note in notes:
        heading, state = excerpt.heading_of(turn, note), "named_whole"
        if note.path in cut:
            anchors = [anchor for path, anchor in named.anchors if path == note.path]
            every, own = blocks[note.path], [hit for hit in hits if hit.path == note.path]
            linked = [block for anchor in anchors for block in parts.section(every, anchor)]
            if outline := excerpt.outline_line(every, share):
                heading += f"\n{kit.prompt('named_outline', outline=outline)}"
            kept = excerpt.best(note, every, linked, own, about, share - len(outline))
            text = excerpt.shown(turn, note, kept, heading, gap="[…]", compact=True)
            state = "named_cut"
        else:
            text = excerpt.shown(turn, note, whole[note.path], heading, compact=True)
        is_owners = not note.holds_outside_text and not names.within(note.path, AGENT)
        lead = kit.prompt(state, note=kit.prompt("named_own" if is_owners else "named_other"))
        texts.append(f"{lead}\n{text}")
    unseen = [*(note.path for note in named.notes[len(notes) :]), *named.more]
    if unseen:
        texts.append(kit.prompt("named_unseen", count=len(unseen)))
    if named.missing:
        texts.append(kit.prompt("named_missing", names=_listed(map(_quoted, named.missing))))
    remarks = (*_cuts(kit, cut, unseen), *not_found(kit, named))
    return Loaded("\n\n".join(texts), remarks, not cut and not unseen, tuple(blocks))


def not_found(kit: Kit, named: Named) -> list[str]:
    """The remark for the owner on links that lead to nothing readable, if there are any."""
    listed = inert_line(_listed(map(_quoted, named.missing)))
    is_indexing = kit.index.progress and kit.index.progress.stage == "indexing"
    key = "named.unindexed" if is_indexing else "named.missing"
    return [kit.say(key, names=listed)] if listed else []


def without(named: Named, *paths: str) -> Named:
    return replace(named, notes=tuple(note for note in named.notes if note.path not in paths))


def _resolved(kit: Kit, name: str) -> str | None:
    """A link to a file that was dropped in the inbox means the note that was made of it."""
    path = kit.notes.resolve(name)
    if path and not names.within(path, kit.vault.inbox):
        return path
    return kit.notes.made_from(name) or path


def _links_in(prose: str, folder: str) -> list[tuple[str, str]]:
    """The name in each link to a note, and then the headings and blocks that any lead to."""
    found = [(name, "") for name in links.targets_in(prose, folder)]
    for link in _ANY_LINK.findall(prose):
        if anchor := _ANCHOR.search(link):
            found += [(name, unquote(anchor[1])) for name in links.targets_in(link, folder)]
    return found


def _by_title(kit: Kit, text: str) -> list[str]:
    """The agent's records and what lies in the inbox have titles that nobody means."""

    def may_be_meant(path: str) -> bool:
        is_machinery = names.is_within(path, (AGENT, kit.vault.inbox))
        return names.within(path, NOTES) or not is_machinery

    found: dict[str, None] = {}
    for paths in titles.named_in(text, kit.notes.titles()):
        meant = sorted(filter(may_be_meant, paths), key=lambda path: names.within(path, AGENT))
        if path := next(filter(None, map(kit.notes.resolve, meant)), None):
            found[path] = None
        if len(found) == _MOST_BY_TITLE:
            break
    return list(found)


def _readable(kit: Kit, path: str) -> Note | None:
    with suppress(Failure, OSError):
        return kit.notes.peek(path)
    return None


def _nearest(kit: Kit, paths: Sequence[str], about: str) -> list[Hit]:
    """The links in a request would only lead back to the notes' own titles."""
    filters, limit = Filters(tuple(paths)), _HITS_A_NOTE * len(paths)
    find = partial(kit.index.find, filters=filters, limit=limit, embed_first=False)
    return found_for(" ".join(_ANY_LINK.sub(" ", about).split()), find)


def _cuts(kit: Kit, cut: Sequence[str], unseen: Sequence[str]) -> Iterator[str]:
    if cut:
        yield kit.say("named.cut", links=_listed(map(link_or_name, cut)))
    if unseen:
        yield kit.say("overlong.unseen", links=_listed(map(link_or_name, unseen)))


def _quoted(name: str) -> str:
    return f"“{shortened(name, 100)}”"


def _listed(items: Iterable[str]) -> str:
    every = list(items)
    return ", ".join(every[:_LISTED]) + (f" (+{len(every) - _LISTED})" if every[_LISTED:] else "")
