import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultagent.vault.names import is_conflict_copy, name_key, safe_name, within


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Soil: a primer", "Soil - a primer"),
        ("F# tips [2/3] | why?", "F tips (2-3) - why"),
        ("CON", "CON_"),
        ("nul.txt", "nul_.txt"),
        (".hidden", "hidden"),
        ("???", "Untitled"),
        ("../x", "x"),
        ("🌱 Año\u00a0nuevo...", "Año nuevo"),
        ("Job (Conflicted copy phone 203104050815)", "Job"),
    ],
)
def test_safe_names(title, name):
    assert safe_name(title) == name


@given(st.text() | st.text("土壌é. ", min_size=90))
@pytest.mark.slow
def test_any_title_gives_a_name_that_every_system_accepts(title):
    name = safe_name(title)
    assert len(f"{name} 100.canvas".encode()) <= 150
    assert not re.search(r'[/\\:*?"<>|#^\[\]\x00-\x1f]|%%|\.\.|^[. ]|[. ]$|^$', name)


def test_names_compare_in_nfc_and_without_case():
    assert name_key(unicodedata.normalize("NFD", "Año")) == name_key("AÑO")
    assert within("private/a.md", "Private")
    assert not within("Private notes/a.md", "Private")


def test_conflict_copies():
    assert is_conflict_copy("Job.sync-conflict-20310405-081500-ABCDEFG.md")
    assert is_conflict_copy("Job (Conflicted copy phone 203104050815).md")
    assert is_conflict_copy("Job (Ana's conflicted copy 2031-04-05).md")
    assert not is_conflict_copy("Conflict (copy).md")
