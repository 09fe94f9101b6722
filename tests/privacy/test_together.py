"""A source, its original, its views and all that is made from it are private together."""

import json
import shutil

import pytest

from tests.sleep.test_sleep import dreaming, fact, sleep
from tests.support import files
from tests.support.servers.anthropic_api import error, message, shaped, using
from tests.support.servers.site import PROSE
from vaultagent.vault.markup import properties

TEXT = "\n\n".join(["The quokka clinic opens at dawn.", *PROSE])


def clipping(url):
    return f"---\ntitle: Clinic\nsource: {url}\ntags: [clippings]\ncanvas: true\n---\n{TEXT}\n"


def mark(rig, path, private=True):
    rig.write(path, properties.splice(rig.note(path).text, {"agent_private": private}))


def ask(rig, api, question, *replies):
    api.script = [*replies]
    api.calls.clear()
    rig.say(f"{question}?")
    return json.dumps(api.calls)


@pytest.mark.parametrize("marked", ["Library/Clinic.md", "Inbox/Processed/Clip.md"])
def test_a_clipping_its_note_and_its_canvas(rig, site, marked):
    rig.capture(clipping(f"{site.base}/clinic"), "Clip.md")
    assert "Library/Clinic.md" in rig.paths("quokka")
    assert rig.paths("quokka", folders=("Inbox",)) == ["Inbox/Processed/Clip.md"]
    mark(rig, marked)
    assert not rig.paths("quokka clinic")
    family = ("Library/Clinic.md", "Library/Clinic.canvas", "Inbox/Processed/Clip.md")
    assert all(rig.agent.vault.privacy.is_withheld(rig.note(path)) for path in family)
    assert rig.paths("quokka", with_private=True)
    mark(rig, marked, False)
    assert "Library/Clinic.md" in rig.paths("quokka")


def test_the_note_that_held_a_link_follows_the_source(rig, site):
    rig.capture(f"For my wombat rash: {site.serve('/a')}.")
    mark(rig, rig.only_note.path)
    assert not rig.paths("wombat")


@pytest.mark.parametrize("name", ["Clip.md", "Scan.pdf"])
@pytest.mark.parametrize("when", ["before", "after"])
def test_add_of_a_file_in_a_private_folder(rig, site, name, when):
    content = clipping(f"{site.base}/c") if name == "Clip.md" else files.pdf([TEXT.split("\n\n")])
    file = rig.write(f"Health/{name}", content)
    rig.setting(private_folders=["Health"] if when == "before" else [])
    assert rig.command("add", file).returncode == 0
    rig.once()
    assert (when == "after") == any((rig.root / "Inbox").rglob(name))
    rig.setting(private_folders=["Health"])
    assert not rig.paths("quokka clinic") and rig.agent.vault.privacy.is_withheld(rig.only_note)


def test_a_quotation_leaves_the_thread_recall_and_search(rig, monkeypatch):
    rig.write("Health/Blood.md", "The ferritin result was 8, which is anaemic.")
    rig.write("Garden/Roses.md", "Roses want manure.")
    assert "anaemic" in rig.say("What was the ferritin result?")
    assert "manure" in rig.say("What do roses want?")
    rig.setting(private_folders=["Health"])
    thread = " ".join(line.text for line in rig.agent.conversations.thread(12, ""))
    assert "anaemic" not in thread and "manure" in thread and "ferritin result?" in thread
    assert not rig.find("anaemic") and rig.find("anaemic", with_private=True)


@pytest.mark.parametrize("how", ["folder", "mark", "moved"])
@pytest.mark.slow
def test_all_that_a_model_made_from_a_note_follows_it(rig, api, how):
    rig.write("Notes/Blood.md", "The ferritin result was 8.")
    rig.write("Health/Other.md", "Nothing.")
    noting = using(("write_note", {"title": "Diet", "text": "Eat lentils, being anaemic."}))
    ask(rig, api, "What was the ferritin result", noting, message("Estás anaemic, Ana."))
    ask(rig, api, "And what does that mean", message("Being anaemic makes you tired."))
    ask(rig, api, "What is the capital of Peru", message("Lima."))
    rig.say("Remember that Bob plays chess")
    api.script = [dreaming(facts=[fact("Is anaemic.", 0, [1])])]
    sleep(rig)
    assert "anaemic" in rig.agent.kit.identity.prompt()

    rig.setting(private_folders=["Notes" if how == "folder" else "Health"])
    if how == "mark":
        mark(rig, "Notes/Blood.md")
    if how == "moved":
        (rig.root / "Notes/Blood.md").rename(rig.root / "Health/Blood.md")
    day = rig.clock.now().date()
    looking = using(
        ("search", {"query": "ferritin result lentils tired"}),
        ("read_note", {"note": f"Agent/Conversations/{day}"}),
        ("read_note", {"note": f"Agent/Memory/Episodes/{day}"}),
        ("read_note", {"note": "Diet"}),
    )
    seen = ask(rig, api, "What was the ferritin result, and who plays chess", looking, message("?"))
    assert "anaemic" not in seen and "was 8" not in seen
    assert "Lima." in seen and "Bob plays chess" in seen


