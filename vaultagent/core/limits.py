"""Every limit on input. docs/sources.md lists them for the owner."""

MB = 1_000_000

NOTE_BYTES = 10 * MB
LINKS_PER_NOTE = 1_000
MESSAGE_CHARACTERS = 100_000  # of a message, a task or a reminder
IDENTITY_CHARACTERS = 100_000  # of the identity and knowledge notes together, in a prompt
SHOWN_CHARACTERS = 20_000  # of any other one note, in a prompt
PROPERTIES_BYTES = 1 * MB
YAML_DEPTH = 50
YAML_ALIASES = 100
YAML_VALUES = 100_000  # counted with aliases expanded

URL_CHARACTERS = 8_000
REDIRECTS = 10
PAGE_FORWARDS = 3  # by pages that only lead on to another
SILENCE_SECONDS = 30
PAGE_BYTES = 20 * MB
PAGE_SECONDS = 60
ARTICLE_PAGES = 20  # of an article or a thread that is split over several
EXTRACTION_SECONDS = 60
TEXT_BYTES = 8 * MB  # of one source's text, so that its note stays under NOTE_BYTES

IMAGE_BYTES = 10 * MB
IMAGES_PER_NOTE = 60
IMAGES_SECONDS = 120

PDF_BYTES = 200 * MB
PDF_PAGES = 3_000
PDF_SCANNED_PAGES = 100  # read by OCR, at a few seconds each
PDF_SECONDS = 600

MEDIA_BYTES = 8_000 * MB
MEDIA_HOURS = 12
FRAMES = 80
MEDIA_STALL_SECONDS = 1_800

CHAT_FILE_BYTES = 200 * MB
WEBHOOK_BYTES = 1 * MB
WEBHOOK_FILE_BYTES = 30 * MB
EXPORT_BYTES = 500 * MB

# A look that finds nothing to do is followed by a rest this many times as long.
IDLE_RATIO = 2_000
