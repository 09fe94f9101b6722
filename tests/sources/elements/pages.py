"""The Markdown of a piece of HTML."""

from tests.support.servers.site import article
from vaultagent.sources.format import Origin
from vaultagent.sources.formats.web_page import page_in
from vaultagent.sources.html.blocks import blocks_of
from vaultagent.sources.html.parsing import parse
from vaultagent.sources.html.to_markdown import to_markdown
from vaultagent.vault.markup.inert import inert

URL = "https://example.org/pond/ice"


def written(body, head=""):
    """All of it, with nothing left to selection."""
    root = blocks_of(parse(f"<html><head>{head}</head><body>{body}</body></html>"), URL)
    for leaf in root.leaves():
        leaf.kept = True
    return to_markdown(root)


def saved(extra, head=""):
    """What a note holds of an article with this in its middle."""
    return inert(page_in(article(extra=extra, head=head), Origin(URL)).document().content)
