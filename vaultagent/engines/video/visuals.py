"""What a video shows: its frames and the text on them. `watch` runs in a child process."""

import io
from pathlib import Path

from vaultagent.core.progress import Progress, Report
from vaultagent.engines.video.types import Frame, Screen, Visuals

_SKIMMED_UP_TO = 180  # seconds
_MOST_SKIMS = 30
_SKIM_SECONDS = 1.9


def watch(report: Report, file: Path, read_text: bool, wordless: bool, work: Path) -> Visuals:
    """In a short, `wordless` clip the captions carry the message, so its footage is read too."""
    from PIL import Image

    from vaultagent.engines import container
    from vaultagent.engines.video import ocr, sampling, scenes

    reader = ocr.ScreenReader() if read_text and ocr.available() else None
    screens = []
    with container.open_media(file) as media:
        stream = container.picture_stream(media)
        if stream is None:
            return Visuals()
        seconds = container.length_of(media)
        finder = scenes.SceneFinder(seconds, float(stream.sample_aspect_ratio or 1))
        next_skim, reported = 0.6, -1.0
        for compared in scenes.compared_frames(sampling.sampled_frames(media, stream)):
            finder.see(compared)
            time = compared.sample.time
            if time > reported + 5:
                report(Progress("watching", min(1, time / seconds) if seconds else None))
                reported = time
            skims = wordless and seconds <= _SKIMMED_UP_TO and compared.signature.busy.any()
            if reader and skims and time >= next_skim:
                screens.append(Screen(time, reader.read(finder.picture(compared.sample.frame))))
                next_skim = time + max(_SKIM_SECONDS, seconds / _MOST_SKIMS)
        found = finder.finish()
    work.mkdir(parents=True, exist_ok=True)
    frames = []
    for number, scene in enumerate(found):
        frames.append(Frame(scene.start, work / f"frame-{number}.jpg", *scene.size))
        frames[-1].file.write_bytes(scene.jpeg)
        if reader:
            report(Progress("screen", number / len(found)))
            screens.append(Screen(scene.start, reader.read(Image.open(io.BytesIO(scene.jpeg)))))
    screens = sorted((screen for screen in screens if screen.lines), key=lambda one: one.time)
    return Visuals(tuple(frames), tuple(finder.cuts), tuple(screens))
