"""An article's pictures, for `save_images`."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vaultagent.core import limits
from vaultagent.core.errors import Failure
from vaultagent.core.progress import Progress, Report
from vaultagent.web.fetch import Fetcher

# By content, never by name. SVG is left out because it can hold scripts and remote references.
_FORMATS = {
    "png": rb"\x89PNG",
    "jpg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF....WEBP",
    "avif": rb"....ftypavif",
}
_SECONDS_EACH = 20


@dataclass(frozen=True)
class Picture:
    url: str
    extension: str
    data: bytes


def fetch_pictures(report: Report, fetcher: Fetcher, urls: Sequence[str]) -> Iterator[Picture]:
    """Fetch each picture. One that cannot be had is skipped, and stays a link in the note."""
    urls = urls[: limits.IMAGES_PER_NOTE]
    deadline = time.monotonic() + limits.IMAGES_SECONDS
    for number, url in enumerate(urls):
        if time.monotonic() > deadline:
            return
        report(Progress("downloading", number / len(urls)))
        try:
            with fetcher.open(url, _SECONDS_EACH) as response:
                data = response.read(limits.IMAGE_BYTES)
        except Failure:
            continue
        for extension, start in _FORMATS.items():
            if re.match(start, data, re.DOTALL):
                yield Picture(url, extension, data)
