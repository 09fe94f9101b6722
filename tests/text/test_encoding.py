import pytest

from vaultagent.text.encoding import decode, decode_page, encode_like

TEXT = "---\ntitle: Año “uno”\n---\nCafé\n"
FORMS = ["utf-8", "utf-8-sig", "cp1252", "utf-16"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("codec", FORMS)
def test_every_form_reads_the_same_and_is_written_back_as_found(codec, line_end):
    raw = TEXT.replace("\n", line_end).encode(codec)
    assert decode(raw) == TEXT
    assert encode_like(raw, TEXT + "más\n") == (TEXT + "más\n").replace("\n", line_end).encode(
        codec
    )


def test_mixed_line_ends_and_a_stray_byte_survive_an_edit():
    raw = "uno é\r\ndos ñ\n".encode() + b"\xff tres\r\nend\n"
    assert encode_like(raw, decode(raw).replace("dos", "2")) == raw.replace(b"dos", b"2").replace(
        "ñ\n".encode(), "ñ\r\n".encode()
    )


def test_text_that_windows_1252_cannot_hold_makes_the_file_utf_8():
    assert encode_like("Café\n".encode("cp1252"), "Café 🌱\n") == "Café 🌱\n".encode()


@pytest.mark.parametrize(
    "mention",
    [
        '<meta charset="koi8-r">',
        "```html\n<META http-equiv=Content-Type content='text/html; charset=shift_jis'>\n```",
        '<?xml version="1.0" encoding="latin1"?>',
        '<!-- a --> <meta charset="iso-2022-kr">',
    ],
)
@pytest.mark.parametrize("codec", FORMS)
def test_a_note_that_mentions_an_encoding_is_not_read_in_it(mention, codec):
    text = f"{mention}\nEl niño comió piña\n"
    assert decode(text.encode(codec)) == text
    assert encode_like(text.encode(codec), text + "más") == (text + "más").encode(codec)


@pytest.mark.parametrize(
    ("raw", "codec"),
    [
        ("Здоровая почва держит воду\r\nи кормит корни\n".encode("cp1251"), "cp1251"),
        ("土は水を保ち、根を育てます。\r\n".encode("cp932") + b"\xfa\x5c\xed\x40\n", "cp932"),
        (b"\xfe\xff" + "año\r\n\u0a0d <\n".encode("utf-16-be"), "utf-16-be"),
    ],
)
def test_an_added_line_leaves_every_other_byte(raw, codec):
    assert encode_like(raw, decode(raw) + "end\n") == raw + "end\r\n".encode(codec)


def test_the_good_lines_of_a_damaged_file_are_not_encoded_twice():
    good = "El niño comió piña\n".encode()
    raw = good + b"\xff\n"
    written = encode_like(raw, decode(raw) + "🌱\n")
    assert written.startswith(good) and decode(written).endswith("🌱\n")


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        ('<meta charset="iso-8859-1">Año “uno”', "cp1252", None),
        ('<meta charset="utf-8">Año', "cp1252", "ISO-8859-1"),
        ('<meta charset="iso-8859-1">Año', "utf-8-sig", "latin-1"),
        ("<p>El niño comió piña</p>", "cp1252", "nonsense"),
        ("<p>Año</p>", "utf-16", None),
        ("<p>Здоровая почва держит воду и кормит корни всё долгое лето.</p>", "cp1251", None),
    ],
)
def test_pages_are_decoded_by_bom_header_meta_then_a_guess(text, codec, label):
    content_type = f"text/html; charset={label}" if label else "text/html"
    assert decode_page(text.encode(codec), content_type, "http://127.0.0.1:8000/a") == text


@pytest.mark.parametrize(
    "text", ["José", "Sí", "¡Ojo!", "Ñu", "«hola» y «adiós», dijo «él»", "Rent £500"]
)
def test_a_short_windows_1252_note_is_read_and_added_to(text):
    raw = text.encode("cp1252")
    assert decode(raw) == text
    assert encode_like(raw, f"{text}\nmás") == f"{text}\nmás".encode("cp1252")


@pytest.mark.parametrize("stray", [b"\xff", b"caf\xe9", b"it\x92s", b"\xa0"])
@pytest.mark.parametrize("text", ["Mañana\n", "It’s fine — really\n", "日本語のメモ\n"])
def test_a_stray_byte_spoils_no_other_line(text, stray):
    for raw in (text.encode() + stray + b"\n", stray + b"\n" + text.encode()):
        assert text in decode(raw)
        assert encode_like(raw, decode(raw) + "más\n") == raw + "más\n".encode()
