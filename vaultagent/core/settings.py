"""The types of the settings. app/ loads them, and docs/settings.md is made from them."""

import re
import unicodedata
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from vaultagent.core.wording import Language

_LANGUAGE_NAMES = {"english": "en", "inglés": "en", "spanish": "es", "español": "es"}
_HOURS = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)\s*[-–]\s*([01]?\d|2[0-3]):([0-5]\d)")


def _word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _language(value: object) -> object:
    if not isinstance(value, str):
        return value
    word = unicodedata.normalize("NFC", value.strip().lower())
    return _LANGUAGE_NAMES.get(word, re.split("[-_]", word)[0])


def _number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("a checkbox is not a number")
    return value


def _listed(value: object) -> object:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    if isinstance(value, list):
        return [item for item in value if item not in (None, "")]
    return [] if value is None else value


def _entries(value: object) -> object:
    """Any text is kept, since only the disk can tell which folders it means."""
    return _listed([value] if isinstance(value, str) else value)


def _arguments(value: object) -> object:
    """An empty argument is one too, unlike an empty item of other lists."""
    return value.split(",") if value and isinstance(value, str) else value or ()


def _hours(value: str) -> str:
    if value.strip().lower() == "none":
        return "none"
    match = _HOURS.fullmatch(value.strip())
    if not match:
        raise ValueError("not a range of hours")
    return "{:0>2}:{}-{:0>2}:{}".format(*match.groups())


def _folder(value: str) -> str:
    path = value.strip().replace("\\", "/").strip("/")
    if any(part in ("", ".", "..") for part in path.split("/")) or "\0" in path:
        raise ValueError("not a folder inside the vault")
    return path


def _work_folder(value: str) -> str:
    path = _folder(value)
    hidden = any(part.startswith(".") for part in path.split("/"))
    reserved = path.split("/")[0].casefold() == "agent"
    if hidden or reserved or value.strip()[0] in "/\\~" or re.search(r'[:*?"<>|#^\[\]]', path):
        raise ValueError("not a usable folder")
    return path


def known_zone(name: str) -> bool:
    try:
        return bool(0 < len(name) < 100 and ZoneInfo(name))
    except (KeyError, ValueError, OSError):
        return False


def _zone(value: str) -> str:
    if value.strip() and not known_zone(value.strip()):
        raise ValueError("not a time zone")
    return value.strip()


def _web_address(value: str) -> str:
    if value and not re.match(r"https?://[^/\s]", value):
        raise ValueError("not an http(s) address")
    return value


def _host(value: str) -> str:
    if not re.fullmatch(r"[\w.:\[\]-]+(/\d{1,3})?", value):
        raise ValueError("not a host")
    return value.lower()


def _phone(value: object) -> str:
    digits = re.sub(r"^\+|^00|[ ().-]", "", str(value).strip())
    if value != "" and not re.fullmatch(r"[1-9][0-9]{6,14}", digits):
        raise ValueError("not an international number")
    return digits


def _listening(value: str) -> str:
    found = re.fullmatch(r"(?:[\w.-]+|\[[\da-fA-F:]+\]):([0-9]{1,5})", value)
    if not found or not 0 < int(found[1]) < 65536:
        raise ValueError("not a host and port")
    return value


Number = BeforeValidator(_number)
Word = BeforeValidator(_word)
Folders = Annotated[tuple[Annotated[str, AfterValidator(_folder)], ...], BeforeValidator(_listed)]
Hosts = Annotated[tuple[Annotated[str, AfterValidator(_host)], ...], BeforeValidator(_listed)]
WorkFolder = Annotated[str, AfterValidator(_work_folder)]
WebAddress = Annotated[str, AfterValidator(_web_address)]


