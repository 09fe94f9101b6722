"""Open an audio or video file with PyAV. For child processes only."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from vaultagent.core import limits
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message

# Playlist formats are left out: a text file named clip.mp4 could make FFmpeg fetch addresses.
_FORMATS = "aac,ac3,aiff,amr,asf,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav,wv"
# PyAV 19, which needs Python 3.12, always keeps a tag's bad bytes as surrogates, and has no option
# for it. Earlier versions refuse the whole file unless they are told to do the same.
_KEEP_BAD_BYTES: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"} if int(av.__version__.split(".")[0]) < 19 else {}
)


@contextmanager
def open_media(file: Path) -> Iterator[InputContainer]:
    options = {"format_whitelist": _FORMATS, "protocol_whitelist": "file"}
    try:
        with av.open(f"file:{file}", options=options, **_KEEP_BAD_BYTES) as container:
            yield container
    except av.FFmpegError as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOENT, errno.EACCES):
            raise
        raise NeedsOwner(Message("media.unreadable", reason=error.strerror)) from error


def readable(tag: str) -> str:
    """A tag's text, in which each byte that is not UTF-8 has become a replacement character."""
    return tag.encode(errors="surrogateescape").decode(errors="replace")


def check_length(seconds: float) -> None:
    if seconds > limits.MEDIA_HOURS * 3600:
        hours = f"{seconds / 3600:.1f}"
        raise NeedsOwner(Message("media.too_long", hours=hours, limit=limits.MEDIA_HOURS))


def length_of(container: InputContainer) -> float:
    return (container.duration or 0) / av.time_base


def picture_stream(container: InputContainer) -> av.VideoStream | None:
    """The largest moving picture. An album cover is not one."""
    still = av.stream.Disposition.attached_pic
    streams = [stream for stream in container.streams.video if not stream.disposition & still]
    decodable = [stream for stream in streams if stream.codec_context]
    return max(decodable, key=lambda stream: stream.codec_context.height, default=None)


def sound_streams(container: InputContainer) -> list[av.AudioStream]:
    """The default track comes first, and any that is marked as a dub last."""
    streams = [stream for stream in container.streams.audio if stream.codec_context]
    dub, default = av.stream.Disposition.dub, av.stream.Disposition.default
    return sorted(
        streams, key=lambda one: (bool(one.disposition & dub), not one.disposition & default)
    )


def sound_stream(container: InputContainer) -> av.AudioStream | None:
    return next(iter(sound_streams(container)), None)
