"""Tell whether a file in the inbox is one that was processed, and has come back."""

import filecmp
import re
from collections import defaultdict
from functools import cached_property
from pathlib import PurePosixPath

from vaultagent.library.captures.capture import Capture
from vaultagent.library.notes.catalog import Catalog
from vaultagent.vault.disk import cloud
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.files import Vault
from vaultagent.vault.handled import is_same_time


class Processed:
    """What Inbox/Processed holds during one look at the inbox. The folder is listed lazily."""

    def __init__(self, vault: Vault, catalog: Catalog) -> None:
        self._vault = vault
        self._catalog = catalog

    def has_taken(self, path: str, stamp: Stamp, captures: tuple[Capture, ...]) -> bool:
        """Whether this very file was processed, or one like it whose notes are all still there.

        Sending a source again is how the owner asks for a note or a canvas that they deleted. A
        PDF or a recording keeps its time when they do, so for those the time shows nothing.
        """
        twins = self._twins(path, stamp).values()
        same_time = any(is_same_time(twin.mtime_ns, stamp.mtime_ns) for twin in twins)
        if same_time and all(capture.url for capture in captures):
            return True
        return bool(twins and captures) and all(
            self._catalog.find(capture.id) and not capture.extras for capture in captures
        )

    def has_namesake(self, path: str, stamp: Stamp) -> bool:
        """Whether these bytes were put away under this name, which may have got a number."""
        name = re.compile(rf"{re.escape(PurePosixPath(path).stem)}(?: \d+)?")
        return any(name.fullmatch(PurePosixPath(twin).stem) for twin in self._twins(path, stamp))

    def _twins(self, path: str, stamp: Stamp) -> dict[str, Stamp]:
        root, alike = self._vault.root, self._by_size.get(stamp.size, ())
        for other, _ in alike:
            cloud.require(root / other, other)
        return {
            other: twin
            for other, twin in alike
            if filecmp.cmp(root / path, root / other, shallow=False)
        }

    @cached_property
    def _by_size(self) -> dict[int, list[tuple[str, Stamp]]]:
        found = defaultdict(list)
        for path, stamp in self._vault.walk(self._vault.processed).files.items():
            found[stamp.size].append((path, stamp))
        return found
