"""The wiring of the chat side. Only the process that holds the vault's lock builds it."""

from collections.abc import Callable
from functools import partial

from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.configuration import set_in_config
from vaultagent.channels.interface import Channel
from vaultagent.channels.telegram.pairing import Pairing
from vaultagent.core.errors import Failure, explain
from vaultagent.core.progress import ignore_progress
from vaultagent.core.wording import Message
from vaultagent.engines.speech.text_to_speech import TtsConfig
from vaultagent.library.plain_notes import PlainNotes
from vaultagent.mind.chat.arrivals import Arrivals
from vaultagent.mind.chat.attachments import Attachments
from vaultagent.mind.chat.awaited import AwaitedSources
from vaultagent.mind.chat.buttons import Buttons
from vaultagent.mind.chat.commands import MENU, Commands
from vaultagent.mind.chat.dispatcher import Dispatcher
from vaultagent.mind.chat.receiver import Receiver
from vaultagent.mind.chat.reply_media import ReplyMedia
from vaultagent.mind.chat.sender import Sender
from vaultagent.mind.chat.voice_inbox import VoiceInbox
from vaultagent.vault.folders.note_folder import NoteFolder
from vaultagent.vault.layout import AWAITED
from vaultagent.vault.markup.inert import inert_line


class ChatParts:
    def __init__(self, agent: Agent, tell: Callable[[Message], None]) -> None:
        kit, config, storage = agent.kit, agent.config, agent.storage
        queue, catalog, intake = agent.queue, agent.catalog, agent.intake
        unanswered, log = agent.unanswered, agent.conversations
        self.channels = {one.name: one for one in _channels(agent, tell)}
        self.arrivals = arrivals = Arrivals(storage)
        self.voice_inbox = VoiceInbox(storage, arrivals)
        folder = NoteFolder(agent.vault, AWAITED, agent.clock)
        self.awaited_sources = AwaitedSources(storage, folder, kit, queue, catalog, unanswered)
        attachments, awaited = Attachments(kit, catalog), self.awaited_sources
        self.receiver = Receiver(kit, arrivals, attachments, unanswered, log)
        buttons = Buttons(storage, kit, queue, intake, arrivals, awaited)
        add_task, on_demand = agent.tasks.folder.add, partial(_beat_or_sleep, agent)
        commands = Commands(kit, log, awaited, buttons, add_task, agent.vitals, on_demand)
        plain_notes, transcribe = PlainNotes(agent.vault, kit.writer, catalog), agent.media.words
        self.dispatcher = Dispatcher(
            kit, unanswered, log, intake, plain_notes, attachments, awaited, commands, transcribe
        )
        voices = {"en": config.voice_en, "es": config.voice_es}
        self.reply_media = ReplyMedia(kit, TtsConfig(config.voice, voices, agent.paths.models))
        self.senders = [
            Sender(storage, channel, at == 0, kit.outbox, self.reply_media)
            for at, channel in enumerate(self.channels.values())
        ]


def _beat_or_sleep(agent: Agent, what: str) -> str:
    agent.catch_up_index()
    if what == "sleep":
        return inert_line(agent.sleep.sleep().text)
    return agent.beat(ignore_progress, "owner").line


def _channels(agent: Agent, tell: Callable[[Message], None]) -> list[Channel]:
    """The channels that are on. Only their libraries are loaded."""

    def paired(owner: int) -> None:
        file = agent.paths.config_file
        try:
            set_in_config(file, {"telegram_owner": owner})
        except (Failure, OSError) as error:
            tell(Message("pairing.not_kept", id=owner, path=file, reason=explain(error)))
        else:
            tell(Message("pairing.done", id=owner, path=file))

    channels: list[Channel] = []
    if agent.config.telegram_token:
        from vaultagent.channels.telegram.channel import Telegram

        pairing = Pairing(agent.paths.pairing, agent.clock, tell, paired)
        channels.append(Telegram(agent.config, pairing, lambda: agent.language, agent.clock, MENU))
    if agent.config.whatsapp != "off":
        from vaultagent.channels.whatsapp.channel import WhatsApp

        channels.append(WhatsApp(agent.config))
    return channels
