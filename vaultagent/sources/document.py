"""What every source becomes. All of its text is outside text, not yet inert."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.engines.speech.types import Cue
from vaultagent.engines.video.types import Visuals

Kind = Literal["article", "video", "audio", "pdf"]


@dataclass(frozen=True)
class Marker:
    """The start of a chapter. The title is empty unless the source gave one."""

    start: float
    title: str = ""


@dataclass(frozen=True)
class Document:
    kind: Kind
    title: str = ""
    authors: tuple[str, ...] = ()
    published: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()  # only the owner's own, from a clipping
    also_at: tuple[str, ...] = ()  # other links that lead to this same source
    saved_from: str = ""  # the link that a saved page gives as its own, which may be untrue
    remark: Message | None = None  # what the owner should know, such as "no speech"

    content: str = ""  # an article, as Markdown

    pages: tuple[str, ...] = ()  # a PDF's plain text
    original: Path | None = None  # the PDF itself, or a video that is to be kept

    cues: tuple[Cue, ...] = ()
    markers: tuple[Marker, ...] = ()
    seconds: float = 0
    seen: Visuals = field(default_factory=Visuals)


class IsMedia(Exception):
    """The link turned out to be audio or video, which is read apart from pages."""


@dataclass(frozen=True)
class Page:
    article: Document | None = None
    lack: Message | None = None  # why there is no article
    mainly_media: bool = False
    forwards_to: str = ""  # by <meta http-equiv="refresh">

    def document(self) -> Document:
        if self.article is None:
            raise NeedsOwner(self.lack or Message("page.empty"))
        return self.article
