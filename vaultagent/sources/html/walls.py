"""Pages that stand in front of an article: consent, captcha, script, login and pay walls."""

import re
from typing import Literal
from urllib.parse import urlsplit

Wall = Literal["captcha", "javascript", "cookies", "login"]

_PHRASES: dict[Wall, str] = {
    "captcha": r"""
        (verify|verifying|confirm|prove|make\ sure)\ (that\ )?you(\ are|'re)\ (a\ |not\ a\ )?
            (human|(ro)?bot)
        | are\ you\ a\ (robot|human) | (i'm|i\ am|you're|you\ are)\ not\ a\ (ro)?bot
        | (complete|solve|enter)\ (the|this)\ (\w+\ )?(captcha|security\ check|challenge|characters)
        | checking\ (your\ browser|if\ the\ site\ connection) | unusual\ (traffic|activity)
        | review\ the\ security\ of\ your\ connection | just\ a\ moment(\.\.\.|…)
        | you\ have\ been\ blocked | access\ (to\ this\ page\ has\ been\ )?denied | ray\ id
        | press\ (&|and)\ hold | you\ don't\ have\ permission\ to\ access
        | (verific|confirm|demuestr|compr[uo]e?b)\w+\ (de\ )?que\ (usted\ )?(no\ )?(eres|es)
            \ (un\ |una\ )?(ser\ )?(humano|persona|robot|bot)
        | no\ (soy|eres|es)\ un\ robot | (complet|resuelv)[ae]\ (el|este|la)\ (captcha|verificación)
        | (comprobando|verificando)\ [ts]u\ navegador | tráfico\ inusual | acceso\ denegado
        | un\ momento(\.\.\.|…) | revisar\ la\ seguridad\ de\ [ts]u\ conexión
    """,
    "javascript": r"""
        (enable|turn\ on|activate|allow|requires?|needs?|without)\ (javascript|js)\b
        | javascript\ (is|must\ be|seems\ to\ be|appears\ to\ be|has\ been)\ (currently\ )?
            (disabled|required|enabled|turned\ off|not\ (available|enabled|supported))
        | javascript\ (required|disabled) | browser\ (does\ not|doesn't)\ support\ javascript
        | (activ|habilit|necesit|requier)\w+\ (de\ |el\ |tener\ )?javascript
        | javascript\ (está|esta|no\ está|debe\ estar|es)\ (des)?
            (activado|habilitado|disponible|necesario|obligatorio)
    """,
    "cookies": r"""
        \b(we|site|website|partners)\ (also\ )?uses?\ (\w+\ )?cookies
        | (accept|reject|allow|decline|manage|refuse)\ (all|(\w+\ ){0,2}cookies|preferences|options)
        | we\ (value|care\ about|respect)\ your\ privacy | before\ you\ continue
        | cookies?\ (settings|policy|preferences|consent|notice) | (our|the)\ use\ of\ cookies
        | (store|storing)\ and/or\ access | (your|withdraw|give|to)\ consent
        | we\ and\ our\ (\d+\ )?partners
        | personali[sz]ed?\ (ads|advertising|content) | similar\ technologies
        | (utiliza|usa)(mos|n)?\ (las\ )?cookies | uso\ de\ (las\ )?cookies | cookies\ propias
        | (acept|rechaz|configur|gestion)\w+\ (tod[oa]s?|(de\ |las\ )?cookies|preferencias)
        | (valoramos|respetamos|nos\ importa)\ [ts]u\ privacidad | antes\ de\ continuar
        | política\ de\ cookies | [ts]u\ consentimiento | nosotros\ y\ nuestros\ (\d+\ )?socios
        | publicidad\ personalizada | tecnologías\ similares
    """,
    "login": r"""
        (subscribe|sign\ in|log\ ?in|register|sign\ up|account)\ (now\ |today\ |for\ free\ )?
            to\ (continue|keep\ reading|read|view|see|access|unlock)
        | (for|to)\ (paid\ |paying\ )?(subscribers|members)\ only | already\ a\ (subscriber|member)
        | (post|article|content|story)\ is\ (only\ )?(available\ |reserved\ )?
            (for|to)\ (\w+\ )?subscribers
        | (must|need\ to)\ (be\ )?(log|sign)(ged|ed)?\ in | forgot\ (your\ )?password
        | reached\ your\ (\w+\ ){0,2}limit | disable\ (your|any)\ ad\ ?blocker
        | (suscr[ií]b|reg[ií]str)\w+\ (ahora\ |gratis\ )?para\ (seguir|continuar|leer|ver|acceder)
        | inici[ae]r?\ sesión\ para | (exclusivo|s[oó]lo)\ para\ (suscriptores|socios)
        | ya\ (eres|es)\ (suscriptor|socio) | olvid\w+\ ([ts]u|la)\ contraseña
    """,
}
_DEAD_ENDS = {
    "login": r"log[-_]?in|sign[-_]?(in|up)|sso|auth(orize)?|acceso|iniciar?[-_]sesion",
    "gone": r"404|(page[-_]?)?not[-_]?found|(pagina[-_])?no[-_]encontrad[ao]|error",
}
_NOTICE_WORDS = 60
_LONGEST_WALL_WORDS = 500


def dead_end(link: str, reached: str, text: str) -> str | None:
    """Whether a link was redirected to a short page whose address says that it is not the one."""
    if len(text.split()) > _LONGEST_WALL_WORDS:
        return None
    for name, words in _DEAD_ENDS.items():
        pattern = re.compile(rf"/({words})(\.\w+)?(/|$)", re.IGNORECASE)
        if pattern.search(urlsplit(reached).path) and not pattern.search(urlsplit(link).path):
            return name
    return None


def wall_in(title: str, text: str) -> Wall | None:
    """A wall is short, and most of it is about itself. An article about cookies is neither."""
    words = len(text.split())
    if words > _LONGEST_WALL_WORDS or len(text) > 10 * _LONGEST_WALL_WORDS:
        return None
    sentences = re.split(r"(?<=[.!?])\s+|\n+", text.lower().replace("’", "'"))
    patterns = {wall: re.compile(phrases, re.VERBOSE) for wall, phrases in _PHRASES.items()}
    shares = {
        wall: sum(len(line.split()) for line in sentences if pattern.search(line)) / max(1, words)
        for wall, pattern in patterns.items()
    }
    for wall, pattern in patterns.items():
        if pattern.search(title.lower()) and (shares[wall] or words < _NOTICE_WORDS / 3):
            shares[wall] += 0.2
    needed = 0.2 if words <= _NOTICE_WORDS else 0.4
    return max(shares, key=shares.__getitem__) if sum(shares.values()) >= needed else None
