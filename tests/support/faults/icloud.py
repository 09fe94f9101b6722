"""iCloud Drive as macOS shows it: an evicted file keeps its name, size and time, and is flagged.

Opening one, or listing an evicted folder, downloads it. That lasts for as long as the Mac is
offline.
"""

import errno
import io
import os
import threading
from contextlib import contextmanager
from pathlib import Path

SF_DATALESS = 0x40000000


class _With:
    def __init__(self, real, **more):
        self._real = real
        self.__dict__.update(more)

    def __getattr__(self, name):
        return getattr(self._real, name)


class ICloud:
    def __init__(self, monkeypatch):
        self.evicted = set()
        self.blocked = []  # what the test's own thread, which runs the loop, would have hung on
        self.online = threading.Event()
        self.failures = 0
        stat, scandir, opener = os.stat, os.scandir, io.open

        def flagged(path, **options):
            status = stat(path, **options)
            return _With(status, st_flags=SF_DATALESS) if self._has(path) else status

        def entry_for(entry):
            is_evicted = self._has(entry.path)
            return _With(entry, stat=lambda **_: flagged(entry.path)) if is_evicted else entry

        @contextmanager
        def scanning(path):
            self._download(path)
            with scandir(path) as entries:
                yield map(entry_for, entries)

        def scanned(path="."):
            is_near = any(str(path) in (one, str(Path(one).parent)) for one in list(self.evicted))
            return scanning(path) if is_near else scandir(path)

        def opened(path, *arguments, **options):
            self._download(path)
            return opener(path, *arguments, **options)

        monkeypatch.setattr(os, "stat", flagged)
        monkeypatch.setattr(os, "scandir", scanned)
        monkeypatch.setattr(io, "open", opened)
        monkeypatch.setattr("builtins.open", opened)

    def evict(self, *files):
        self.evicted.update(map(str, files))

    def _has(self, path):
        return str(path) in self.evicted

    def _download(self, path):
        if not self._has(path):
            return
        if threading.current_thread() is threading.main_thread():
            self.blocked.append(str(path))
            raise OSError(errno.EDEADLK, os.strerror(errno.EDEADLK))
        self.online.wait()
        if self.failures:
            self.failures -= 1
            raise OSError(errno.ETIMEDOUT, os.strerror(errno.ETIMEDOUT))
        self.evicted.discard(str(path))
