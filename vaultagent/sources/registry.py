"""The table of formats, and which of them a file or a download is."""

import re

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.sources.format import Clues, Format
from vaultagent.sources.formats import audio_video, clipping, notebook, pdf, plain_text, web_page

# Among formats with equal evidence the first wins. Plain text fits almost anything, so it is last.
FORMATS: tuple[Format, ...] = (
    clipping.MARKDOWN,
    web_page.FORMAT,
    audio_video.FORMAT,
    pdf.FORMAT,
    notebook.FORMAT,
    plain_text.FORMAT,
)
FILE_SUFFIXES = tuple(suffix for one in FORMATS for suffix in one.suffixes)


def format_of_file(name: str) -> Format | None:
    return next((one for one in FORMATS if name.lower().endswith(one.suffixes)), None)


def format_of_download(clues: Clues, on_media_site: bool = False) -> Format:
    """Servers often mislabel files, so the first bytes count for more than the media type."""
    for one in FORMATS:
        if one.signature and re.match(one.signature, clues.head, re.DOTALL):
            return one
    if on_media_site:
        return audio_video.FORMAT
    for one in FORMATS:
        if one.media_types and re.fullmatch(one.media_types, clues.media_type):
            return one
    for one in FORMATS:
        if one.guess(clues) if one.guess else clues.path.endswith(one.suffixes):
            return one
    raise NeedsOwner(Message("page.unsupported", kind=clues.media_type[:60] or "?"))
