import re
import signal
import threading

import pytest

from tests.support.rig import snapshot, until
from tests.support.servers.bot_api import OWNER, SECRET
from vaultagent.channels.telegram.pairing import GUESSES_EACH, GUESSES_IN_ALL


@pytest.fixture
def unpaired(bot, monkeypatch):
    monkeypatch.delenv("VAULTAGENT_TELEGRAM_OWNER")
    return bot


def code_in(lines):
    return re.findall(r"start=(\d+)", "\n".join(lines))[-1]


def test_pairing_then_a_link_through_the_running_command(rig, unpaired, site):
    with rig.running() as process:
        code = until(lambda: re.findall(r"start=(\d+)", rig.command("status").stdout))[0]
        unpaired.say(site.serve("/early"))
        unpaired.say(f"/start {code}")
        unpaired.say(code, sender=42)
        unpaired.say(site.serve("/soil"))
        until(lambda: any("📄" in text for text in unpaired.texts))
        process.send_signal(signal.SIGTERM)
        assert process.wait(10) == 0 and "Traceback" not in process.stderr.read()
    assert site.requests == ["/soil"] and "paired" in unpaired.texts[0]
    config = rig.agent.paths.config_file
    assert rig.agent.config.telegram_owner == OWNER and config.stat().st_mode & 0o077 == 0
    assert "# brain" in config.read_text()
    assert not any(code.encode() in content for content, _ in snapshot(rig.root).values())


@pytest.mark.parametrize("guessers", [[OWNER] * GUESSES_EACH, range(1, GUESSES_IN_ALL + 1)])
@pytest.mark.slow
def test_guesses_are_limited_across_restarts_and_a_code_expires(rig, unpaired, guessers):
    rig.once()
    code = code_in(rig.told)
    for sender in guessers:
        unpaired.say("1", sender=sender)
    rig.once()
    rig.restart()
    unpaired.say(code)
    rig.once()
    rig.clock.advance(601)
    unpaired.say(code)
    rig.once()
    assert not unpaired.texts and code_in(rig.told) != code
    unpaired.say(code_in(rig.told))
    rig.once()
    assert len(unpaired.texts) == 1


def test_a_send_that_a_kill_cut_short_is_not_repeated(rig, bot):
    rig.agent.outbox.tell("News", "The news.", "one")
    arrived, killed = threading.Event(), threading.Event()
    bot.faults["sendMessage"] = [lambda: arrived.set() or killed.wait(60)]
    with rig.running():
        assert arrived.wait(60)
    killed.set()
    assert rig.command("run", "--once").returncode == 0
    assert bot.texts[0] == "The news." and len(bot.texts) == 2 and "cut off" in bot.texts[1]


@pytest.mark.parametrize("ending", ["x", " x\ty"])
def test_a_wrong_token_is_named_and_never_shown(rig, bot, monkeypatch, ending):
    monkeypatch.setenv("VAULTAGENT_TELEGRAM_TOKEN", f"7000001:{SECRET}{ending}")
    done = rig.command("run", "--once")
    written = b"".join(content for content, _ in snapshot(rig.root.parent).values()).decode(
        "latin-1"
    )
    assert "telegram_token" in done.stderr and SECRET not in done.stderr + written
