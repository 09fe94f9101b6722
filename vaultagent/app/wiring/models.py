"""From config.toml to the two models, each behind the budget."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from vaultagent.brain.adapters import claude, program
from vaultagent.brain.adapters.openai import DEFAULT_URL, OpenAiModel, base_of
from vaultagent.brain.budget import Budget, Metered
from vaultagent.brain.model import Model, Models, Reply, Request
from vaultagent.brain.prices import price_of
from vaultagent.brain.replay import Replaying
from vaultagent.brain.window import Windowed
from vaultagent.core.cache import digest
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message


def lack_in(config: Config) -> Message | None:
    """What must still be set before the chosen brain can be called."""
    if config.brain == "anthropic" and not config.api_key:
        return Message("brain.no_key")
    if config.brain == "openai" and not config.model:
        return Message("brain.no_model")
    if config.brain == "cli" and not (config.cli_command or config.cli_preset):
        return Message("brain.no_command")
    return None


def choices_in(config: Config) -> list[str]:
    """The main models that `use_model` may name. The first is the default."""
    if config.brain == "offline":
        return []
    first = config.model or (claude.DEFAULT_MODEL if config.brain == "anthropic" else "")
    return list(dict.fromkeys([first, *config.models]))


def models_of(
    config: Config, budget: Budget, chosen: Callable[[], str], replies: Path
) -> Models | None:
    @cache  # what is learned of a model then serves both of its roles
    def metered(name: str) -> Model:
        model = _model(name, config)
        if lack_in(config):  # each call then fails at once with that reason, and costs nothing
            return model
        price = partial(price_of, model=model.name, config=config)
        counted: Model = Metered(model, budget, price)
        if isinstance(model, OpenAiModel) and base_of(config.brain_url) != DEFAULT_URL:
            file = replies.with_name("windows") / f"{digest(config.brain_url, name)}.json"
            stated = model.stated_window
            counted = Windowed(counted, file, lambda: config.context_tokens or stated())
        return Replaying(counted, replies)

    if not (choices := choices_in(config)):
        return None
    main = _SelectedModel({name: metered(name) for name in choices}, chosen)
    background = config.background_model or config.model or program.small_model(config)
    return Models(main, metered(background))


@dataclass
class _SelectedModel:
    _models: dict[str, Model]
    _chosen: Callable[[], str]

    @property
    def name(self) -> str:
        return self._now().name

    def complete(self, request: Request) -> Reply:
        return self._now().complete(request)

    def _now(self) -> Model:
        return self._models.get(self._chosen()) or next(iter(self._models.values()))


def _model(name: str, config: Config) -> Model:
    if config.brain == "anthropic":
        return claude.ClaudeModel(name, config.api_key, config.brain_url)
    if config.brain == "openai":
        return OpenAiModel(name, config.api_key, config.brain_url, config.native_tools)
    return program.of(name, config)
