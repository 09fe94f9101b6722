import json
import sys
import textwrap
from pathlib import Path

import pyclipper
import pytest

from tests.sources.pdf.printing import BICYCLE, ICE, blocks, paragraph, pdf, read, scanned, text
from vaultagent.core import limits


@pytest.mark.models
@pytest.mark.parametrize("degrees", [1.5, 90])
def test_a_scan_is_read_column_by_column_with_its_accents(tmp_path, degrees):
    page = text(60, 120, "Boletín de otoño", 22, "bold")
    page += paragraph(60, 200, BICYCLE, 48) + paragraph(320, 200, ICE, 48)
    document = read(tmp_path, scanned(pdf(page), {0}, degrees))
    assert document.title == "Boletín de otoño"
    assert " ".join(blocks(document)) == f"{BICYCLE} {ICE}"


@pytest.mark.models
def test_only_the_scanned_pages_are_read_by_ocr_and_only_up_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PDF_SCANNED_PAGES", 1)
    pages = [paragraph(60, 200, body) for body in (ICE, BICYCLE, ICE)]
    stages = []
    document = read(tmp_path, scanned(pdf(*pages), {1, 2}), lambda now: stages.append(now.stage))
    assert document.pages == (ICE, BICYCLE, "") and "scanning" in stages
    how, lack = (remark.render("en") for remark in document.remarks)
    assert "(1 of 3) were read by OCR" in how and "(1, from page 3 on)" in lack


def test_the_uneven_text_that_a_scanner_laid_over_its_picture_is_one_paragraph(tmp_path):
    rows = textwrap.wrap(ICE, 48)
    page = [text(60, 200 + 13 * at, row, 9.5 + at % 3)[0] for at, row in enumerate(rows)]
    document = read(tmp_path, pdf(["3 Tr", *page]))
    assert (blocks(document), document.title, document.remarks) == ([ICE], "", ())


@pytest.fixture
def no_libgl(tmp_path, monkeypatch):
    """Puts first on the path an OpenCV that the system's loader refuses, for want of libGL."""
    (extension,) = Path(pyclipper.__file__).parent.glob("*.so")
    folder = tmp_path / "libraries"
    folder.mkdir()
    needy = extension.read_bytes().replace(b"libstdc++.so.6\0", b"libGL.so.404\0\0\0")
    (folder / "cv2.so").write_bytes(needy)
    monkeypatch.setenv("PYTHONPATH", str(folder))


@pytest.mark.skipif(sys.platform != "linux", reason="only there does OpenCV need such libraries")
def test_without_a_system_library_the_rest_is_read_and_doctor_names_it(rig, no_libgl):
    pages = [paragraph(60, 200, body) for body in (ICE, BICYCLE)]
    rig.capture(scanned(pdf(*pages), {1}), "Minutes.pdf")
    assert ICE in rig.only_note.body
    assert "(1 of 2) were not read, because libGL.so.404 is missing" in rig.only_note.body
    findings = json.loads(rig.command("doctor", "--json").stdout)["findings"]
    (found,) = (one for one in findings if one["check"] == "text_in_pictures")
    assert found["level"] == "warning"
    assert "libGL.so.404" in found["text"] and "libgl1" in found["fix"]
