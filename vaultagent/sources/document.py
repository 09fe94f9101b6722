"""What every source becomes. All of its text is outside text, not yet inert."""

from dataclasses import dataclass, field
from pathlib import Path

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.source_kinds import Layout, source_kind
from vaultagent.core.wording import Message
from vaultagent.engines.speech.types import Cue
from vaultagent.engines.video.types import Visuals


@dataclass(frozen=True)
class Marker:
    """The start of a chapter. The title is empty unless the source gave one."""

    start: float
    title: str = ""


@dataclass(frozen=True)
class Document:
    kind: str  # a key of SOURCE_KINDS, and the note's `agent_kind`
    title: str = ""
    authors: tuple[str, ...] = ()
    published: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()  # only the owner's own, from a clipping
    also_at: tuple[str, ...] = ()  # other links that lead to this same source
    stand_in: str = ""  # a short page that the link was redirected to, which may not be its own
    saved_from: str = ""  # the link that a saved page gives as its own, which may be untrue
    abstract: str = ""  # a paper's own summary, as plain text
    remarks: tuple[Message, ...] = ()  # what the note lacks, said at its top, such as "no speech"

    original: Path | None = None  # a file to keep with the note, such as the PDF itself

    content: str = ""  # the text layout: Markdown
    clipped: bool = False  # the owner dropped `content`, so its highlights and wikilinks are theirs

    pages: tuple[str, ...] = ()  # the pages layout: Markdown, each page linked into `original`

    cues: tuple[Cue, ...] = ()  # the timed layout, with the fields below
    markers: tuple[Marker, ...] = ()
    seconds: float = 0
    seen: Visuals = field(default_factory=Visuals)

    @property
    def layout(self) -> Layout:
        return source_kind(self.kind).layout


class IsMedia(Exception):
    """The link turned out to be audio or video, which is read apart from pages."""


@dataclass(frozen=True)
class NextPage:
    url: str
    number: int
    is_certain: bool  # its address says that it is a page of the same source

    @property
    def starts_a_series(self) -> bool:
        """A "next" from "/comic/4" to "/comic/5" is a page's only after a first page."""
        return self.is_certain or self.number == 2


@dataclass(frozen=True)
class Page:
    """What a fetched address held, which may be less than a Document."""

    article: Document | None = None
    lack: Message | None = None  # why there is no article
    mainly_media: bool = False
    forwards_to: str = ""  # by a refresh, a script or a "you are leaving" notice
    next_page: NextPage | None = None

    def document(self) -> Document:
        if self.article is None:
            raise NeedsOwner(self.lack or Message("page.empty"))
        return self.article
