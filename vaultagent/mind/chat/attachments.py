"""Where a file that came by chat is put. Its name follows from the file, so it is put once."""

import mimetypes
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from vaultagent.library.captures.capture import file_id
from vaultagent.library.notes.catalog import Catalog
from vaultagent.mind.chat.arrivals import SavedArrival
from vaultagent.mind.turn.kit import Kit
from vaultagent.sources.registry import FILE_SUFFIXES
from vaultagent.vault import names

_SUFFIXES = {"audio/ogg": ".ogg", "audio/mp4": ".m4a", "audio/x-m4a": ".m4a", "audio/x-wav": ".wav"}
_FALLBACKS = {"voice": ".ogg", "photo": ".jpg", "audio": ".mp3", "video": ".mp4", "file": ".bin"}
# Obsidian would open these as they are, with whatever they hold.
_LIVE_SUFFIXES = (".md", ".markdown", ".canvas", ".base")


@dataclass
class Attachments:
    _kit: Kit
    _catalog: Catalog

    def title(self, saved: SavedArrival) -> str:
        """The sender's name for a message's file, or else its kind and time."""
        kind = self._kit.say(f"attached.{saved.attached or 'forward'}")
        name = saved.name.replace("\\", "/").rpartition("/")[2]
        stem = name[: len(name) - len(_own_suffix(name))]
        sent = self._kit.owner_time.wall(saved.sent)
        return names.safe_name(stem[:80], f"{kind} {sent:%Y-%m-%d %H%M}")

    def store(self, saved: SavedArrival, file: Path) -> tuple[str, str]:
        """Put the file in the vault. Returns its path and, for a source, its id."""
        title, suffix = self.title(saved), _suffix(saved)
        if saved.attached != "voice" and suffix in FILE_SUFFIXES:
            return self._as_source(title, suffix, file)
        vault = self._kit.vault
        folder = vault.spoken if saved.attached == "voice" else vault.attachments
        short = names.short_name(title, 80)
        suffix = f"{suffix}.txt" if suffix in _LIVE_SUFFIXES else suffix
        path = f"{folder}/{short} {saved.key[:8]}{suffix}"
        self._kit.writer.create(path, file, saved.key)
        return path, ""

    def _as_source(self, title: str, suffix: str, file: Path) -> tuple[str, str]:
        source = file_id(file)
        if self._catalog.find(source):  # it needs no second copy
            return "", source
        root, wanted = self._kit.vault.root, f"{self._kit.vault.inbox}/{title}{suffix}"

        def is_own(path: str) -> bool:
            return (root / path).is_file() and file_id(root / path) == source

        return self._kit.writer.create_numbered(wanted, file, source, is_own=is_own), source


def _own_suffix(name: str) -> str:
    suffix = PurePosixPath(name).suffix.lower()
    return suffix if re.fullmatch(r"\.(?=.*[a-z])[a-z0-9]{1,8}", suffix) else ""


def _suffix(saved: SavedArrival) -> str:
    mime, own = saved.mime.partition(";")[0].strip(), _own_suffix(saved.name)
    by_type = _SUFFIXES.get(mime) or mimetypes.guess_extension(mime) or ""
    if saved.attached in ("audio", "video"):
        readable = (one for one in (own, by_type) if one in FILE_SUFFIXES)
        return next(readable, _FALLBACKS[saved.attached])
    suffix = own or by_type or _FALLBACKS.get(saved.attached, ".bin")
    return f"{suffix}.bin" if names.is_scratch(f"a{suffix}") else suffix
