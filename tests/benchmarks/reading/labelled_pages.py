"""The two sets of pages whose main content is labelled, each split by site into two parts."""

import gzip
import hashlib
import json
import tarfile
from dataclasses import dataclass
from urllib.parse import urlsplit


@dataclass(frozen=True)
class LabelledPage:
    name: str
    url: str
    type: str
    html: bytes
    content: str

    @property
    def site(self):
        return (urlsplit(self.url).hostname or "").removeprefix("www.")

    @property
    def is_held_back(self):
        """A third of the sites are kept for scoring: nothing is trained on or tuned to them."""
        return hashlib.sha256(self.site.encode()).digest()[0] % 3 == 0


def web(data):
    with tarfile.open(data / "web/pages.tar.xz") as archive:
        files = {
            member.name.rpartition("/")[2]: archive.extractfile(member).read()
            for member in archive
            if member.isfile()
        }
    return [
        LabelledPage(
            name,
            label["url"] or "",
            label["type"],
            files[f"{name}.html"],
            label["main_content"] or "",
        )
        for name, label in sorted(json.loads(files["truth.json"]).items())
    ]


def articles(data):
    labels = json.loads((data / "articles/ground-truth.json").read_text(encoding="utf-8"))
    pages = []
    for name, label in sorted(labels.items()):
        html = gzip.decompress((data / f"articles/html/{name}.html.gz").read_bytes())
        pages.append(LabelledPage(name, label["url"], "news", html, label["articleBody"]))
    return pages
