"""One playable file from what a site served, with no new encoding. For child processes only."""

import heapq
from collections.abc import Iterator
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

from vaultagent.engines import container

_MP4_CODECS = {"h264", "hevc", "av1", "aac", "mp3", "ac3", "eac3"}
_WEBM_CODECS = {"vp8", "vp9", "av1", "opus", "vorbis"}
_LONGEST_GAP_SECONDS = 10


def playable(picture: Path, sound: Path | None) -> Path:
    """Sites serve pictures and sound apart, and HLS arrives as MPEG-TS under the name `.mp4`."""
    with ExitStack() as stack:
        pictures = stack.enter_context(container.open_media(picture))
        if sound in (None, picture) and picture.suffix[1:] in pictures.format.extensions:
            return picture
        sources: list[Any] = [container.picture_stream(pictures)]
        if sound:  # opened again if it is the same file, so that each is read at its own pace
            sounds = stack.enter_context(container.open_media(sound))
            sources.append(container.sound_stream(sounds))
        target = picture.with_name(f"kept{_suffix_for(sources)}")
        kept = stack.enter_context(av.open(str(target), "w"))
        copies = [kept.add_stream_from_template(source, opaque=True) for source in sources]
        for packet in heapq.merge(*map(_packets, sources, copies), key=_decoding_time):
            kept.mux(packet)
    return target


def _suffix_for(sources: list[Any]) -> str:
    codecs = {source.codec_context.codec.canonical_name for source in sources}
    if codecs <= _MP4_CODECS:
        return ".mp4"
    return ".webm" if codecs <= _WEBM_CODECS else ".mkv"


def _packets(source: Any, copy: Any) -> Iterator[Any]:
    """A stream's packets, timed from zero. MPEG-TS starts anywhere, and jumps at a splice."""
    may_jump = source.container.format.name == "mpegts"
    shift = -round(Fraction(source.container.start_time or 0, av.time_base) / source.time_base)
    last, step = None, 1
    for packet in source.container.demux(source):
        if not packet.size:
            continue
        if packet.dts is not None:
            if may_jump and last is not None:
                gap = packet.dts + shift - last
                if 0 < gap * source.time_base <= _LONGEST_GAP_SECONDS:
                    step = gap
                else:
                    shift += (packet.duration or step) - gap
            last = packet.dts = packet.dts + shift
        if packet.pts is not None:
            packet.pts += shift
        packet.stream = copy
        yield packet


def _decoding_time(packet: Any) -> float:
    return float((packet.dts or 0) * packet.time_base)
