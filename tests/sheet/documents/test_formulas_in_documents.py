# ruff: noqa: E501
"""Where one formula ends and the next begins. Expected chains are written with ` | ` between."""

import json
import random
import re

import pytest

from derive.formula.reader import read
from derive.formula.spellings import FROM_CODE
from derive.formula.tree import Symbol, Unreadable, walk
from derive.sheet.documents import read_file, read_text


def chains(text, kind):
    return [each.chain for each in read_text(text, kind) if each.chain.relations]


def unreadable(text, kind):
    return [[isinstance(m, Unreadable) for m in chain.members] for chain in chains(text, kind)]


DISPLAYS = [
    (r"a = b \xrightarrow{p} c + 0 = c", "a = b → c + 0 = c"),
    (r"a \perp d \mid x, z", "a ⊥ d|x,z"),
    (r"a = Y (0)", "a = Y(0)"),
    (r"a \sim t (2)", "a ∼ t(2)"),
    (r"a = P (y > 0)", "a = P(y > 0)"),
    (r"a = I (\text{by } b = 3)", "a = I | b = 3"),
    (r"\text{则}(a + b) c = d", "(a + b) c = d"),
    (r"所以a = b", "a = b"),
    (r"a = b, c = d; e = f \quad g = h \text{ and } k = l", "a=b | c=d | e=f | g=h | k=l"),
    (r"a = b \Rightarrow c = d \rightarrow e = f", "a=b | c=d | e=f"),
    (r"a \to b", "a→b"),
    (r"a = b, \qquad i = 1, 2, \dots, n.", "a=b | i=1, 2, …, n"),
    (r"a = b \quad (i = 1, \dots, n)", "a=b | i=1, …, n"),
    (r"a = 0,5, b = 2", "a=0.5 | b=2"),
    (r"a = b \ \ c = d \quad where \ e = f", "a=b | c=d | e=f"),
    (r"a = b \tag{1} \\ c = d \quad (2) \\ e = f \ldots (3a) \\ g = 0 \ (4)", "a=b | c=d | e=f | g=0"),
    (r"a = y^* \\ c = d", "a=y^* | c=d"),
    (r"a = b - \\ - c = \\ = d", "a=b-c=d"),
    (r"a &= b \\ &\vdots \\ c &= d", "a=b | c=d"),
    (r"a = n . b = c\hspace{1pt}d \hspace{2cm} e = f. \quad g = h", "a=n b=c d | e=f | g=h"),
    (r"& a \\* &\quad = b, \\[2pt] & -c \\ &\quad = d", "a=b | -c=d"),
    (r"a = b (\text{net pay}) = 0 \ (\text{by A.3})", "a=b(`net pay`)=0"),
    (r"a &= b \\ \text{total SS} &=& \text{all SS} \\ \text{so} &= c", "a=b | `total SS`=`all SS`=c"),
    (r"a = 2 (3)", "a=2(3)"),
    (r"\boxed{a = b, \quad c = d}", "a=b | c=d"),
    (r"a &= b \\ &= c \\ &\quad + d \\ & & - e \\ -f &= g", "a=b=c+d-e | -f=g"),
    (r"a & = & b + \\ c \\ & = & d", "a=b+c=d"),
    (r"& a + b \\ = & c, \\ \le & d", "a+b=c≤d"),
    (r"a &= \left( b \right. \\ & \left. - c \right)", "a=(b-c)"),
    (r"a &= b & c &= d \\ &= e & &= f", "a=b=e | c=d=f"),
    (r"a &= b && \text{since } c = 0 \\ &= d && \text{(by 3)}", "a=b=d | c=0"),
    (r"a = b \quad \text{as } c = 0 \\ = d", "a=b=d | c=0"),
    (r"a &= b \\ \intertext{which is} &= c", "a=b=c"),
    (r"\left\{\begin{array}{l} a = b \\ c = d \end{array}\right.", "a=b | c=d"),
    (r"\begin{cases} a = b & (1) \\ c = d \end{cases} \iff \left\{\begin{aligned} e &= f \end{aligned}\right\}", "a=b | c=d | e=f"),
    (r"\begin{array}{rcl} a & = & b \\ & = & c \end{array}", "a=b=c"),
    (r"\text{Slope: } b = \text{total SS} - c\,\text{educ}", "b=`total SS` - c educ"),
    (r"a \overset{def}{=} b \stackrel{(1)}{=} c \overset{H_0}{=} d", "a≡b=c≈d"),
]  # fmt: skip
PLAIN = [
    ("SSxy = a + b lnx", "SS_xy=a+b ln(x)"),
    ("So Σ(i=1 to n) xi = sum[i = 1..n] yi", "Σ_{i=1}^n xi=Σ_{i=1}^n yi"),
    ("See that wbar = bk + what", "w̄=b_k+`what`"),
    ("It's e'e = u'Mu and yhat'y = yhat'yhat, isn't it", "e'e=u' M u | ŷ'y=ŷ'ŷ"),
    ("The slope is b1 = Sxy/Sxx, and so b0 = ybar - b1*xbar.", "b1=Sxy/Sxx | b0=ybar-b1*xbar"),
    ("b1 = Sxy/Sxx y b0 = 2 (la recta)", "b1=Sxy/Sxx | b0=2"),
    ("Die Steigung ist b = s_xy / s_x^2 und a = ȳ − b·x̄.", "b=s_xy/s_x^2 | a=ȳ-b x̄"),
    ("回归系数 b = Sxy/Sxx，截距 a = ȳ - b x̄。", "b=Sxy/Sxx | a=ȳ-b x̄"),
    ("Коэффициент b = Sxy/Sxx и a = 1", "b=Sxy/Sxx | a=1"),
    ("- b = r * sy / sx   <- remember\n2) Σûᵢ = 0   → always!\nr = 1  # perfect", "b=r*sy/sx | Σûᵢ=0 | r=1"),
    ("Sxy = Σ x y    (expand)\n    = a\n    + b", "Sxy=Σ x y=a+b"),
    ("It follows that b = 1 in two steps", "b=1"),
    ("Error   n-2   SSE   MSE = SSE/(n-2)", "MSE=SSE/(n-2)"),
    ("y = a +\n  b x\nSST =\n  SSR   - c = d", "y=a+b x | SST=SSR-c=d"),
    ("wage = b0 + b1 educ + u", "wage=b0+b1*educ+u"),
    ("Total SS = Regression SS + RSS", "`Total SS`=`Regression SS`+RSS"),
    ("adjusted R^2 = 1 - a", "R̄²=1-a"),
    ("The line = the locus of the means", ""),
    ("β ̂_1=(∑_(i=1)^n▒〖(x_i-x ̅ ) y_i 〗)/S_xx ", r"\hat\beta_1=(\sum_{i=1}^n (x_i-\bar x)y_i)/S_{xx}"),
]  # fmt: skip
MARKDOWN = [
    ("It costs $40 or $60, and $a = b$ or $ c = d $ at \\$3.", "a=b | c=d"),
    ("`$a = b$`\n\n```r\nx = df$y + df$z\n```\n\n    e$f = g$h\n\n<!-- $c = d$ -->\n$e = f$", "e=f"),
    (r"\(a = b\) \[c = d\] \\(e = f\\) {math}`g = h` $`k = l`$", "a=b | c=d | e=f | g=h | k=l"),
    ("```{math}\n:label: e\na = b\n\nc = d\n```\n```{note}\n$e = f$\n```", "a=b | c=d | e=f"),
    ("> $$\n> a = b\n> \\\\ = c\n> $$", "a=b=c"),
    ("\\begin{align}\na &= b (\\#eq:one)\n\\end{align}", "a=b"),
    ("$$a = b$$\n\n$$= c$$", "a=b=c"),
    (r"$a = \\{b\\,c\\}$ $\\hat d = e$ $+ f$ $$g = h <br> k = l$$", r"a=\{b c\} | \hat d=e+f | g=h | k=l"),
    ("US$ 4 and $a = b$\n```{theorem, name='x'}\n$c = d$\n```", "a=b | c=d"),
    ("$a$ = $b$ + $c$", "a=b+c"),
    ("---\nheader-includes:\n  - \\newcommand{\\p}{b}\n---\n\\def\\q{c}\n\n$$\\newcommand{\\r}{d}$$ $a = \\p\\q\\r$", "a=b c d"),
    ("# Notes\n\nSo **b1** = Sxy/Sxx.", "b1=Sxy/Sxx"),
]  # fmt: skip
LATEX = [
    ("$a = b$ % $c = d$\n\\verb|$e = f$| \\begin{verbatim}$g = h$\\end{verbatim} \\iffalse $k = l$ \\fi", "a=b"),
    ("<<fit>>=\nx = d$y + d$z\n@\n$a = b$\\end{document} $c = d$", "a=b"),
    (r"$a = b$$c = d$ $$e = f$$ $g = h \text{ if $k$}$", "a=b | c=d | e=f | g=h"),
    (r"\begin{multline} a = b \\ - c = d \end{multline}", "a=b-c=d"),
    (r"\begin{alignat}{2} a &= b &\quad c &= d \end{alignat}", "a=b | c=d"),
    (r"\begin{tabular}{ll} $a = b$ & $c = d$ \end{tabular}", "a=b | c=d"),
    (r"\begin{frame}{T} \only<2>{$a = \alert<3>{b}$} \end{frame}", "a=b"),
    (r"\newcommand\f[2][x]{#1_#2} $\f{i} = \f[y]j$", "x_i=y_j"),
    (r"\def\T{\mathsf T}\def\m#1{\bar #1} $X^\T = \m x$", "X'=x̄"),
    (r"\let\old\hat \renewcommand{\hat}[1]{\old{\mathbf{#1}}} $\hat b = c$", r"\hat{\mathbf b}=c"),
    (r"\DeclareMathOperator*{\W}{Var}\DeclarePairedDelimiter\p{(}{)} $\W\p*{b} = c$", "Var(b)=c"),
    (r"\NewDocumentCommand{\s}{O{i} m}{#2_#1} $\s x = \s[j]y$", "x_i=y_j"),
    (r"\newcommand{\beq}{\begin{equation}}\def\eeq{\end{equation}} \beq a = b \eeq $c = d$", "a=b | c=d"),
    (r"\newenvironment{e}{\[}{\]} \begin{e} a = b \end{e}", "a=b"),
    (r"$\pdv{Q}{b} = \norm{y} \qty(a)$", "∂Q/∂b=‖y‖(a)"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [("latex", rf"\[ {text} \]", expected) for text, expected in DISPLAYS]
    + [("plain", *row) for row in PLAIN]
    + [("markdown", *row) for row in MARKDOWN]
    + [("latex", *row) for row in LATEX],
)
def test_the_formulas_are_found(kind, text, expected):
    assert chains(text, kind) == [read(each) for each in expected.split(" | ") if each]


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("latex", r"\[ a = b \] so it \[ = c \]", [[False, False], [True, False]]),
        ("latex", r"\[ a = b, \quad c = d \\ = e \]", [[False, False]] * 2 + [[True, False]]),
        ("latex", r"\[ a = \frac1n \quad \sum x \]", [[False, True]]),
        ("latex", r"\[ a &= (b \\ &= c) \\ &= d \]", [[False, True, True, False]]),
        ("latex", r"\[ a = \begin{cases} b & i = j \\ 0 \end{cases} \]", [[False, True]]),
        ("latex", "$a = b\n\nand $c = d$", [[True, True], [False, False]]),
        ("latex", "the mean of $y = a$ and $b = c$ + 2", [[True, False], [False, True]]),
        ("latex", r"\[ a = \underline{\hspace{3cm}} \\ b = c \]", [[False, True], [False, False]]),
        ("latex", r"\[ a = \] \[ b = c \]", [[False, True], [False, False]]),
        ("latex", r"\[ a = b \\ (c + d) \]", [[False, True]]),
        ("latex", r"$a = \only<1>{b}\only<2>{c}$", [[False, True]]),
        ("latex", "\\[ a = b\n c = d \\]", [[False, True, False]]),
        ("markdown", "$2/3 = 67%$", [[False, True]]),
        ("plain", "SSE = SST minus SSR", [[False, True]]),
        ("plain", "1\n𝑋̅ = ∑ 𝑋𝑖\n2", [[True, True]]),
        ("plain", "b1 = Sxy\n     ---\n     Sxx", [[True, True]]),
        ("plain", "̂ ̂\n𝑌𝑖 = 𝛽1 + 𝛽2 𝑋𝑖", [[True, True]]),
        ("plain", "X\n\nûi = 0", [[True, True]]),
        ("plain", "b = (X′X)−1 X′y", [[True, True]]),
        ("plain", "RSS = ∑ 𝑒𝑖2", [[True, True]]),
    ],
)
def test_what_is_in_doubt_is_unreadable(kind, text, expected):
    assert unreadable(text, kind) == expected


