import pytest

from tests.sources.pdf.printing import BICYCLE, ICE, grid, lines, paragraph, pdf, read, text
from tests.support.rig import section
from vaultagent.library.notes import draft

TITLE = lines(150, 100, ["Thin Corners in Small Frozen Ponds:", "Two Winters"], 18, "bold")
ABSTRACT = "We find that the sheltered corner of a pond freezes last, and we blame a warm drain."
STAMP = text(30, 600, "arXiv:2103.04417v2 [physics.geo-ph] 5 Mar 2021", 20, turn="0 1 -1 0")
SECTIONS = text(60, 320, "1 Introduction", 12, "bold") + paragraph(60, 340, ICE)
SECTIONS += text(60, 400, "2 Method", 12, "bold") + paragraph(60, 420, ICE)
NAMES = text(200, 160, "Ada Lovelace, José de la Peña and M. K. O'Neil", 11)
HEADED = text(280, 240, "Abstract", 10, "bold") + text(90, 258, ABSTRACT, 9)


@pytest.mark.parametrize(
    "abstract",
    [
        HEADED,
        text(90, 258, f"Resumen—{ABSTRACT}", 9) + text(90, 269, "Palabras clave: hielo", 9),
        text(90, 258, ABSTRACT, 9, "bold"),
    ],
    ids=["under a heading", "after a word", "with no name"],
)
@pytest.mark.parametrize(
    "names",
    [
        NAMES + text(220, 174, "Universidad de León", 11),
        grid(
            (100, 250, 400),
            160,
            [
                ("Ada Lovelace*", "José de la Peña", "M. K. O'Neil"),
                ("Pond Works", "Santa Clara", "New Haven"),
            ],
            12,
        ),
    ],
    ids=["in a line", "side by side"],
)
def test_a_paper_gives_its_title_authors_date_and_abstract(tmp_path, names, abstract):
    info = "/Title (main.dvi) /Author (jdoe)"
    paper = read(tmp_path, pdf(STAMP + TITLE + names + abstract + SECTIONS, info=info))
    assert paper.title == "Thin Corners in Small Frozen Ponds: Two Winters"
    assert paper.authors == ("Ada Lovelace", "José de la Peña", "M. K. O'Neil")
    assert (paper.published, paper.abstract) == ("2021-03-05", ABSTRACT)
    assert "arXiv" not in paper.pages[0] and "Thin Corners" not in paper.pages[0]


@pytest.mark.parametrize(
    ("top", "info", "title"),
    [
        ([], "/Title (Soil report)", "Soil report"),
        ([], "/Title (Microsoft Word - final2.docx)", ""),
        ([], "/Title (report_v3)", ""),
        (text(60, 200, "Notes on ice", 10, "bold") + paragraph(60, 220, ICE), "", "Notes on ice"),
        (text(60, 100, "Informe del hielo", 20), "/Title (Last year's plan)", "Informe del hielo"),
        (
            text(60, 60, "Parish News", 30) + text(60, 100, "ON ICE", 16),
            "/Title (On ice)",
            "On ice",
        ),
    ],
)
def test_a_title_is_right_or_absent(tmp_path, top, info, title):
    assert read(tmp_path, pdf(top + SECTIONS, info=info)).title == title


@pytest.mark.parametrize(
    ("under", "stated", "authors", "day"),
    [
        (["Annual General Meeting"], "Microsoft Office User", (), ""),
        (["Por Lucía Ibáñez", "3 de marzo de 2021"], "", ("Lucía Ibáñez",), "2021-03-03"),
        (["Entries close on March 3, 2021"], "Ada Lovelace", ("Ada Lovelace",), ""),
    ],
)
def test_an_author_and_a_date_are_right_or_absent(tmp_path, under, stated, authors, day):
    page = TITLE + grid((60,), 170, [[line] for line in under], 24) + SECTIONS
    report = read(tmp_path, pdf(page, info=f"/Author ({stated})"))
    assert (report.authors, report.published) == (authors, day)


@pytest.mark.slow
def test_a_papers_note_has_its_outline_its_page_links_and_its_abstract_as_summary(rig):
    second = text(60, 150, "2.1 Costs", 10, "bold") + paragraph(60, 170, f"[[Plans]] {BICYCLE}")
    rig.capture(pdf(TITLE + NAMES + HEADED + SECTIONS, second), "2103.04417v2.pdf")
    note = rig.only_note
    (copy,) = rig.root.glob("Library/Attachments/*")
    content = section(note, "content").split("\n\n")
    assert [block for block in content if block.startswith(("#", "[["))] == [
        f"[[Library/Attachments/{copy.name}#page=1|Page 1]]",
        *("### Abstract", "### 1 Introduction", "### 2 Method"),
        f"[[Library/Attachments/{copy.name}#page=2|Page 2]]",
        "#### 2.1 Costs",
    ]
    assert section(note, "summary") == draft.of_note(note).material.abstract == ABSTRACT


def test_a_note_whose_page_links_are_headings_is_read_back(rig):
    body = f"## Content\n\n### [[Library/Attachments/x.pdf#page=2|Page 2]]\n\n{ICE}\n"
    rig.write("Library/Old.md", f"---\ntitle: Old\nagent_kind: pdf\n---\n{body}")
    assert draft.of_note(rig.note("Library/Old.md")).material.parts[0].paragraphs == (ICE,)
