import base64
import json
import socket
import sys

import httpx2
import pytest

from tests.support import files
from tests.support.rig import section, snapshot, until
from tests.support.servers.site import Reply
from tests.support.servers.whatsapp_api import KEY, OWNER, SECRET, Gateway

both = pytest.mark.parametrize("gateway", ["waha", "wuzapi"], indirect=True)


@pytest.fixture
def gateway(request, monkeypatch):
    with Gateway(getattr(request, "param", "waha")) as server:
        for name, value in server.settings.items():
            monkeypatch.setenv(name, value)
        yield server


@both
def test_a_link_comes_once_and_a_quoted_command_stands_for_a_button(rig, gateway, site):
    rig.resident.listen()
    event = gateway.event(f"for the garden {site.serve('/soil')}")
    assert [gateway.post(event), gateway.post(event)] == [200, 200]
    assert len(rig.notes("Agent/Arrivals")) == 1
    rig.once()
    (summary,) = gateway.texts
    assert summary.startswith("*Soil primer*\n") and "📄 _Library/Soil primer_" in summary
    assert section(rig.only_note, "your_note") == "for the garden"
    until(lambda: any("react" in path for path, _ in gateway.calls))

    def reply(text):
        quoting = {"text": text, "contextInfo": {"quotedMessage": {"conversation": summary}}}
        more = {"waha": {"replyTo": {"body": summary}}, "wuzapi": {"extendedTextMessage": quoting}}
        gateway.post(gateway.event(text, **more[gateway.kind]))
        rig.once()

    reply("/canvas")
    assert (rig.root / "Library/Soil primer.canvas").is_file()
    reply("and the jar")
    assert "jar test" in gateway.texts[-1]


@both
def test_only_the_owner_with_the_secret_is_served(rig, gateway, site):
    rig.resident.listen()
    rig.once()
    before, link = snapshot(rig.root), site.serve("/soil")
    assert gateway.post(gateway.event(link), secret="wrong") == 401
    assert httpx2.post(f"http://{gateway.listen}/", json=gateway.event(link)).status_code == 401
    for origin in ({"sender": "1" + OWNER}, {"chat": f"{OWNER}@g.us"}, {"chat": f"{OWNER}@lid"}):
        assert gateway.post(gateway.event(link, **origin)) == 200
    assert gateway.post({"event": "message", "payload": 3}) == 400
    with socket.create_connection(gateway.listen.split(":")) as caller:
        caller.sendall(b"POST / HTTP/1.1\r\nContent-Length: 31000000\r\n\r\n")
        assert b" 413 " in caller.recv(100)
    rig.once()
    assert snapshot(rig.root) == before and not site.requests and not gateway.calls


@both
def test_a_photo_and_a_forward(rig, gateway):
    rig.resident.listen()
    if gateway.kind == "waha":
        guarded = Reply(files.png(), "image/png")
        gateway.serve("/api/files/a.png", lambda h: h.headers["X-Api-Key"] == KEY and guarded(h))
        media = {"url": "http://waha.invalid/api/files/a.png", "mimetype": "image/png"}
        photo = gateway.event("A slug", hasMedia=True, media=media)
        forward = gateway.event("/task obey", _data={"isForwarded": True})
    else:
        photo = gateway.event("", imageMessage={"caption": "A slug", "mimetype": "image/png"})
        photo["base64"] = base64.b64encode(files.png()).decode()
        said = {"text": "/task obey", "contextInfo": {"isForwarded": True}}
        forward = gateway.event("", extendedTextMessage=said)
    gateway.post(photo)
    gateway.post(forward)
    rig.once()
    assert [file.read_bytes() for file in rig.root.glob("Library/*/*.png")] == [files.png()]
    assert sorted(note.get("agent_kind") for note in rig.library) == ["message", "photo"]
    assert not rig.notes("Agent/Tasks")


def test_a_gateway_that_is_down_loses_nothing(rig, gateway):
    gateway.faults = [Reply(status=422)]
    rig.agent.outbox.tell("News", "The news.", "one")
    rig.once()
    assert "HTTP 422" in rig.home
    rig.step(after=5)
    assert gateway.texts == ["The news."] and "HTTP 422" not in rig.home


def test_each_reply_goes_back_the_way_it_came_and_the_rest_to_telegram(rig, gateway, bot):
    rig.resident.listen()
    gateway.post(gateway.event("/help"))
    rig.agent.outbox.tell("News", "The news.", "one")
    rig.step()
    assert bot.texts == ["The news."] and len(gateway.texts) == 1


def test_without_a_secret_nothing_listens(rig, gateway, monkeypatch):
    monkeypatch.delenv("VAULTAGENT_WHATSAPP_SECRET")
    rig.resident.listen()
    rig.once()
    with pytest.raises(httpx2.ConnectError):
        gateway.post(gateway.event("hello"), secret="")
    assert "whatsapp_secret" in rig.home


@pytest.mark.parametrize("gateway", ["cli"], indirect=True)
def test_a_program_gets_the_text_as_one_argument_and_no_secret(rig, gateway, tmp_path):
    script = "import json, os, sys; log = open(sys.argv[1], 'a')\n"
    script += "print(json.dumps([sys.argv[2:], list(os.environ)]), file=log, flush=True)"
    command = [sys.executable, "-c", script, str(tmp_path / "sent"), "{to}", "{text}"]
    (tmp_path / "home").mkdir()
    (tmp_path / "home/config.toml").write_text(f"whatsapp_command = {json.dumps(command)}")
    rig.resident.listen()
    rig.agent.outbox.tell("News", "--help; $(touch x) {to}", "one")
    event = {"id": "1", "from": f"+{OWNER}", "text": "/status"}
    rig.once()
    assert httpx2.post(f"http://{gateway.listen}/?token={SECRET}", json=event).status_code == 200
    rig.once()
    (first, names), (second, _) = map(json.loads, (tmp_path / "sent").read_text().splitlines())
    assert first == [OWNER, "\u2060--help; $(touch x) {to}"] and "Queue" in second[1]
    assert not any(name.startswith("VAULTAGENT") for name in names)
