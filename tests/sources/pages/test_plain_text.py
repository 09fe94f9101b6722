import pytest

from tests.support.rig import section
from tests.support.servers.site import PROSE
from vaultagent.sources.format import Origin
from vaultagent.sources.formats import plain_text

TABLE = "spot     cm\nwillow    9\nmiddle   14"
WRAPPED = "Healthy soil holds water like a sponge and feeds roots through\nthe dry weeks of summer."


@pytest.fixture
def read(tmp_path):
    def document(text):
        (tmp_path / "a.txt").write_bytes(text.encode())
        return plain_text.read(lambda _: None, tmp_path / "a.txt", Origin())

    return document


@pytest.mark.parametrize(
    ("top", "title"),
    [
        ("Pond rules\n==========\n", "Pond rules"),
        ("Pond rules\r\n----------\r\n\r\n", "Pond rules"),
        ("*****\nNormas del estanque\n*****\n\n", "Normas del estanque"),
        ("# Pond rules\n\n", "Pond rules"),
        ("\n\n        POND RULES\n\n", "POND RULES"),
        ("From: Ana\nSubject: Pond rules\n\n", "Pond rules"),
        ("Dear neighbours,\n\n", ""),
        ("", ""),
    ],
)
def test_the_title_is_the_line_that_heads_the_text(read, top, title):
    found = read(f"{top}{PROSE[0]}\n\n{PROSE[1]}")
    assert found.title == title
    assert found.content.endswith(f"{PROSE[0]}\n\n{PROSE[1]}")


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        (WRAPPED, PROSE[0]),
        ("\x1b[32mAll passed.\x1b[0m", "All passed."),
        (TABLE, f"```\n{TABLE}\n```"),
        ("spot   cm\n---------\nwillow  9", "```\nspot   cm\n---------\nwillow  9\n```"),
        ("a\t1\nb\t2", "```\na\t1\nb\t2\n```"),
        ("    make\n\n    make test", "```\nmake\n\nmake test\n```"),
        ("Ice on the pond\nducks on the ice", "Ice on the pond\nducks on the ice"),
        ("Bring:\n * a rope\n * a ruler", "Bring:\n- a rope\n- a ruler"),
        ("Safety\n------\nStay off.", "## Safety\n\nStay off."),
    ],
)
def test_wrapped_lines_are_joined_and_laid_out_ones_stay(read, text, markdown):
    assert read(f"{PROSE[1]}\n\n{text}\n").content == f"{PROSE[1]}\n\n{markdown}"


@pytest.mark.slow
def test_a_linked_text_file_becomes_a_note_with_its_table(rig, site):
    rig.capture(site.serve("/a.txt", f"Pond rules\n===\n\n{PROSE[0]}\n\n{TABLE}", "text/plain"))
    assert rig.only_note.get("title") == "Pond rules"
    assert TABLE in section(rig.only_note, "content")
