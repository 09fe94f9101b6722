import pytest

from tests.sources.elements.pages import URL, saved, written
from vaultagent.sources.html.blocks import blocks_of
from vaultagent.sources.html.parsing import parse
from vaultagent.sources.html.to_markdown import to_markdown

NOTES = ("Measured with the old ruler.", "El cuaderno está en la biblioteca.")
RIGHT = f"It was 14[^1] thick in the north.[^2] Yes.\n\n[^1]: {NOTES[0]}\n\n[^2]: {NOTES[1]}"
# The mark, the note, and what holds the notes. N is a note's number and TEXT its text.
FORMS = {
    "Pandoc": (
        '<a href="#fnN" id="fnrefN" role="doc-noteref"><sup>N</sup></a>',
        '<li id="fnN"><p>TEXT<a href="#fnrefN">↩︎</a></p></li>',
        "<section><hr><ol>{}</ol></section>",
    ),
    "Wikipedia": (
        '<sup id="cite_ref-N"><a href="#cite_note-N"><span>[</span>N<span>]</span></a></sup>',
        '<li id="cite_note-N"><span class="mw-cite-backlink">^ <a href="#cite_ref-N"><sup>a</sup>'
        "</a></span> <span>TEXT</span></li>",
        "<div><h2>References</h2></div><div><ol>{}</ol></div>",
    ),
    "Substack": (
        f'<a id="footnote-anchor-N" href="{URL}#footnote-N">N</a>',
        f'<div><a id="footnote-N" href="{URL}#footnote-anchor-N">N</a><div><p>TEXT</p></div></div>',
        "{}",
    ),
    "WordPress": (
        '<sup data-fn="9c-N" class="fn"><a href="#9c-N" id="9c-N-link">N</a></sup>',
        '<li id="9c-N">TEXT <a href="#9c-N-link"><img class="emoji" src="/21a9.svg">︎</a></li>',
        '<ol class="wp-block-footnotes">{}</ol>',
    ),
    "Word": (
        '<a href="#_ftnN" name="_ftnrefN"><span><span>[N]</span></span></a>',
        '<div id="ftnN"><p><a href="#_ftnrefN" name="_ftnN"><span>[N]</span></a> TEXT</p></div>',
        "<div><br><hr>{}</div>",
    ),
    "Word, pasted into an editor": (
        '<sup><a href="#_ednN">[N]</a></sup>',
        '<p><a href="file:///draft.docx#_ednrefN">[N]</a> TEXT</p>',
        "<hr>{}",
    ),
    "Google Docs": (
        '<sup><a href="#ftntN" id="ftnt_refN">[N]</a></sup>',
        '<div><p><a href="#ftnt_refN" id="ftntN">[N]</a><span>&nbsp;TEXT</span></p></div>',
        "<h3>Notas</h3>{}",
    ),
    "org-mode": (
        '<sup><a id="fnr.N" href="#fn.N">N</a></sup>',
        '<div><sup><a id="fn.N" href="#fnr.N">N</a></sup> <div><p>TEXT</p></div></div>',
        "<div><h2>Footnotes: </h2><div>{}</div></div>",
    ),
    "Sphinx": (
        '<a class="footnote-reference" href="#fN" id="idN">[N]</a>',
        '<aside id="fN"><span>[<a href="#idN">N</a>]</span><p>TEXT</p></aside>',
        "<aside>{}</aside>",
    ),
    "docutils, as a table": (
        '<a href="#fN" id="idN">[N]</a>',
        '<table id="fN"><tr><td><a href="#idN">[N]</a></td><td>TEXT</td></tr></table>',
        "{}",
    ),
    "a list of definitions": (
        '<a href="#xN" id="yN">N</a>',
        '<dt id="xN"><a href="#yN">N</a></dt><dd>TEXT</dd>',
        "<dl>{}</dl>",
    ),
    "lines after breaks": (
        '[<a href="#fNn">N</a>]',
        '[<a name="fNn">N</a>] TEXT<br><br>',
        "<font><b>Notes</b><br><br>{}</font>",
    ),
    "an anchor before each": (
        '<sup><a href="#aN">N</a></sup>',
        "<a name=aN></a><p>N. TEXT</p>",
        "{}",
    ),
    "hidden until asked for": (
        '<button aria-controls="note-N">N</button>',
        '<aside id="note-N" hidden>TEXT</aside>',
        "{}",
    ),
    "a tooltip as well": (
        '<span class="footnote_referrer"><a href="#nN"><sup>N</sup></a>'
        '<span class="footnote_tooltip">TEXT</span></span>',
        '<li id="nN">TEXT</li>',
        "<ol>{}</ol>",
    ),
    "Tufte": (
        '<label for="sN" class="sidenote-number"></label><input id="sN">'
        '<span class="sidenote">TEXT</span>',
        "",
        "",
    ),
    "in the margin and at the foot": (
        '<label for="sN">N</label><input id="sN"><span class="sidenote"><sup>N</sup> TEXT</span>',
        '<div class="footdef"><sup>N</sup> <p>TEXT</p></div>',
        "<h2>Footnotes</h2>{}",
    ),
    "arXiv": (
        '<span class="ltx_note ltx_role_footnote"><sup>N</sup><span><span><sup>N</sup>'
        '<span class="ltx_note_type">footnote </span><span>N</span>TEXT</span></span></span>',
        "",
        "",
    ),
    "in an attribute": ('<sup class="footnote" title="TEXT">N</sup>', "", ""),
    "raised numbers": ("<sup>N</sup>", "<p><sup>N</sup> TEXT</p>", "{}"),
    "raised numbers, one paragraph": ("<sup>N</sup>", "N. TEXT<br>", "<hr><p>{}</p>"),
    "a list under a heading": ("<sup>N</sup>", "<li>TEXT</li>", "<h2>Notas al pie</h2><ol>{}</ol>"),
    "bold numbers": ("<sup>N</sup>", "<p><b>N</b> TEXT</p>", "{}"),
    "a list that ends the text": ("<sup>N</sup>", "<li>TEXT</li>", "<ol>{}</ol>"),
    "only links back": ('<sup id="rN">N</sup>', '<li>TEXT <a href="#rN">↩</a></li>', "<ol>{}</ol>"),
    "a name for a mark": ('<sup><a href="#fn-N">ice-N</a></sup>', "<li id=fn-N>TEXT</li>", "{}"),
    "hidden in its mark": (
        '<span class="inline-footnote">N<span style="display:none">TEXT</span></span>',
        "",
        "",
    ),
    "typed in brackets": ("[N]", "<p>[N] TEXT</p>", "{}"),
}


