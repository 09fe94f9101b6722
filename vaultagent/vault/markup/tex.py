"""Makes a stranger's formula safe, whether Obsidian reads it as math or as Markdown.

Obsidian's parser is not public, so no formula is trusted to be taken for one. TeX ignores spaces
and empty braces, and those are enough to break what Markdown would act on.
"""

import re

ZERO_WIDTH = "\u200b"  # not white space to JavaScript, so Dataview does not trim it away
# The backslash of commands that make links or styles, load more of MathJax, or outlive the note.
HAZARDOUS_COMMAND = re.compile(
    r"\\(?=(?:href|style|class|cssId|data|bbox|mmlToken|unicode|require|setOptions|[gex]?def|let"
    r"|global|(?:re)?new(?:command|environment|tagform)|newextarrow|definecolor|Declare[A-Za-z]+)"
    r"(?![A-Za-z]))"
)
_BEFORE_A_SPACE = re.compile(
    r"""
      [\[!^](?=\[) | \[(?=\^) | \](?=[(:])      # wikilink, picture, footnote, link
    | <(?=[/!?] | [A-Za-z][\w+.-]*+(?:[\s/>:]|$) | [^\s<>@]{1,64}+@)  # HTML, or a link in <>
    | &(?=\w++;)                                # entity
    | %(?=%) | =(?==) | ~(?=~) | \$(?=\$)       # comment, highlight, fence, the end of math
    | :(?=:|//)                                 # Dataview's inline field, a bare link
    | (?<!\S)\^(?=[\w-]++\s*$)                  # block id
    """,
    re.VERBOSE,
)
_ESCAPE_OR_MARK = re.compile(r"\\.|`|(?<!\{)#")  # {#f00} is a colour
_SPELLED = {"`": "\u2018", "\\`": "\\grave ", "#": "\\#"}
_COMMENT = re.compile(r"(\\.)|%.*")
_LIST_MARKER = re.compile(r"^(\s*(?:[-*+]|\d+[.)]))\s+(?=[^\s*+_=|:-])")
_BLOCK_OPENING = re.compile(r"^(\s*+)(?=>|[\s*+_=|:-]++$|(?:[-*+]|\d++[.)])(?:\s|$))")


def in_a_line(tex: str, dollars: str) -> str:
    """A formula for the inside of a line, between one dollar or two."""
    if "\n" in tex:  # a comment would take in the lines that are joined to it
        tex = " ".join(_COMMENT.sub(r"\1", tex).split())
    tex = _harmless(re.sub(r"\s", " ", tex))
    if not tex.strip():
        return ""
    before = "{}" if tex.startswith("$") else ""
    after = "{}" if tex.endswith(("$", "\\")) else ""
    return f"{dollars}{before}{tex}{after}{dollars}"


def as_a_block(tex: str) -> str:
    lines = (_harmless(re.sub(r"\s", " ", line).rstrip()) for line in tex.split("\n"))
    guarded = [_BLOCK_OPENING.sub(r"\1{}", _LIST_MARKER.sub(r"\1", one)) for one in lines if one]
    return "\n".join(["$$", *guarded, "$$"]) if guarded else ""


def _harmless(line: str) -> str:
    line = _ESCAPE_OR_MARK.sub(lambda found: _SPELLED.get(found[0], found[0]), line)
    return _BEFORE_A_SPACE.sub(r"\g<0> ", HAZARDOUS_COMMAND.sub(rf"\g<0>{ZERO_WIDTH}", line))
