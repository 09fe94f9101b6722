import json
import re
import subprocess
import tomllib

from tests.support.rig import COMMAND, snapshot
from tests.support.servers.anthropic_api import KEY, AnthropicApi
from tests.support.servers.bot_api import OWNER
from tests.support.servers.openai_api import OpenAiApi, completion

WHO = "Agent/Identity/Who I am.md"


def config(rig):
    return tomllib.loads(rig.agent.paths.config_file.read_text())


def test_the_dialogue_offers_obsidians_vaults_and_runs_only_the_chosen_program(rig, programs):
    (rig.root / "Trabajo").mkdir(parents=True)
    known = {"a": {"path": str(programs.home), "ts": 1}, "b": {"path": str(rig.root), "ts": 2}}
    (listed := programs.home / ".config/obsidian/obsidian.json").parent.mkdir(parents=True)
    listed.write_text(json.dumps({"vaults": known | {"c": {"path": "/gone", "ts": 3}}}))
    for name in ("claude", "gemini"):
        programs.add(name, "echo Hola")
    answers = ["1", "7", "es", "Pipa", "4", "quizá", "sí", "no", "Nada", "Trabajo", ""]
    with programs.managers_at_work():
        done = subprocess.run(
            [COMMAND, "setup"], input="\n".join(answers) + "\n", capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr
    assert "/gone" not in done.stderr and "codex" not in done.stderr and "gemini" in done.stderr
    assert "Esto va al programa claude" in done.stderr and "«Nada» no es" in done.stderr
    assert "respondió al agente en marcha" in done.stderr
    assert programs.ran == {"claude", "systemctl"}
    assert config(rig) == {"brain": "cli", "cli_preset": "claude"}
    assert rig.agent.vault.settings.watched_folders == ("Trabajo",) and rig.agent.language == "es"
    assert rig.note(WHO).body.startswith("Me llamo Pipa.\n\nVivo")


def test_flags_set_everything_and_a_second_run_changes_only_what_it_names(
    rig, programs, monkeypatch
):
    monkeypatch.setenv("VAULTAGENT_API_KEY", KEY)
    with AnthropicApi() as api:
        done = rig.command(
            "setup", "-y", "--name", "Ada", "--brain", "anthropic", "--brain-url", api.base
        )
    monkeypatch.delenv("VAULTAGENT_API_KEY")
    assert done.returncode == 0 and len(api.calls) == 1 and KEY not in done.stderr + done.stdout
    assert config(rig)["api_key"] == KEY and rig.agent.paths.config_file.stat().st_mode & 0o77 == 0
    before, settings = snapshot(rig.root), config(rig)
    assert rig.command("setup", "--yes").returncode == 0 and snapshot(rig.root) == before
    rig.command("setup", "--yes", "--name", "Eve")
    assert config(rig) == settings and not programs.ran
    assert "Ada" not in rig.note(WHO).text and "My name is Eve." in rig.agent.kit.identity.prompt()


def test_a_brain_that_fails_is_not_saved_and_one_brains_key_never_goes_to_another(rig, programs):
    rig.agent.paths.config_file.write_text(f'# mine\nbrain = "anthropic"\napi_key = "{KEY}"\n')
    with OpenAiApi() as api:
        flags = ("setup", "--yes", "--brain", "openai", "--brain-url", api.base)
        failed = rig.command(*flags)
        assert failed.returncode == 1 and "no model" in failed.stderr
        assert config(rig)["brain"] == "anthropic"
        api.script = [completion("Hello")]
        assert rig.command(*flags, "--model", "small").returncode == 0
    assert config(rig) == {"brain": "openai", "brain_url": api.base, "model": "small"}
    assert "# mine" in rig.agent.paths.config_file.read_text()


def test_a_wrong_token_is_asked_again_and_the_pairing_is_saved(rig, programs, bot, monkeypatch):
    token = bot.settings["VAULTAGENT_TELEGRAM_TOKEN"]
    for name in ("TOKEN", "OWNER"):
        monkeypatch.delenv(f"VAULTAGENT_TELEGRAM_{name}")
    line = [COMMAND, "setup", "--vault", rig.root, "--language", "en", "--no-service"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as one:
        one.stdin.write(f"\n\nyes\n1:wrong\n{token}\n\n")
        one.stdin.close()
        said = ""
        while not (code := re.search(r"start=(\d+)", said)) and one.poll() is None:
            said += one.stderr.readline()
        bot.say(f"/start {code[1]}")
        said += one.stderr.read()
    assert one.returncode == 0 and "refuses that token" in said and token not in said
    assert config(rig)["telegram_owner"] == OWNER and config(rig)["telegram_token"] == token


def test_with_nobody_to_answer_it_stops_and_names_the_flag(rig, programs):
    done = rig.command("setup", typed="")
    assert done.returncode == 1 and "--yes" in done.stderr and not (rig.root / "Agent").exists()


def test_naming_another_model_keeps_the_server_the_key_and_the_folders(rig, programs, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-shell")
    rig.write("Clients, old/a.md", "")
    rig.setting(watched_folders=["Clients, old"])
    with OpenAiApi() as api:
        stored = f'brain = "openai"\nbrain_url = "{api.base}"\napi_key = "mine"\nmodel = "a"\n'
        rig.agent.paths.config_file.write_text(stored)
        api.script = [completion("Hello")]
        assert rig.command("setup", "-y", "--brain", "openai", "--model", "b").returncode == 0
    assert config(rig) == tomllib.loads(stored) | {"model": "b"}
