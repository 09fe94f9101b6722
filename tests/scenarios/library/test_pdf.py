import pytest

from tests.support import files
from tests.support.rig import section
from tests.support.servers.site import PROSE


@pytest.mark.parametrize("by", ["link", "file"])
def test_text_comes_by_page_with_references_into_a_kept_copy(rig, site, by):
    pdf = files.pdf([PROSE[:4], [], PROSE[4:], PROSE[:1]], "Soil report")
    if by == "link":
        rig.capture(site.serve("/get", pdf, "application/octet-stream"))
    else:
        rig.capture(pdf, "Report.PDF")
        assert rig.only_note.get("source") == "[[Inbox/Processed/Report.PDF]]"
    note = rig.only_note
    (copy,) = rig.root.glob("Library/Attachments/*")
    assert (note.get("title"), note.get("agent_kind"), copy.read_bytes()) == (
        "Soil report",
        "pdf",
        pdf,
    )
    assert f"\n[[Library/Attachments/{copy.name}#page=3|Page 3]]\n\n{PROSE[4]}" in note.body
    assert section(note, "summary")


def test_a_pdf_with_nothing_on_it_is_kept_and_says_so(rig):
    rig.capture(files.pdf([[]]), "Receipt.pdf")
    note = rig.only_note
    assert (note.path, "probably a scan" in note.body) == ("Library/Receipt.md", True)
    assert "## Summary" not in note.body
    assert len(list(rig.root.glob("Library/Attachments/*.pdf"))) == 1


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"", "empty"), (b"%PDF-1.4 cut", "damaged"), (files.pdf([[]] * 3001), "limit is 3000")],
    ids=["empty", "damaged", "long"],
)
def test_a_bad_pdf_gets_a_reason_and_is_not_lost(rig, content, reason):
    rig.capture(content, "Bad.pdf")
    assert reason in rig.only_failure
    assert (rig.root / rig.queue[0].get("agent_file")).read_bytes() == content


@pytest.mark.slow
def test_a_copy_that_paused_halfway_leaves_no_failure(rig):
    pdf = files.pdf([PROSE])
    for content in (pdf[:100], pdf):
        rig.write("Inbox/Slow.pdf", content)
        rig.settle()
    assert PROSE[0] in rig.only_note.body


@pytest.mark.slow
def test_a_renamed_file_is_followed_and_the_same_file_twice_is_one_source(rig):
    file = rig.write("Inbox/A.pdf", files.pdf([PROSE]))
    rig.settle()
    file.rename(rig.root / "Inbox/B.pdf")
    rig.settle()
    rig.capture(files.pdf([PROSE]), "C.pdf")
    assert rig.only_note.get("source") == "[[Inbox/Processed/B.pdf]]"
