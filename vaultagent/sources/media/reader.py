"""Audio and video, from a link or a file, as a Document with a transcript and frames."""

import glob
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from vaultagent.core import limits
from vaultagent.core.errors import Failure
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message
from vaultagent.engines.child import Child, yield_to_others
from vaultagent.engines.languages import language_code
from vaultagent.engines.speech import speech_to_text
from vaultagent.engines.speech.types import Cue, SpeechConfig, Transcript
from vaultagent.engines.video import visuals
from vaultagent.sources.document import Document
from vaultagent.sources.formats.audio_video import MEDIA_SUFFIXES
from vaultagent.sources.media import captions
from vaultagent.sources.media.captions import Track
from vaultagent.sources.media.recording import Cookies, ReadOptions, Recording, Sample
from vaultagent.sources.sites.known import refuse_collections
from vaultagent.web.socks_proxy import open_proxy


class MediaReader:
    def __init__(self, allow_hosts: Sequence[str], speech: SpeechConfig, cookies: Cookies) -> None:
        self._allow_hosts = allow_hosts
        self._speech = speech
        self._cookies = cookies

    def link(self, report: Report, url: str, options: ReadOptions, work: Path) -> Document:
        refuse_collections(url)
        work.mkdir(parents=True, exist_ok=True)
        with self._behind_proxy() as (child, port):
            recording = child.call(_download, report, url, port, self._cookies, options, work)
        with Child(limits.MEDIA_STALL_SECONDS) as child:
            return self._read(child, report, recording, options, work)

    def sample(self, url: str) -> Sample:
        """Fetch a link's details, its captions and the start of its sound. Nothing is kept."""
        refuse_collections(url)
        with tempfile.TemporaryDirectory() as work, self._behind_proxy() as (child, port):
            return child.call(_sample, lambda _: None, url, port, self._cookies, Path(work))

    def file(self, report: Report, file: Path, options: ReadOptions, work: Path) -> Document:
        report(Progress("reading"))
        with Child(limits.MEDIA_STALL_SECONDS) as child:
            recording = child.call(_describe, report, file)
            recording = replace(recording, tracks=(*_beside(file), *recording.tracks))
            return self._read(child, report, recording, options, work)

    def words(self, report: Report, file: Path, private: bool) -> str:
        """The words of a spoken message. Someone waits, so this yields to no other work."""
        speech = replace(self._speech, endpoint=None) if private else self._speech
        with Child(limits.MEDIA_STALL_SECONDS) as child, tempfile.TemporaryDirectory() as work:
            cues = _transcribed(child, report, file, speech, Path(work)).cues
        return " ".join(cue.text for cue in cues).strip()

    @contextmanager
    def _behind_proxy(self) -> Iterator[tuple[Child, int]]:
        """A child for yt-dlp, and the port of the guard proxy that it must use."""
        with open_proxy(self._allow_hosts) as proxy, Child(limits.MEDIA_STALL_SECONDS) as child:
            try:
                yield child, proxy.port
            except Failure as failure:
                raise (proxy.failure or failure) from None  # to yt-dlp, a refusal is a proxy error

    def _read(
        self, child: Child, report: Report, recording: Recording, options: ReadOptions, work: Path
    ) -> Document:
        child.call(yield_to_others, report)
        speech = replace(self._speech, endpoint=None) if options.private else self._speech
        cues = _captions(child, report, recording, speech)
        document = recording.about
        if not cues and recording.sound:
            heard = _transcribed(child, report, recording.sound, speech, work)
            cues = heard.cues
            if heard.unheard_tracks:
                remark = Message("remark.unheard_tracks", count=heard.unheard_tracks)
                document = replace(document, remarks=(remark,))
        if recording.picture:
            # Whisper's memory goes back before the pictures are looked at.
            child.close()
            with Child(limits.MEDIA_STALL_SECONDS) as watcher:
                watcher.call(yield_to_others, report)
                wordless = sum(len(cue.text) for cue in cues) < 3 * document.seconds
                seen = watcher.call(
                    visuals.watch, report, recording.picture, options.read_screen, wordless, work
                )
            document = replace(document, seen=seen)
        if cues:
            return replace(document, cues=cues, seconds=max(document.seconds, cues[-1].end))
        remark = Message("remark.no_speech" if recording.sound else "remark.no_audio")
        return replace(document, remarks=(remark, *document.remarks))


def recording_of(caption_file: Path) -> Path | None:
    """Talk.mp4 for Talk.srt or Talk.en.vtt. Of Talk.mp4 and Talk.2.mp4, the longer name wins."""
    first = glob.escape(caption_file.name.partition(".")[0])
    fitting = (
        other
        for other in caption_file.parent.glob(f"{first}.*")
        if other.suffix.lower() in MEDIA_SUFFIXES and caption_file.name.startswith(f"{other.stem}.")
    )
    return max(fitting, key=lambda other: len(other.stem), default=None)


def caption_files(file: Path) -> list[Path]:
    if file.suffix.lower() not in MEDIA_SUFFIXES:
        return []
    return [
        other
        for other in sorted(file.parent.glob(f"{glob.escape(file.stem)}.*"))
        if other.suffix.lower() in captions.SUFFIXES
        and len((recording_of(other) or file).stem) <= len(file.stem)
    ]


def _beside(file: Path) -> list[Track]:
    tracks = []
    for other in caption_files(file):
        # A forced track has only the lines that are in another language.
        if other.stat().st_size <= captions.LIMIT_BYTES and ".forced." not in other.name.lower():
            language = language_code(other.stem[len(file.stem) + 1 :])
            tracks.append(Track(language, captions.parse(other.read_bytes())))
    return [track for track in tracks if track.cues]


def _captions(
    child: Child, report: Report, recording: Recording, speech: SpeechConfig
) -> tuple[Cue, ...]:
    """A track in the spoken language. A translation would pass for what was said, and is not."""
    spoken = recording.spoken
    if not spoken and recording.sound and any(track.language for track in recording.tracks):
        try:
            spoken = child.call(speech_to_text.spoken_language, report, recording.sound, speech)
        except Failure:  # with no model to ask, captions are the only transcript to be had
            spoken = ""
    fitting = (t for t in recording.tracks if not spoken or t.language in (spoken, ""))
    return next((track.cues for track in fitting), ())


def _transcribed(
    child: Child, report: Report, sound: Path, speech: SpeechConfig, work: Path
) -> Transcript:
    try:
        return child.call(speech_to_text.transcribe, report, sound, speech, work)
    except Failure:
        # A GPU whose CUDA libraries are missing fails late, and can take the process with it.
        child.close()
        with Child(limits.MEDIA_STALL_SECONDS) as again:
            if speech.endpoint or not again.call(speech_to_text.has_gpu, report):
                raise
            on_cpu = replace(speech, gpu=False)
            return again.call(speech_to_text.transcribe, report, sound, on_cpu, work)


def _download(
    report: Report, url: str, proxy_port: int, cookies: Cookies, options: ReadOptions, work: Path
) -> Recording:
    from vaultagent.sources.media import ytdlp

    return ytdlp.download(report, url, proxy_port, cookies, options, work)


def _sample(report: Report, url: str, proxy_port: int, cookies: Cookies, work: Path) -> Sample:
    from vaultagent.sources.media import ytdlp

    return ytdlp.sample(report, url, proxy_port, cookies, work)


def _describe(report: Report, file: Path) -> Recording:
    from vaultagent.sources.media import media_file

    return media_file.describe(file)
