"""The canvas and the story that stand beside a note. Both are made from the note alone."""

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath

from vaultagent.core.errors import Failure
from vaultagent.library.captures.capture import Extra
from vaultagent.library.notes import headings
from vaultagent.library.views import source_canvas, story
from vaultagent.vault import names
from vaultagent.vault.files import Vault
from vaultagent.vault.markup import block_ids
from vaultagent.vault.note import Note
from vaultagent.vault.writer import Edit, Writer

SUFFIXES: dict[Extra, str] = {"canvas": ".canvas", "story": ".html"}


def path_of(note_path: str, extra: Extra) -> str:
    return str(PurePosixPath(note_path).with_suffix(SUFFIXES[extra]))


class ViewFiles:
    def __init__(self, vault: Vault, writer: Writer) -> None:
        self._vault = vault
        self._writer = writer

    def add(self, note: Note, source_id: str, extras: Collection[Extra]) -> None:
        """Make these views. One that exists is made again only if nobody has changed it."""
        self._remake(note, source_id, lambda file, _: self._writer.wrote(file), extras)
        for extra in extras:
            path = path_of(note.path, extra)
            if not self._vault.stamp(path):
                self._writer.create(path, self._made(note, source_id, extra), source_id)

    def renew(self, note: Note, source_id: str) -> None:
        """Remake the views that an earlier note of this name left, if nobody changed them."""
        self._remake(note, source_id, lambda file, _: self._writer.wrote(file))

    def revise(self, path: str, change: Edit, source_id: str, job: str = "") -> None:
        """Change a note, and with it what was made from it."""
        with self._writer.turn():
            if old := self._vault.read(path):
                untouched = partial(self._is_untouched, old, source_id)
                self._remake(Note.of(path, change(old)), source_id, untouched)
                self._writer.edit(path, change, job or source_id)

    def _is_untouched(self, note: Note, source_id: str, file: Note, extra: Extra) -> bool:
        """The journal also knows a view that was made in another layout, or from an older text."""
        return _same(file.text, self._made(note, source_id, extra)) or self._writer.wrote(file)

    def _remake(
        self,
        note: Note,
        source_id: str,
        untouched: Callable[[Note, Extra], bool],
        extras: Collection[Extra] = tuple(SUFFIXES),
    ) -> None:
        for extra in extras:

            def change(file: Note, extra: Extra = extra) -> str:
                return self._made(note, source_id, extra) if untouched(file, extra) else file.text

            with suppress(Failure):  # too large to read, or a link to elsewhere: left as it is
                self._writer.edit(path_of(note.path, extra), change, source_id)

    def _made(self, note: Note, source_id: str, extra: Extra) -> str:
        note = note.with_text(block_ids.without_given(note.text))
        language = headings.language_of(note.body, self._vault.settings.language)
        if extra == "canvas":
            return source_canvas.draw(note, source_id, language)
        return story.render(note, self._jpeg, language)

    def _jpeg(self, path: str) -> bytes | None:
        if not names.within(path, self._vault.attachments) or ".." in path.split("/"):
            return None
        file = self._vault.read(path)
        return file.raw if file and file.raw.startswith(b"\xff\xd8") else None


def _same(one: str, other: str) -> bool:
    """Obsidian may save a canvas again in its own layout without anything having moved."""
    with suppress(ValueError):
        return bool(json.loads(one) == json.loads(other))
    return one == other
