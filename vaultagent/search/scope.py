"""Which files are indexed."""

import json
import re
from contextlib import suppress

from vaultagent.core.errors import Failure
from vaultagent.vault import layout, names
from vaultagent.vault.disk.listing import Listing
from vaultagent.vault.files import Vault
from vaultagent.vault.privacy import forgotten

_SUFFIXES = (".md", ".markdown", ".canvas")
_TEMPLATE_SETTINGS = {
    "templates.json": "folder",
    "plugins/templater-obsidian/data.json": "templates_folder",
    "daily-notes.json": "template",
    "zk-prefixer.json": "template",
}
_USUAL_TEMPLATES = ("Templates", "Plantillas")


def searchable(vault: Vault, listing: Listing) -> Listing:
    """The part of a listing that is indexed. The rest counts as gone, even while unreadable."""
    left_out = [*layout.INTERNAL, *_templates(vault)]
    prefixes, patterns = _excluded(vault)
    starts = (*(f"{names.name_key(path)}/" for path in left_out), *prefixes)
    marks = vault.privacy.forgotten_marks()

    def wanted(path: str) -> bool:
        if marks and forgotten.mark_of(forgotten.name_of(path)) in marks:
            return False
        if f"{names.name_key(path)}/".startswith(starts):
            return False
        return not (patterns and any(one.search(path) for one in patterns))

    return Listing(
        {p: stamp for p, stamp in listing.files.items() if _is_note(vault, p) and wanted(p)},
        unavailable={path: why for path, why in listing.unavailable.items() if wanted(path)},
    )


def _is_note(vault: Vault, path: str) -> bool:
    lower = path.lower()
    return lower.endswith(_SUFFIXES) or (lower.endswith(".txt") and names.within(path, vault.inbox))


def _setting(vault: Vault, file: str, key: str) -> object:
    try:
        text = note.text if (note := vault.read(f"{vault.config_folder}/{file}")) else "{}"
        return json.loads(text).get(key)
    except (OSError, Failure, ValueError, AttributeError, RecursionError):
        return None


def _templates(vault: Vault) -> list[str]:
    stated = (_setting(vault, file, key) for file, key in _TEMPLATE_SETTINGS.items())
    paths = [one.strip("/ ") for one in stated if isinstance(one, str) and one.strip("/ ")]
    return [*_USUAL_TEMPLATES, *paths, *(f"{path}.md" for path in paths)]


def _excluded(vault: Vault) -> tuple[list[str], list[re.Pattern[str]]]:
    """Obsidian's "Excluded files": the start of a path, or a /regular expression/."""
    stated = _setting(vault, "app.json", "userIgnoreFilters")
    prefixes, patterns = [], []
    for rule in stated if isinstance(stated, list) else ():
        rule = rule.strip() if isinstance(rule, str) else ""
        if len(rule) > 2 and rule[0] == rule[-1] == "/":
            with suppress(re.error):
                patterns.append(re.compile(rule[1:-1], re.IGNORECASE))
        elif rule:
            prefixes.append(names.name_key(rule))
    return prefixes, patterns
