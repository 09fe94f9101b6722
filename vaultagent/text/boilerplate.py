"""Words that stand around a text and are no part of what it says, in English and Spanish.

Each pattern asks for the way a notice is worded, so an article about cookies, copyright or
subscriptions keeps its own sentences.
"""

import re


def _at_a_word(*patterns: str) -> re.Pattern[str]:
    """For text in lower case, which is searched several times as fast as with case ignored."""
    return re.compile(rf"©|\b(?=\w)(?:{'|'.join(patterns)})")


_GAP = r"[^.!?]{0,70}"
_NOTICE = _at_a_word(
    # Subscriptions
    r"please subscribe|subscribe (?:now|today|to (?:our|my|get|continue|read))|unsubscribe at any",
    r"(?:our|my|this) (?:\w+ ){0,2}(?:newsletter|patreon)|(?:delivered|straight) to your inbox",
    r"(?:already a|become a paid) (?:subscriber|member)|your ad ?blocker|our journalism",
    r"suscr[ií]b[ea](?:te|se)\b|(?:eres|hazte) (?:suscriptor|socio)",
    r"(?:nuestr[oa]|mi) (?:bolet[ií]n|newsletter)",
    # Cookies and terms
    r"(?:we|this (?:web)?site|our (?:web)?site)(?: \w+){0,3} uses? (?:\w+ ){0,2}cookies",
    rf"our (?:use of cookies|cookie policy|privacy policy)|you (?:agree|consent) to our{_GAP}terms",
    r"(?:usamos|utilizamos|(?:sitio|web|página) (?:usa|utiliza)) (?:las )?cookies",
    r"nuestra política de (?:cookies|privacidad)",
    # Commissions
    r"(?:we|i) (?:\w+ )?(?:earn|receive|get|make) (?:an? )?(?:small |affiliate )?commission",
    rf"(?:contains?|includes?|are){_GAP}affiliate links|as an amazon associate",
    rf"(?:contiene|incluye|son){_GAP}enlaces? (?:de afilia|afiliado)|afiliado de amazon",
    r"(?:(?:recib|gan|obten|llev)\w*mos|podemos \w+) una (?:pequeña )?comisión",
    # Copyright and credits
    r"all rights reserved|material may not be|contributed (?:reporting|to this (?:report|story))",
    r"this (?:article|story|post|piece|report|page|content|video|episode|entry) (?:was|has been"
    r"|is|first|originally) (?:\w+ )?(?:publi|upda|corr|appea|spons|repub|posted|edited|brought)",
    r"derechos reservados|reservados todos|prohibida (?:su|la) reproducción",
    r"est[ea] (?:artículo|nota|noticia|entrada|contenido) (?:se|fue|ha sido|apareció) "
    r"(?:public|actuali|origin|patrocin)",
    # Thanks and goodbyes
    r"(?:we|the authors?) (?:also )?(?:(?:would like|wish) to )?thank\b",
    r"this (?:work|research|study) (?:was|is|has been) (?:\w+ )?(?:supported|funded)",
    r"thanks? (?:you )?for (?:watching|reading|listening)|if you (?:enjoyed|liked) this",
    r"agradecemos a|autor[ae]s agradecen|este (?:trabajo|estudio) (?:fue|ha sido) financiado",
    r"follow (?:us|me) on|s[ií]guenos|gracias por (?:ver|leer)|si te (?:ha gustado|gustó) est",
)
_HINT = _at_a_word(
    r"https?://|www\.|\w+@\w+\.\w",
    r"(?:to|and|or) subscribe\b(?! to)|(?:to|in) your inbox|our (?:\w+ )?mailing list",
    r"become a (?:subscriber|patron)|(?:accept all|manage) cookies|cookie (?:settings|pref)",
    r"our (?:terms|affiliate|editorial|sponsors?)\b|you (?:agree|consent) to|no extra cost to you",
    r"(?:click|tap) here|(?:follow|contact|email|support) (?:us|me|him|her) (?:on|at)\b",
    r"in the comments\b|check back\b|for more (?:information|help)\b|can be reached at",
    r"is licensed under|(?:views|opinions) expressed|informational purposes only",
    rf"cookies{_GAP}(?:site|sitio|browser|navega)|privacy (?:policy|notice)|política de privacidad",
    r"terms (?:of (?:use|service)|and conditions)|términos y condiciones|consenting to|eula\b",
    r"(?:are|is a) (?:registered )?(?:trade)?marks?\b|(?:son|es una) marcas? registrada",
    r"by (?:providing|submitting|signing up|subscribing|continuing|clicking)",
    r"al (?:suscribirte|registrarte|continuar navegando)",
    r"your email address will|sign(?:ing)? up for our",
    r"enable javascript|your browser does|forward-looking statements|we are (?:\w+ )?grateful",
    r"suscribir(?:te|os)|nuestro canal|en tu (?:correo|bandeja|buzón)|cookies propias",
    r"(?:clic|pincha|pulsa) aquí|s[ií]gueme\b|puedes seguir(?:nos| a)|en los comentarios",
    r"para más información|opiniones expresadas|agrade(?:cemos|zco)\b|queremos agradecer",
)
_CALL = re.compile(
    r"\W*(?:subscribe|sign (?:up|in)|log in|register (?:now|for|to)|join (?:our|us)"
    r"|share (?:this|on)"
    r"|read (?:more|on|next|also|our)|(?:learn|find out) more|see also|continue reading|listen to"
    r"|follow (?:us|me|@|\w+ on)|download (?:our|the app)|support (?:our|us)|donate|stay tuned"
    r"|copyright (?:\(c\)|\d{4})|(?:additional )?(?:reporting|editing|writing) by|thanks to [^,]+$"
    r"|(?:related|disclosure|disclaimer|editor.s note|correction|advertisement|sponsored|sources?"
    r"|keywords|key words|index terms|tags|fuentes?|palabras clave|etiquetas|relacionado) ?[:—]"
    r"|reg[ií]strate|inicia sesión|apúntate|únete|comparte est|(?:lee|leer|lea) (?:más|también)"
    r"|(?:te|le) puede interesar|sigue leyendo|con información de|véase)",
    re.IGNORECASE,
)
_CAPTION = re.compile(
    r"\W*(?:(?:fig(?:ure|ura)?|table|tabla|cuadro|gráfico|chart|listing|algorithm)\.? ?[\dIVX]+\w?"
    r"(?:\.\d+)?(?: ?[:|—–-]|\.(?!\d)| (?-i:[A-Z]))"
    r"|(?:photo(?:graph)?|image|picture|illustration|video|credit|foto(?:grafía)?|imagen|crédito"
    r"|ilustración)s?(?: credits?| source)?(?: ?:| by | courtesy| caption| copyright| cortesía))"
    r"|.{0,400}(?:getty images|shutterstock|\((?:ap |file )?(?:photo|video|image|foto|credit)\b"
    r"|\b(?:photo(?:graph)?|foto|credit): |/ ?(?-i:AFP|AP|EFE|EPA|Reuters|REUTERS)\W*$)",
    re.IGNORECASE,
)
_NAME = r"[A-ZÁÉÍÓÚÑ][\w.'’-]*(?: (?:de |del |van |von )?[A-ZÁÉÍÓÚÑ][\w.'’-]*){1,3}"
_BYLINE = re.compile(
    rf"(?:By|Por) {_NAME}(?:$|\.| ?[|·•—–]|,? (?:and|y|on|for|in|para|en) "
    rf"|, (?:[A-Z\d]|[\w ]{{1,30}}\.?$))"
    r"|(?i:(?:written|posted|published|updated|last (?:updated|modified|edited)|reviewed|submitted"
    r"|filed|received|accepted|escrito|publicado|actualizado|última actualización|recibido)"
    r"(?::| (?:by|on|at|under|por|el|\d|\w+ \d)\b)(?:\S*\s){0,14}\S*$)"
    r"|.{1,60} [·•|] .{0,40}\b(?:ago|hace|\d{4}|\d:\d\d)\b.{0,40}$"
    r"|.{1,80} (?:wrote|said|says|escribió|dijo):$"
)
_BIOGRAPHY = re.compile(
    rf"{_NAME} (?:(?:is an?|is the|es)(?: [\w-]+){{0,4}} (?:writer|reporter|editor|journalist"
    r"|correspondent|columnist|contributor|blogger|periodista|redactora?|editora?|escritora?"
    r"|columnista|colaboradora?)|covers|writes (?:about|for|on)|escribe sobre)\b"
)
_REFERENCE = re.compile(
    r"(?:\[\d{1,3}\]|[↑^†‡¹²³⁴⁵⁶⁷⁸⁹]|\*(?=\s?\w))"
    r"|(?:\d{1,3}\.? )?[^\W\d_][\w'’-]+,? (?:[A-Z]\.[ -]?){1,3}(?:[,;&]| ?\(\d{4}| (?:and|y|&|et) )"
    r"|(?:\d{1,3}\.? )?[^\W\d_][\w'’-]+, [A-Z][\w. ]{0,20}\(\d{4}\w?\)[.:]"
    r"|.{0,400}(?:↩|\bdoi: ?10\.|\bISBN[ :]+\d|\barXiv preprint|\b(?:Retrieved|Consultado el) \w+ )"
    r"|.{0,400}(?:\d ?\(\d+\)[:,] ?\d+[–-]\d+|\bpp\. ?\d+[–-]+\d+(?:\.|, \d{4}\.| \(\d{4}\))?$)"
)
_DATELINE = re.compile(
    r"(?:[A-ZÁÉÍÓÚÑ]{3}[A-ZÁÉÍÓÚÑ .'/-]{0,25}(?:, [\w. ]{2,20}){0,3}(?: ?\([\w ./]{2,25}\))?"
    r"|[A-Z][\w .,]{2,45}(?:\((?:[A-Z]{2,4}|Reuters|Europa Press)\)|/PRNewswire/)"
    r"|\([A-Z]\w{1,12}\))"
    r"(?: ?\.? ?(?:[—–]|--)|\.-| -) ?(?=[A-ZÁÉÍÓÚÑ\"“«¿])"
    r"|[A-Z][\w ]{2,25}\.[-—–] (?=[A-ZÁÉÍÓÚÑ])|\((?:CNN|Reuters|AP|AFP|EFE)\) ?"
)
_LONGEST_LINE = 500  # a paragraph that is longer is not one caption, byline or reference


