import pytest

from tests.sources.elements.pages import saved, written

MATHML = "<msup><mi>x</mi><mn>2</mn></msup>"
ANNOTATED = (
    f'<math><semantics>{MATHML}<annotation encoding="application/x-tex">x^{{2}}</annotation>'
    "</semantics></math>"
)
RENDERER = '<script src="/mathjax/tex-chtml.js"></script>'
DOLLARS = "<script>MathJax = {tex: {inlineMath: [['$', '$']]}}</script>"
INLINE = {
    "KaTeX": f'<span class="katex"><span class="katex-mathml">{ANNOTATED}</span>'
    '<span class="katex-html">x2</span></span>',
    "KaTeX without MathML": '<span class="math-inline" data-math="x^{2}"><span>x2</span></span>',
    "KaTeX, only drawn": '<span class="katex"><span class="mord"><span class="mord">x</span>'
    '<span class="msupsub"><span class="vlist-t"><span><span class="vlist"><span>2</span></span>'
    "</span></span></span></span></span>",
    "MathJax 2": '<span class="MathJax_Preview">x2</span><span class="MathJax"><nobr>x2</nobr>'
    '</span><script type="math/tex">x^{2}</script>',
    "MathJax 2, saved": f'<span class="MathJax" data-mathml="<math>{MATHML}</math>">x2</span>',
    "MathJax 3": f"<mjx-container><svg></svg><mjx-assistive-mml><math>{MATHML}</math>"
    "</mjx-assistive-mml></mjx-container>",
    "MathJax 3, only SVG": '<mjx-container><svg><g data-mml-node="math"><g data-mml-node="msup">'
    '<g data-mml-node="mi"><use data-c="1D465"></use></g><g data-mml-node="mn">'
    '<use data-c="32"></use></g></g></g></svg></mjx-container>',
    "MathJax 3, only glyphs": "<mjx-container><mjx-math><mjx-msup><mjx-mi>"
    '<mjx-c class="mjx-c1D465">'
    '</mjx-c></mjx-mi><mjx-script><mjx-mn><mjx-c class="mjx-c32"></mjx-c></mjx-mn></mjx-script>'
    "</mjx-msup></mjx-math></mjx-container>",
    "MathML": f'<math alttext="x squared">{MATHML}</math>',
    "arXiv": f'<math class="ltx_Math" alttext="x^{{2}}">{MATHML}</math>',
    "Wikipedia": f'<span class="mwe-math-element"><span style="display: none">{ANNOTATED}</span>'
    '<img src="/x.svg" alt="x^{2}"></span>',
    "hidden beside a picture": f'<span class="sr-only">{ANNOTATED}</span>'
    f'<img src=/x alt="x^{{2}}">',
    "Sphinx": r'<span class="math notranslate">\(x^{2}\)</span>',
    "Pandoc for KaTeX": '<span class="math inline">x^{2}</span>',
    "GitHub": "<math-renderer>$x^{2}$</math-renderer>",
    "WordPress": '<img src="/latex.php?latex=x%5E%7B2%7D&bg=fff" width="12">',
    "CodeCogs": r'<img src="https://latex.codecogs.com/svg.latex?\inline&space;x^{2}">',
    "LaTeX2HTML": '<img src="img1.png" height="14" alt="$x^{2}$">',
}


@pytest.mark.parametrize("form", INLINE)
def test_a_formula_comes_once_in_its_sentence(form):
    assert written(f"<p>It grows as {INLINE[form]} does.</p>") == "It grows as $x^{2}$ does."


@pytest.mark.parametrize(
    "html",
    [
        f'<p><span class="katex-display"><span class="katex">{ANNOTATED}</span></span></p>',
        '<script type="math/tex; mode=display">% <![CDATA[\nx^{2} %]]></script>',
        f'<math display="block">{MATHML}</math>',
        f'<mjx-container display="true"><math>{MATHML}</math></mjx-container>',
        r'<div class="math">\[x^{2}\]</div>',
        '<pre><code class="language-math">x^{2}</code></pre>',
        "<p>$$<br>x^{2}<br>$$</p>",
    ],
)
def test_a_displayed_formula_reaches_the_note(html):
    assert "\n\n$$\nx^{2}\n$$\n\n" in saved(html, RENDERER)


@pytest.mark.parametrize(
    ("head", "text", "markdown"),
    [
        (RENDERER, r"So \(a_1\) and \(b\).", "So $a_1$ and $b$."),
        (RENDERER, r"So \[a \\[2pt] b\] holds", "So\n\n$$\na \\\\[2pt] b\n$$\n\nholds"),
        (RENDERER, r"\begin{align}a\end{align}", "$$\n\\begin{align}a\\end{align}\n$$"),
        (RENDERER, r"<code>\(a\)</code>", r"`\(a\)`"),
        (RENDERER, r"Un $\alpha$ de $5 o $6", r"Un $\alpha$ de \$5 o \$6"),
        (
            DOLLARS,
            "For $2n + 1$ pay $5-$10, or $5 and 6$.",
            r"For $2n + 1$ pay \$5-\$10, or \$5 and 6\$.",
        ),
        ("", r"Pay $5 or $x$ \(a\)", r"Pay \$5 or \$x\$ \\(a\\)"),
        ("", '<span class="formula">H2O</span> <span class="math">$5</span>', r"H2O \$5"),
    ],
)
def test_tex_in_text_is_math_only_with_a_renderer_and_prices_stay_prices(head, text, markdown):
    assert written(f"<p>{text}</p>", head) == markdown


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        ("<mfrac><mi>π</mi><msqrt><mn>2</mn></msqrt></mfrac>", r"\frac{\pi}{\sqrt{2}}"),
        ("<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover>", r"\sum_{i}^{n}"),
        ("<mi>sin</mi><mo>&#x2061;</mo><mover><mi>x</mi><mo>^</mo></mover>", r"\sin \hat{x}"),
        ("<mo>{</mo><mtext>si 5$</mtext><mo>}</mo>", r"\{ \text{si 5\$} \}"),
        ("<mroot><mi>x</mi><mn>3</mn></mroot><mfrac><mi>a</mi></mfrac>", r"\sqrt[3]{x} \frac{a}{}"),
        (
            "<mo>[</mo><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>0</mn></mtd></mtr>"
            "</mtable><mo>]</mo>",
            r"\left[ \begin{matrix} 1 & 0 \end{matrix} \right]",
        ),
        (
            "<mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>",
            "{}_{6}^{14}C",
        ),
    ],
)
def test_mathml_becomes_tex(mathml, tex):
    assert written(f"<p><math>{mathml}</math></p>") == f"${tex}$"


def test_a_table_that_numbers_an_equation_is_the_equation():
    html = f"<table><tr><td></td><td>{ANNOTATED}</td><td>(3)</td></tr></table>"
    assert written(html) == "$$\nx^{2} \\tag{3}\n$$"


def test_a_picture_is_no_formula_for_a_path_or_a_price_in_its_description():
    html = r'<img src="/a.png" alt="C:\Users\ana"><img src="/math/b.png" alt="Class (1990)">'
    assert written(html) == "![](https://example.org/a.png)\n\n![](https://example.org/math/b.png)"


def test_nesting_past_any_real_formula_keeps_the_symbols():
    assert written(f"<math>{'<msqrt>' * 240}<mi>x</mi></math>") == "$x$"
