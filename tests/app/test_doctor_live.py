"""`doctor --live`, through the installed command and against the stand-ins."""

import json

import pytest

from tests.scenarios.library.test_video_links import video  # noqa: F401 - a fixture
from tests.support.servers import speech_api
from tests.support.servers.anthropic_api import error, using
from tests.support.servers.site import Reply
from tests.support.servers.whatsapp_api import Gateway

GREETING = ("greet", {"name": "Ada"})


def live(rig, *link):
    done = rig.command("doctor", "--live", "--json", *link)
    found = json.loads(done.stdout)["findings"]
    tried = (one for one in found if one["check"].startswith("live_"))
    return done.returncode, {one["check"][5:]: f"{one['level']}: {one['text']}" for one in tried}


def test_each_thing_that_is_set_up_is_used_once(rig, api, bot, site, video, monkeypatch):  # noqa: F811
    results = {"results": [{"url": "https://example.org", "title": "Compost"}]}
    site.routes["/search"] = Reply(json.dumps(results), "application/json")
    api.script = [using(GREETING)]
    with Gateway("waha") as gateway, speech_api.SpeechApi() as ears:
        settings = {"ALLOW_WEB": "true", "SEARXNG_URL": site.base, "PING_URL": site.serve("/ping")}
        settings |= {"SPEECH_URL": ears.base, "SPEECH_API_KEY": speech_api.KEY}
        for name, value in (
            {f"VAULTAGENT_{k}": v for k, v in settings.items()} | gateway.settings
        ).items():
            monkeypatch.setenv(name, value)
        assert not rig.agent.spend.today().calls
        status, found = live(rig, video.link())
    assert status == 0 and all(text.startswith("ok") for text in found.values()), found
    assert set(found) == {
        *("brain", "telegram", "whatsapp", "web_search", "speech", "addresses", "video")
    }
    assert "used a tool" in found["brain"] and "“A talk”" in found["video"]
    assert (len(api.calls), len(bot.texts), len(gateway.calls)) == (1, 1, 1)
    assert rig.agent.spend.today().calls == 1 and not bot.called("getUpdates")
    assert not rig.library and not rig.queue


def test_what_fails_is_named_and_the_rest_is_still_tried(rig, api, bot, site, monkeypatch):
    api.always = error(400, "invalid_request_error", "Your credit balance is too low")
    monkeypatch.setenv("VAULTAGENT_TELEGRAM_OWNER", "42")
    rig.agent.settings.refresh()
    status, found = live(rig, f"{site.base}/gone.mp4")
    assert status == 1 and all(text.startswith("fault") for text in found.values()), found
    assert "credit balance" in found["brain"] and set(found) == {"brain", "telegram", "video"}


def test_a_running_agent_makes_the_call_itself(rig, api, monkeypatch):
    api.script = [using(GREETING)]
    rig.once()
    rig.restart()
    with rig.running():
        monkeypatch.setenv("VAULTAGENT_API_KEY", "only-this-terminal-has-it-wrong")
        assert live(rig)[1]["brain"].startswith("ok")


@pytest.mark.parametrize("arguments", [["https://example.org/v"], ["--live", "not a link"]])
def test_a_link_is_never_tried_unasked(rig, arguments):
    assert rig.command("doctor", *arguments).returncode == 2
