import pytest

from vaultagent.vault.encoding import decode, encode_like

TEXT = "---\ntitle: Año “uno”\n---\nCafé\n"
FORMS = ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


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
