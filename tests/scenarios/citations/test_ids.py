"""The id that a block gets when it is first cited is no edit of the owner's."""

import os
import re

import pytest

from tests.support.citing import AIR, HEAT, HOSE, source
from tests.support.rig import section, snapshot
from tests.support.servers.anthropic_api import error
from tests.support.servers.site import PROSE, article
from vaultagent.mind.beat.actions import study
from vaultagent.mind.citing.check import Check
from vaultagent.mind.turn.turn import Turn
from vaultagent.vault.privacy import forgotten
from vaultagent.vault.undo import Undo


def cite(rig, words, name="Soil primer"):
    found = rig.agent.kit.cited(f'"{words}" [[{name}]]')
    return re.search(r"#\^(\w+)", found.markdown)[1]


def undo(rig, kind):
    undoing = Undo(rig.agent.vault, rig.agent.writer)
    undoing.revert(next(job for job in undoing.jobs() if job.kind == kind))


def test_an_id_is_added_once_and_every_other_byte_stays(desk):
    raw = b"\xef\xbb\xbf" + source("T", HEAT, f"> {AIR}").replace("\n", "\r\n").encode()
    file = desk.rig.write("Library/Compost.md", raw)
    heat, air = (cite(desk.rig, words, "Compost") for words in (HEAT, AIR))
    stamp = file.stat().st_mtime_ns
    assert cite(desk.rig, HEAT, "Compost") == heat and file.stat().st_mtime_ns == stamp
    wanted = raw.replace(HEAT.encode(), f"{HEAT} ^{heat}".encode()) + f"\r\n^{air}\r\n".encode()
    assert file.read_bytes() == wanted


@pytest.mark.parametrize("path", ["Library/Mine.md", "Clippings/Mine.md"])
def test_the_owners_notes_are_never_written(desk, path):
    text = "Before any heading stands this.\n\n## My [plan]: A\n\nSow the beans in early May.\n"
    desk.rig.write(path, text)
    desk.kit.index.look_for_private()
    found = desk.check('"Sow the beans in early May" [[Mine]]. "Any heading stands this" [[Mine]].')
    name = path.removesuffix(".md")
    assert re.findall(r"\[\[(.+?)\|", found.markdown) == [f"{name}#My plan A", name]
    assert desk.rig.note(path).text == text


def test_the_owner_may_edit_between_the_check_and_the_write(desk):
    kit, rig = desk.kit, desk.rig
    text = f'"{HEAT}" [[Compost]]\n\n"{AIR}" [[Compost]]'
    check = Check(text, kit.nothing_seen(), kit.index, "en")
    rig.replace("Library/Compost.md", HEAT, f"{HOSE}\n\n{HEAT}")
    rig.replace("Library/Compost.md", AIR, "All new.")
    first, second = desk.spelled(kit.finished(check, 3).markdown).split("\n\n")
    assert first.endswith("<A hot>") and "^" not in second
    assert f"{HOSE}\n" in rig.note("Library/Compost.md").text


def test_a_summary_that_repeats_a_paragraph_does_not_take_its_id(desk):
    desk.rig.write("Library/Compost.md", source("T", HEAT, summary=HEAT))
    block_id = cite(desk.rig, HEAT, "Compost")
    assert desk.rig.note("Library/Compost.md").text == source(
        "T", f"{HEAT} ^{block_id}", summary=HEAT
    )


def test_a_citation_does_not_put_off_the_study_of_its_source(rig, site):
    def fresh():
        os.utime(rig.root / rig.only_note.path, (now, now))
        return study.fresh_sources(rig.agent.kit, rig.agent.catalog, newest_too=False)

    rig.capture(site.serve("/a"))
    now = rig.agent.kit.owner_time.now().timestamp()
    assert not fresh()
    cite(rig, PROSE[1])
    assert fresh()
    rig.write(rig.only_note.path, f"{rig.only_note.text}\nI am still typing")
    assert not fresh()


def test_an_id_never_brings_a_forgotten_sentence_back(desk):
    desk.rig.write("Library/Compost.md", source("T", f"{HEAT} My code is 4417"))
    desk.rig.write("Agent/Memory/Forgotten.md", f"- {forgotten.mark_of('My code is 4417')}\n")
    assert "#Content|" in desk.check(f'"{HEAT}" [[Compost]]').markdown
    assert "4417" not in desk.kit.notes.peek("Library/Compost.md").text


def test_a_reader_that_is_not_checked_is_shown_only_ids_that_exist(desk):
    turn = Turn(desk.kit, "key", unchecked=True)
    assert "^" not in turn.shown_note(desk.rig.note("Library/Compost.md"))


def test_the_vault_stays_settled_and_both_jobs_can_be_undone(rig, site):
    rig.setting(watched_folders=["Library"])
    rig.capture(site.serve("/a"))
    with rig.agent.writer.working_on("turn", "one"):
        block_id = cite(rig, PROSE[1])
        rig.agent.kit.episodes.keep("Something else.", "owner", "0123456789ab")
    before = snapshot(rig.root / "Library")
    rig.once()
    assert snapshot(rig.root / "Library") == before
    undo(rig, "turn")
    assert f"{PROSE[1]} ^{block_id}" in rig.only_note.text
    undo(rig, "capture")
    assert rig.library == []


def test_a_fuller_text_keeps_the_ids_and_doubles_nothing(rig, site):
    cut = " ".join(PROSE[3].split()[:10])
    url = site.serve("/a", article(prose=(*PROSE[:3], f"{cut}…", "Subscribe to continue reading.")))
    rig.capture(url)
    whole, opened = cite(rig, PROSE[1]), cite(rig, cut)
    rig.capture(f"---\nsource: {url}\ntags: [clippings]\n---\n" + "\n\n".join(PROSE), "Full.md")
    wanted = [PROSE[0], f"{PROSE[1]} ^{whole}", PROSE[2], f"{PROSE[3]} ^{opened}", *PROSE[4:]]
    assert section(rig.only_note, "content").split("\n\n") == wanted


def test_an_edit_can_be_undone_after_its_line_was_cited(desk):
    rig, path = desk.rig, "Library/Compost.md"
    before = rig.note(path).text
    with rig.agent.writer.working_on("turn", "one"):
        rig.agent.writer.edit(path, lambda note: note.text.replace("most weeds", "all"), "one")
    block_id = cite(rig, "kills the seeds of all", "Compost")
    undo(rig, "turn")
    assert rig.note(path).text == before.replace(HEAT, f"{HEAT} ^{block_id}")


def test_a_cited_note_still_gets_the_models_summary(rig, site, api):
    api.always = error(529, "overloaded_error", "Overloaded")
    rig.capture(site.serve("/a"))
    block_id = cite(rig, PROSE[1])
    api.always = None
    rig.step(after=60)
    assert rig.only_note.get("agent_summarizer") != "offline"
    assert f"{PROSE[1]} ^{block_id}" in rig.only_note.text
