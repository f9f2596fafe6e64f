# ruff: noqa: E501
"""A document is judged as its own tools print it, and what cannot be read is owned up to.

Each formula is `a = ` and one letter, so the letters in order say which were found.
"""

import json
import subprocess
import zipfile
from pathlib import Path

import pytest

import derive
from derive.formula.reader import read
from derive.sheet.documents import SheetError, Sources, read_file, read_text


@pytest.fixture
def reading(tmp_path, monkeypatch):
    """Write the files and read the first: its right sides, and what was not checked."""
    monkeypatch.chdir(tmp_path)

    def run(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            if text is not None:
                Path(name).write_text(text, encoding="utf-8")
        sources = Sources()
        chains = [each.chain for each in read_file(Path(next(iter(files))), sources)]
        sides = (chain.members[-1] for chain in chains if chain.relations)
        return "".join(getattr(side, "name", "?") for side in sides), sources.unchecked

    return run


TEX = [
    (r"{\renewcommand\s{c} $a=\s$} $a=\s$", "cb"),
    (r"\begin{frame}\def\s{c} $a=\s$\end{frame} $a=\s$", "cb"),
    (r"\begingroup\let\s c $a=\s$\endgroup \bgroup\def\s{d}\egroup $a=\s$", "cb"),
    (r"$\def\s{c} a=\s$ $$\def\s{d} a=\s$$ \[\def\s{e} a=\s\] $a=\s$", "cdeb"),
    (r"$$a=\s$$\def\s{c}$$a=\s$$ $a=\s$ $a=\s$", "bccc"),
    (r"{{\gdef\s{c}}} $a=\s$ {\global\def\s{d}\def\s{e}} $a=\s$", "cd"),
    (r"\newenvironment{own}{\def\s{c}}{$a=\s$} \begin{own}\end{own} $a=\s$", "cb"),
    (r"\newcommand\use[1]{\renewcommand\s{#1}} \use{c} $a=\s$", "c"),
    (r"\newcommand\make{\renewcommand\s[1]{##1}} \make $a=\s{c}$", "c"),
    (r"\edef\t{\s}\def\s{c} $a=\t$", "b"),
    (r"\providecommand\s{c} \makeatletter\def\s@x{d}\makeatother $a=\s$", "b"),
    (r"\AtBeginDocument{\renewcommand\s{c}} \begin{document} $a=\s$", "c"),
    (r"\iffalse \ifx\p\q $a=c$ \else $a=d$ \fi $a=e$ \else $a=f$ \fi", "f"),
    (r"\iftrue $a=c$ \else $a=d$ \fi \if0 $a=e$ \fi \ifnum1>2 $a=f$ \fi $a=g$", "cg"),
    (r"\newif\ifkey \ifkey $a=c$ \fi \keytrue \ifkey $a=d$ \else $a=e$ \fi", "d"),
    (r"\let\ifkey\iffalse $a=c$ \ifkey $a=d$ \fi", "c"),
    (r"\def\key{1} \ifnum\key=1 \def\s{c} \else \def\s{d} \fi $a=\s$", "c"),
    (r"\ifdefined\s \else \def\s{c} \fi \ifx\t\undefined \def\t{d} \fi $a=\s$ $a=\t$", "bd"),
    (r"\newtoggle{k}\toggletrue{k} \iftoggle{k}{$a=c$}{$a=d$}", "c"),
    (r"\newboolean{k} \ifthenelse{\boolean{k}}{$a=c$}{\def\s{d}} $a=\s$", "d"),
    (r"\ifodd\value{page} $a=c$ \def\s{e} \else $a=d$ \def\s{f} \fi $a=\s$", "cd?"),
    (r"\iftrue \ifpdf $a=c$ \else $a=d$ \fi \fi \ifdefined\key $a=e$ \fi \unless\iffalse $a=f$ \fi", "cdef"),
    (r"\begin{tabular}{ll} \def\s{c} $a=\s$ & $a=\s$ \def\s{d} \\ $a=\s$ \end{tabular}", "cbb"),
    (r"\only<2>{\renewcommand\s{c}} $a=\s$", "?"),
    (r"\expandafter\def\csname s\endcsname{c} $a=\s$ \csdef{s}{d} $a=\csname s\endcsname$", "cd"),
    (r"\def\t{\ifmmode c\else $c$\fi} $a=\t$", "c"),
    (r"\DeclareMathAccent\hat{0}{x}{1} \hypersetup{a = b} \begin{document} $a=c$", "c"),
    (r"\section[$a=c$]{Means} \cite[$a=d$]{book}", "cd"),
    (r"\excludecomment{key} \begin{key} $a=c$ \end{key} $a=d$", "d"),
    (r"\NewEnviron{key}{} \NewEnviron{e}{\[\BODY\]} \begin{key} $a=c$ \end{key} \begin{e} a=d \end{e}", "d"),
    (r"\NewDocumentCommand\t{s o}{\IfBooleanTF{#1}{c}{\IfNoValueTF{#2}{d}{#2}}} $a=\t*$, $a=\t$, $a=\t[e]$", "cde"),
    (r"So \ensuremath{a=c}, \hyperref[x]{$a=d$} \mintinline{r}|$a=e$|", "cd"),
    (r"\begin{tabular}{l>{$}l<{$}} \hline one & a=c \\ two & a=d \end{tabular}", "cd"),
    (r"\newcolumntype{L}{>{$}l<{$}} \begin{tabular}{*{3}{L}l} a &=& c & so \\ a &=& d \end{tabular}", "cd"),
    (r"\end{document} \input{absent} $a=c$", ""),
    (r"\begin{align} a &= x \\ \intertext{and as $a=d$,} &= c \end{align}", "cd"),
    (r"\[a=c, \quad \text{where $a=d$}.\] \[a=e \quad \text{for each $i$}\]", "cde"),
    (r"\deleted[id=A]{$a=c$} \replaced{$a=d$}{$a=e$} $a=\DIFdel{f}\DIFadd{g}$", "dg"),
]  # fmt: skip
MARKDOWN = [
    (":::{math}\n:label: one\na = b\n:::\n\n```{math} a = c\n```", "bc"),
    ("```{list-table}\n:header-rows: 1\n\n* - Mean\n  - $a=b$\n```", "b"),
    ("::::{grid}\n:::{grid-item-card} So $a=b$\n$a=c$\n:::\n::::\n$a=d$", "bcd"),
    ("```{figure} x.png\n---\nwidth: 3\n---\nHere $a=b$.\n```\n```{own-kind}\n$a=c$\n```", "bc"),
    (":::{code-block} r\nx = d$y = d$z\n:::\n```{code-cell}\n'$a=b$'\n```\n$a=c$", "c"),
    ('::: {.callout-note title="So $a=b$"}\n$a=c$\n:::', "bc"),
    ("---\ntitle: Why $a=b$\nabstract: |\n    So $a=c$.\n---\n$a=d$", "bcd"),
    ("---\n\nSo $a=b$.\n\n---\n$a=c$", "bc"),
    ('```{r, fig.cap="So $a=b$"}\n#| tbl-cap: And $a=c$\nd$x = d$y\n```', "bc"),
    ("!!! note\n\n    $a = b$\n\n[^1]: Note.\n\n    $a = c$", "bc"),
    ("- ```r\n  d$x = d$y\n  ```\n\n$a=b$", "b"),
    ('<script type="math/tex">a=b</script>', "b"),
    ("So $a=b$.\n\na = c\n\nAnd so Σx = d, with a size = 3 picture.", "bcd?"),
    ("So Σx = n $\\bar x$, and $n$ x̄ = d. Then $a=b$, and x̄ = c.", "??bc"),
    ("It costs $5 or $6, and so a = b holds.", "b"),
    ("So $a=b$.\n\n- Then SST = c holds.", "bc"),
    ("$$\\begin{aligned}\\def\\s{b}\\end{aligned}$$ $a=\\s$", "b"),
    ("{{{< include absent.qmd >}}}\n\n```{r child='absent.Rmd', eval=FALSE}\n```\n$a=b$", "b"),
    ("\\begin{align}\na = b\n\n$a=c$", "?c"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "text", "letters"),
    [("s.tex", r"\newcommand\s{b}" + text, letters) for text, letters in TEX]
    + [("s.md", *row) for row in MARKDOWN],
)
def test_what_is_printed_is_read(reading, name, text, letters):
    assert reading({name: text}) == (letters, ())


B, C, D = "$a=b$", "$a=c$", "$a=d$"
SUBFILE = "\\documentclass[../main]{subfiles}\\def\\s{e}\\begin{document}%s\\end{document} $a=f$"
BOOKS = [
    ({"main.tex": r"\import{ch/}{main} \input{eqs}", "ch/main.tex": r"\input{eqs}", "ch/eqs.tex": B, "eqs.tex": C}, "bc"),
    ({"main.tex": r"\input{ch/one}", "ch/one.tex": r"\input{eqs}", "ch/eqs.tex": B, "eqs.tex": C}, "c"),
    ({"main.tex": r"\inputfrom{ch}{one}", "ch/one.tex": r"\subimport*{p/}{two} \import{p/}{two} \input{top}", "ch/p/two.tex": B, "p/two.tex": C, "top.tex": D}, "bcd"),
    ({"ch/one.tex": r"\input{eqs} $a=\s$", "main.tex": r"\def\s{d}\begin{document}\import{ch/}{one}", "ch/eqs.tex": B, "eqs.tex": C}, "bd"),
    ({"ch/one.tex": r"\input{eqs}", "main.tex": r"\begin{document}\input{ch/one}", "ch/eqs.tex": B, "eqs.tex": C}, "c"),
    ({"main.tex": r"\def\s{d}\subfile{ch/one} $a=\s$", "ch/one.tex": SUBFILE % r"\input{eqs} $a=\s$ \def\s{g}", "ch/eqs.tex": B, "eqs.tex": C}, "bdd"),
    ({"ch/one.tex": SUBFILE % r"$a=\t$ $a=\s$", "main.tex": "% \\begin{document}\n\\def\\t{b}\\begin{document}"}, "be"),
    ({"main.tex": r"\InputIfFileExists{one}{$a=d$}{$a=e$} \InputIfFileExists{absent}{}{$a=c$} \IfFileExists{absent}{\input{absent}}{}", "one.tex": B}, "dbc"),
    ({"main.tex": r"\def\dir{ch}\input{\dir/one} \input ch/one and $a=c$", "ch/one.tex": B}, "bbc"),
    ({"main.tex": r"\def\input@path{{x/}{ch/}}\input{one}\input{glyphtounicode}", "ch/one.tex": B}, "b"),
    ({"main.tex": r"\input{one} $a=d$", "one.tex": "\\endinput $a=b$\n$a=c$"}, "bd"),
    ({"main.tex": r"\input{one} $a=d$", "one.tex": r"$a=b$ \end{document} $a=c$"}, "b"),
    ({"main.tex": r"\includeonly{two}\include{one}\include{two}", "one.tex": B, "two.tex": C}, "c"),
    ({"main.tex": r"\documentclass{own} $a=\s$", "own.cls": r"\@ifundefined{s}{\def\s{b}}{}"}, "b"),
    ({"main.tex": "\\input{absent} % derive: ignore\n$a=b$"}, "b"),
    ({"one.tex": B, "main.tex": "\\input{absent} % derive: ignore\n\\begin{document}\\input{one}"}, "b"),
    ({"main.Rnw": "<<x, child=c('ch/one.Rnw', 'two.Rnw')>>=\n@\n\\Sexpr{knit_child('two.Rnw')}", "ch/one.Rnw": r"\SweaveInput{two.Rnw}", "ch/two.Rnw": B, "two.Rnw": C}, "bcc"),
    ({"main.Rmd": "```{r child=c('one.Rmd', \"two.Rmd\"), echo=FALSE}\n```", "one.Rmd": B, "two.Rmd": C}, "bc"),
    ({"main.qmd": "```{r}\n#| child: one.Rmd\n```\n```{r}\n#| child: [two.Rmd, 'one.Rmd']\n```\n```{r}\n#| child:\n#|   - two.Rmd\n```", "one.Rmd": B, "two.Rmd": C}, "bcbc"),
    ({"d/page.md": '{{#include one.md}}\n\n{% include_relative one.md %}\n\n--8<-- "two.md"', "d/one.md": B, "two.md": C}, "bbc"),
    ({"main.tex": r"\makeatletter\@input{one}\@input{absent}", "one.tex": B}, "b"),
    ({"main.Rmd": "% of it is $a=b$"}, "b"),
    ({"main.Rmd": "`r knitr::knit_child('ch/one.Rmd')`", "ch/one.Rmd": "```{r child='two.Rmd'}\n```", "ch/two.Rmd": B, "two.Rmd": C}, "b"),
    ({"ch/page.qmd": "{{< include p/_one.qmd >}}", "ch/p/_one.qmd": '{{< include _e.qmd >}}\n\n{{< include "/_e.qmd" >}}', "ch/p/_e.qmd": B, "ch/_e.qmd": C, "_e.qmd": D, "_quarto.yml": ""}, "cd"),
    ({"page.md": ":::{include} one.md\n:start-after: HERE\n:::\n```{include} one.md\n:literal:\n```", "one.md": f"{B}\nHERE\n{C}"}, "c"),
]  # fmt: skip


@pytest.mark.parametrize(("files", "letters"), BOOKS)
def test_the_file_that_the_format_includes_is_read(reading, files, letters):
    assert reading(files) == (letters, ())


@pytest.mark.parametrize(
    ("files", "gap"),
    [
        ({"s.tex": r"\subimport{ch/}{one}", "one.tex": B}, "s.tex:1: ch/one was not read"),
        ({"s.tex": r"\input{ch/one}", "ch/one.tex": r"\input{two}", "ch/two.tex": B}, "two was not read"),
        ({"s.tex": r"\markdownInput{one.md}", "one.md": B}, "includes was not read"),
        ({"s.tex": r"\iffalse $a=b$"}, r"has no \fi"),
        ({"s.tex": r"\begin{verbatim} $a=b$"}, "never closed"),
        ({"s.tex": r"\begin{unknown} \bar x = 1 \end{unknown}"}, "outside any mathematics"),
        ({"s.tex": r"\def\s{\s} \s"}, "macro expansions"),
        ({"s.tex": "$$a = " + "b + " * 60_000 + "c$$"}, "longer than"),
        ({"s.tex": r"\def\s[#1]{$a=#1$} \s[b]"}, "delimited parameters"),
        ({"s.md": "```{csv-table}\n:file: t.csv\n```"}, "CSV"),
        ({"s.Rnw": "<<child=parts>>=\n@"}, "computed by R"),
        ({"s.Rmd": "```{r child=paste0('a', '.Rmd')}\n```"}, "computed by R"),
        ({"s.qmd": "\n{{< include absent.qmd >}}"}, "s.qmd:2: absent.qmd was not read"),
        ({"s.md": "```r\n1\n\n$a=b$"}, "never closed"),
        ({"s.md": "<!-- note\n\n$a=b$"}, "never closed"),
        ({"s.md": "```{eval-rst}\n.. math:: a=b\n```"}, "reStructuredText"),
    ],
)  # fmt: skip
def test_what_is_left_out_is_named(reading, files, gap):
    (found,) = reading(files)[1]
    assert gap in found


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        (r"\pdv{Q}{a}{b}", r"\frac{\partial^2 Q}{\partial a \partial b}"),
        (r"\pdv[2]{Q}{\hat\beta_1}", r"\frac{\partial^2 Q}{\partial \hat\beta_1^2}"),
        (r"\pdv*{Q}{a} b", r"\frac{\partial Q}{\partial a} b"),
        (r"\pdv{a}(Q + a)", r"\frac{\partial}{\partial a}(Q + a)"),
        (r"\dv[2]{Q}{a} + \dv{a} Q", r"\frac{d^2 Q}{d a^2} + \frac{d}{d a} Q"),
        (r"\diffp[2]{Q}{a}", r"\frac{\partial^2 Q}{\partial a^2}"),
        (r"2\qty{a + b}^2 \qty\Big[c]", r"2\{a + b\}^2 [c]"),
        (r"\abs\Big{a} + \norm*{b}", r"|a| + \|b\|"),
        (r"\mqty(a & (b) \\ c & d)", r"\begin{pmatrix} a & (b) \\ c & d \end{pmatrix}"),
        (r"\mqty[a \\ b] \mqty|c|", r"\begin{bmatrix}a\\b\end{bmatrix}\begin{vmatrix}c\end{vmatrix}"),
        (r"\vb*{b} + \flatfrac{a + b}{c}", r"\mathbf b + a + b/c"),
    ],
)  # fmt: skip
def test_the_physics_package_is_read_as_it_prints(written, printed):
    (statement,) = read_text(f"$z = {written}$", "latex")
    assert statement.chain == read(f"z = {printed}")


