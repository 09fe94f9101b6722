"""The suffixes of audio and video."""

from vaultagent.sources.formats.audio_video import MEDIA_SUFFIXES

__all__ = ["MEDIA_SUFFIXES"]
