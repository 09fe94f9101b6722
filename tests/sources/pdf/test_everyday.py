"""PDFs that are not papers: lists, invoices, slides and other scripts. No text may be lost."""

from pathlib import Path

import pytest

from tests.sources.pdf.printing import BICYCLE, ICE, blocks, grid, lines, paragraph, pdf, read, text

CASES = Path(__file__).parent / "cases"
UP = "0 1 -1 0"


def case(tmp_path, name):
    return read(tmp_path, (CASES / f"{name}.pdf").read_bytes())


def test_hebrew_and_arabic_are_in_reading_order(tmp_path):
    document = case(tmp_path, "right_to_left")
    assert document.title == "تقرير الحديقة"
    assert blocks(document) == [
        "السلام عليكم، لا توجد مشكلة في حالة الأرض (حتى الآن) منذ 2031.",
        "הגינה נפתחה (בשעה 10:30) עם Green Tools ועלתה 25.50 שקלים.",
        "كَتَبَ الوَلَدُ שָׁלוֹם",
        "The sign said ברוכים הבאים in large letters.",
        "| שם | מחיר |\n| --- | --- |\n| מעדר | 40 |\n| צינור | 35 |",
    ]


def test_a_browsers_right_to_left_paragraphs_are_whole(tmp_path):
    hebrew, heading, arabic, _ = blocks(case(tmp_path, "right_to_left_from_a_browser"))
    assert hebrew.count("אחרי חורף גשום, והחליטה לקנות 25 שקים של חצץ חדש.") == 4
    assert heading == "# تقرير الحديقة"
    assert arabic.count("لمراجعة حالة الحدائق بعد شتاء ممطر، وقررت شراء 25 كيسا من الحصى.") == 4


def test_a_chinese_report_has_its_headings(tmp_path):
    document = case(tmp_path, "chinese")
    assert document.title == "菜园年度报告"
    assert [one for one in blocks(document) if len(one) < 20] == ["# 一、概述", "# 方法"]


def test_sideways_text_follows_its_page_and_a_stamp_on_the_rim_is_left_out(tmp_path):
    cells = [(300, 600, "Plot"), (300, 500, "Rent"), (316, 600, "North"), (316, 500, "40")]
    page = paragraph(60, 100, ICE) + text(20, 600, "Downloaded on Monday", turn=UP)
    page += [one for x, y, cell in cells for one in text(x, y, cell, turn=UP)]
    assert blocks(read(tmp_path, pdf(page, paragraph(60, 100, BICYCLE)))) == [
        ICE,
        "| Plot | Rent |\n| --- | --- |\n| North | 40 |",
        BICYCLE,
    ]


@pytest.mark.parametrize("label", ["Question {}", "Día {}", "Invoice no. 104{}"])
def test_a_label_that_counts_with_the_pages_is_no_running_head(tmp_path, label):
    pages = [
        text(60, 70, label.format(n)) + paragraph(60, 110, ICE) + text(60, 750, f"Página {n}")
        for n in (1, 2, 3)
    ]
    wanted = [one for n in (1, 2, 3) for one in (label.format(n), ICE)]
    assert blocks(read(tmp_path, pdf(*pages))) == wanted


@pytest.mark.parametrize("pages", [1, 3])
def test_a_year_or_a_total_at_the_foot_is_no_page_number(tmp_path, pages):
    first = paragraph(60, 100, ICE) + text(300, 700, "2031")
    others = [paragraph(60, 300 + 20 * at, BICYCLE) for at in range(pages - 1)]
    assert blocks(read(tmp_path, pdf(first, *others)))[:2] == [ICE, "2031"]


def test_a_table_that_fills_its_pages_keeps_its_first_and_last_rows(tmp_path):
    rows = [[[f"Item {chr(65 + at)}", str(page)] for at in range(26)] for page in (1, 2, 3)]
    pages = [grid([60, 300], 60, [["Name", "Units"], *page], pitch=26) for page in rows]
    written = "\n".join(read(tmp_path, pdf(*pages)).pages)
    assert written.startswith("| Name | Units |")
    assert all(f"| {name} | {units} |" in written for page in rows for name, units in page)


def test_slides_that_share_a_title_keep_it(tmp_path):
    titles = ["Watering", "Results", "Results", "Costs", "Plans", "Thanks"]
    slides = [
        text(60, 60, title, 13, "bold") + paragraph(60, 200 + 9 * at, ICE)
        for at, title in enumerate(titles)
    ]
    assert blocks(read(tmp_path, pdf(*slides))).count("# Results") == 2


def test_rules_part_the_cells_of_a_tight_table(tmp_path):
    rows = [["Plot", "Holder"], ["North", "Ana"], ["South", "Tom"]]
    page = paragraph(60, 100, ICE) + grid([60, 92], 200, rows) + ["89 550 0.5 55 re f"]
    assert blocks(read(tmp_path, pdf(page)))[1] == (
        "| Plot | Holder |\n| --- | --- |\n| North | Ana |\n| South | Tom |"
    )


