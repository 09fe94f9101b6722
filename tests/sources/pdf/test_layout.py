import textwrap
from pathlib import Path

import pytest

from tests.sources.pdf.printing import (
    BICYCLE,
    ICE,
    blocks,
    field,
    grid,
    lines,
    paragraph,
    pdf,
    read,
    text,
)
from vaultagent.core import limits
from vaultagent.core.errors import NeedsOwner

CASES = Path(__file__).parent / "cases"


def case(tmp_path, name):
    return read(tmp_path, (CASES / f"{name}.pdf").read_bytes())


def test_the_saved_cases(tmp_path):
    assert case(tmp_path, "title").title == "Thin Corners in Small Frozen Ponds"
    assert " ".join(blocks(case(tmp_path, "headers"))).startswith(f"{ICE} The readings surprised")
    pond, bicycle = blocks(case(tmp_path, "columns"))
    assert pond.startswith(ICE) and bicycle.startswith("My grandmother's bicycle")
    assert blocks(case(tmp_path, "form"))[1:] == [
        "Plot wanted: North 17",
        "Main crop: Gooseberries",
        "Yearly fee agreed: 85 pounds",
    ]


@pytest.mark.parametrize("drawn", ["left first", "right first", "line by line"])
def test_columns_are_read_in_turn_between_what_spans_them(tmp_path, drawn):
    left, right = paragraph(60, 200, ICE, 48), paragraph(320, 200, BICYCLE, 48)
    columns = {
        "left first": left + right,
        "right first": right + left,
        "line by line": [one for pair in zip(left, right, strict=True) for one in pair],
    }
    page = paragraph(60, 120, BICYCLE) + columns[drawn] + paragraph(60, 300, ICE)
    assert blocks(read(tmp_path, pdf(page))) == [BICYCLE, ICE, BICYCLE, ICE]


def test_a_paragraph_is_joined_across_a_footnote_a_column_and_a_page(tmp_path):
    rows = textwrap.wrap(f"{ICE} {ICE}", 48)
    first = lines(60, 200, rows[:4]) + text(60, 260, "* The warden has the notebook.", 8)
    first += lines(320, 200, rows[4:8])
    second = text(60, 150, "Figure 1: The pond.") + lines(60, 200, rows[8:])
    document = read(tmp_path, pdf(first, second))
    assert document.pages == (
        f"{ICE} {ICE}\n\n> \\* The warden has the notebook.",
        "Figure 1: The pond.",
    )


def test_divided_words_are_mended_and_compounds_keep_their_hyphen(tmp_path):
    rows = [
        "The ice-bound pond was the subject of a long inves-",
        "tigation by the committee, who found it still ice-",
        "bound in March, as was reported in the old Anglo-",
        "Saxon manner on the notice board, in pages 12-",
        "14 of the minutes.",
    ]
    (found,) = blocks(read(tmp_path, pdf(lines(60, 200, rows))))
    assert all(word in found for word in ("investigation", "still ice-bound", "o-Saxon", "12-14"))


@pytest.mark.parametrize("footer", ["{}", "- {} -", "Page {} of 3", "Página {} de 3", "Pond · {}"])
def test_running_heads_and_page_numbers_are_left_out(tmp_path, footer):
    pages = [
        text(60, 50, "Parish Review, winter issue", 9)
        + paragraph(60, 100, body)
        + text(290, 750, footer.format(number))
        for number, body in enumerate((ICE, BICYCLE, ICE), 41)
    ]
    assert read(tmp_path, pdf(*pages)).pages == (ICE, BICYCLE, ICE)


def test_a_manuscripts_line_numbers_are_left_out_and_a_tables_row_numbers_stay(tmp_path):
    rows = textwrap.wrap(f"{ICE} {ICE}", 45)
    numbers = [text(30, 200 + 12 * at, str(at + 1), 6)[0] for at in range(len(rows))]
    assert blocks(read(tmp_path, pdf(lines(60, 200, rows) + numbers))) == [f"{ICE} {ICE}"]
    table = grid((60, 140, 240), 200, [(str(at), "Willow", "thin") for at in range(1, 15)])
    assert "| 14 | Willow | thin |" in read(tmp_path, pdf(table)).pages[0]


def test_a_heading_and_a_total_at_the_edge_of_each_page_stay(tmp_path):
    pages = [
        text(60, 60, f"Step {number}", 16, "bold")
        + paragraph(60, 100, ICE)
        + text(60, 720, f"Total: {total} pounds")
        for number, total in ((1, 30), (2, 45))
    ]
    found = blocks(read(tmp_path, pdf(*pages)))
    assert found == ["# Step 1", ICE, "Total: 30 pounds", "# Step 2", ICE, "Total: 45 pounds"]


@pytest.mark.parametrize(
    "printed",
    [
        [("1 Método", 12, "bold"), ("1.1 El hielo", 10, "bold"), ("2 Cuentas", 12, "bold")],
        [("I. METHOD", 10, "plain"), ("A. The ice", 10, "italic"), ("II. COSTS", 10, "plain")],
        [("What we did", 15, "plain"), ("The ice", 10, "bold"), ("What next?", 15, "plain")],
    ],
)
def test_headings_have_their_levels(tmp_path, printed):
    page = text(60, 150, "Winter report", 22)
    for at, (words, size, font) in enumerate(printed):
        page += text(60, 200 + 80 * at, words, size, font) + paragraph(60, 218 + 80 * at, ICE)
    first, second, third = (words for words, _, _ in printed)
    expected = [f"# {first}", ICE, f"## {second}", ICE, f"# {third}", ICE]
    assert blocks(read(tmp_path, pdf(page))) == expected


