"""From config.toml to the two models, each behind the budget."""

from functools import partial

from vaultagent.brain import claude, program
from vaultagent.brain.budget import Budget, Metered
from vaultagent.brain.compatible import Compatible
from vaultagent.brain.model import Model
from vaultagent.brain.prices import price_of
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message
from vaultagent.mind.conversation import Models


def lack_in(config: Config) -> Message | None:
    """What must still be set before the chosen brain can be called."""
    if config.brain == "anthropic" and not config.api_key:
        return Message("brain.no_key")
    if config.brain == "openai" and not config.model:
        return Message("brain.no_model")
    if config.brain == "cli" and not (config.cli_command or config.cli_preset):
        return Message("brain.no_command")
    return None


def models_of(config: Config, budget: Budget) -> Models | None:
    if config.brain == "offline":
        return None
    main, background = config.model, config.background_model or config.model
    if config.brain == "anthropic":
        main = main or claude.DEFAULT_MODEL
    found = (_model(name, config) for name in (main, background))
    if lack_in(config):  # each call then fails at once with that reason, and costs nothing
        return Models(*found)
    return Models(
        *(Metered(m, budget, partial(price_of, model=m.name, config=config)) for m in found)
    )


def _model(name: str, config: Config) -> Model:
    if config.brain == "anthropic":
        return claude.Claude(name, config.api_key, config.brain_url)
    if config.brain == "openai":
        return Compatible(name, config.api_key, config.brain_url, config.native_tools)
    return program.Program(name, config.cli_command or program.PRESETS.get(config.cli_preset, ()))
