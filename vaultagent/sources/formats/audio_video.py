"""How audio and video are recognised. sources/media/ reads them."""

from vaultagent.core import limits
from vaultagent.sources.format import Format

_AUDIO = ".aac .aif .aiff .amr .caf .flac .m4a .m4b .mp3 .oga .ogg .opus .wav .wma"
_VIDEO = ".3gp .avi .flv .m4v .mkv .mov .mp4 .mpeg .mpg .mts .ogv .webm .wmv"
MEDIA_SUFFIXES = tuple(f"{_AUDIO} {_VIDEO}".split())

FORMAT = Format(
    read=None,
    suffixes=MEDIA_SUFFIXES,
    signature=rb"....ftyp(?!avif|hei|mif)|OggS|fLaC|ID3|RIFF....WAVE|\x1aE\xdf\xa3",
    media_types=r"(audio|video)/.*|application/(ogg|mp4|dash\+xml|.*mpegurl)",
    most_bytes=limits.MEDIA_BYTES,
    lane="media",
)
