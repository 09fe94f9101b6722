"""How Claude Code, Codex and Gemini CLI are each run as a bare model, on the owner's login."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vaultagent.core.cache import load_json, save_json

Environment = dict[str, str]

SYSTEM_FILE = "system.md"

# What makes one of the programs bill a key or a cloud account, or send its login to another host.
_BILLING = re.compile(
    r"ANTHROPIC_(?!MODEL$|DEFAULT_).*|CLAUDE_CODE_(USE_.*|API_KEY_.*|SIMPLE)|AWS_BEARER_TOKEN_BEDROCK"
    r"|(AZURE_)?OPENAI_.*|CODEX_API_KEY"
    r"|GEMINI_(API_KEY.*|DEFAULT_AUTH_TYPE|CLI_USE_COMPUTE_ADC)"
    r"|GOOGLE_(API_KEY|GENAI_USE_VERTEXAI|(GEMINI|VERTEX)_BASE_URL)"
)
_CLAUDE_LOGIN = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh")
_CLAUDE_OFF = ("ATTACHMENTS", "CLAUDE_MDS", "AUTO_MEMORY")
_CODEX_OFF = "shell_tool unified_exec js_repl multi_agent apps view_image hooks plugins"
_CODEX_STORES = ("file", "keyring", "auto")
_GEMINI_CLOUD_LOGIN = re.compile(r'"selectedType"\s*:\s*"(vertex-ai|compute-default-credentials)"')
_NO_TOOLS_POLICY = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'


@dataclass(frozen=True)
class Preset:
    """How one program is run. The prompt is in SYSTEM_FILE and on its input, never in `command`.

    `prepare` furnishes the folder that it runs in, adds to its environment, and returns further
    options.
    """

    command: tuple[str, ...]
    small_model: str
    folder_variable: str  # says where the program keeps its login
    login_variables: tuple[str, ...]
    prepare: Callable[[Path, Environment], list[str]]


def without_keys(environment: Mapping[str, str]) -> Environment:
    return {name: value for name, value in environment.items() if not _BILLING.fullmatch(name)}


def _prepare_claude(folder: Path, environment: Environment) -> list[str]:
    """No settings are loaded, since they hold hooks and plugins. What signs in is handed over."""
    home = Path(environment.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    settings = _table(load_json(home / "settings.json"))
    variables = {name: str(value) for name, value in _table(settings.get("env")).items()}
    if not variables.get("ANTHROPIC_BASE_URL"):  # with one, the key is that gateway's login
        variables.pop("ANTHROPIC_API_KEY", None)
    environment |= variables | {f"CLAUDE_CODE_DISABLE_{name}": "1" for name in _CLAUDE_OFF}
    login = {key: settings[key] for key in _CLAUDE_LOGIN if key in settings}
    save_json(folder / "login.json", login | {"disableAllHooks": True})
    return []


def _prepare_codex(_: Path, environment: Environment) -> list[str]:
    """Codex's config.toml is not loaded, but says whether the login is in the keyring.

    `forced_login_method` is left alone: Codex enforces it by deleting any other login.
    """
    home = Path(environment.get("CODEX_HOME") or Path.home() / ".codex")
    store = None
    with suppress(OSError, ValueError):
        settings = tomllib.loads((home / "config.toml").read_text(encoding="utf-8"))
        store = settings.get("cli_auth_credentials_store")
    return ["-c", f"cli_auth_credentials_store={store}"] if store in _CODEX_STORES else []


def _prepare_gemini(folder: Path, environment: Environment) -> list[str]:
    """The owner's settings are always loaded, so those of the folder overrule them."""
    home = Path(environment.get("GEMINI_CLI_HOME") or Path.home())
    owners = ""
    with suppress(OSError, ValueError):  # it may hold comments, so it is not parsed
        owners = (home / ".gemini/settings.json").read_text(encoding="utf-8")
    login = found[1] if (found := _GEMINI_CLOUD_LOGIN.search(owners)) else "oauth-personal"
    settings = {
        "security": {"auth": {"selectedType": login}},
        "hooksConfig": {"enabled": False},
        "skills": {"enabled": False},
    }
    (folder / ".gemini").mkdir()
    (folder / ".gemini/settings.json").write_text(json.dumps(settings), encoding="utf-8")
    (folder / "no-tools.toml").write_text(_NO_TOOLS_POLICY, encoding="utf-8")
    environment["GEMINI_SYSTEM_MD"] = str(folder / SYSTEM_FILE)
    # Settings are read before --skip-trust is, and those of an untrusted folder are passed over.
    environment["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    environment["NO_BROWSER"] = "true"  # with no login it fails, and does not wait for one
    return []


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


PRESETS = {
    "claude": Preset(
        (
            *("claude", "-p", "--tools", "", "--strict-mcp-config", "--setting-sources", ""),
            *("--settings", "login.json", "--system-prompt-file", SYSTEM_FILE),
            *("--no-session-persistence", "--output-format", "text", "--model={model}"),
        ),
        "haiku",
        "CLAUDE_CONFIG_DIR",
        ("CLAUDE_CODE_OAUTH_TOKEN",),
        _prepare_claude,
    ),
    "codex": Preset(
        (
            *("codex", "exec", "--sandbox", "read-only", "--skip-git-repo-check", "--ephemeral"),
            *(part for name in _CODEX_OFF.split() for part in ("-c", f"features.{name}=false")),
            *("-c", "web_search=disabled", "-c", f"model_instructions_file={SYSTEM_FILE}"),
            *("--ignore-user-config", "--model={model}", "-"),
        ),
        "gpt-5.6-luna",
        "CODEX_HOME",
        ("CODEX_ACCESS_TOKEN",),
        _prepare_codex,
    ),
    "gemini": Preset(
        (
            *("gemini", "--skip-trust", "--policy", "no-tools.toml", "--extensions", "none"),
            *("--allowed-mcp-server-names", "no-such-server", "--model={model}"),
            *("--output-format", "text", "--prompt", " "),
        ),
        "flash",
        "GEMINI_CLI_HOME",
        (
            "GOOGLE_CLOUD_PROJECT",
            "GOOGLE_CLOUD_PROJECT_ID",
            "GOOGLE_CLOUD_LOCATION",
            "GOOGLE_GENAI_USE_GCA",
            "GOOGLE_CLOUD_ACCESS_TOKEN",
            "GOOGLE_APPLICATION_CREDENTIALS",
            "GEMINI_FORCE_ENCRYPTED_FILE_STORAGE",
        ),
        _prepare_gemini,
    ),
}