def is_notice(sentence: str) -> bool:
    """Such as a plea to subscribe, a word about cookies or copyright, or thanks."""
    call = _CALL.match(sentence)
    return bool((call and ":" in sentence[: call.end() + 1]) or _NOTICE.search(sentence.lower()))


def may_be_notice(sentence: str) -> bool:
    """Also a sentence such as "Sign in to see more", which in a manual might be a real step."""
    lower = sentence.lower()
    return bool(_CALL.match(lower) or _HINT.search(lower) or _NOTICE.search(lower))


def is_caption(paragraph: str) -> bool:
    return bool(_CAPTION.match(paragraph))


def is_byline(paragraph: str) -> bool:
    """Who wrote a text or a post, and when."""
    return len(paragraph) < _LONGEST_LINE and bool(_BYLINE.match(paragraph))


def is_biography(paragraph: str) -> bool:
    """A paragraph that presents a writer. Only its place in a text tells that it is the author."""
    return bool(_BIOGRAPHY.match(paragraph))


def is_reference(paragraph: str) -> bool:
    """An entry of a bibliography, or a footnote that is not marked as one."""
    return len(paragraph) < _LONGEST_LINE and bool(_REFERENCE.match(paragraph))


def without_dateline(paragraph: str) -> str:
    """Without the "LONDON (Reuters) -" or "Madrid, 3 may (EFE).-" that opens a report."""
    dateline = _DATELINE.match(paragraph)
    return paragraph[dateline.end() :] if dateline else paragraph
