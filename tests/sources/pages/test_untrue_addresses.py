"""An address that a saved page claims, or that a link is redirected to, may be another's."""

import pytest

from tests.support.rig import section
from tests.support.servers.site import PROSE, article
from vaultagent.library.captures.capture import InboxFile, captures_of
from vaultagent.library.captures.find_links import links_in

slow = pytest.mark.slow

HIELO = (
    "El hielo del estanque aguanta a una persona solo tras cinco noches seguidas de helada.",
    "Las esquinas cercanas al manantial siguen siendo finas durante todo el invierno.",
    "Conviene medir el grosor cada mañana con un taladro y apuntarlo junto a la verja.",
    "Nadie debe salir a patinar sin compañía, ni siquiera cuando parece que todo está firme.",
    "En marzo el deshielo empieza por la orilla sur, donde el sol da desde muy temprano.",
)


def saved(address, title="Soil primer", prose=PROSE):
    return article(title, head=f'<link rel="canonical" href="{address}">', prose=prose)


def clipping(url, prose, title):
    return f'---\ntitle: {title}\nsource: "{url}"\ntags: [clippings]\n---\n' + "\n\n".join(prose)


def sources(rig):
    return {note.get("title"): note.get("source") for note in rig.library}


@slow
@pytest.mark.parametrize("is_clipped", [False, True])
def test_a_wrong_canonical_address_goes_to_its_own_page(rig, site, is_clipped):
    link = site.serve("/guides/42")
    rig.capture(saved(link, "El hielo", HIELO), "Hielo.html")
    rig.capture(clipping(link, PROSE, "Soil primer") if is_clipped else link)
    assert sources(rig) == {"El hielo": "[[Inbox/Processed/Hielo.html]]", "Soil primer": link}
    assert section(rig.note("Library/El hielo.md"), "content") == "\n\n".join(HIELO)


@slow
def test_a_true_canonical_address_has_one_note(rig, site):
    link = site.serve("/guides/42")
    rig.capture(saved(link), "Soil.html")
    rig.capture(f"{link} for Ana")
    assert "for Ana" in rig.only_note.body and not rig.queue


@slow
def test_saved_pages_with_one_template_and_one_address_stay_apart(rig, site):
    link = f"{site.base}/shop/item"
    rig.capture(saved(link, "Spade", [*PROSE[:5], *HIELO[:2]]), "A.html")
    rig.capture(saved(link, "Rake", [*PROSE, *HIELO[2:]]), "B.html")
    rig.capture(saved(f"{site.base}/es/index.html", "Hielo", HIELO), "C.html")
    files = {"Rake": "[[Inbox/Processed/B.html]]", "Hielo": "[[Inbox/Processed/C.html]]"}
    assert sources(rig) == {"Spade": link, **files}


@slow
def test_a_note_stored_without_its_route_is_found_though_its_text_has_changed(rig, site):
    link = site.serve("/docs")
    rig.capture(link)
    rig.replace(rig.only_note.path, f"{PROSE[3]}\n\n{PROSE[4]}", f"{PROSE[3]} Mine.\n\n{PROSE[4]}")
    rig.capture(f"{link}#/soil")
    rig.capture(clipping(f"{link}#/soil2", PROSE, "Soil primer"), "Clip.md")
    assert len(rig.library) == 1


@slow
@pytest.mark.parametrize("prose", [HIELO, HIELO[:2]])
def test_two_links_that_meet_an_unfamiliar_page_wait_for_their_own(rig, site, prose):
    site.serve("/x7", article("Un saludo", prose=prose))
    one, two = (site.redirect(f"/noticias/{number}", "/x7") for number in (4101, 4102))
    rig.capture(f"{one} for Ana\n{two} for Luis")
    rig.once()
    assert [note.get("agent_status") for note in rig.queue] == ["waiting", "waiting"]
    site.serve("/noticias/4101", article("One"))
    site.serve("/noticias/4102", article("Two"))
    rig.clock.advance(3600)
    rig.once()
    assert sources(rig) == {"One": one, "Two": two, "Un saludo": f"{site.base}/x7"}
    assert "for Ana" in rig.note("Library/One.md").body
    assert "for Luis" in rig.note("Library/Two.md").body


@slow
def test_short_links_and_old_addresses_of_a_short_page_are_one_note(rig, site):
    site.serve("/garden/soil-primer")
    for path in ("/s/Xk2", "/aB3", "/2019/soil-primer.html", "/old/a-soil-primer", "/node/7"):
        rig.capture(site.redirect(path, "/garden/soil-primer"))
    assert len(rig.library) == 1 and not rig.queue


def test_a_private_note_is_not_fetched_on_a_guess(tmp_path):
    file = tmp_path / "Bank.md"
    file.write_text("---\nagent_private: true\n---\nbank.test/account/77\n")
    assert captures_of(file, "Inbox/Bank.md") == InboxFile()


@pytest.mark.parametrize(
    "line",
    ["notes.md/2", "main.py/run", "incl.iva/mes", "sr.garcia/ventas", "foto.heic/2", "nas.local/a"],
)
def test_a_word_that_ends_as_no_public_host_does_is_no_link(line):
    assert links_in(line) == {}


@pytest.mark.parametrize("line", ["abc.com.py/a", "bbc.co.uk/news/1", "youtu.be/abc", "vila.cat/x"])
def test_hosts_of_many_countries_are_links(line):
    assert list(links_in(line)) == [f"https://{line}"]


@slow
def test_a_saved_pages_note_is_private_once_its_file_is(rig, site):
    rig.write("Secret/Other.md", "Nothing")
    rig.setting(private_folders=["Secret"])
    rig.capture(saved(f"{site.base}/soil-primer"), "Soil.html")
    privacy = rig.agent.vault.privacy
    assert not privacy.is_withheld(rig.only_note)
    (rig.root / "Inbox/Processed/Soil.html").rename(rig.root / "Secret/Soil.html")
    rig.replace(rig.only_note.path, "Inbox/Processed/", "Secret/")  # as Obsidian does
    assert privacy.is_withheld(rig.only_note)
