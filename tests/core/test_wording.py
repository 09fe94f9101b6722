import re
from pathlib import Path
from string import Formatter

import vaultagent
from vaultagent.core.wording import sentences


def placeholders(language):
    parse = Formatter().parse
    return {k: {part[1] for part in parse(v)} - {None} for k, v in sentences(language).items()}


def test_both_languages_have_the_same_sentences_and_placeholders():
    assert placeholders("en") == placeholders("es")


def test_every_sentence_that_the_code_names_exists():
    code = "".join(file.read_text() for file in Path(vaultagent.__file__).parent.rglob("*.py"))
    named = set(re.findall(r"""(?:Message|say|_fault)\(\s*["']([\w.]+)["']""", code))
    assert len(named) > 100
    assert named <= sentences("en").keys()