def test_a_dollar_in_inline_code_does_not_close_the_formula():
    filled, following = chains("$b = `r fit$coef[2]`$ and $a = c$", "markdown")
    assert filled.members[1] == Unreadable(FROM_CODE) and following == read("a = c")


def test_nothing_is_read_from_the_garbled_texts(shared):
    for path in (shared / "seeds").iterdir():
        members = [member for each in read_file(path) for member in each.chain.members]
        assert members and all(isinstance(member, Unreadable) for member in members)


def test_text_of_no_stated_kind_may_mix_typed_formulas_with_tex():
    assert chains("$$a = b$$\n\n    c = d", None) == [read("a = b"), read("c = d")]


def test_a_statement_knows_the_words_around_it():
    text = "# One\n## Two\nIf $x$ is centred then\n\n$$a = b \\implies H_0: c = 0$$\nholds.\n\nNow $d = e$"
    first, second, third = read_text(text, "markdown")
    assert (first.before, first.heading, first.display) == (
        "If ⟦x⟧ is centred then",
        "One\nTwo",
        True,
    )
    assert (second.before, second.joint, second.after) == ("⟦H_0⟧:", "⇒", "holds.")
    assert first.paragraph == second.paragraph == third.paragraph - 1


def test_each_relation_keeps_its_line_through_macros():
    text = "\\def\\eq#1{\\[#1\\]}\\def\\two{b\n+c}\n\\eq{a = \\two\n\\\\ = d}"
    (statement,) = read_text(text, "latex")
    assert [statement.place(sign.span[0]).line for sign in statement.chain.relations] == [3, 4]


