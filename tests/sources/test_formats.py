"""The table of formats. A new format needs a file in samples/ and a row of SAMPLES."""

from pathlib import Path

import pytest

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.source_kinds import SOURCE_KINDS
from vaultagent.core.wording import LANGUAGES, sentences
from vaultagent.sources.document import Document, Page
from vaultagent.sources.format import Clues, Origin
from vaultagent.sources.formats import audio_video, clipping, notebook, pdf, plain_text, web_page
from vaultagent.sources.registry import FILE_SUFFIXES, FORMATS, format_of_download, format_of_file

FOLDER = Path(__file__).parent / "samples"
# A saved input, the media type that a server gives it, and what is read from it.
SAMPLES = [
    (
        "soil.html",
        "text/html",
        Document(
            "article",
            title="Soil primer",
            authors=("Ana Ruiz",),
            content="Healthy soil holds water like a sponge and feeds roots through the dry weeks"
            " of summer.\n\nEarthworms open **tunnels** that let air and rain reach deep into the"
            " soil below the bed.",
        ),
    ),
    (
        "report.pdf",
        "application/pdf",
        Document(
            "pdf",
            title="Soil report",
            pages=("Clay holds water.", "Sand does not."),
            original=FOLDER / "report.pdf",
        ),
    ),
    (
        "rain.ipynb",
        "application/json",
        Document(
            "article",
            title="Rain gauge",
            content="Millimetres in *May*.\n\n```\nleft open\n```\n\n"
            "```python\nrain = [4, 8]\nprint(len(rain))\nsum(rain)\n```\n\n"
            "```text\n2\n```\n\n```text\n12\n```\n\n````python\nfence = '```'\n````",
        ),
    ),
    (
        "mulch.md",
        "text/markdown",
        Document("article", title="Mulch", content="\n\nIt keeps the soil *cool*.\n"),
    ),
    (
        "sowing.txt",
        "text/plain",
        Document("article", content="Sow \\*after\\* the frost.\n\nWater at dawn."),
    ),
]


def served_as(name, media_type):
    return format_of_download(Clues((FOLDER / name).read_bytes()[:1024], media_type, "/get"))


@pytest.mark.parametrize(("name", "media_type", "expected"), SAMPLES, ids=[s[0] for s in SAMPLES])
def test_a_sample_is_recognised_and_read(name, media_type, expected):
    found = served_as(name, media_type)
    assert format_of_file(name.upper()) is (found if found.suffixes else None)
    result = found.read(lambda _: None, FOLDER / name, Origin(content_type=media_type))
    document = result.document() if isinstance(result, Page) else result
    assert document == expected
    assert document.kind in SOURCE_KINDS


def test_every_format_that_has_a_reader_has_a_sample():
    sampled = {served_as(name, media_type) for name, media_type, _ in SAMPLES}
    assert sampled == {one for one in FORMATS if one.read}


def test_a_suffix_has_one_format_and_plain_text_is_tried_last():
    assert len(set(FILE_SUFFIXES)) == len(FILE_SUFFIXES)
    assert all(suffix == suffix.lower() and suffix.startswith(".") for suffix in FILE_SUFFIXES)
    assert FORMATS[-1] is plain_text.FORMAT


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_kind_has_its_wording(language):
    worded = {key for key in sentences(language) if key.startswith("original.")}
    assert worded == {f"original.{kind}" for kind in SOURCE_KINDS}


@pytest.mark.parametrize(
    ("head", "media_type", "path", "expected"),
    [
        (b"\n%PDF-1.4", "video/mp4", "/a.mp4", pdf.FORMAT),
        (b"ID3\x04", "text/html", "/", audio_video.FORMAT),
        (b"\0\0\0\nftypisom", "application/pdf", "/a.pdf", audio_video.FORMAT),
        (b"#EXTM3U", "application/vnd.apple.mpegurl", "/", audio_video.FORMAT),
        (b"Sign in", "text/html", "/a.mp3", web_page.FORMAT),
        (b"<html>", "text/markdown", "/", clipping.MARKDOWN),
        (b"<html>", "text/plain", "/a.md", clipping.MARKDOWN),
        (b"<html>", "application/pdf", "/a.mp3", web_page.FORMAT),
        (b"\xff\xfb", "application/pdf", "/a.mp3", audio_video.FORMAT),
        (b"junk", "application/pdf", "/", pdf.FORMAT),
        (b'\xef\xbb\xbf{"nbformat": 4', "text/plain", "/", notebook.FORMAT),
        (b'{"metadata": {', "text/plain", "/a.ipynb", notebook.FORMAT),
        (b"<html>", "text/html", "/a.ipynb", web_page.FORMAT),
        (b'{"cells": [{"cell_type": "root"', "text/plain", "/", plain_text.FORMAT),
        (b"Moved", "text/plain", "/a.pdf", plain_text.FORMAT),
        (b"Moved", "", "/a.html", plain_text.FORMAT),
    ],
)
def test_a_mislabelled_download_goes_by_its_strongest_evidence(head, media_type, path, expected):
    assert format_of_download(Clues(head, media_type, path)) is expected


def test_on_a_media_site_only_a_signature_says_otherwise():
    assert format_of_download(Clues(b"<html>", "text/html", "/"), True) is audio_video.FORMAT
    assert format_of_download(Clues(b"%PDF-1.4", "", "/"), True) is pdf.FORMAT


@pytest.mark.parametrize(("head", "media_type"), [(b"\0\1", "text/plain"), (b"x", "font/woff2")])
def test_an_unknown_download_is_refused_by_its_type(head, media_type):
    with pytest.raises(NeedsOwner, match=f"a file of type {media_type}"):
        format_of_download(Clues(head, media_type, "/a"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"cells": [', "JSON is not valid at line 2"),
        ("[]", "is JSON, but"),
        ('{"nbformat": 4, "cells": [{"cell_type": "code", "source": 1}]}', "is JSON, but"),
        ('{"nbformat": 3, "worksheets": []}', "in nbformat 3"),
        ('\ufeff{"nbformat": 4, "cells": []}', "no text or code"),
    ],
)
def test_a_file_that_is_no_notebook_is_refused_with_the_cause(tmp_path, text, cause):
    (file := tmp_path / "a.ipynb").write_text(text, "utf-8")
    with pytest.raises(NeedsOwner, match=cause):
        notebook.read(lambda _: None, file, Origin())
