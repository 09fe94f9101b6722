"""Titles, authors and dates of pages beside trafilatura's, and the remarks that the pages get."""

import hashlib
import json
import tarfile
from collections import Counter
from urllib.parse import urlsplit

import trafilatura

from tests.benchmarks.bench import show
from vaultagent.sources.format import Origin
from vaultagent.sources.formats.web_page import page_in
from vaultagent.sources.html.facts.declared import key_of
from vaultagent.text.encoding import decode_page

FIELDS = ("title", "author", "publish_date")
VERDICTS = ("right", "wrong", "absent", "not labelled")


def is_held_back(url):
    host = (urlsplit(url or "").hostname or "").removeprefix("www.")
    return hashlib.sha256(host.encode()).digest()[0] % 3 == 0


def held_back_pages(data):
    with tarfile.open(data / "web/pages.tar.xz") as archive:
        members = (one for one in archive if one.isfile())
        files = {one.name.rpartition("/")[2]: archive.extractfile(one).read() for one in members}
    for name, truth in json.loads(files["truth.json"]).items():
        if is_held_back(truth["url"]):
            yield decode_page(files[f"{name}.html"], None, ""), truth


def verdict(field, found, label):
    if not found or not label:
        return "not labelled" if found else "absent" if label else None
    if field == "author":
        is_right = all(key_of(name) in key_of(label) for name in found.split(";"))
    else:
        is_right = key_of(found) == key_of(label[:10] if field == "publish_date" else label)
    return "right" if is_right else "wrong"


def run(bench):
    counts, pages, stubs = Counter(), 0, 0
    for html, truth in held_back_pages(bench.data):
        url = truth["url"] or ""
        article = page_in(html, Origin(url)).article
        bare = trafilatura.extract_metadata(html, url or None, extensive=False)
        ours = (article.title, ";".join(article.authors), article.published) if article else ()
        answers = {
            "ours": ours or ("", "", ""),
            "trafilatura": (bare.title, bare.author, bare.date),
        }
        for who, values in answers.items():
            for field, value in zip(FIELDS, values, strict=True):
                counts[field, who, verdict(field, value, truth[field])] += 1
        pages += 1
        stubs += bool(article) and any(one.key == "remark.paywall" for one in article.remarks)
    show("held-back pages", pages, " / ".join(VERDICTS))
    for field in FIELDS:
        for who in ("ours", "trafilatura"):
            show(f"{field}, {who}", " / ".join(str(counts[field, who, one]) for one in VERDICTS))
    show("pages said to be a paywall's stub", stubs)
