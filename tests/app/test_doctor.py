import json
import logging

import pytest

from tests.beat.test_state import edit
from tests.support.rig import snapshot, until
from tests.support.servers.bot_api import SECRET
from vaultagent.app.command_base import agent_for
from vaultagent.app.doctor import dependency_checks
from vaultagent.app.doctor.command import examine


def amiss(rig):
    findings = [(check, one) for check, one in examine(rig.root)[1] if one.level != "ok"]
    assert all(one.fix.render("en") and one.fix.render("es") for _, one in findings)
    told = {check: f"{one.level}: {one.text.render('en')}" for check, one in findings}
    return {check: text for check, text in told.items() if check not in ("yt_dlp", "disk")}


def test_a_sound_agent_passes_every_check_with_no_call_and_no_write(rig, api, bot):
    with rig.running():
        until(lambda: not amiss(rig))
        done = rig.command("doctor", "--json")
    report = json.loads(done.stdout)
    assert done.returncode == 0 and report["ok"] and not api.calls
    assert {one["check"] for one in report["findings"]} == {
        *("vault", "settings", "host", "lock", "pulse", "watcher", "index", "models", "brain"),
        *("telegram", "yt_dlp", "text_in_pictures", "disk", "conflicts", "notes"),
    }
    before = snapshot(rig.root)
    assert not amiss(rig) and snapshot(rig.root) == before


def test_each_fault_names_its_file_or_setting(rig, api, bot, site, monkeypatch):
    rig.capture(f"{site.base}/gone")
    rig.setting(heartbeat_minutes="soon")
    edit(rig, agent_pulse="2020-01-01T00:00:00")
    rig.write("Agent/Host.md", "---\nagent_host: attic\n---\n")
    rig.write("Plans (Conflicted copy phone 202601011200).md", "x")
    monkeypatch.setenv("VAULTAGENT_API_KEY", "wrong")
    monkeypatch.setenv("VAULTAGENT_TELEGRAM_TOKEN", "1:wrong")
    monkeypatch.setenv("VAULTAGENT_WHISPER_MODEL", "enormous")
    assert rig.agent.lock.take()
    found = amiss(rig)
    rig.agent.lock.release()
    expected = {
        "settings": "heartbeat_minutes",
        "pulse": "agent_pulse",
        "host": "attic",
        "lock": "does not answer",
        "brain": "api_key",
        "telegram": "telegram_token",
        "models": "enormous",
    }
    assert all(word in found[k] and found[k].startswith("fault") for k, word in expected.items())
    assert "Plans (Conflicted" in found["conflicts"] and "404" in found["notes"]
    done = rig.command("doctor")
    assert done.returncode == 1 and "vaultagent takeover" in done.stdout


@pytest.mark.parametrize(
    ("path", "text", "named"),
    [
        ("../home/config.toml", "brain = ", "config.toml"),
        ("Agent/State.md", "---\nagent_format: 2\n---\n", "agent_format 2"),
    ],
)
def test_what_stops_the_agent_from_starting_is_a_finding_too(rig, path, text, named):
    rig.write(path, text)
    done = rig.command("doctor", "--json")
    assert done.returncode == 1 and named in json.loads(done.stdout)["findings"][0]["text"]


def test_an_old_yt_dlp_is_a_warning_with_the_command_that_upgrades_it(rig):
    rig.clock.advance(400 * 86_400)
    age, runtime = dependency_checks.yt_dlp(rig.agent, {})
    assert age.level == "warning" and "upgrade-ytdlp" in age.fix.render("en")
    assert runtime.level == "ok"


def test_the_monitor_is_pinged_only_after_a_good_beat_and_its_address_is_never_shown(
    rig, site, monkeypatch
):
    monkeypatch.setenv("VAULTAGENT_PING_URL", f"{site.base}/ping/hidden")
    rig.once()
    assert site.requests == ["/ping/hidden"] and "HTTP 404" in rig.home and "hidden" not in rig.home
    site.serve("/ping/hidden", "OK")
    rig.clock.advance(3600)
    rig.once()
    assert len(site.requests) == 2 and "ping_url" not in rig.home
    rig.write("Agent/State.md", "---\nagent_format: 1\nneed_care: [3\n---\n")
    rig.resident.answer({"ask": "beat"})
    assert len(site.requests) == 2


def test_the_log_rotates_and_holds_no_secret(rig, bot, api):
    with agent_for(rig.root) as agent:
        for _ in range(50):
            logging.getLogger("vaultagent.x").error(
                "%s %s %s", SECRET, agent.config.api_key, "x" * 100_000
            )
    logs = [file.read_text() for file in agent.paths.state.glob("agent.log*")]
    assert len(logs) == 3 and all(len(one) <= 1_000_000 and "… … x" in one for one in logs)
