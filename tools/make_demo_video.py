"""Make the demo's narrated video.

Needs `pip install piper-tts pillow` and the DejaVu fonts. The voice is Piper's en_US-ljspeech,
trained on the public-domain LJ Speech recordings.
"""

from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image, ImageDraw, ImageFont
from piper import PiperVoice

TARGET = Path(__file__).parents[1] / "vaultagent/app/samples/Compost on a balcony.mp4"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
SIZE = (960, 540)
FRAMES_PER_SECOND = 5
PAPER, INK, GREEN, BROWN, BLUE = "#faf6ec", "#2b2a26", "#5b8c3e", "#a9743f", "#4b8bbe"

SLIDES = [
    (
        "Compost on a balcony",
        ["One bucket", "Five minutes a week", "No smell"],
        "You can make compost on a balcony, with one bucket and five minutes a week. "
        "A good bucket has a lid, and a dozen small holes in the sides.",
    ),
    (
        "Feed it greens and browns",
        ["1 part kitchen scraps", "2 parts cardboard or leaves", "No meat, fish or dairy"],
        "Feed it two kinds of food. Kitchen scraps are the greens, and they bring nitrogen. "
        "Cardboard and dry leaves are the browns, and they bring carbon. "
        "Add two handfuls of browns for every handful of greens.",
    ),
    (
        "Give it air and water",
        ["Stir once a week", "Damp like a wrung sponge", "Smells bad? Too wet"],
        "The microbes that do the work need air and water. Stir the mix once a week to let the "
        "air in. It should feel as damp as a sponge. A bad smell means too much water.",
    ),
    (
        "Harvest in three months",
        ["Dark and crumbly", "Smells like a forest", "A thin layer on each pot"],
        "After about three months, the compost is ready to harvest. Finished compost is dark, "
        "and smells like a forest floor. Spread a thin layer on each pot, and your plants will "
        "do the rest.",
    ),
]


def picture(number: int) -> Image.Image:
    title, lines, _ = SLIDES[number]
    image = Image.new("RGB", SIZE, PAPER)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, 16, SIZE[1]), GREEN)
    draw.text((64, 56), title, INK, ImageFont.truetype("DejaVuSans-Bold.ttf", 50))
    for row, line in enumerate(lines):
        draw.ellipse((68, 216 + 78 * row, 82, 230 + 78 * row), GREEN)
        draw.text((102, 202 + 78 * row), line, INK, ImageFont.truetype("DejaVuSans.ttf", 34))
    layers = [[], [BROWN, GREEN, BROWN, BROWN, GREEN], [BROWN] * 5, ["#4a3524"] * 4][number]
    for level, colour in enumerate(layers):
        low, inset = 460 - 38 * level, 30 - 5 * level
        corners = [(680 + inset, low), (900 - inset, low), (905 - inset, low - 38)]
        draw.polygon([*corners, (675 + inset, low - 38)], colour)
    draw.line([(680, 232), (710, 462), (870, 462), (900, 232)], INK, 7, "curve")
    if number == 0:
        draw.rounded_rectangle((668, 212, 912, 234), 8, GREEN)
        for x in range(730, 860, 40):
            for y in (290, 340, 390):
                draw.ellipse((x - 5, y - 5, x + 5, y + 5), INK)
    if number == 2:
        for x, y in ((745, 190), (790, 215), (835, 180)):
            draw.ellipse((x - 11, y, x + 11, y + 24), BLUE)
            draw.polygon([(x - 10, y + 7), (x, y - 14), (x + 10, y + 7)], BLUE)
    if number == 3:
        draw.line([(790, 310), (790, 215)], GREEN, 7)
        draw.ellipse((728, 205, 790, 238), GREEN)
        draw.ellipse((790, 180, 856, 218), GREEN)
    return image


def main() -> None:
    hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json")
    voice = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", VOICE))
    rate = voice.config.sample_rate
    with av.open(TARGET, "w", options={"movflags": "faststart"}) as video:
        video.metadata.update(title="Compost on a balcony", artist="The vaultagent project")
        pictures = video.add_stream("libx264", FRAMES_PER_SECOND, {"crf": "26", "g": "50"})
        pictures.width, pictures.height = SIZE
        sound = video.add_stream("aac", rate, layout="mono")
        sound.bit_rate = 40_000
        frames = samples = 0
        for number, (_, _, narration) in enumerate(SLIDES):
            pieces = [np.zeros(rate // 2, np.int16)]
            for sentence in voice.synthesize(narration):
                pieces += [sentence.audio_int16_array, np.zeros(rate // 3, np.int16)]
            spoken = np.concatenate([*pieces, np.zeros(rate * 2 // 3, np.int16)])
            block = av.AudioFrame.from_ndarray(spoken[None, :], "s16", "mono")
            block.sample_rate, block.pts = rate, samples
            video.mux(sound.encode(block))
            samples += len(spoken)
            while frames < samples / rate * FRAMES_PER_SECOND:
                frame = av.VideoFrame.from_image(picture(number))
                frame.pts = frames
                video.mux(pictures.encode(frame))
                frames += 1
        video.mux(pictures.encode())
        video.mux(sound.encode())


if __name__ == "__main__":
    main()