def test_the_labels_of_a_figure_are_no_headings_and_its_axis_is_left_out(tmp_path):
    figure = text(150, 220, "Warm Spring", 13, "bold") + grid((150, 200, 250), 260, ["048"])
    page = paragraph(60, 150, ICE) + figure + text(60, 290, "Fig. 2. Ice by week.")
    found = blocks(read(tmp_path, pdf(page)))
    assert found == [ICE, "Warm Spring", "Fig. 2. Ice by week."]


def test_lists_and_code(tmp_path):
    page = paragraph(60, 150, ICE) + text(60, 200, "• A ruler") + text(80, 212, "• of wood")
    page += ["62 563 4 4 re f", *text(74, 230, "A bullet that is drawn")]
    page += text(60, 260, "1. Measure") + text(60, 272, "2. Go home")
    page += text(60, 300, "if ice < 8:", font="code") + text(84, 312, "stay_off()", font="code")
    assert blocks(read(tmp_path, pdf(page)))[1:] == [
        "- A ruler\n  - of wood\n- A bullet that is drawn\n1. Measure\n2. Go home",
        "```\nif ice < 8:\n    stay_off()\n```",
    ]


def test_a_table_keeps_empty_and_wrapped_cells_and_goes_on_overleaf(tmp_path):
    places, head = (60, 160, 400), ("Partida", "Para qué", "Euros")
    first = grid(places, 600, [head, ("Regla", "Medir el hielo en los tres", "12")], 20)
    first += text(160, 632, "puntos del sauce") + grid(places, 652, [("Té", "", "40")])
    second = grid(places, 150, [head, ("Cuerda", "Cerrar la orilla", "7")]) + paragraph(
        60, 220, ICE
    )
    assert blocks(read(tmp_path, pdf(first, second)))[0].split("\n") == [
        "| Partida | Para qué | Euros |",
        "| --- | --- | --- |",
        "| Regla | Medir el hielo en los tres puntos del sauce | 12 |",
        "| Té |  | 40 |",
        "| Cuerda | Cerrar la orilla | 7 |",
    ]


def test_a_page_that_is_printed_sideways_is_read(tmp_path):
    rows = textwrap.wrap(ICE, 95)
    page = [text(100 + 12 * at, 700, row, turn="0 1 -1 0")[0] for at, row in enumerate(rows)]
    assert blocks(read(tmp_path, pdf(page))) == [ICE]


def test_each_answer_in_a_form_stands_beside_its_label(tmp_path):
    page = text(60, 200, "Nombre: ____________") + text(320, 200, "Parcela")
    page += text(60, 240, "Cultivo principal") + text(80, 300, "Riego") + text(80, 320, "Caseta")
    ticked = "/FT /Btn /AP << /N << /Yes 1 0 R /Off 1 0 R >> >>"
    fields = [
        field(110, 203, 150, "/FT /Tx /T (f1) /V (Íñigo Muñoz)"),
        field(370, 203, 100, "/FT /Ch /Ff 131072 /T (f2) /Opt [[(n) (Norte 17)]] /V (n)"),
        field(60, 258, 200, "/FT /Tx /T (f3) /V (Grosellas)"),
        field(60, 303, 14, f"{ticked} /T (f4) /V /Yes /AS /Yes"),
        field(60, 323, 14, f"{ticked} /T (f5) /V /Off /AS /Off"),
        field(60, 400, 200, "/FT /Tx /T (f6) /TU (Cuota) /V (85 euros)"),
        field(60, 440, 200, "/FT /Tx /Ff 8192 /T (Clave) /V (secreta)"),
    ]
    assert blocks(read(tmp_path, pdf(page, fields=fields))) == [
        *("Nombre: Íñigo Muñoz", "Parcela: Norte 17", "Cultivo principal: Grosellas"),
        *("☒ Riego", "☐ Caseta", "Cuota: 85 euros"),
    ]


def test_a_form_that_was_flattened_has_its_values_drawn_last(tmp_path):
    page = lines(60, 200, ["Plot wanted:", "Main crop:"]) + lines(220, 200, ["North 17", "Leeks"])
    assert blocks(read(tmp_path, pdf(page))) == ["Plot wanted: North 17", "Main crop: Leeks"]


def test_a_locked_pdf_and_one_with_too_much_text_are_refused(tmp_path, monkeypatch):
    keys = f"/O <{'ab' * 32}> /U <{'cd' * 32}>"
    lock = f"/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 {keys} >>"
    with pytest.raises(NeedsOwner) as locked:
        read(tmp_path, pdf(paragraph(60, 200, ICE), trailer=lock))
    monkeypatch.setattr(limits, "TEXT_BYTES", 100)
    with pytest.raises(NeedsOwner) as large:
        read(tmp_path, pdf(paragraph(60, 200, ICE)))
    assert [one.value.message.key for one in (locked, large)] == [
        "pdf.locked",
        "note.too_much_text",
    ]
