import pytest

from tests.sources.elements.pages import saved, written


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><td><pre>1\n2</pre></td><td><pre>"
        '<code class="language-python">if a:\n  b</code>'
        "</pre></td></tr></table>",
        '<figure class="highlight python"><table><tr><td><pre>1<br>2<br></pre></td><td><pre>'
        '<span class="line">if a:</span><br><span class="line">  b</span><br></pre></td>'
        "</tr></table></figure>",
        '<table class="highlight" data-lang="Python"><tr><td data-line-number="1"></td>'
        "<td>if a:</td>"
        '</tr><tr><td data-line-number="2"></td><td>  b</td></tr></table>',
        '<pre class="brush: python"><span>9</span>if a:\n<span>10</span>  b</pre>',
        '<pre class="src src-python linenos"><span class="ln">1</span>if a:\n'
        '<span style="user-select:none">2</span>  b</pre>',
        '<pre lang="python"><div><div>1</div><div>if a:</div></div>'
        "<div><div>2</div><div>  b</div></div></pre>",
        '<pre lang="python"><span class="line">if a:</span><span class="line">  b</span></pre>',
        '<pre><div class="code__header">python<button>Copy</button></div>'
        '<code class="hljs python">if a:\n  b</code></pre>',
        "<div><div><span>Python</span><button>Copiar</button></div><pre>if a:\n  b</pre></div>",
        '<code class="language-python" style="white-space: pre">if a:\n  b</code>',
    ],
)
def test_code_comes_alone_with_its_language(html):
    assert written(html) == "```python\nif a:\n  b\n```"


def test_numbers_that_belong_to_the_code_stay():
    html = '<pre><span class="mi">1</span> egg\n<span class="mi">2</span> cups</pre>'
    assert written(html) == "```\n1 egg\n2 cups\n```"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (
            "m<sup>2</sup> of CO<sub>2</sub>, 10<sup>-3</sup>, 5<sup><i>k</i></sup>",
            "m² of CO₂, 10⁻³, 5ᵏ",
        ),
        ("T<sub>cold</sub> and 2<sup>n<sup>2</sup></sup>", "T<sub>cold</sub> and 2<sup>n²</sup>"),
        ('the 1<sup>st</sup> x<span style="vertical-align:super">3</span>', "the 1st x³"),
        ('<span style="text-decoration: line-through">30</span> 24', "~~30~~ 24"),
        ("<b>on <s>Friday</s></b> <del><i>Sunday</i></del>", "**on** ~~**Friday**~~ ~~*Sunday*~~"),
        ("<del>30€</del><ins>24€</ins>", "~~30€~~ 24€"),
        ('<span class="c3">lunes</span> <span class="c4">martes</span>', "~~lunes~~ martes"),
    ],
)
def test_raised_lowered_and_struck_text(html, markdown):
    sheet = (
        "<style>.c3{text-decoration:line-through}.done .c4{text-decoration:line-through}</style>"
    )
    assert markdown in saved(
        f"<p>The society has written this in its book: {html} and no more.</p>", sheet
    )


def test_a_hover_card_stays_out_of_its_sentence():
    html = '<p>Ana <span class="rollover-people-block">More by Ana</span>said so.</p>'
    assert written(html) == "Ana said so."
