"""Rewrite the generated parts of docs/settings.md and docs/commands.md from the code."""

import ast
import enum
import inspect
import itertools
import json
import re
import typing
from pathlib import Path

import typer

from vaultagent.app import cli
from vaultagent.core.settings import Config, Settings

DOCS = Path(__file__).parents[1] / "docs"
_PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def settings_table(model):
    """A field's description is the string under it."""
    statements = ast.parse(inspect.getsource(model)).body[0].body
    described = {
        field.target.id: text.value.value
        for field, text in itertools.pairwise(statements)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }
    rows = ["| Key | Default | Does |", "| --- | --- | --- |"]
    for name, field in model.model_fields.items():
        value, text = field.default, described[name]
        default = "" if value in ("", (), None) else f"`{json.dumps(value).strip(chr(34))}`"
        if typing.get_origin(field.annotation) is typing.Literal:
            words = ", ".join(f"`{word}`" for word in typing.get_args(field.annotation) if word)
            text += f" One of {words}."
        rows.append(f"| `{name}` | {default} | {text} |")
    return "\n".join(rows) + "\n"


def commands():
    parts = []
    for name in cli.COMMANDS:
        function, usage, items = cli.function_of(name), [name], []
        for parameter in inspect.signature(function).parameters.values():
            if parameter.name in ("context", "vault"):
                continue
            kind, about = typing.get_args(parameter.annotation)
            value = about.metavar or _choices(kind) or parameter.name.upper()
            if isinstance(about, typer.models.ArgumentInfo):
                spelled = value
                usage.append(value if parameter.default is parameter.empty else f"[{value}]")
            else:
                spelled = _flags(parameter, kind, about, value)
            default = parameter.default is not parameter.empty and parameter.default
            if about.help:
                items.append(
                    f"- `{spelled}`: {about.help}" + f" Default: {default}." * bool(default)
                )
        lines = [f"### `{' '.join(usage)}`", function.__doc__, "\n".join(items)]
        parts.append("\n\n".join(filter(None, lines)) + "\n")
    return "\n".join(parts)


def _flags(parameter, kind, about, value):
    """Inside Annotated, typer keeps an option's first spelling as its `default`."""
    named = [one for one in (about.default, *about.param_decls) if isinstance(one, str)]
    flag = parameter.name.replace("_", "-")
    if bool in (kind, *typing.get_args(kind)):
        return ", ".join(named or [f"--{flag}", f"--no-{flag}"])
    return f"{', '.join(named or [f'--{flag}'])} {value}"


def _choices(kind):
    if typing.get_origin(kind) is typing.Literal:
        return "|".join(typing.get_args(kind))
    if isinstance(kind, enum.EnumType):
        return "|".join(one.value for one in kind)
    return "".join(map(_choices, typing.get_args(kind)))


def pages():
    parts = {
        "settings": settings_table(Settings),
        "config": settings_table(Config),
        "commands": commands(),
    }
    return {
        file: _PART.sub(lambda m: f"{m[1]}\n{parts[m[2]]}\n{m[3]}", file.read_text("utf-8"))
        for file in (DOCS / "settings.md", DOCS / "commands.md")
    }


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, "utf-8")
