"""Put the built Obsidian plugin in the vault. Switching it on is left to the owner."""

from functools import partial

from vaultagent.core.errors import Failure, explain
from vaultagent.core.wording import Message
from vaultagent.vault import shipped
from vaultagent.vault.files import Vault
from vaultagent.vault.note import Note
from vaultagent.vault.writer import Writer

_JOB = "init"


def install(vault: Vault, writer: Writer, wanted: bool) -> list[Message]:
    """Keep the plugin up to date. If the owner has removed it, it returns only if `wanted`."""
    try:
        there = vault.stamp(f"{vault.plugin}/manifest.json") is not None
        if not there and not wanted:
            return []
        changed = [
            writer.create(path := f"{vault.plugin}/{name}", text, _JOB)
            or writer.edit(path, partial(_replaced, text), _JOB)
            for name, text in shipped.plugin()
        ]
    except (OSError, Failure) as error:
        return [Message("init.no_plugin", path=vault.plugin, reason=explain(error))]
    return [Message("init.plugin_upgraded" if there else "init.plugin")] if any(changed) else []


def _replaced(text: str, _: Note) -> str:
    return text
