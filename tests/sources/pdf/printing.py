"""Small PDFs with text at chosen places. Places are in points from the top left corner."""

import io
import textwrap

import pypdfium2

from vaultagent.core.progress import ignore_progress
from vaultagent.sources.format import Origin
from vaultagent.sources.formats.pdf import read_pdf

ICE = (
    "The village pond froze twice this winter, and each time the committee measured the ice at "
    "the same three spots near the willow. Nobody had kept records before, so the first job was "
    "to agree on a ruler, a notebook and an hour of the morning that suited everyone."
)
BICYCLE = (
    "La bicicleta de mi abuela pasó treinta años en un cobertizo antes de que yo decidiera "
    "arreglarla. El cuadro estaba sano bajo el óxido, pero la cadena y los frenos pedían más "
    "atención de la que había previsto, y tardé todo el otoño en dejarla como nueva."
)
_FONTS = {
    "plain": "Helvetica",
    "bold": "Helvetica-Bold",
    "italic": "Times-Italic",
    "code": "Courier",
}


def text(x, y, words, size=10, font="plain", turn="1 0 0 1"):
    escaped = words.replace("(", r"\(").replace(")", r"\)")
    return [f"BT /{font} {size} Tf {turn} {x} {792 - y} Tm ({escaped}) Tj ET"]


def lines(x, y, rows, size=10, font="plain"):
    placed = (text(x, y + 1.2 * size * at, row, size, font) for at, row in enumerate(rows))
    return [one for line in placed for one in line]


def paragraph(x, y, words, width=95, size=10, font="plain"):
    return lines(x, y, textwrap.wrap(words, width), size, font)


def grid(places, y, rows, pitch=16):
    cells = (
        text(x, y + pitch * at, cell)
        for at, row in enumerate(rows)
        for x, cell in zip(places, row, strict=True)
        if cell
    )
    return [one for cell in cells for one in cell]


def field(x, y, width, entries):
    """A form's field, whose lower left corner is at `x` and `y`."""
    box = f"[{x} {792 - y} {x + width} {792 - y + 14}]"
    return f"<< /Type /Annot /Subtype /Widget /F 4 /Rect {box} {entries} >>"


def pdf(*pages, info="", fields=(), trailer=""):
    """Each page is a list of drawing commands. `fields` are on every page."""
    widgets = " ".join(f"{4 + at} 0 R" for at in range(len(fields)))
    first = 4 + len(fields)
    kids = " ".join(f"{first + 2 * at} 0 R" for at in range(len(pages)))
    fonts = " ".join(
        f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
        for key, name in _FONTS.items()
    )
    form = f"/AcroForm << /Fields [{widgets}] >>" if fields else ""
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {form} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        f"<< {info} /CreationDate (D:20240506) >>",
        *fields,
    ]
    for at, commands in enumerate(pages):
        stream = "\n".join(commands)
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Annots [{widgets}]"
            f" /Contents {first + 2 * at + 1} 0 R /Resources << /Font << {fonts} >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer << /Size {size} /Root 1 0 R /Info 3 0 R {trailer} >>"
    return f"{body}xref\n0 {size}\n{table}{end}\nstartxref\n{len(body)}\n%%EOF".encode("cp1252")


def scanned(content, pages, degrees=0):
    """The PDF, with those of its pages replaced by pictures of them."""
    source, result = pypdfium2.PdfDocument(content), pypdfium2.PdfDocument.new()
    for number, page in enumerate(source):
        if number in pages:
            picture = page.render(2.5).to_pil().convert("L")
            turned = picture.rotate(degrees, resample=3, expand=True, fillcolor=255)
            turned.save(stream := io.BytesIO(), "PDF", resolution=180)
            result.import_pages(pypdfium2.PdfDocument(stream.getvalue()))
        else:
            result.import_pages(source, [number])
    result.save(stream := io.BytesIO())
    return stream.getvalue()


def read(folder, content, report=ignore_progress):
    file = folder / "a.pdf"
    file.write_bytes(content)
    return read_pdf(report, file, Origin())


def blocks(document):
    return [block for page in document.pages for block in page.split("\n\n") if block]