class Settings(BaseModel):
    """Agent/Settings.md: behaviour, live on save."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    language: Annotated[Language, BeforeValidator(_language)] = "en"
    """Of headings, messages and a model's summaries. Folder and property names never change."""
    inbox_folder: WorkFolder = "Inbox"
    """Where you drop things. `init` picks another name if this one holds your files."""
    library_folder: WorkFolder = "Library"
    """Where new notes go. `init` picks another name if this one holds your files."""
    save_images: bool = False
    """Keep an article's pictures in the vault."""
    keep_video: bool = False
    """Keep a downloaded video in the vault."""
    read_screen: bool = True
    """Read the text that a video shows."""
    voice_replies: bool = False
    """Answer a voice note [with one](chat.md#voice-replies)."""
    private_folders: Annotated[tuple[str, ...], BeforeValidator(_entries)] = ()
    """Folders that [reach no model, chat or MCP client](privacy.md#private-notes)."""
    watched_folders: Folders = ()
    """Folders whose changes [a beat](personality.md#a-beat) shows to the model."""
    heartbeat_minutes: Annotated[float, Number, Field(gt=0)] = 30
    """The time between beats."""
    quiet_hours: Annotated[str, AfterValidator(_hours)] = "22:00-08:00"
    """When it does not [write first](personality.md#when-it-writes-first), or `none`."""
    quiet_seconds: Annotated[float, Number, Field(ge=0)] = 30
    """How long a message, task or agenda note must rest before it is read."""
    initiative: Annotated[Literal["never", "useful", "social"], Word] = "useful"
    """What it may write first about."""
    message_cooldown_minutes: Annotated[float, Number, Field(ge=0)] = 60
    """The least time between messages that you did not ask for."""
    daily_messages: Annotated[int, Number, Field(ge=0)] = 4
    """The most such messages in a day."""
    daily_journal_entries: Annotated[int, Number, Field(ge=0)] = 2
    """The most journal entries by beats in a day."""
    stale_days: Annotated[float, Number, Field(ge=0)] = 7
    """The days after which an unchanged watched note is looked at again. 0 is never."""
    appraisal: Annotated[Literal["rules", "model"], Word] = "rules"
    """What reads the tone of a message, for the [mood](personality.md#mood)."""
    mood_bias: Annotated[float, Number, Field(ge=0, le=1)] = 0
    """How far the mood tilts that reading, from 0 to 1."""
    recall_recency: Annotated[float, Number, Field(ge=0, le=10)] = 0.05
    """The weight of recency in [recall](memory.md#episodes)."""
    recall_salience: Annotated[float, Number, Field(ge=0, le=10)] = 0.1
    """The weight of salience."""
    recall_mood: Annotated[float, Number, Field(ge=0, le=10)] = 0.03
    """The weight of a feeling like the present one."""
    daily_budget_usd: Annotated[float, Number, Field(ge=0)] = 1
    """[The budget](brains.md#the-budget), in money."""
    daily_model_calls: Annotated[int, Number, Field(ge=0)] = 200
    """The budget, in calls."""
    turn_steps: Annotated[int, Number, Field(ge=1, le=50)] = 8
    """The most calls to the model in one turn."""
    turn_seconds: Annotated[float, Number, Field(gt=0, le=3600)] = 180
    """After this long a turn must answer. Also a call's [longest silence](brains.md#time)."""
    use_model: str = ""
    """One of `models`, in place of `model`. The plugin sets it."""
    timezone: Annotated[str, AfterValidator(_zone)] = ""
    """For [the agenda](agenda.md), as in `Europe/Madrid`. Empty is the machine's."""
    private_terms: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    """Words that never go into a [web search](conversation.md#the-web)."""


