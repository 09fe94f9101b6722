"""Load config.toml and Agent/Settings.md, with VAULTAGENT_<KEY> over both."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from vaultagent.app.wiring import private_setting
from vaultagent.core.cache import load_json, save_bytes, save_json
from vaultagent.core.errors import Failure, NeedsOwner, TryLater, explain
from vaultagent.core.settings import SECRETS, Config, Settings
from vaultagent.core.wording import Message, sentences
from vaultagent.text import encoding
from vaultagent.vault import names
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import AGENT, SETTINGS

Model = TypeVar("Model", Config, Settings)


def load_config(file: Path) -> tuple[Config, list[Message]]:
    """The configuration and any warnings. A wrong value stops the start, as it cannot be live."""
    try:
        values = tomllib.loads(encoding.decode(file.read_bytes()))
    except FileNotFoundError:
        values = {}
    except tomllib.TOMLDecodeError as error:
        raise NeedsOwner(Message("settings.bad_toml", path=file, reason=error)) from None
    warnings = [_misplaced(key, file, Config) for key in values if key not in Config.model_fields]
    if os.name == "posix" and any(map(values.get, SECRETS)) and file.stat().st_mode & 0o077:
        warnings.append(Message("settings.open_to_others", path=file))
    overrides = _overrides(Config)
    config, wrong = _validated(Config, values | overrides)
    if wrong:
        raise NeedsOwner(_invalid(wrong[0], file))
    if config.brain in ("anthropic", "openai") and not config.api_key:
        key = os.environ.get(f"{config.brain.upper()}_API_KEY", "").strip()
        config = config.model_copy(update={"api_key": key})
    return config, warnings


def set_in_config(file: Path, values: Mapping[str, object]) -> None:
    """Set values in config.toml. An empty one takes its key out. Other lines stay as they are."""
    import tomlkit

    file = file.resolve()
    raw = file.read_bytes() if file.exists() else b""
    try:
        document = tomlkit.parse(encoding.decode(raw))
    except ValueError as error:
        raise NeedsOwner(Message("settings.bad_toml", path=file, reason=error)) from None
    for key, value in values.items():
        if value:
            document[key] = value
        else:
            document.pop(key, None)
    save_bytes(file, encoding.encode_like(raw, document.as_string()))


class LiveSettings:
    """Agent/Settings.md as it was last saved. A wrong value keeps the last good one."""

    def __init__(self, root: Path, last_good_file: Path) -> None:
        self.problems: list[Message] = []
        self._vault = Vault(root)
        self._file = last_good_file
        self._overrides = _overrides(Settings)
        stored = load_json(last_good_file)
        self.seen_before = isinstance(stored, dict)
        self.last_good = _validated(Settings, stored if self.seen_before else {})[0]
        self.current = self._overridden()
        self._stamp: Stamp | None = None
        self.refresh()

    def refresh(self) -> None:
        try:
            stamp = self._vault.stamp(SETTINGS)
            if stamp is None and SETTINGS in self._vault.walk(AGENT).unavailable:
                raise TryLater(Message("file.in_cloud"))
            if stamp == self._stamp or (note := self._vault.read(SETTINGS)) is None:
                return
        except (OSError, Failure) as error:
            self.problems = [Message("problem.in", path=SETTINGS, reason=explain(error))]
            if not self.seen_before:  # nothing says which folders are private
                self.current = self.current.model_copy(update={"private_folders": ("?",)})
            return
        self._stamp = stamp
        good = self.last_good.model_dump()
        # An empty property is how Obsidian shows one that is being retyped: it means the default.
        values = {k: v for k, v in note.properties.items() if k in good and v not in (None, "")}
        self.problems = [
            _misplaced(key, SETTINGS, Settings)
            for key in note.properties
            if key not in good and (key in Config.model_fields or _meant(key, Settings))
            if not private_setting.is_key(key)
        ]
        if note.problem or not note.properties:
            reason = note.problem or Message("settings.no_properties")
            self.problems.append(Message("settings.unreadable", reason=reason))
            values = good | values
        values["private_folders"] = private_setting.entries_in(note, good["private_folders"])
        folders = {key: good[key] for key in ("inbox_folder", "library_folder")}
        settings, wrong = _validated(Settings, folders | values)
        if _overlap(settings):
            wrong += [key for key in folders if getattr(settings, key) != good[key]]
        self.problems += [Message("settings.kept", reason=_invalid(key, SETTINGS)) for key in wrong]
        kept = {key: good[key] for key in wrong}
        settings = Settings.model_validate(settings.model_dump() | kept)
        if _overlap(settings):
            settings = settings.model_copy(update=folders)
        if settings != self.last_good or not self.seen_before:
            with suppress(OSError):
                save_json(self._file, settings.model_dump())
        self.last_good, self.seen_before = settings, True
        self.current = self._overridden()

    def _overridden(self) -> Settings:
        settings = Settings.model_validate(self.last_good.model_dump() | self._overrides)
        if _overlap(settings):
            raise NeedsOwner(_invalid("inbox_folder", "VAULTAGENT_INBOX_FOLDER"))
        return settings


def _overrides(model: type[Model]) -> dict[str, Any]:
    found = {key: os.environ.get(f"VAULTAGENT_{key.upper()}") for key in model.model_fields}
    # Set but empty clears a list. For anything else it means "not set".
    values = {
        key: value
        for key, value in found.items()
        if value or (value == "" and model.model_fields[key].default == ())
    }
    if wrong := _validated(model, values)[1]:
        raise NeedsOwner(_invalid(wrong[0], f"VAULTAGENT_{wrong[0].upper()}"))
    return values


def _validated(model: type[Model], values: Mapping[str, Any]) -> tuple[Model, list[str]]:
    """The model from whichever values are valid, and the keys of those that are not."""
    try:
        return model.model_validate(values), []
    except ValidationError as error:
        wrong = list(dict.fromkeys(str(problem["loc"][0]) for problem in error.errors()))
    return model.model_validate({k: v for k, v in values.items() if k not in wrong}), wrong


def _overlap(settings: Settings) -> bool:
    inbox, library = settings.inbox_folder, settings.library_folder
    return names.within(inbox, library) or names.within(library, inbox)


def _invalid(key: str, where: object) -> Message:
    expected = f"expected.{key}" if f"expected.{key}" in sentences("en") else "expected.text"
    return Message("settings.invalid", name=key, where=where, expected=Message(expected))


def _meant(key: str, model: type[Model]) -> str | None:
    spelled = key.lower().replace("-", "_").replace(" ", "_")
    return next(iter(difflib.get_close_matches(spelled, model.model_fields, 1, 0.8)), None)


def _misplaced(key: str, where: object, model: type[Model]) -> Message:
    if key in Config.model_fields or key in Settings.model_fields:
        home = "config.toml" if key in Config.model_fields else SETTINGS
        return Message("settings.misplaced", name=key, where=where, home=home)
    if meant := _meant(key, model):
        return Message("settings.misspelt", name=key, where=where, meant=meant)
    return Message("settings.unknown", name=key, where=where)
