"""One code for a language, which files, sites and speech servers each name their own way."""

import re

_NAMES = """
    ar ara arabic, ca cat catalan, cs ces cze czech, da dan danish, de deu ger german,
    el ell gre greek, en eng english, es spa spanish español, eu eus baq basque, fi fin finnish,
    fr fra fre french, gl glg galician, he heb iw hebrew, hi hin hindi, hu hun hungarian,
    id ind indonesian, it ita italian, ja jpn japanese, ko kor korean, nl nld dut dutch,
    no nor nob nb norwegian, pl pol polish, pt por portuguese, ro ron rum romanian,
    ru rus russian, sv swe swedish, th tha thai, tr tur turkish, uk ukr ukrainian,
    vi vie vietnamese, zh zho chi cmn chinese, ms msa may malay, tl tgl fil filipino,
    fa fas per persian, bn ben bengali, ur urd urdu, jw jv jav javanese
"""
_CODES = {name: row.split()[0] for row in _NAMES.split(",") for name in row.split()}


def language_code(tag: str) -> str:
    """Whisper's code for `es-419`, `spa` or `Spanish`. Empty if the tag names no language."""
    name = re.split(r"[-_. ]", tag.lower())[0]
    return _CODES.get(name, name if re.fullmatch("[a-z]{2,3}", name) and name != "und" else "")
