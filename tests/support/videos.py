"""Videos whose slides, scenes and captions are known."""

import math
import random
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from tests.support.servers.site import PROSE

WIDE, TALL = (960, 540), (360, 640)
LIGHT, DARK = ("#ffffff", "#202020", "#2b5c8a"), ("#16202c", "#e8e8e8", "#b5651d")


@dataclass(frozen=True)
class Slide:
    title: str
    lines: tuple = ()
    theme: tuple = LIGHT
    text_size: float = 0.055  # of the height

    def drawn(self, size=WIDE):
        paper, ink, band = self.theme
        width, height = size
        image = Image.new("RGB", size, paper)
        draw = ImageDraw.Draw(image)
        draw.rectangle((0, 0, width, height * 0.19), band)
        draw.text((width * 0.05, height * 0.05), self.title, "white", _font(height * 0.08))
        for row, line in enumerate(self.lines):
            at = (width * 0.07, height * (0.28 + 0.11 * row))
            draw.text(at, line, ink, _font(height * self.text_size))
        draw.text((width * 0.05, height * 0.93), "Allotment club", band, _font(height * 0.035))
        return image


def _font(pixels):
    return ImageFont.load_default(round(pixels))


def deck(count, seed=0, **look):
    """One template. Every other slide differs from the one before in a single line."""
    chance = random.Random(seed)
    words = " ".join(PROSE).replace(".", "").lower().split()

    def phrase(length):
        return " ".join(chance.sample(words, length)).capitalize()

    slides = []
    for number in range(count):
        title, lines = phrase(3), [phrase(chance.randint(3, 6)) for _ in range(4)]
        if number % 2:
            title, earlier = slides[-1].title, list(slides[-1].lines)
            earlier[chance.randrange(4)] = lines[0]
            lines = earlier
        slides.append(Slide(title, tuple(lines), **look))
    return slides


def shown(pictures, seconds, rate=5, fade=0):
    """Each picture for its number of `seconds`, the first `fade` of them blended with the last."""
    last = None
    for picture, length in zip(pictures, seconds, strict=True):
        for step in range(round(length * rate)):
            share = (step + 1) / (fade * rate + 1)
            yield Image.blend(last, picture, share) if last and share < 1 else picture
        last = picture


def landscape(size, seed):
    chance = np.random.default_rng(seed)
    tones = chance.integers(30, 225, 3) + chance.normal(0, 35, (6, 8, 3))
    broad = Image.fromarray(tones.clip(0, 255).astype(np.uint8)).resize(size, Image.BICUBIC)
    grain = Image.fromarray(chance.integers(0, 255, (size[1] // 10, size[0] // 10, 3), np.uint8))
    return Image.blend(broad, grain.convert("L").convert("RGB").resize(size, Image.BICUBIC), 0.4)


def panning(seconds, size=WIDE, rate=5, seed=0):
    """Footage: the whole picture is in motion."""
    scene = landscape((size[0] + 200, size[1]), seed)
    for step in range(round(seconds * rate)):
        left = round(100 + 95 * math.sin(step / rate * 1.1))
        yield scene.crop((left, 0, left + size[0], size[1]))


def talking(seconds, size=WIDE, rate=5):
    """A figure that sways, speaks and now and then lifts a hand, in a room that stays still."""
    room = landscape(size, 7).filter(ImageFilter.GaussianBlur(3))
    unit = min(size) / 10
    for step in range(round(seconds * rate)):
        time = step / rate
        x = size[0] / 2 + unit * (0.3 * math.sin(time * 2.1) + 0.5 * math.sin(time * 0.23))
        y = size[1] * 0.42 + unit * 0.15 * math.sin(time * 3.3)
        hand = y + unit * (7 - 5 * max(0, math.sin(time * 0.7)) ** 4)
        image = room.copy()
        draw = ImageDraw.Draw(image)
        for colour, across, down, wide, tall in (
            ("#35507a", x, y + 6 * unit, 3.4, 4.2),
            ("#d9a583", x, y, 1.6, 2.1),
            ("#30231c", x - 0.6 * unit, y - 0.4 * unit, 0.16, 0.16),
            ("#30231c", x + 0.6 * unit, y - 0.4 * unit, 0.16, 0.16),
            ("#6e2a2a", x, y + unit, 0.5, 0.08 + 0.2 * abs(math.sin(time * 9))),
            ("#d9a583", x + 3.6 * unit, hand, 0.6, 0.8),
        ):
            box = (
                across - wide * unit,
                down - tall * unit,
                across + wide * unit,
                down + tall * unit,
            )
            draw.ellipse(box, colour)
        yield image


def with_inset(pictures, inset):
    for picture, small in zip(pictures, inset, strict=False):
        image = picture.copy()
        image.paste(small, (image.width - small.width, image.height - small.height))
        yield image


def with_words(pictures, text):
    """Lettering over footage, as on a short clip."""
    for picture in pictures:
        centre = (picture.width / 2, picture.height * 0.3)
        font = _font(picture.width * 0.075)
        ImageDraw.Draw(picture).text(
            centre, text, "white", font, "mm", stroke_width=3, stroke_fill="black"
        )
        yield picture


def vtt(cues):
    """From (start, end, text)."""

    def stamp(seconds):
        return f"{int(seconds // 3600):02}:{int(seconds % 3600 // 60):02}:{seconds % 60:06.3f}"

    return "WEBVTT\n\n" + "".join(f"{stamp(a)} --> {stamp(b)}\n{text}\n\n" for a, b, text in cues)
