"""What a media file holds besides sound and pictures. For child processes only."""

from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.engines import container
from vaultagent.engines.languages import language_code
from vaultagent.engines.speech.types import Cue
from vaultagent.sources.document import Document, Marker
from vaultagent.sources.media import captions
from vaultagent.sources.media.captions import Track
from vaultagent.sources.media.recording import Recording


def describe(file: Path) -> Recording:
    with container.open_media(file) as media:
        picture, sound = container.picture_stream(media), container.sound_stream(media)
        if not picture and not sound:
            raise NeedsOwner(Message("media.none"))
        container.check_length(container.length_of(media))
        # Ogg keeps its tags on the stream.
        tags = {**(sound.metadata if sound and not picture else {}), **media.metadata}
        tags = {name.lower(): container.readable(value).strip() for name, value in tags.items()}
        about = Document(
            "video" if picture else "audio",
            title=tags.get("title", ""),
            authors=tuple(filter(None, [tags.get("artist") or tags.get("author")])),
            published=tags.get("date", ""),
            markers=tuple(map(_marker, media.chapters())),
            seconds=container.length_of(media),
        )
        return Recording(about, file if picture else None, file if sound else None, _tracks(media))


def _marker(chapter: Any) -> Marker:
    start = float(chapter["start"] * (chapter["time_base"] or 0))
    return Marker(start, container.readable(chapter["metadata"].get("title", "")))


def _tracks(media: InputContainer) -> tuple[Track, ...]:
    """A forced track has only the lines in another language, so it is no transcript."""
    forced = av.stream.Disposition.forced
    streams = [s for s in media.streams.subtitles if s.codec_context and not s.disposition & forced]
    cues: dict[int, list[Cue]] = {stream.index: [] for stream in streams}
    for packet in media.demux(streams) if streams else ():
        if packet.pts is None or not packet.size:
            continue
        try:
            subtitles: list[Any] = list(packet.decode())
        except av.InvalidDataError:
            continue
        lines = [getattr(one, "dialogue", b"").decode(errors="replace") for one in subtitles]
        start, length = packet.pts * packet.time_base, (packet.duration or 0) * packet.time_base
        cues[packet.stream.index].append(Cue(float(start), float(start + length), "\n".join(lines)))
    tracks = (
        Track(language_code(stream.language or ""), captions.cleaned(cues[stream.index]))
        for stream in streams
    )
    return tuple(track for track in tracks if track.cues)
