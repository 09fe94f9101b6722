"""The record that describes a file format. sources/registry.py lists the formats."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from vaultagent.core import limits
from vaultagent.core.progress import Report
from vaultagent.sources.document import Document, Page
from vaultagent.sources.sites.site import Extractor


@dataclass(frozen=True)
class Origin:
    """Where a file was downloaded from. A dropped file's origin is empty."""

    url: str = ""
    content_type: str | None = None  # the header, which may name a charset
    extractor: Extractor | None = None  # of the site at `url`


@dataclass(frozen=True)
class Clues:
    """What is known of a download before its body is read."""

    head: bytes  # the first kilobyte or more
    media_type: str
    path: str  # of the URL, in lower case


@dataclass(frozen=True)
class Format:
    # None for recordings, which MediaReader downloads and reads in several steps.
    read: Callable[[Report, Path, Origin], Document | Page] | None
    suffixes: tuple[str, ...] = ()  # in lower case; these alone decide for a dropped file

    # A download is known by these three, in this order. The first two are regular expressions.
    signature: bytes = b""  # matches at the start of the file
    media_types: str = ""
    guess: Callable[[Clues], bool] | None = None  # by default, the URL ends in one of `suffixes`

    most_bytes: int = limits.PAGE_BYTES
    download_seconds: float = 0  # for large files: time beyond a page's, with progress shown
    lane: Literal["pages", "media"] = "pages"  # of a dropped file; "media" is for slow work
    # A reader that imports a heavy library does so inside `read`, and runs in a child process.
    runs_in: Literal["own child", "warm child", "resident"] = "own child"
