"""`doctor --live`: one small real use of each thing that is configured. It writes no note."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from vaultagent.app.doctor import dependency_checks
from vaultagent.app.doctor.finding import Finding, amiss, fine
from vaultagent.app.doctor.vault_checks import ResidentStatus
from vaultagent.app.resident import ipc
from vaultagent.app.resident.requests import BrainTrialRequest
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.brain_trial import TrialOutcome
from vaultagent.app.wiring.monitor_ping import ping
from vaultagent.channels.formatting import Formatted
from vaultagent.channels.interface import Channel
from vaultagent.channels.telegram.pairing import Pairing
from vaultagent.core.errors import Failure
from vaultagent.core.progress import ignore_progress
from vaultagent.core.wording import Message, say
from vaultagent.engines.child import Child
from vaultagent.engines.speech import text_to_speech

_SAMPLE_TALK = Path(__file__).parents[1] / "samples" / "Compost on a balcony.mp4"
_BRAIN_SECONDS, _VOICE_SECONDS = 600, 180


def brain(agent: Agent, resident: ResidentStatus) -> Iterator[Finding]:
    """A running agent makes the call itself, since a service may lack this terminal's login."""
    if agent.models is None:
        return
    if resident:
        answer = ipc.ask(agent.paths.state, BrainTrialRequest().to_json(), _BRAIN_SECONDS) or {}
        if not answer.get("trial"):
            yield amiss("fault", "live_no_trial")
            return
    outcome = TrialOutcome(**answer["trial"]) if resident else agent.trial.run(agent.models.main)
    if not outcome.reason:
        yield fine("live_brain", name=outcome.name)
    elif resident:
        yield dependency_checks.finding_of(agent.config, answer["trial"])
    elif outcome.state == "failed":
        yield amiss("fault", "no_brain", brain=outcome.name, reason=outcome.reason)
    else:
        yield amiss("warning", "live_no_tool", reason=outcome.reason)


def telegram(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    """Send a greeting. Asking for messages would take them from a running agent."""
    if agent.config.telegram_token and agent.config.telegram_owner:
        from vaultagent.channels.telegram.channel import Telegram

        pairing = Pairing(agent.paths.pairing, agent.clock, lambda _: None, lambda _: None)
        channel = Telegram(agent.config, pairing, lambda: agent.language, agent.clock)
        yield _greeted(agent, channel, "Telegram", "telegram_token, telegram_owner")


def whatsapp(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    if agent.config.whatsapp != "off":
        from vaultagent.channels.whatsapp.channel import WhatsApp

        channel, settings = WhatsApp(agent.config), "whatsapp_url, whatsapp_key, whatsapp_owner"
        if channel.has_owner:
            yield _greeted(agent, channel, "WhatsApp", settings)
        if channel.trouble:
            yield _failed("WhatsApp", channel.trouble, settings)


def web_search(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    if agent.kit.web.can_search:
        try:
            found = agent.kit.web.search("compost")
        except Failure as failure:
            yield _failed(Message("live.web_search"), failure.message, "allow_web, searxng_url")
        else:
            yield fine("live_search") if found.strip() else amiss("warning", "live_no_results")


def speech(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    if agent.config.speech_url:
        try:
            words = agent.media.words(ignore_progress, _SAMPLE_TALK, private=False)
        except Failure as failure:
            yield _failed(Message("live.speech"), failure.message, "speech_url, speech_api_key")
        else:
            yield fine("live_speech", count=len(words.split()))


def voice(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    config, language = agent.config, agent.language
    if agent.vault.settings.voice_replies:
        voices = {"en": config.voice_en, "es": config.voice_es}
        tts = text_to_speech.TtsConfig(config.voice, voices, agent.paths.models)
        try:
            with Child(_VOICE_SECONDS) as child:
                greeting = say("live.hello", language)
                child.call(text_to_speech.speak, ignore_progress, greeting, language, tts)
        except Failure as failure:
            yield _failed(Message("live.voice"), failure.message, f"voice, voice_{language}")
        else:
            yield fine("live_voice", name=config.voice)


def addresses(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    chroma = agent.config.chroma_url and f"{agent.config.chroma_url.rstrip('/')}/api/v2/heartbeat"
    for setting, url in (("chroma_url", chroma), ("ping_url", agent.config.ping_url)):
        if url and (trouble := ping(url)):
            yield _failed(setting, trouble.values["reason"], setting)
        elif url:
            yield fine("live_answers", setting=setting)


def video(url: str, agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    if not url:
        yield fine("live_no_video")
        return
    try:
        sample = agent.media.sample(url)
    except Failure as failure:
        yield amiss("fault", "live_video_failed", reason=failure.message)
        return
    if sample.caption_lines:
        yield fine("live_captions", title=sample.title, count=sample.caption_lines)
    elif sample.has_sound:
        yield fine("live_sound", title=sample.title)
    else:
        yield amiss("warning", "live_silent", title=sample.title)


def _greeted(agent: Agent, channel: Channel, name: str, settings: str) -> Finding:
    with closing(channel):
        try:
            channel.send(Formatted(agent.say("live.hello")))
        except Failure as failure:
            return _failed(name, failure.message, settings)
    return fine("live_sent", channel=name)


def _failed(what: object, reason: object, settings: str) -> Finding:
    return amiss("fault", "live_failed", what=what, reason=reason, settings=settings)
