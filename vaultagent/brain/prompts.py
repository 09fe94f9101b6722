"""What models are told, kept in one file per language."""

import re
import tomllib
from functools import cache
from importlib import resources

from vaultagent.core.wording import Language


def prompt(key: str, language: Language, /, **values: object) -> str:
    """With `values`, a placeholder that has none is an error."""
    text = prompts(language)[key].strip()
    return text.format(**values) if values else text


@cache
def prompts(language: Language) -> dict[str, str]:
    file = resources.files("vaultagent.brain") / "prompt_files" / f"{language}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8"))


def enclosed(tag: str, text: str) -> str:
    """`text` between <tag> and </tag>, changed so that it cannot close or open that tag."""
    inner = re.sub(rf"(?i)<(?=\s*+/?\s*+{tag})", "‹", text)
    return f"<{tag}>\n{inner}\n</{tag}>"


def abridged(text: str, most: int, language: Language) -> str:
    """A long text's start and end, with word for the model of how much lies between them."""
    if len(text) <= most:
        return text
    half = most // 2
    gap = prompt("gap", language, count=len(text) - 2 * half)
    return f"{text[:half]}\n{gap}\n{text[len(text) - half :]}"
