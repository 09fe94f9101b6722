"""YouTube's and TikTok's answers, served on loopback. Each sound is a tone of its own."""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from PIL import Image

from tests.support import files
from tests.support.servers.site import PROSE, article

EXTRACTORS = Path(__file__).parent / "extractors"
OWN, DUB, MUSIC = 440, 880, 1320
SECONDS = 2
_PLAYER = '<video controls src="/none.mp4"></video>'


@cache
def clip(suffix, pitch=None, height=None):
    time = np.arange(SECONDS * files.RATE) / files.RATE
    sound = np.sin(2 * np.pi * pitch * time) / 2 if pitch else None
    pictures = [Image.new("RGB", (64, height), "red")] * 5 * SECONDS if height else ()
    with TemporaryDirectory() as folder:
        return files.media(Path(folder) / f"clip{suffix}", sound, pictures).read_bytes()


def pitch_of(file):
    sound = files.sound_of(str(file))
    return round(np.abs(np.fft.rfft(sound)).argmax() * files.RATE / len(sound) / 10) * 10


def height_of(file):
    with av.open(str(file)) as media:
        return next(media.decode(video=0)).height


class YouTube:
    def __init__(self, site):
        self.site = site
        self.formats, self.tracks = [], []
        self.picture(136, 720)

    def picture(self, itag, height, pitch=None, track=None):
        codecs = "avc1.4d401f, mp4a.40.2" if pitch else "avc1.4d401f"
        body = clip(".mp4", pitch, height)
        size = {"width": height * 16 // 9, "height": height}
        self._format(itag, f'video/mp4; codecs="{codecs}"', body, track, **size)

    def sound(self, pitch, track=None, bitrate=128_000):
        """`track` is its language, its name and whether it is the viewer's default."""
        mime = 'audio/mp4; codecs="mp4a.40.2"'
        return self._format(140, mime, clip(".m4a", pitch), track, bitrate=bitrate)

    def captions(self, language, words, automatic=False):
        body = {"events": [{"tStartMs": 0, "dDurationMs": 900, "segs": [{"utf8": words}]}]}
        url = self.site.serve(f"/timedtext/{len(self.tracks)}", json.dumps(body))
        track = {
            "baseUrl": f"{url}?lang={language}",
            "name": {"simpleText": language},
            "vssId": f"{'a' if automatic else ''}.{language}",
            "languageCode": language,
            "isTranslatable": True,
        }
        self.tracks.append(track | ({"kind": "asr"} if automatic else {}))

    def link(self):
        translations = [
            {"languageCode": code, "languageName": {"simpleText": code}}
            for code in ("ar", "de", "en", "es", "pt")
        ]
        captions = {"captionTracks": self.tracks, "translationLanguages": translations}
        return self._serve(
            playabilityStatus={"status": "OK"},
            streamingData={"adaptiveFormats": self.formats},
            captions={"playerCaptionsTracklistRenderer": captions},
        )

    def refusal(self, reason, subreason="", **screen):
        words = {"reason": {"simpleText": reason}, "subreason": {"simpleText": subreason}}
        screen["playerErrorMessageRenderer"] = words
        return self._serve(playabilityStatus={"status": "UNPLAYABLE", "errorScreen": screen})

    def _format(self, itag, mime, body, track, **more):
        path = f"/videoplayback/{len(self.formats)}"
        if track:
            language, name, default = track
            more["audioTrack"] = {
                "id": f"{language}.4",
                "displayName": name,
                "audioIsDefault": default,
            }
        url = self.site.serve(path, body, mime.partition(";")[0])
        self.formats.append({"itag": itag, "url": url, "mimeType": mime, **more})
        return path

    def _serve(self, **player):
        details = {"title": "A talk", "author": "Soil club", "lengthSeconds": str(SECONDS)}
        self.site.serve(
            "/youtube/abcdefghijk/player", json.dumps(player | {"videoDetails": details})
        )
        return self.site.serve("/youtube/abcdefghijk", article(extra=_PLAYER, prose=PROSE[:1]))


class TikTok:
    def __init__(self, site):
        self.site = site
        self.gears = []

    def gear(self, codec, lines, pitch=None, admits_silence=False, gone=False):
        """One encoding of the post, at two addresses. yt-dlp knows a silent one by its address."""
        ending = "media-video-hvc1/" if admits_silence else ""
        paths = [f"/video/{len(self.gears)}/{mirror}/{ending}" for mirror in "ab"]
        for path in () if gone else paths:
            self.site.serve(path, clip(".mp4", pitch, lines), "video/mp4")
        address = {
            "UrlKey": f"v12044gd0000_{codec}_{lines}p_{900_000 + len(self.gears)}",
            "UrlList": [self.site.base + path for path in paths],
        }
        self.gears.append({"PlayAddr": address})

    def link(self, status=0):
        music = self.site.serve("/music", clip(".mp3", MUSIC), "audio/mpeg")
        post = {
            "desc": "A tip",
            "author": {"uniqueId": "ana", "nickname": "Ana"},
            "video": {"width": 576, "height": 1024, "duration": SECONDS, "bitrateInfo": self.gears},
            "music": {"playUrl": f"{music}?mime_type=audio_mpeg", "duration": 60},
        }
        detail = {"statusCode": status, "itemInfo": {"itemStruct": post}}
        data = json.dumps({"__DEFAULT_SCOPE__": {"webapp.video-detail": detail}})
        script = f'<script id="__UNIVERSAL_DATA_FOR_REHYDRATION__">{data}</script>'
        return self.page(script)

    def page(self, head):
        return self.site.serve("/tiktok/7", article(extra=_PLAYER, head=head, prose=PROSE[:1]))


def segment(pitch=None, height=None, start=0):
    """A piece of an HLS stream: MPEG-TS whose clock begins at `start` seconds."""
    with TemporaryDirectory() as folder:
        whole, piece = Path(folder) / "whole.mp4", Path(folder) / "piece.ts"
        whole.write_bytes(clip(".mp4", pitch, height))
        options = {"output_ts_offset": str(start)}
        with av.open(str(whole)) as source, av.open(str(piece), "w", options=options) as target:
            copies = [target.add_stream_from_template(stream) for stream in source.streams]
            for packet in source.demux():
                if packet.size:
                    packet.stream = copies[packet.stream.index]
                    target.mux(packet)
        return piece.read_bytes()


def playlist(site, name, segments, between=""):
    urls = [site.serve(f"/{name}/{n}.ts", body, "video/mp2t") for n, body in enumerate(segments)]
    pieces = between.join(f"#EXTINF:{SECONDS},\n{url}\n" for url in urls)
    text = f"#EXTM3U\n#EXT-X-TARGETDURATION:{SECONDS}\n{pieces}#EXT-X-ENDLIST\n"
    return site.serve(f"/{name}.m3u8", text, "application/vnd.apple.mpegurl")
