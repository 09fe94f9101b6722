"""What systemd and launchd each need: a file, and the commands that load and unload it."""

import os
import plistlib
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from vaultagent.app.wiring import stderr_file
from vaultagent.brain.adapters import login
from vaultagent.brain.adapters.presets import PRESETS

Line = tuple[str, ...]

_RESTART_SECONDS = 30
_STOP_SECONDS = 10
_FOLDERS = ("VAULTAGENT_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")
_LOGIN_FOLDERS = tuple(preset.folder_variable for preset in PRESETS.values())


@dataclass(frozen=True)
class Service:
    file: Path
    login_file: Path
    text: str
    start: list[Line]
    stop: Line
    query: Line
    running: str  # a pattern in what the query prints
    forget: list[Line]  # once the file is gone


def command_for(root: Path) -> Line:
    """The service's command. -P keeps a folder named vaultagent from passing for the package."""
    return (sys.executable, "-P", "-m", "vaultagent", "run", "--vault", str(root))


def environment(login_file: Path) -> dict[str, str]:
    """The service's variables. They hold only paths, so that no secret is in its file."""
    named = {key: os.environ[key] for key in (*_FOLDERS, *_LOGIN_FOLDERS) if os.environ.get(key)}
    found = {key: _absolute(value) for key, value in named.items()}
    found[login.FILE_VARIABLE] = str(login_file)
    return found | {"PATH": os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))}


def _absolute(path: str) -> str:
    """An absolute path keeps its spelling, by which a login in the Keychain may be named."""
    return path if Path(path).is_absolute() else str(Path(path).expanduser().absolute())


def systemd(root: Path, label: str, login_file: Path) -> Service:
    name, control = f"vaultagent-{label}.service", ("systemctl", "--user")
    command = " ".join(_quoted(part) for part in command_for(root)[1:]).replace("$", "$$")
    variables = (f"{key}={value}" for key, value in environment(login_file).items())
    lines = [
        "[Unit]",
        f"Description=vaultagent for the vault {label}",
        "StartLimitIntervalSec=0",  # a vault's drive may be away for days
        "",
        "[Service]",
        f"ExecStart={_quoted(sys.executable)} {command}",
        *(f"Environment={_quoted(one)}" for one in variables),
        "Restart=on-failure",
        f"RestartSec={_RESTART_SECONDS}",
        f"TimeoutStopSec={_STOP_SECONDS}",
        "KillMode=mixed",  # the agent ends its children itself
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    reload = (*control, "daemon-reload")
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return Service(
        config / "systemd/user" / name,
        login_file,
        "\n".join(lines) + "\n",
        start=[reload, (*control, "enable", name), (*control, "restart", name)],
        stop=(*control, "disable", "--now", name),
        query=(*control, "is-active", name),
        running=r"(?m)^active$",
        forget=[reload],
    )


def launchd(root: Path, label: str, login_file: Path) -> Service:
    label = f"local.vaultagent.{label}"
    domain = "gui"
    if sys.platform != "win32":  # where the file can still be printed
        domain += f"/{os.getuid()}"
    file = Path.home() / "Library/LaunchAgents" / f"{label}.plist"
    errors = str(Path.home() / "Library/Logs" / f"{label}.log")
    job = {
        "Label": label,
        "ProgramArguments": command_for(root),
        "EnvironmentVariables": environment(login_file) | {stderr_file.VARIABLE: errors},
        "StandardErrorPath": errors,
        "MaterializeDatalessFiles": True,  # or reading a file that iCloud has evicted fails
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": _RESTART_SECONDS,
        "ExitTimeOut": _STOP_SECONDS,
    }
    return Service(
        file,
        login_file,
        plistlib.dumps(job).decode(),
        start=[("launchctl", "bootstrap", domain, str(file))],
        stop=("launchctl", "bootout", f"{domain}/{label}"),
        query=("launchctl", "print", f"{domain}/{label}"),
        running=r"(?m)^\s*state = running$",
        forget=[],
    )


def _quoted(text: str) -> str:
    escaped = re.sub(r'[\\"\x00-\x1f]', lambda found: f"\\x{ord(found[0]):02x}", text)
    return f'"{escaped.replace("%", "%%")}"'