@pytest.mark.parametrize(
    ("text", "name", "is_a_name"),
    [
        ("Dx = 1, b = c/Dx", "Dx", True),
        ("Dx = 1, D = 2", "Dx", False),
        ("My = e", "My", False),
        (r"$$a = 1, \qquad pr_1 = 2$$", "pr", True),
        (r"$$a = 1 \\ AKT = 2$$", "AKT", True),
    ],
)
def test_what_a_sheet_defines_is_a_name_unless_it_may_be_a_product(text, name, is_a_name):
    parts = [part for chain in chains(text, None) for part in walk(chain)]
    assert any(isinstance(part, Symbol) and part.name == name for part in parts) == is_a_name


def test_the_sheets_own_abbreviations_are_words():
    (chain,) = chains("The DEV is $DEV = nXY$", "markdown")
    assert chain == read("DEV = n X Y", frozenset({"DEV"})) and chain.members[0] == Symbol("DEV")


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("latex", "$a = 1$\n$b = 2$ % derive: ignore\n$c = 3$"),
        ("latex", "$a = 1$\n% derive: ignore\nFor $x$,\n\\[ b = 2 \\]\n$c = 3$"),
        (
            "latex",
            "\\begin{gather}\na = 1 \\\\\n% derive: ignore\nb = 2 \\\\\nc = 3\n\\end{gather}",
        ),
        ("markdown", "$a = 1$\n$$\nb = 2\n$$ <!-- derive: ignore -->\n$c = 3$"),
        ("markdown", "$a = 1$\n\n<!-- derive: ignore -->\n$$b = 2$$\n$c = 3$"),
        ("plain", "a = 1\nb = 2   # derive: ignore\nc = 3"),
    ],
)
def test_a_comment_ignores_one_formula(kind, text):
    assert [each.ignored for each in read_text(text, kind)] == [False, True, False]