class Config(BaseModel):
    """config.toml: whatever is secret, runs a program or names a host. Read at start."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    brain: Annotated[Literal["offline", "anthropic", "openai", "cli"], Word] = "offline"
    """Which kind of [model](brains.md)."""
    brain_url: WebAddress = ""
    """Its server, if not the provider's own."""
    api_key: str = Field("", repr=False)
    """Its key. Empty is `ANTHROPIC_API_KEY` or `OPENAI_API_KEY`."""
    model: str = ""
    """The model that talks, does tasks and sleeps."""
    background_model: str = ""
    """The one that sorts, summarises and beats. Empty is `model`."""
    models: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    """Others that `use_model` may name."""
    native_tools: bool = True
    """Whether an `openai` server is offered tools in its own format."""
    context_tokens: Annotated[int, Number, Field(ge=0)] = 0
    """The [window](brains.md#a-small-context-window) of an `openai` server. 0 finds it out."""
    cli_preset: Annotated[Literal["", "claude", "codex", "gemini"], Word] = ""
    """A known [program as the brain](subscription.md)."""
    cli_command: Annotated[tuple[str, ...], BeforeValidator(_arguments)] = ()
    """Any other program, as a list of arguments."""
    price_input: Annotated[float | None, Number, Field(ge=0)] = None
    """USD for a million tokens in, in place of the listed price."""
    price_output: Annotated[float | None, Number, Field(ge=0)] = None
    """The same for tokens out."""
    allow_web: bool = False
    """Let the model [search and fetch](conversation.md#the-web)."""
    searxng_url: WebAddress = ""
    """The server for those searches."""
    web_domains: Hosts = ()
    """The only sites that it may read."""
    web_blocked_domains: Hosts = ()
    """Sites that it may not read."""
    allow_hosts: Hosts = ()
    """Private hosts that links may point to: `["nas:8080", "192.168.1.0/24"]`."""
    whisper_model: str = Field("small", min_length=1)
    """A size, a Hugging Face name or a folder, for [transcripts](video.md#the-transcript)."""
    speech_url: WebAddress = ""
    """An OpenAI-compatible speech server, in place of Whisper here."""
    speech_model: str = "whisper-1"
    """That server's model."""
    speech_api_key: str = Field("", repr=False)
    """That server's key."""
    cookies_file: str = ""
    """A Netscape cookie file outside the vault, for video sites."""
    cookies_from_browser: str = ""
    """A browser whose cookies serve instead, such as `firefox`."""
    embedding_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """For [search by meaning](search.md#models): a Hugging Face name, a folder, or `none`."""
    reranker_model: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    """The same, for ordering the best hits."""
    chroma_url: WebAddress = ""
    """A Chroma server, in place of a local folder."""
    telegram_token: str = Field("", repr=False)
    """The token of your [Telegram](chat.md) bot."""
    telegram_owner: Annotated[int | None, Number] = None
    """The one user id that is served. Pairing sets it."""
    telegram_api_url: WebAddress = "https://api.telegram.org"
    """The Bot API's server."""
    whatsapp: Annotated[Literal["off", "waha", "wuzapi", "cli"], Word] = "off"
    """The [WhatsApp](chat.md#whatsapp) gateway."""
    whatsapp_owner: Annotated[str, BeforeValidator(_phone)] = ""
    """The one number that is served."""
    whatsapp_url: WebAddress = ""
    """The gateway's address."""
    whatsapp_key: str = Field("", repr=False)
    """WAHA's API key, or wuzapi's user token."""
    whatsapp_session: str = "default"
    """WAHA's session."""
    whatsapp_command: Annotated[tuple[str, ...], BeforeValidator(_arguments)] = ()
    """The program that sends, with `cli`."""
    whatsapp_secret: str = Field("", repr=False)
    """The webhook's secret. Without it nothing is received."""
    whatsapp_listen: Annotated[str, AfterValidator(_listening)] = "127.0.0.1:8790"
    """Where the webhook listens."""
    voice: Annotated[Literal["piper", "edge"], Word] = "piper"
    """What speaks a voice reply."""
    voice_en: str = ""
    """Another voice for English."""
    voice_es: str = ""
    """Another voice for Spanish."""
    ping_url: WebAddress = Field("", repr=False)
    """Fetched after each beat that succeeds, for [a monitor](running.md#doctor)."""

    @property
    def secrets(self) -> list[str]:
        """A bot token's second half may be quoted alone, or with its colon escaped."""
        whole = [getattr(self, key) for key in SECRETS]
        return list(filter(None, [*whole, self.telegram_token.rpartition(":")[2]]))


SECRETS = tuple(key for key, field in Config.model_fields.items() if not field.repr)
