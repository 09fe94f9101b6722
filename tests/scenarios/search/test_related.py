"""A new Library note's links to the vault, and its tags."""

import pytest

from tests.support.canvas import checked_canvas
from tests.support.rig import section, snapshot
from tests.support.servers.anthropic_api import SUMMARY, error

SOIL = """#soil #todo

Clay soil holds water and sandy soil drains. Compost feeds the roots and the earthworms, and a
layer of mulch keeps a garden bed healthy through the summer.
"""
SUELO = """La tierra arcillosa retiene el agua y la arenosa la pierde. El compost alimenta las
raíces y las lombrices, y el acolchado mantiene sano el suelo del huerto en verano.
"""
OTHERS = {
    "Tax.md": "The income declaration must be filed by the end of June, with all the receipts.",
    "Chess.md": "In the Sicilian defence Black fights for the centre from the side of the board.",
}


@pytest.fixture(params=["by keywords", "by meaning"])
def either_way(request):
    if request.param == "by meaning":
        request.getfixturevalue("meaning")
    return request.param


def test_a_note_and_its_canvas_link_to_what_is_related_and_to_nothing_else(either_way, rig, site):
    for path, text in {**OTHERS, "Garden/My beds.md": SOIL, "Diary/Beds.md": SOIL}.items():
        rig.write(path, text)
    rig.write("Huerto.md", SUELO)
    rig.replace("Agent/Settings.md", "private_folders: []", "private_folders: [Diary]")
    assert rig.command("add", "--canvas", site.serve("/a")).returncode == 0
    note = rig.only_note
    expected = {"- [[Garden/My beds|My beds]]"}
    expected |= {"- [[Huerto]]"} if either_way == "by meaning" else set()
    assert set(section(note, "related").split("\n")) == expected
    assert (note.properties["tags"], note.get("agent_related")) == (["soil"], "")
    cards = checked_canvas(rig.root / "Library/Soil primer.canvas")["nodes"]
    assert sum("[[Garden/My beds|" in card.get("text", "") for card in cards) == 1
    rig.once()
    before = snapshot(rig.root)
    rig.once()
    assert snapshot(rig.root) == before


@pytest.mark.slow
def test_with_nothing_related_there_is_no_section(either_way, rig, site):
    for path, text in OTHERS.items():
        rig.write(path, text)
    rig.capture(site.serve("/a"))
    assert "Related" not in rig.only_note.body
    assert "agent_related" not in rig.only_note.properties


def test_a_late_summary_keeps_the_links_and_takes_the_vaults_spelling_of_a_tag(api, rig, site):
    rig.write("Beds.md", SOIL.replace("#soil", "#Topic/SoilLife"))
    api.always = error(400, "invalid_request_error", "credit balance is too low")
    rig.capture(site.serve("/a"))
    api.always = None
    rig.restart()
    rig.once()
    note = rig.only_note
    assert (section(note, "summary"), section(note, "related")) == (SUMMARY, "- [[Beds]]")
    assert note.properties["tags"] == ["Topic/SoilLife"]