def test_directives_reach_the_next_statement():
    (statement,) = read_text("<!-- derive: model y ~ x -->\n$a = b$", "markdown")
    assert [(each.kind, each.text) for each in statement.directives] == [("model", "y ~ x")]


def test_every_labelled_line_of_the_sheets_is_found_and_read(shared):
    for labels in (shared / "sheets").glob("*.expected.json"):
        statements = read_file(labels.with_name(labels.name.removesuffix(".expected.json")))
        places = {s.place(sign.span[0]) for s in statements for sign in s.chain.relations}
        expected = {(row.get("cell"), row["line"]) for row in json.loads(labels.read_bytes())}
        assert {(place.cell, place.line) for place in places} == expected, labels.name
        members = [m for s in statements if s.chain.relations for m in s.chain.members]
        assert not any(isinstance(member, Unreadable) for member in members)


@pytest.mark.parametrize("kind", ["latex", "markdown", "plain", "formulas"])
def test_any_text_gives_statements_whose_spans_lie_within_them(kind):
    rows = DISPLAYS + PLAIN + MARKDOWN + LATEX
    pieces = [
        piece for text, _ in rows for piece in re.findall(r"(?s)\\[a-z]+(?:\{\w+\})?|.", text)
    ]
    choose = random.Random(0)
    for _ in range(1000):
        text = "".join(choose.choices([*pieces, *"$\n" * 60], k=choose.randint(0, 40)))
        for statement in read_text(text, kind):
            for part in (*statement.chain.members, *statement.chain.relations):
                assert 0 <= part.span[0] <= part.span[1] <= len(statement.text), text
                assert 1 <= statement.place(part.span[0]).line <= text.count("\n") + 1, text
