"""Audio or video on this machine, before it is transcribed."""

from dataclasses import dataclass
from pathlib import Path

from vaultagent.core.errors import NeedsOwner
from vaultagent.sources.document import Document
from vaultagent.sources.media.captions import Track


class NoMedia(NeedsOwner):
    """yt-dlp found nothing to play, though the page may still have an article."""


@dataclass(frozen=True)
class Recording:
    about: Document
    picture: Path | None = None
    sound: Path | None = None
    tracks: tuple[Track, ...] = ()
    spoken: str = ""  # the language, if the site states it


@dataclass(frozen=True)
class Sample:
    """What a small trial of a link found."""

    title: str
    seconds: float
    language: str  # empty if the site does not state it
    caption_lines: int
    has_sound: bool


@dataclass(frozen=True)
class Cookies:
    """The owner's login to video sites, which config.toml must name."""

    file: str = ""
    browser: str = ""


@dataclass(frozen=True)
class ReadOptions:
    """What the owner's settings ask of one recording."""

    private: bool = False
    read_screen: bool = True
    keep_video: bool = False