def test_words_are_spaced_where_each_letter_is_drawn_alone(tmp_path):
    digits = list(zip((60, 65.6, 74, 79.6), "1234", strict=True))
    page = [one for y in range(100, 700, 10) for x, digit in digits for one in text(x, y, digit)]
    assert read(tmp_path, pdf(page)).pages[0].split() == ["12", "34"] * 60


def test_an_invoices_addresses_stay_out_of_its_table(tmp_path):
    page = grid([60, 480], 100, [["Leeds", "No. 1041"]]) + lines(
        60, 112, ["Ana Ruiz", "North Road", "York"]
    )
    page += grid(
        [60, 300, 400, 480], 160, [["Item", "Qty", "Price", "Sum"], ["Hoe", "2", "4", "8"]]
    )
    assert blocks(read(tmp_path, pdf(page)))[-1].startswith("| Item | Qty | Price | Sum |\n| ---")


@pytest.mark.parametrize("byline", ["Prepared by", "Written by:", "Elaborado por"])
def test_a_reports_byline_and_date(tmp_path, byline):
    page = text(60, 80, "Estilo llano", 15) + text(60, 102, "para los huertos", 17)
    page += text(60, 130, f"{byline} Ana Ruiz") + text(60, 150, "27 de mayo del 2021")
    document = read(tmp_path, pdf(page + paragraph(60, 200, BICYCLE)))
    assert (document.title, document.authors, document.published) == (
        "Estilo llano para los huertos",
        ("Ana Ruiz",),
        "2021-05-27",
    )


@pytest.mark.parametrize("stated", [r"\(anonymous\)", "Hoja 1"])
def test_a_programs_own_title_is_not_taken(tmp_path, stated):
    assert read(tmp_path, pdf(paragraph(60, 100, ICE), info=f"/Title ({stated})")).title == ""


def test_a_full_cell_is_parted_from_the_next_as_in_the_rows_around_it(tmp_path):
    rows = [
        ["Plot", "Holder", "Rent"],
        ["1", "Ana", "40"],
        ["2", "Gwendolyn", "41"],
        ["3", "Al", "9"],
    ]
    page = paragraph(60, 100, ICE) + grid([60, 90, 145], 200, rows)
    assert "| 1 | Ana | 40 |\n| 2 | Gwendolyn | 41 |\n" in blocks(read(tmp_path, pdf(page)))[1]


@pytest.mark.parametrize(("y", "head"), [(88, "Revista de Bicicletas"), (50, "Informe 2031")])
def test_a_head_in_the_texts_own_type_is_left_out_however_close(tmp_path, y, head):
    texts = [ICE, BICYCLE, ICE]
    pages = [
        text(60, y, head) + paragraph(60, 100, words) + text(60, 750, f"Annual Report {n}")
        for n, words in enumerate(texts, 1)
    ]
    assert blocks(read(tmp_path, pdf(*pages))) == texts


def test_the_title_over_the_second_of_two_pages_is_left_out(tmp_path):
    first = text(60, 70, "Bicicletas viejas", 20) + paragraph(60, 100, BICYCLE)
    second = text(60, 50, "Bicicletas viejas", 9) + paragraph(60, 100, ICE)
    assert blocks(read(tmp_path, pdf(first, second))) == [BICYCLE, ICE]


@pytest.mark.parametrize("stamp", ["DRAFT", "Confidencial"])
def test_a_stamp_over_the_title_is_not_the_title(tmp_path, stamp):
    page = text(60, 60, stamp, 30) + text(60, 120, "Thin Corners", 18) + paragraph(60, 160, ICE)
    assert read(tmp_path, pdf(page)).title == "Thin Corners"


def test_small_text_on_a_slant_is_kept_and_a_watermark_is_not(tmp_path):
    slant = ".7 .7 -.7 .7"
    watermark = text(200, 500, "DRAFT", 60, turn=slant)
    headings = text(60, 200, "Wet days", turn=slant) + text(120, 200, "Frost", turn=slant)
    page = paragraph(60, 100, ICE) + watermark + headings
    assert blocks(read(tmp_path, pdf(page))) == [ICE, "Wet days Frost"]
    assert blocks(read(tmp_path, pdf(page, page))) == [ICE, ICE]


def test_the_only_chapter_is_not_the_title(tmp_path):
    page = text(60, 80, "1 Ponds", 20, "bold") + paragraph(60, 110, ICE)
    page += text(60, 190, "1.1 Ice", 14, "bold") + paragraph(60, 215, ICE)
    document = read(tmp_path, pdf(page))
    assert (document.title, blocks(document)[0]) == ("", "# 1 Ponds")
