"""What captions say about sound, such as [Music]. Any other bracket is part of the words."""

import re

_SOUND = re.compile(
    r"""music | applau(se|ds?|ding) | laugh(s|ing|ter)? | chuckl(es?|ing) | giggl(es?|ing)
    | cheer(s|ing) | clap(s|ping) | (sigh|gasp|cough|groan|grunt|scream|sniff|snort|bark)(s|ing)
    | (beep|honk|creak|knock|chirp|whisper|shout|yell|growl|roar|clatter)(s|ing) | sob(s|bing)
    | slam(s|ming) | ring(s|ing) | buzz(es|ing) | (whistl|sneez|exhal|inhal|rustl|rumbl)(es|ing)
    | singing | humming | crying | silence | noises? | thunder | footsteps | gunshots? | throat
    | inaudible | unintelligible | indistinct | crosstalk | chatter | blank_audio
    | m[uú]sica | aplausos? | risas? | r[ií]en? | carcajadas? | suspir(a|os?) | tose? | gritos?
    | silencio | ruidos? | ininteligible | ovación | vítores | llanto | sollozos? | timbre
    | disparos? | ladridos? | portazo | truenos? | carraspea | murmullos? | susurra
    | musik | applaus | gelächter | lachen | musique | applaudissements | rires? | applausi
    | risate | risos | risadas | muziek | muzyka | oklaski | śmiech | hudba | müzik | alkış
    | музыка | музика | аплодисменты | смех | 音楽 | 拍手 | 笑い? | 音[乐樂] | 掌[声聲] | 笑[声聲]
    | 음악 | 박수 | 웃음 | موسيقى | تصفيق""",
    re.IGNORECASE | re.VERBOSE,
)
_ABOUT_A_SOUND = re.compile(
    r"""and | all | both | audience | crowd | background | door | phone | bell | dog | birds?
    | upbeat | soft(ly)? | gentle | loud(ly)? | dramatic | tense | intro | outro | theme | piano
    | play(s|ing) | continues | stops | fades | ends | clears
    | y | de | del | se | suena | fondo | público | suave | alegre | fuertes? | tensión""",
    re.IGNORECASE | re.VERBOSE,
)
_BRACKET = re.compile(r"(?<![A-Za-z\d])\[([^\[\]]{1,60})\]")
_MUSIC_OR_NEW_SPEAKER = re.compile(r"[♪♫]+|(?:^|(?<=[.?!…\]] ))>>+", re.MULTILINE)


def without_sounds(text: str) -> str:
    """A cue's lines as one line of what was said."""
    text = _BRACKET.sub(_unless_sound, _MUSIC_OR_NEW_SPEAKER.sub(" ", text))
    return " ".join(text.split())


def _unless_sound(bracket: re.Match[str]) -> str:
    """Within a sentence every word must be about sound: "[the music] was loud" is speech."""
    words = re.findall(r"\w+", bracket[1])
    others = [word for word in words if not _SOUND.fullmatch(word)]
    if len(others) == len(words):
        return bracket[0]
    before = bracket.string[max(0, bracket.start() - 4) : bracket.start()].rpartition("\n")[2]
    after = bracket.string[bracket.end() : bracket.end() + 4].partition("\n")[0]
    fills_its_line = not (before + after).strip(" -")
    return " " if fills_its_line or all(map(_ABOUT_A_SOUND.fullmatch, others)) else bracket[0]
