"""Stand-ins for the calls with which macOS and Windows swap files, as their manuals describe them.

Each is called through ctypes with its documented signature, so a wrong argument is an error.
"""

import os
from ctypes import CFUNCTYPE, c_char_p, c_int, c_uint, c_void_p, c_wchar_p
from pathlib import Path
from types import SimpleNamespace

from vaultagent.vault.disk import swap


class System:
    """`before` holds what happens just before each call, and `failures` how each call ends."""

    def __init__(self, monkeypatch):
        self.before, self.failures, self.calls = [], [], 0
        monkeypatch.setattr(swap, "sys", SimpleNamespace(platform=self.platform))
        monkeypatch.setattr(swap, "_library", lambda: self)

    def _begin(self):
        self.calls += 1
        if self.before:
            self.before.pop(0)()
        return self.failures.pop(0) if self.failures else None


class MacOS(System):
    platform = "darwin"

    @property
    def renamex_np(self):
        return CFUNCTYPE(c_int, c_char_p, c_char_p, c_uint)(self._rename)

    def _rename(self, one, other, flags):
        """A failure, such as ENOTSUP or ENOENT, affects neither file."""
        if self._begin() or flags != 0x2 or not os.path.lexists(other):
            return -1
        for old, new in [(other, one + b"~"), (one, other), (one + b"~", one)]:
            _move(old, new)
        return 0


class Windows(System):
    platform = "win32"

    def __init__(self, monkeypatch):
        super().__init__(monkeypatch)
        self.midway = []

    @property
    def ReplaceFileW(self):
        return CFUNCTYPE(c_int, *[c_wchar_p] * 3, c_uint, c_void_p, c_void_p)(self._replace)

    def _replace(self, replaced, replacement, backup, flags, exclude, reserved):
        """Of its failures, only ERROR_UNABLE_TO_MOVE_REPLACEMENT_2 leaves a file renamed."""
        failure = self._begin()
        if failure not in (None, "UNABLE_TO_MOVE_REPLACEMENT_2") or not os.path.lexists(replaced):
            return 0
        if flags & ~0x6 or exclude or reserved:
            return 0
        _move(replaced, backup)
        if self.midway:
            self.midway.pop(0)()
        if failure or os.path.lexists(replaced):
            return 0
        _move(replacement, replaced)
        return 1


def _move(old, new):
    Path(os.fsdecode(old)).rename(os.fsdecode(new))