@pytest.mark.parametrize("written", [r"\pdv{Q}{a,b}", r"\diffp{Q}{{a}{b}}", r"\pdv{Q}{a}{b}"])  # fmt: skip
def test_a_mixed_derivative_is_not_taken_for_a_first_one(written):
    sheet = rf"$y_i = a + b x_i + e_i$, $Q = \sum (y_i - a - b x_i)^2$, so ${written} = 2\sum x_i$"
    assert derive.verify(sheet).claims[-1].verdict in ("proved", "skipped")


def test_pictures_and_outputs_count_against_no_limit(reading):
    picture = "A" * 11_000_000
    cells = [
        {"cell_type": "code", "source": "", "outputs": [{"data": {"image/png": picture}}]},
        {"cell_type": "markdown", "source": B},
        {"cell_type": "raw", "source": C, "metadata": {"raw_mimetype": "text/latex"}},
        {"cell_type": "raw", "source": D},
    ]
    assert reading({"s.ipynb": json.dumps({"cells": cells})}) == ("bc", ())
    assert reading({"s.md": f"![](data:image/png;base64,{picture})\n\n{B}"}) == ("b", ())
    with pytest.raises(SheetError, match="10 MB"):
        reading({"s.ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": picture}]})})


def equation(letter):
    return f"<w:p><m:oMath><m:r><m:t>a={letter}</m:t></m:r></m:oMath></w:p>"


