"""The types of the settings. app/ loads them."""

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
        return bool(name and ZoneInfo(name))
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
Folders = Annotated[tuple[Annotated[str, AfterValidator(_folder)], ...], BeforeValidator(_listed)]
Hosts = Annotated[tuple[Annotated[str, AfterValidator(_host)], ...], BeforeValidator(_listed)]
WorkFolder = Annotated[str, AfterValidator(_work_folder)]
WebAddress = Annotated[str, AfterValidator(_web_address)]


class Settings(BaseModel):
    """Agent/Settings.md: behaviour, live on save."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    language: Annotated[Language, BeforeValidator(_language)] = "en"
    inbox_folder: WorkFolder = "Inbox"
    library_folder: WorkFolder = "Library"
    save_images: bool = False
    keep_video: bool = False
    read_screen: bool = True
    voice_replies: bool = False
    private_folders: Folders = ()
    watched_folders: Folders = ()
    heartbeat_minutes: Annotated[float, Number, Field(gt=0)] = 30
    quiet_hours: Annotated[str, AfterValidator(_hours)] = "22:00-08:00"
    quiet_seconds: Annotated[float, Number, Field(ge=0)] = 30
    initiative: Annotated[Literal["never", "useful", "social"], BeforeValidator(_word)] = "useful"
    message_cooldown_minutes: Annotated[float, Number, Field(ge=0)] = 60
    daily_messages: Annotated[int, Number, Field(ge=0)] = 4
    daily_journal_entries: Annotated[int, Number, Field(ge=0)] = 2
    stale_days: Annotated[float, Number, Field(ge=0)] = 7
    appraisal: Annotated[Literal["rules", "model"], BeforeValidator(_word)] = "rules"
    mood_bias: Annotated[float, Number, Field(ge=0, le=1)] = 0
    recall_recency: Annotated[float, Number, Field(ge=0, le=10)] = 0.05
    recall_salience: Annotated[float, Number, Field(ge=0, le=10)] = 0.1
    recall_mood: Annotated[float, Number, Field(ge=0, le=10)] = 0.03
    daily_budget_usd: Annotated[float, Number, Field(ge=0)] = 1
    daily_model_calls: Annotated[int, Number, Field(ge=0)] = 200
    turn_steps: Annotated[int, Number, Field(ge=1, le=50)] = 8
    turn_seconds: Annotated[float, Number, Field(gt=0, le=3600)] = 180
    use_model: str = ""
    timezone: Annotated[str, AfterValidator(_zone)] = ""
    private_terms: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()


class Config(BaseModel):
    """config.toml: whatever is secret, runs a program or names a host. Read at start."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    brain: Annotated[Literal["offline", "anthropic", "openai", "cli"], BeforeValidator(_word)] = (
        "offline"
    )
    brain_url: WebAddress = ""
    api_key: str = Field("", repr=False)
    model: str = ""
    background_model: str = ""
    models: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    native_tools: bool = True
    cli_preset: Annotated[Literal["", "claude", "codex", "gemini"], BeforeValidator(_word)] = ""
    cli_command: Annotated[tuple[str, ...], BeforeValidator(_arguments)] = ()
    price_input: Annotated[float | None, Number, Field(ge=0)] = None
    price_output: Annotated[float | None, Number, Field(ge=0)] = None
    allow_web: bool = False
    searxng_url: WebAddress = ""
    web_domains: Hosts = ()
    web_blocked_domains: Hosts = ()
    allow_hosts: Hosts = ()
    whisper_model: str = Field("small", min_length=1)
    speech_url: WebAddress = ""
    speech_model: str = "whisper-1"
    speech_api_key: str = Field("", repr=False)
    cookies_file: str = ""
    cookies_from_browser: str = ""
    embedding_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    reranker_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    chroma_url: WebAddress = ""
    telegram_token: str = Field("", repr=False)
    telegram_owner: Annotated[int | None, Number] = None
    telegram_api_url: WebAddress = "https://api.telegram.org"
    whatsapp: Annotated[Literal["off", "waha", "wuzapi", "cli"], BeforeValidator(_word)] = "off"
    whatsapp_owner: Annotated[str, BeforeValidator(_phone)] = ""
    whatsapp_url: WebAddress = ""
    whatsapp_key: str = Field("", repr=False)
    whatsapp_session: str = "default"
    whatsapp_command: Annotated[tuple[str, ...], BeforeValidator(_arguments)] = ()
    whatsapp_secret: str = Field("", repr=False)
    whatsapp_listen: Annotated[str, AfterValidator(_listening)] = "127.0.0.1:8790"
    voice: Annotated[Literal["piper", "edge"], BeforeValidator(_word)] = "piper"
    voice_en: str = ""
    voice_es: str = ""
