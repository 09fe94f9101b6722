"""The `cli` brain: any program that takes a prompt and prints text."""

import atexit
import errno
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from vaultagent.brain.adapters import at_signs, json_tools, login, presets
from vaultagent.brain.adapters.presets import Environment, Preset
from vaultagent.brain.errors import BrainDown, TooLong
from vaultagent.brain.model import Asked, Reply, Request
from vaultagent.brain.prompts import prompt
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message

_MOST_OUTPUT = 1_000_000
_BATCH_SUFFIXES = (".cmd", ".bat")
_PLAIN_TO_CMD = re.compile(r"[\w.:/@\[\]+-]*")
_LINE_TOO_LONG = 206  # on Windows


def command_in(config: Config) -> tuple[str, ...]:
    return preset.command if (preset := _preset_in(config)) else config.cli_command


def small_model(config: Config) -> str:
    """A preset's model for background work, for when the owner has named none."""
    return preset.small_model if (preset := _preset_in(config)) else ""


def of(model: str, config: Config) -> "ProgramModel":
    is_named = model in (config.model, config.background_model, *config.models)
    return ProgramModel(model, command_in(config), _preset_in(config), insist=is_named)


def _preset_in(config: Config) -> Preset | None:
    is_preset = config.brain == "cli" and not config.cli_command
    return presets.PRESETS.get(config.cli_preset) if is_preset else None


class _NoSuchModel(BrainDown):
    """The program failed, and named the model as the reason."""


class ProgramModel:
    """`{prompt}` in an argument takes the prompt, which otherwise goes to the program's input."""

    def __init__(
        self, model: str, command: tuple[str, ...], preset: Preset | None, insist: bool
    ) -> None:
        """Without `insist`, the program's own model stands in for one that a plan has lost."""
        self.name = model or (Path(command[0]).name if command else "cli")
        self._model = model
        self._command = command
        self._takes_argument = any("{prompt}" in part for part in command[1:])
        self._preset = preset
        self._insist = insist

    def complete(self, request: Request) -> Reply:
        if not self._command:
            raise BrainDown(Message("brain.no_command"))
        asked = json_tools.without_tools(request) if request.tools else request
        system, said = asked.system, _transcript(asked)
        if request.schema and not request.tools:
            system += f"\n\n{prompt('json_only', 'en')}\n{json.dumps(request.schema)}"
        if not self._preset:
            system, said = "", f"{system}\n\n{said}"
        disguise = at_signs.disguise_for(Path(self._command[0]).stem.lower())
        shown = disguise.put_on(said.replace("\0", ""))
        try:
            text = self._run(system, shown, request.seconds)
        except _NoSuchModel:
            if self._insist:
                raise
            text = self._run(system, shown, request.seconds, with_model=False)
        text = disguise.take_off(text) if disguise.shown in shown else text
        if not text.strip():
            return Reply("")
        if request.tools:
            return json_tools.as_action(Reply(text), len(request.steps))
        found = json_tools.json_in(text) if request.schema else None
        return Reply(text if found is None else json.dumps(found))

    def _run(self, system: str, text: str, seconds: float, with_model: bool = True) -> str:
        model = self._model if with_model else ""
        line = self._line(model, text)
        typed = b"" if self._takes_argument else text.encode(errors="replace")
        environment = {k: v for k, v in os.environ.items() if not k.startswith("VAULTAGENT_")}
        environment = login.kept() | environment
        # A folder of its own, so that the program finds no project and no instructions in it.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            folder = Path(name)
            if self._preset:
                (folder / presets.SYSTEM_FILE).write_bytes(system.encode(errors="replace"))
                environment = presets.without_keys(environment)
                line += self._preset.prepare(folder, environment)
            process = _start(line, folder, environment)
            printed, complaint = _finish(process, typed, seconds)
        if process.returncode:
            last = (complaint.strip() or printed).decode(errors="replace").strip()
            last = login.without_tokens(last.rpartition("\n")[2], environment)
            reason = Message("brain.exited", status=process.returncode, reason=last[:200])
            raise _NoSuchModel(reason) if model and model in last else BrainDown(reason)
        return printed[:_MOST_OUTPUT].decode(errors="replace")

    def _line(self, model: str, text: str) -> list[str]:
        """Windows starts `claude.cmd` only by its full name, and through cmd.exe."""
        name, *arguments = self._command
        name = str(Path(name).expanduser()) if name.startswith("~") else name
        file = str(Path(found).absolute()) if (found := shutil.which(name)) else name
        is_plain = not self._takes_argument and _PLAIN_TO_CMD.fullmatch(model)
        if file.lower().endswith(_BATCH_SUFFIXES) and not is_plain:
            raise BrainDown(Message("brain.batch_file", name=file))
        wanted = (part for part in arguments if model or "{model}" not in part)
        filled = (part.replace("{model}", model).replace("{prompt}", text) for part in wanted)
        return [file, *filled]


def _start(line: list[str], folder: Path, environment: Environment) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            line,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=environment,
            start_new_session=True,
        )
    except OSError as error:
        if error.errno == errno.E2BIG or getattr(error, "winerror", None) == _LINE_TOO_LONG:
            raise TooLong(Message("brain.too_long_an_argument")) from None
        raise BrainDown(Message("brain.not_started", name=line[0], reason=error.strerror)) from None


def _finish(
    process: "subprocess.Popen[bytes]", typed: bytes, seconds: float
) -> tuple[bytes, bytes]:
    def end() -> None:
        """End the process, and every process that it started."""
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform != "win32":
                os.killpg(process.pid, signal.SIGKILL)
            elif process.poll() is None:
                line = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
                subprocess.run(line, capture_output=True, check=False)

    atexit.register(end)  # an agent that stops does not wait for this thread
    with process:
        try:
            return process.communicate(typed, seconds)
        except subprocess.TimeoutExpired:
            raise BrainDown(Message("brain.silent", limit=round(seconds))) from None
        finally:
            atexit.unregister(end)
            end()


def _transcript(request: Request) -> str:
    parts = []
    for step in request.steps:
        tag = "user" if isinstance(step, Asked) else "assistant"
        said = step.text if isinstance(step, Asked | Reply) else ""
        said = re.sub(r"(?i)<(?=/?(user|assistant)>)", "‹", said)
        parts.append(f"<{tag}>\n{said}\n</{tag}>")
    return "\n\n".join(parts)