def page(form):
    mark, note, holder = FORMS[form]

    def filled(pattern):
        return [pattern.replace("N", str(n)).replace("TEXT", t) for n, t in enumerate(NOTES, 1)]

    text = "<p>It was 14{} thick in the north.{} Yes.</p>".format(*filled(mark))
    return text + holder.format("".join(filled(note)))


@pytest.mark.parametrize("form", FORMS)
def test_each_mark_leads_to_its_own_note(form):
    assert written(page(form)) == RIGHT


@pytest.mark.parametrize(
    "html",
    [
        '<p>See (<a href="#a">1</a>).</p><h3><a name="a"></a>Theorem 1</h3><p>It holds.</p>',
        '<p>See <a href="#eq1">[1]</a>.</p><p id="eq1">(1) a = b and so on</p>',
        '<p>Go to step <a href="#s">2</a>.</p><ol><li>Dig</li><li id="s">Water it well</li></ol>',
        '<ul><li><a href="#a">A</a></li></ul><div id="a">A is for apple</div>',
        '<p>Gone<sup><a href="#fn1">1</a></sup></p>',
        "<p>It is 3 m<sup>2</sup>.</p><h2>References</h2><ol><li>One book</li><li>Two</li></ol>",
        "<p>Take 2<sup>1</sup> cups.</p><ol><li>Pour them in</li></ol>",
    ],
)
def test_what_only_looks_like_a_footnote(html):
    assert "[^" not in written(html)


def test_a_note_cited_twice_with_several_blocks_and_a_note_of_its_own():
    mark = '<sup><a href="#fn{0}">{0}</a></sup>'.format
    html = (
        f"<p>Ice{mark(1)}(thin) and snow{mark(1)}</p><ol><li id=fn1><p>First{mark(2)}</p>"
        "<pre>code</pre></li><li id=fn2>Second</li></ol><p>The end.</p>"
    )
    assert written(html) == (
        "Ice[^1] (thin) and snow[^1]\n\nThe end.\n\n"
        "[^1]: First[^2]\n\n    ```\n    code\n    ```\n\n[^2]: Second"
    )


def test_notes_that_start_again_in_each_section_are_told_apart():
    section = (
        "<p>Part{0}<sup><a href=#fn{0}>1</a></sup></p><ol><li id=fn{0}>On {0}</li></ol>".format
    )
    assert (
        written(section("a") + section("b")) == "Parta[^1]\n\nPartb[^2]\n\n[^1]: On a\n\n[^2]: On b"
    )


def test_a_note_is_kept_only_with_its_mark():
    root = blocks_of(parse(page("Pandoc").replace(" thick", "</p><p>")), URL)
    next(root.leaves()).kept = True
    assert to_markdown(root) == f"It was 14[^1]\n\n[^1]: {NOTES[0]}"


@pytest.mark.parametrize(
    "html",
    [
        "<p>Ice<sup>1, 2</sup> in 3 m²</p><hr><p>1. One.</p><p>2. Two.</p>",
        "<p>Ice¹ [2] in 3 m²</p><p>¹ One.</p><p>[2] Two.</p>",
    ],
)
def test_marks_that_are_typed_together(html):
    assert written(html) == "Ice[^1][^2] in 3 m²\n\n[^1]: One.\n\n[^2]: Two."


def test_footnotes_reach_the_note():
    content = saved(page("Pandoc"))
    assert "It was 14[^1] thick" in content
    assert content.endswith(f"[^1]: {NOTES[0]}\n\n[^2]: {NOTES[1]}")


def test_a_name_marked_up_as_a_contact_is_no_sidenote():
    assert written('<p>By <span class="fn">Ana Ruiz</span></p>') == "By Ana Ruiz"


def test_a_control_character_does_not_stop_a_mark_from_moving():
    assert written(page("Pandoc").replace("thick", "th\x02i&#1;ck")) == RIGHT
