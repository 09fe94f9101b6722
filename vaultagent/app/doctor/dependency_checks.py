"""Checks of what the agent depends on: models, services, programs and the disk."""

import shutil
import subprocess
import sysconfig
from collections.abc import Iterator
from datetime import date
from importlib import metadata
from pathlib import Path
from typing import Any

from vaultagent.app.doctor.finding import Finding, amiss, fine
from vaultagent.app.doctor.vault_checks import ResidentStatus
from vaultagent.app.service import trial
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.brain_trial import TrialOutcome
from vaultagent.app.wiring.models import lack_in
from vaultagent.core.errors import Failure
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message
from vaultagent.engines.child import Child
from vaultagent.engines.embeddings.encoder_model import EncoderModel
from vaultagent.engines.models import model_store
from vaultagent.engines.speech import whisper_model
from vaultagent.engines.video import ocr

_OLD_DAYS = 60
_LOW_MB, _FULL_MB = 2_000, 100
_LOADING_SECONDS = 60
# The system libraries that builds of OpenCV link to, and their packages in Debian and in Fedora.
_PACKAGES = {
    "libGL": ("libgl1", "mesa-libGL"),
    "libglib-2": ("libglib2.0-0", "glib2"),
    "libgthread-2": ("libglib2.0-0", "glib2"),
    "libxcb": ("libxcb1", "libxcb"),
    "libstdc++": ("libstdc++6", "libstdc++"),
    "libz": ("zlib1g", "zlib"),
}


def models(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    config, folder = agent.config, agent.paths.models
    here: dict[str, bool] = {}
    try:
        if not config.speech_url:
            here["whisper_model"] = whisper_model.is_here(config.whisper_model, folder)
    except Failure as failure:
        yield amiss("fault", "model", reason=failure.message, setting="whisper_model")
    for setting in ("embedding_model", "reranker_model"):
        one = EncoderModel(setting, getattr(config, setting), folder)
        if one.wanted and (one.local or model_store.is_hub_name(one.name)):
            here[one.setting] = one.local or one.about() is not None
        elif one.wanted:
            reason = Message("model.not_a_name", name=one.name, setting=one.setting)
            yield amiss("fault", "model", reason=reason, setting=one.setting)
    for setting, is_here in here.items():
        key = "model_here" if is_here else "model_later"
        yield fine(key, setting=setting, name=getattr(config, setting))


def brain(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    from vaultagent.brain import probe

    if agent.config.brain == "offline":
        yield fine("offline")
    elif trouble := lack_in(agent.config) or probe.trouble_with(agent.config):
        yield amiss("fault", "no_brain", reason=trouble, brain=agent.config.brain)
    else:
        yield fine("brain", brain=agent.config.brain, name=agent.kit.brain_name())


def service(agent: Agent, resident: ResidentStatus) -> Iterator[Finding]:
    """Whether the brain answers the running agent, which may lack this terminal's login."""
    if resident.get("trial"):
        yield finding_of(agent.config, resident["trial"])
    elif resident.get("service") and agent.config.brain != "offline":
        yield Finding("warning", Message("served.untried"), Message("served.install_again"))


def finding_of(config: Config, answer: dict[str, Any]) -> Finding:
    """The finding for a brain trial, given as the resident reports it."""
    outcome = TrialOutcome(**answer)
    if outcome.state == "failed":
        return Finding("fault", trial.told(outcome), trial.remedy(config))
    if outcome.reason:
        doubt = Message("error.told", reason=outcome.reason)
        return Finding("warning", doubt, Message("served.mend_model"))
    return Finding("ok", trial.told(outcome))


def telegram(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    config = agent.config
    if not config.telegram_token:
        yield fine("no_telegram")
        return
    from vaultagent.channels.telegram.client import bot_name

    try:
        name = bot_name(config.telegram_token, config.telegram_api_url, agent.clock)
    except Failure as failure:
        yield amiss("fault", "telegram_down", reason=failure.message)
    else:
        yield fine("telegram", bot=name) if config.telegram_owner else amiss("warning", "unpaired")


def yt_dlp(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    """Check yt-dlp's age, by its version, which is a date, and that it can find Deno."""
    version = metadata.version("yt-dlp")
    days = (agent.owner_time.wall().date() - date(*map(int, version.split(".")[:3]))).days
    upgrade = "vaultagent upgrade-ytdlp"
    if days > _OLD_DAYS:
        yield amiss("warning", "old_ytdlp", version=version, days=days, command=upgrade)
    else:
        yield fine("ytdlp", version=version)
    # yt-dlp looks beside Python's own scripts first.
    deno = shutil.which("deno", path=sysconfig.get_path("scripts")) or "deno"
    try:
        done = subprocess.run([deno, "--version"], capture_output=True, timeout=30, check=True)
    except (OSError, subprocess.SubprocessError):
        yield amiss("warning", "no_deno", command=upgrade)
    else:
        yield fine("deno", name=" ".join(done.stdout.decode(errors="replace").split()[:2]))


def text_in_pictures(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    with Child(_LOADING_SECONDS) as child:
        obstacle = child.call(ocr.try_loading, lambda _: None)
    if obstacle is None:
        yield fine("ocr")
    elif obstacle.library:
        stem = obstacle.library.partition(".")[0]
        debian, fedora = _PACKAGES.get(stem, ("", ""))
        key = "ocr_library" if debian else "ocr_rare_library"
        yield amiss("warning", key, library=obstacle.library, debian=debian, fedora=fedora)
    else:
        yield amiss("warning", "ocr_broken", reason=obstacle.error)


def disk(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    drives: dict[int, Path] = {}
    for folder in (agent.vault.root, agent.paths.state, agent.paths.cache):
        drives.setdefault(folder.stat().st_dev, folder)
    for folder in drives.values():
        free = shutil.disk_usage(folder).free // 1_000_000
        values = {"path": folder, "free": f"{free / 1000:.1f}", "cache": agent.paths.cache}
        if free < _LOW_MB:
            yield amiss("fault" if free < _FULL_MB else "warning", "full", **values)
        else:
            yield fine("disk", **values)
