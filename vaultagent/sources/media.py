"""Audio and video, from a link or a file, as a Document with a transcript."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vaultagent.core import limits
from vaultagent.core.errors import Failure, NeedsOwner
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message
from vaultagent.engines import speech
from vaultagent.engines.child import Child
from vaultagent.sources.document import Document, Marker
from vaultagent.sources.media_links import refuse_collections
from vaultagent.web.gate import open_gate


class NoMedia(NeedsOwner):
    """yt-dlp found nothing to play, though the page may still have an article."""


@dataclass(frozen=True)
class Download:
    about: Document
    sound: Path


def read_link(
    report: Report, url: str, allow_hosts: Sequence[str], listener: speech.Listener, work: Path
) -> Document:
    refuse_collections(url)
    work.mkdir(parents=True, exist_ok=True)
    with open_gate(allow_hosts) as gate, Child(limits.MEDIA_STALL_SECONDS) as child:
        try:
            download = child.call(_download, report, url, gate.port, work)
        except Failure as failure:
            raise (gate.failure or failure) from None  # to yt-dlp, a refusal is a proxy error
    heard = read_file(report, download.sound, listener, work)
    about = download.about
    return replace(
        heard,
        kind="video" if "video" in (about.kind, heard.kind) else "audio",
        title=about.title or heard.title,
        authors=about.authors or heard.authors,
        published=about.published or heard.published,
        description=about.description,
        also_at=about.also_at,
        markers=about.markers or heard.markers,
    )


def read_file(report: Report, file: Path, listener: speech.Listener, work: Path) -> Document:
    report(Progress("reading"))
    with Child(limits.MEDIA_STALL_SECONDS) as child:
        about = child.call(_describe, report, file)
        if about.remark:
            return about
        transcript = child.call(speech.transcribe, report, file, listener, work)
    if not transcript.cues:
        return replace(about, remark=Message("remark.no_speech"))
    return replace(about, cues=transcript.cues, seconds=max(about.seconds, transcript.cues[-1].end))


def _download(report: Report, url: str, gate_port: int, work: Path) -> Download:
    from vaultagent.sources import ytdlp

    return ytdlp.download(report, url, gate_port, work)


def _describe(report: Report, file: Path) -> Document:
    from vaultagent.engines import container

    with container.open_media(file) as media:
        picture, sound = container.picture_stream(media), container.sound_stream(media)
        if not picture and not sound:
            raise NeedsOwner(Message("media.none"))
        container.check_length(container.length_of(media))
        # Ogg keeps its tags on the stream.
        tags = {**(sound.metadata if sound and not picture else {}), **media.metadata}
        tags = {name.lower(): value.strip() for name, value in tags.items()}
        return Document(
            "video" if picture else "audio",
            title=tags.get("title", ""),
            authors=tuple(filter(None, [tags.get("artist") or tags.get("author")])),
            published=tags.get("date", ""),
            markers=tuple(
                Marker(
                    float(part["start"] * (part["time_base"] or 0)),
                    part["metadata"].get("title", ""),
                )
                for part in media.chapters()
            ),
            seconds=container.length_of(media),
            remark=None if sound else Message("remark.no_audio"),
        )
