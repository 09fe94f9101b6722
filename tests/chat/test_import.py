import json
import re
from datetime import date

import pytest

from tests.support.rig import snapshot
from vaultagent.channels.telegram import export as telegram_export
from vaultagent.mind.chat import imported_chat
from vaultagent.mind.messages import conversations

FOLDER = "Agent/Conversations/Telegram"


def said(number, text, sender="user1", day=1, **more):
    when = {"date": "2001-01-01T00:00:00", "date_unixtime": str(1_900_000_000 + 86_400 * day)}
    who = {"from": {"user1": "Ana", "user2": "Ben (work) *"}.get(sender), "from_id": sender}
    return {"id": number, "type": "message", **when, **who, "text": text, **more}


@pytest.fixture
def export(tmp_path):
    def write(*messages, **chat):
        whole = {"name": "Ben / garden", "type": "personal_chat", "id": 2, "messages": messages}
        (tmp_path / "result.json").write_text(json.dumps(whole | chat))
        return tmp_path / "result.json"

    return write


def test_a_chat_is_imported_once_and_can_be_searched(rig, export, site):
    link = {"type": "text_link", "text": "this", "href": site.serve("/soil")}
    messages = [
        said(1, "The quince needs pruning"),
        said(2, ["Read ", link, " <% x %> [[Home]] about medlars"], "user2"),
        said(-3, "", None, day=2, photo="(File not included. Change data exporting settings.)"),
        said(4, "A stranger's kumquat", day=2, forwarded_from=None),
        {"id": 5, "type": "service", "action": "pin_message"},
        {"id": 6, "type": "unsupported"},
        {"id": 9, "type": "something new"},
        {"id": 7, "type": "message", "date": "never", "text": "?"},
    ]
    done = rig.command("import-telegram", export(*messages))
    assert "4 of 4" in done.stdout and "date: 3" in done.stderr and not rig.queue
    before = snapshot(rig.root)
    assert "0 of 4" in rig.command("import-telegram", export(*messages)).stdout
    assert snapshot(rig.root) == before
    rig.setting(timezone="Pacific/Kiritimati")
    (rig.root / FOLDER / "Ben - garden 2").rename(rig.root / FOLDER / "Ben")
    later = export(*messages, said(8, "", day=2, place_name="The fig tree"), name="Benjamin")
    assert "1 of 5" in rig.command("import-telegram", later, "--links").stdout
    assert len(rig.queue) == 1 and not site.requests
    text = rig.text_in(f"{FOLDER}/Ben")
    assert text.count("quince") == 1 and "fig" in text and "<%" not in text and "[[" not in text
    hits = [rig.find(word)[0] for word in ("quince", "medlars", "kumquat")]
    assert [hit.outside for hit in hits] == [False, True, True]
    assert (hits[0].kind, hits[0].date[:7]) == ("conversation", "2030-03")


def test_an_old_export_of_a_whole_account(rig, tmp_path):
    old = {
        "id": 1,
        "type": "message",
        "date": "2020-05-06T07:08:09",
        "from_id": 9,
        "text": "loquat",
    }
    chats = [
        {"type": kind, "id": n, "messages": [old]}
        for n, kind in enumerate(["saved_messages", "private_group"])
    ]
    (tmp_path / "result.json").write_text(json.dumps({"chats": {"list": chats}}), "utf-8-sig")
    assert rig.command("import-telegram", tmp_path).returncode == 0
    assert "07:08" in rig.note(f"{FOLDER}/Saved messages 0/2020-05-06.md").text
    assert sorted(hit.outside for hit in rig.find("loquat")) == [False, True]


@pytest.mark.parametrize(
    ("content", "told"), [('{"messages": [', "not whole JSON"), ("[]", "no list of messages")]
)
def test_a_wrong_file_is_named_and_changes_nothing(rig, tmp_path, content, told):
    (tmp_path / "result.json").write_text(content)
    done = rig.command("import-telegram", tmp_path / "result.json")
    assert done.returncode == 1 and told in done.stderr and not rig.root.exists()


def test_an_edited_message_gets_its_new_text_and_the_owners_edits_stay(rig, export):
    first = [said(n, f"old {fruit}") for n, fruit in enumerate(["fig", "pear", "plum", "lime"])]
    imported_chat.add(rig.agent.kit, *telegram_export.read(export(*first), 1))
    (note,) = rig.notes(f"{FOLDER}/Ben - garden 2")
    without_plum = re.sub(r".*plum\n\n.*\n\n", "", note.text)
    rig.write(note.path, without_plum.replace("pear", "pear, says I").replace("lime", "lemon"))
    later = [
        said(n, f"new {fruit}\n\nripe", edited_unixtime="1900100000")
        for n, fruit in enumerate(["fig", "pear", "plum"])
    ]
    assert "up to date: 2" in rig.command("import-telegram", export(*later, first[3])).stdout
    after = rig.note(note.path)
    assert [line.text for line in conversations.lines_in(date.min, after)] == [
        "new fig\n\nripe",
        "old pear, says I",
        "new pear\n\nripe",
        "old lemon",
    ]
    for again in (later, first):
        imported_chat.add(rig.agent.kit, *telegram_export.read(export(*again), 1))
        assert rig.note(note.path) == after
    last = export(said(1, "last pear", edited_unixtime="1900200000"))
    imported_chat.add(rig.agent.kit, *telegram_export.read(last, 1))
    assert re.findall(r"\w+ pear", rig.note(note.path).body) == ["old pear", "last pear"]


def test_an_edit_goes_after_a_message_that_has_no_fingerprint(rig, export):
    imported_chat.add(
        rig.agent.kit, *telegram_export.read(export(said(1, "fig"), said(2, "pear")), 1)
    )
    (note,) = rig.notes(f"{FOLDER}/Ben - garden 2")
    rig.write(note.path, re.sub(r"agent_imported.*\n", "", note.text).replace("pear", "mine"))
    edited = export(said(1, "figs", edited="2030-03-19T10:00:00"), said(2, "pear"))
    imported_chat.add(rig.agent.kit, *telegram_export.read(edited, 1))
    lines = conversations.lines_in(date.min, rig.note(note.path))
    assert [line.text for line in lines] == ["fig", "figs", "mine"]
