"""Jupyter notebooks, in nbformat 4: their Markdown, their code and its plain-text outputs."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.progress import Report
from vaultagent.core.wording import Message
from vaultagent.sources.document import Document
from vaultagent.sources.format import Format, Origin
from vaultagent.text import encoding
from vaultagent.vault.markup import markdown

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def read(report: Report, file: Path, origin: Origin) -> Document:
    try:
        notebook = json.loads(encoding.decode(file.read_bytes()))
        if (version := int(notebook["nbformat"])) != 4:
            raise NeedsOwner(Message("notebook.version", version=version))
        content = "\n\n".join(_blocks(notebook))
    except json.JSONDecodeError as error:
        raise NeedsOwner(Message("notebook.not_json", line=error.lineno)) from error
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise NeedsOwner(Message("notebook.other_json")) from error
    if not content:
        raise NeedsOwner(Message("notebook.empty"))
    tokens = pairwise(markdown.blocks(content))
    heading = next((text.content for start, text in tokens if start.type == "heading_open"), "")
    title = "".join(markdown.prose(f"# {heading}"))
    return Document("article", title=title, content=re.sub(r"^#{1,6} .*\n+", "", content))


def _closed(cell: str) -> str:
    """A fence that a cell leaves open would swallow the cells after it."""
    last = markdown.blocks(f"{cell}\n\nmore")[-1]
    return f"{cell}\n{last.markup}" if last.type == "fence" else cell


def _blocks(notebook: dict[str, Any]) -> Iterator[str]:
    about = notebook.get("metadata", {})
    named = about.get("kernelspec", {}).get("language") or about.get("language_info", {}).get(
        "name"
    )
    language = re.sub(r"[^\w+#-]", "", named or "").lower()
    for cell in notebook["cells"]:
        source = "".join(cell["source"])  # any text is a string or a list of lines
        if source.strip() and cell["cell_type"] == "markdown":
            yield _closed(source.strip())
        elif source.strip() and cell["cell_type"] == "code":
            yield markdown.fence(source, language)
        for output in cell.get("outputs", ()):
            text = "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))
            if text.strip():
                yield markdown.fence(_COLOUR.sub("", text), "text")


FORMAT = Format(
    read,
    suffixes=(".ipynb",),
    # Servers label a notebook as text or JSON, and editors order its keys differently.
    signature=rb'(\xef\xbb\xbf)?\s*\{.*"(cell_type":\s*"(markdown|code|raw)"|nbformat":\s*\d)',
    media_types=r"application/x-ipynb\+json",
)
