import json
import plistlib

import pytest

from tests.support.rig import until
from vaultagent.app.doctor import dependency_checks
from vaultagent.app.resident import ipc
from vaultagent.app.setup.vault import known_vaults
from vaultagent.brain.adapters import login
from vaultagent.core.settings import Config

GREETING = json.dumps({"tool": "greet", "arguments": {"name": "Ada"}})
TOKEN = "made-up-token"


def ask(rig, request):
    return ipc.ask(rig.agent.paths.state, {"ask": request}, 60) or {}


def finding(rig):
    (found,) = dependency_checks.service(rig.agent, ask(rig, "status"))
    return found


def use_claude(rig):
    rig.agent.paths.config_file.write_text('brain = "cli"\ncli_preset = "claude"\n')
    rig.restart()


def test_a_login_that_only_the_terminal_has_is_found_out_and_the_remedy_works(
    rig, programs, monkeypatch
):
    programs.add_agent("claude", logged_in=False)
    programs.write("keychain", "")
    programs.write("replies", [GREETING] * 2)
    monkeypatch.setenv("TERM_SESSION_ID", "1")
    with programs.managers_at_work():
        done = rig.command("setup", "-y", "--brain", "claude", "--service")
        assert done.returncode == 1 and "Not logged in" in done.stderr, done.stderr
        assert "claude setup-token" in done.stderr and len(programs.calls) == 1
        findings = json.loads(rig.command("doctor", "--json").stdout)["findings"]
        (found,) = (one for one in findings if one["check"] == "service")
        assert found["level"] == "fault" and "setup-token" in found["fix"]

        monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", TOKEN)
        done = rig.command("service", "install")
        assert "answered the running agent" in done.stderr and finding(rig).level == "ok"
        assert programs.calls[-1]["payer"] == "CLAUDE_CODE_OAUTH_TOKEN"
        files = (file for file in rig.root.parent.rglob("*") if file.is_file())
        (holder,) = (file for file in files if TOKEN.encode() in file.read_bytes())
        assert holder.parent == rig.agent.paths.config_file.parent
        assert holder.stat().st_mode & 0o777 == 0o600 and TOKEN not in done.stdout + done.stderr

        assert rig.command("service", "uninstall").returncode == 0 and not holder.exists()


def test_a_restart_costs_no_call_and_later_calls_keep_the_result_true(rig, programs, monkeypatch):
    use_claude(rig)
    programs.add_agent("claude", logged_in=False)
    credentials = programs.write("work/.credentials.json", {})
    programs.write("replies", [GREETING] * 2)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(credentials.parent))
    with programs.managers_at_work():
        for _ in range(2):
            done = rig.command("service", "install", "--manager", "launchd")
            assert "answered the running agent" in done.stderr, done.stderr
        until(lambda: rig.note("Agent/State.md").get("agent_pulse"))
        assert len(programs.calls) == 1

        credentials.unlink()
        assert "Not logged in" in rig.command("say", "Are you there?").stdout
        assert "Not logged in" in finding(rig).text.render("en")

        credentials.write_text("{}")
        assert ask(rig, "brain")["trial"]["state"] == "worked" and finding(rig).level == "ok"
    (errors,) = programs.home.glob("Library/Logs/*")
    assert not errors.read_text()


def test_an_agent_run_by_hand_tries_the_brain_only_when_asked(rig, programs):
    use_claude(rig)
    programs.add_agent("claude")
    assert not list(dependency_checks.service(rig.agent, rig.resident.answer({"ask": "status"})))
    answer = rig.resident.answer({"ask": "brain"})["trial"]  # it greets, but with no tool
    assert dependency_checks.finding_of(rig.agent.config, answer).level == "warning"
    assert rig.agent.spend.today().calls == len(programs.calls) == 1


@pytest.mark.parametrize(
    ("preset", "name"), [("codex", "CODEX_ACCESS_TOKEN"), ("gemini", "GOOGLE_CLOUD_PROJECT")]
)
def test_a_kept_login_outlasts_a_shell_without_it_until_it_is_emptied(
    programs, monkeypatch, preset, name
):
    file, config = programs.home / "login.json", Config(brain="cli", cli_preset=preset)
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", TOKEN)
    monkeypatch.setenv(name, "mine")
    login.keep(file, config)
    monkeypatch.delenv(name)
    assert name in login.keep(file, config) and TOKEN not in file.read_text()
    monkeypatch.setenv(name, "")
    assert name not in login.keep(file, config)


def test_launchd_may_fetch_evicted_files_and_its_error_file_stays_small(rig, programs, monkeypatch):
    rig.write("Note.md", "")
    done = rig.command("service", "install", "--dry-run", "--manager", "launchd")
    job = plistlib.loads(done.stdout.encode())
    assert job["MaterializeDatalessFiles"] is True
    errors = programs.write(job["StandardErrorPath"], "The vault is away.\n" * 60_000)
    for name, value in job["EnvironmentVariables"].items():
        monkeypatch.setenv(name, value)
    rig.restart()
    assert rig.agent and not errors.read_text()


@pytest.mark.parametrize("folder", ["Library/Application Support", ".config", "xdg"])
def test_obsidians_vaults_are_found_whatever_xdg_config_home_says(programs, monkeypatch, folder):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(programs.home / "xdg"))
    listed = {"vaults": {"a": {"path": str(programs.home), "ts": 1}}}
    programs.write(f"{folder}/obsidian/obsidian.json", listed)
    assert known_vaults() == [programs.home]