def test_a_reply_that_waits_in_the_outbox_is_held(rig):
    rig.write("Health/Blood.md", "The ferritin result was 8.")
    rig.capture("What was the ferritin result?")
    (reply,) = rig.notes("Agent/Outbox")
    assert "was 8" in reply.text and not rig.agent.vault.privacy.is_withheld(reply)
    rig.setting(private_folders=["Health"])
    assert rig.agent.vault.privacy.is_withheld(reply)


def test_an_agenda_item_follows_the_note_that_a_model_took_its_words_from(rig, api):
    rig.write("Salud/Sangre.md", "La ferritina salió a 8: anemia. Conviene comer lentejas.")
    items = ("Vigilar la anemia", "Comprar lentejas")
    adding = using(*(("agenda_add", {"kind": "preference", "text": one}) for one in items))
    ask(rig, api, "Cómo salió la ferritina, y apuntas comprar lentejas", adding, message("Hecho."))
    rig.setting(private_folders=["Salud"])
    ask(rig, api, "Qué hay en la agenda", using(("agenda_list", {})), message("Eso."))
    assert "Comprar lentejas" in api.results[0]["content"] and "anemia" not in json.dumps(api.calls)


def test_what_the_owner_dictates_stays_though_it_shares_a_word_with_a_quotation(rig):
    rig.write("Health/Blood.md", "The ferritin result was 8, so you should rest.")
    assert "should" in rig.say("What was the ferritin result?")
    rig.say("Remember that Bob should water the quince")
    rig.setting(private_folders=["Health"])
    assert any(path.startswith("Agent/Memory/Episodes/") for path in rig.paths("quince"))


def test_an_episode_from_before_the_lists_follows_what_its_reply_cited(rig, api):
    rig.write("Salud/Sangre.md", "La ferritina salió a 8.")
    ask(rig, api, "Cómo salió la ferritina", message("Tienes anemia [[Salud/Sangre]]."))
    shutil.rmtree(rig.root / "Agent/Memory/Sources")
    rig.restart()
    assert rig.find("anemia")
    rig.setting(private_folders=["Salud"])
    assert not rig.find("anemia")


@pytest.mark.parametrize("when", ["between", "after"])
def test_a_task_that_is_taken_up_again_follows_what_it_had_found(rig, api, when):
    rig.write("Salud/Sangre.md", "La ferritina salió a 8.")
    judged = shaped(decision="do", message="Breve.", title="Informe", find_out=["¿La ferritina?"])
    api.script, api.always = [judged, message("Es anemia.")], error(401, "auth", "down")
    rig.write("Agent/Tasks/Informe.md", "Haz un informe de la ferritina.")
    rig.once()
    assert "anemia" in rig.text_in("Agent/Work")
    rig.restart()
    rig.setting(private_folders=["Salud"] * (when == "between"))
    api.script, api.always = [judged] * (when == "between"), None
    api.calls.clear()
    rig.once()
    rig.setting(private_folders=["Salud"])
    (result,) = rig.notes("Agent/Notes")
    assert ("anemia" in json.dumps(api.calls)) == (when == "after")
    assert rig.agent.vault.privacy.is_withheld(result) == (when == "after")


def test_answering_an_old_message_in_a_chat_does_not_bring_its_quotation_back(bot, rig, api):
    rig.write("Salud/Sangre.md", "La ferritina salió a 8.")
    api.script = [message("Tienes **anemia**, según [[Salud/Sangre]].")]
    bot.say("¿Cómo salió la ferritina?")
    rig.once()
    old = bot.last
    for folders in ([], ["Salud"]):
        rig.setting(private_folders=folders)
        bot.say("¿Y eso qué es?", reply_to_message=old)
        rig.once()
        assert ("<outside>\\nTienes anemia" in json.dumps(api.calls[-1])) == (not folders)