def table(*cells):
    grid = '<w:gridCol w:w="900"/>' * len(cells)
    row = "".join(f"<w:tc>{cell}</w:tc>" for cell in cells)
    return f"<w:tbl><w:tblPr/><w:tblGrid>{grid}</w:tblGrid><w:tr>{row}</w:tr></w:tbl>"


def typed(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


@pytest.mark.parametrize(
    ("body", "letters", "gap"),
    [
        (table(typed("Mean") + equation("c"), table(equation("d"))), "bcd", ""),
        (table(typed("a"), typed("="), typed("c")) + table(typed("Mean"), equation("d")), "bcd", ""),
        (f"<w:p><w:r><w:pict><w:txbxContent>{equation('c')}</w:txbxContent></w:pict></w:r></w:p>", "bc", ""),
        ('<w:p><w:del w:id="1"><w:r><w:delText>a = c</w:delText></w:r></w:del></w:p>', "b", ""),
        ('<w:p><w:r><w:object><o:OLEObject ProgID="Equation.DSMT4"/></w:object></w:r></w:p>', "b", "MathType"),
        (f"<w:unknown>{equation('c')}</w:unknown>", "b", "1 of its equals signs"),
    ],
)  # fmt: skip
def test_all_of_a_word_file_is_read_or_named(reading, program, body, letters, gap):
    pytest.importorskip("pypandoc")
    page = b"---\ntitle: Why $a=b$\n---\n"
    subprocess.run([program("pandoc"), "-o", "plain.docx"], input=page, check=True)
    with zipfile.ZipFile("plain.docx") as plain, zipfile.ZipFile("s.docx", "w") as edited:
        for name in plain.namelist():
            content = plain.read(name)
            edited.writestr(name, content.replace(b"<w:sectPr", body.encode() + b"<w:sectPr"))
    found, gaps = reading({"s.docx": None})
    assert found == letters and [gap in each for each in gaps] == [True] * bool(gap)
