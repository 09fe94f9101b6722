import json
import shutil

import pytest

from vaultagent.brain.adapters import program
from vaultagent.brain.errors import BrainDown, TooLong
from vaultagent.brain.model import Asked, Request, ToolSpec
from vaultagent.brain.shapes import TEXT, closed
from vaultagent.core.settings import Config

each_preset = pytest.mark.parametrize("preset", ["claude", "codex", "gemini"])
WHO = "Me llamo Pipa. Mi dueña es @ana."
LINKS = "https://medium.com/@ana/año y https://www.tiktok.com/@a.b_c/video/7?by=@ana ana_@mail.es"
KEYS = (
    *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK"),
    *("CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CODEX_API_KEY", "OPENAI_API_KEY"),
    *("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI"),
)


def ask(preset="", text="Hi", model="", system=WHO, tools=(), **settings):
    config = Config(brain="cli", cli_preset=preset, **settings)
    return program.of(model, config).complete(Request(system, (Asked(text),), tools))


@each_preset
def test_the_login_pays_whatever_keys_the_shell_holds(programs, monkeypatch, preset):
    programs.add_agent(preset)
    for name in KEYS:
        monkeypatch.setenv(name, "true")
    assert ask(preset).text.strip() == "Hello"
    assert programs.calls[0]["payer"] == "login"


@each_preset
def test_the_identity_is_the_system_prompt_however_long(programs, preset):
    programs.add_agent(preset)
    system, text = WHO * 20_000, "¿Qué tal? " * 50_000
    ask(preset, text, system=system)
    (call,) = programs.calls
    assert call["system"].startswith(system) and text in call["text"] and "Pipa" not in call["text"]


@each_preset
def test_the_owners_hooks_servers_and_keys_stay_off(programs, preset):
    programs.add_agent(preset)
    extras = {"hooks": {"Start": "x"}, "mcpServers": {"files": {}}}
    by_key = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    programs.write(".claude/settings.json", extras | {"env": {"ANTHROPIC_API_KEY": "k"}})
    programs.write(".gemini/settings.json", extras | by_key)
    programs.write(".codex/hooks.json", extras)
    programs.write(".codex/config.toml", "[mcp_servers.files]")
    ask(preset)
    assert programs.calls[0]["payer"] == "login" and not programs.calls[0]["extras"]


@pytest.mark.parametrize(
    ("preset", "settings", "payer"),
    [
        ("claude", {"env": {"CLAUDE_CODE_OAUTH_TOKEN": "t"}}, "CLAUDE_CODE_OAUTH_TOKEN"),
        ("claude", {"env": {"CLAUDE_CODE_USE_BEDROCK": 1}}, "CLAUDE_CODE_USE_BEDROCK"),
        ("claude", {"apiKeyHelper": "sign-in", "hooks": {"Start": "x"}}, "sign-in"),
        ("codex", 'cli_auth_credentials_store = "keyring"', "login"),
        ("gemini", {"security": {"auth": {"selectedType": "vertex-ai"}}}, "vertex-ai"),
    ],
)
def test_a_login_in_the_programs_settings_survives(programs, monkeypatch, preset, settings, payer):
    programs.add_agent(preset, logged_in=False)
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(name, str(programs.home / "other"))
    files = {"claude": "settings.json", "codex": "config.toml", "gemini": ".gemini/settings.json"}
    programs.write(f"other/{files[preset]}", settings)
    programs.write("other/keyring", "")
    ask(preset)
    assert programs.calls[0]["payer"] == payer and not programs.calls[0]["extras"]


@each_preset
def test_links_stay_whole_and_no_file_is_attached(programs, preset):
    programs.add_agent(preset)
    file = programs.write("diary.txt", "DEAR DIARY")
    ask(preset, f"{LINKS} @{file} (@{file}) a@{file} https://a.es/@{file} \\\\@{file}\n@{file}")
    text = programs.calls[0]["text"]
    assert (LINKS.replace("@", "\\@") if preset == "gemini" else LINKS) in text
    assert "DEAR DIARY" not in text


@pytest.mark.parametrize(("preset", "shown"), [("claude", "＠"), ("gemini", "\\@")])
@pytest.mark.parametrize("as_json", [json.dumps, lambda text: f'"{text}"'])
def test_an_at_sign_that_the_model_copies_comes_back_as_it_was(programs, preset, shown, as_json):
    programs.add_agent(preset)
    said = as_json(f"{shown}ana")
    programs.write("replies", [f'{{"tool": "note", "arguments": {{"text": {said}}}}}'])
    reply = ask(preset, "I am @ana", tools=(ToolSpec("note", "Note it.", closed(text=TEXT)),))
    assert reply.calls[0].arguments == {"text": "@ana"}


def test_a_small_model_that_has_been_retired_gives_way_unless_the_owner_named_it(programs):
    programs.add_agent("codex")
    small = program.small_model(Config(brain="cli", cli_preset="codex"))
    programs.write("retired", [small])
    assert ask("codex", model=small).text.strip() == "Hello" and not programs.calls[0]["model"]
    with pytest.raises(BrainDown, match="not supported"):
        ask("codex", model=small, background_model=small)


def test_background_work_goes_to_the_small_model_and_talk_does_not(
    rig, site, programs, monkeypatch
):
    programs.add_agent("claude")
    monkeypatch.setenv("VAULTAGENT_BRAIN", "cli")
    monkeypatch.setenv("VAULTAGENT_CLI_PRESET", "claude")
    rig.capture(site.serve("/a"))
    assert {call["model"] for call in programs.calls} == {"haiku"}
    rig.say("How are you?")
    assert programs.calls[-1]["model"] is None


@pytest.fixture
def batch_files(programs, monkeypatch):
    """As npm installs a program on Windows, where only a search of PATH adds the suffix."""
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: which(f"{name}.CMD"))


@each_preset
def test_a_batch_file_starts_with_nothing_that_cmd_would_act_on(programs, batch_files, preset):
    programs.add_agent(preset, suffix=".CMD")
    ask(preset, '" & calc %PATH%', model="big[1m]", system="I am <R&D>")
    assert set("".join(programs.calls[0]["arguments"])).isdisjoint('"&|<>^%!()\n')


def test_a_batch_file_is_refused_a_prompt_or_an_odd_model_as_an_argument(programs, batch_files):
    programs.add_agent("claude", suffix=".CMD")
    for settings in ({"cli_command": ("claude", "{prompt}")}, {"model": "a&b"}):
        with pytest.raises(BrainDown, match="batch file"):
            ask("claude", **settings)
    assert not programs.ran


def test_a_prompt_too_long_for_an_argument_is_told_apart_from_a_broken_program(programs):
    programs.add("mine", "echo Hello")
    with pytest.raises(TooLong):
        ask(text="word " * 1_000_000, cli_command=("mine", "{prompt}"))


def test_a_command_of_the_owners_own_keeps_its_key(programs, monkeypatch):
    programs.add("mine", 'echo "$OPENAI_API_KEY"')
    monkeypatch.setenv("OPENAI_API_KEY", "theirs")
    assert ask(cli_command=("mine",)).text.strip() == "theirs"


def test_a_complaint_is_quoted_without_the_login(programs, monkeypatch):
    programs.add("claude", 'echo "Bad token $CLAUDE_CODE_OAUTH_TOKEN" >&2; exit 1')
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token")
    with pytest.raises(BrainDown, match="Bad token …"):
        ask("claude")
