"""`upgrade-ytdlp`."""

import subprocess
import sys
from importlib import invalidate_caches, metadata

import typer

from vaultagent.app import terminal
from vaultagent.app.command_base import FoundVault, agent_for
from vaultagent.app.install import host_claim, skeleton
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.wording import Language, say
from vaultagent.engines.child import without_secrets

_REQUIREMENT = "yt-dlp[default,deno,curl-cffi]"


def upgrade_ytdlp(vault: FoundVault = None) -> None:
    """Upgrade yt-dlp, which reads video sites, and try the video links that failed again."""
    if vault is None:
        _upgrade("en")
        terminal.out(say("upgrade.no_vault", "en"))
        return
    with agent_for(vault) as agent:
        _upgrade(agent.language)
        skeleton.require(agent)
        host_claim.check(agent)
        terminal.out(agent.say("upgrade.retried", count=_retry_videos(agent)))


def _upgrade(language: Language) -> None:
    """pip is a dependency, so it is here even where the installer brings none.

    A running agent needs no restart: only the child that it starts for each link loads yt-dlp.
    """
    before = metadata.version("yt-dlp")
    terminal.err(say("upgrade.start", language, path=sys.prefix))
    # -P keeps the current folder, which may be a vault, off the import path.
    pip = [sys.executable, "-P", "-m", "pip", "--disable-pip-version-check"]
    install = [*pip, "install", "--upgrade", "--prefer-binary", "--quiet", _REQUIREMENT]
    if subprocess.run(install, env=without_secrets(), check=False).returncode:
        terminal.err(say("upgrade.failed", language))
        raise typer.Exit(1)
    invalidate_caches()
    after = metadata.version("yt-dlp")
    key = "upgrade.same" if after == before else "upgrade.done"
    terminal.out(say(key, language, before=before, after=after))


def _retry_videos(agent: Agent) -> int:
    """A link that waits out a site's limit, or for a live stream, goes on waiting."""
    with agent.writer.turn():
        videos = [one for one in agent.queue.scan() if one.stuck and one.media and not one.file]
        due = [one for one in videos if one.status == "failed" or "upgrade-ytdlp" in one.error]
        for entry in due:
            agent.queue.retry(entry)
    return len(due)
