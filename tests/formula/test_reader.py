# ruff: noqa: E501
import random
import re

import pytest

from derive.formula.reader import ReadError, read, read_members
from derive.formula.scopes import rescopings
from derive.formula.tree import (
    Accent,
    Add,
    Bracket,
    Call,
    Chain,
    Derivative,
    Dots,
    Entry,
    Given,
    Grid,
    Items,
    Minimum,
    Minus,
    Number,
    Power,
    Prod,
    Product,
    Ratio,
    Relation,
    Root,
    Sum,
    Symbol,
    Transpose,
    Unreadable,
    equation,
)

a, b, c, n, x, y, X, Q = map(Symbol, "abcnxyXQ")
one, two = Number("1"), Number("2")
f, L, β, σ, θ = map(Symbol, "fLβσθ")
bold_L, bold_X, ones = (Symbol(name, bold=True) for name in "LX1")
positive = Chain((x, Number("0")), (Relation(">"),))
b1, x_i = Symbol("b", ("1",)), Symbol("x", ("i",))


def expression(text, words=()):
    (member,) = read(text, frozenset(words)).members
    return member


def times(*factors):
    return Product(factors)


SPELLINGS = [
    (Symbol("β", ("1",), ("hat",)), r"\hat\beta_1; \hat{\beta}_{1}; \widehat{\beta_1}; β̂₁; 𝛽̂1; beta1hat; beta_hat_1; \overset{\wedge}{\beta}_1"),
    (Symbol("Y", accents=("bar",)), r"\bar Y; \overline{Y}; Ȳ; 𝑌̅; Ybar; Y_bar; Y-bar; Y_mean; bar(Y)"),
    (Symbol("u", ("i",), ("hat",)), r"\hat u_i; ûᵢ; ûi; uhat_i; u^_i; \hat{u}\_i"),
    (Symbol("ε"), r"\epsilon; \varepsilon; ε; ϵ; 𝜀; eps"),
    (Symbol("μ"), "µ; μ; mu"),
    (x_i, r"x_i; xᵢ; xi; 𝑥𝑖; x[i]; x_(i); {\rm x}_{i}; \color{red}{x_i}; \underbrace{x_i}_{=0}"),
    (Symbol("x", ("1", "i")), "x_{1i}; x₁ᵢ; x_1i; x1i"),
    (Symbol("S", ("x", "y")), r"S_{xy}; S_xy; Sxy; \mathrm{Sxy}"),
    (Symbol("S", ("1", "y")), "S_{1y}; S1y; S_1y"),
    (Symbol("S", (Symbol("x", ("1",)), "y")), "S_{x_1 y}; S_{x₁y}"),
    (Symbol("SS", ("Res",)), r"SS_{Res}; SS_{\text{Res}}; SSRes; \mathrm{SS_{Res}}; SS_Res"),
    (Symbol("X", bold=True), r"\mathbf X; \bm{X}; {\bf X}; 𝐗; \vec X"),
    (Symbol("x", ("j",), mark="(i)"), "x_j^{(i)}; x^{(i)}_j; x_j^(i)"),
    (Symbol("F", mark="*"), r"F^*; F^{\ast}; F*"),
    (Symbol("b", mark="IV"), r"b^{IV}; b^{\mathrm{IV}}"),
    (Symbol("R&D %", ("i",)), r"\text{R\&D \%}_i; `R&D %`_i"),
    (Power(Symbol("R", ("y", ".", "12")), two), r"R^2_{y.12}; R_{y \cdot 12}^2"),
    (Power(Symbol("σ"), two), r"\sigma^2; σ²; sigma**2; sigma2"),
    (Accent(Power(x, two), "bar"), r"\overline{x^2}"),
    (Ratio(one, two), r"\frac12; \tfrac{1}{2}; ½; {1 \over 2}"),
    (Number("0.5"), "0.5; 0,5; 0{,}5"),
    (Root(Add((a, b))), r"\sqrt{a+b}; sqrt(a+b); √(a+b)"),
    (times(n, X, Symbol("Y")), r"nXY; n \, X \cdot Y; n*X*Y"),
    (times(n, Symbol("MSE")), r"nMSE; n\,\text{MSE}"),
    (Add((a, Minus(b))), r"a - b; a \textcolor{red}{- b}; a &\phantom{=} − b \label{e}.; a - b (\#eq:e)"),
    (times(Transpose(X), X), r"X'X; X^TX; X^\top X; X^{\intercal}X; X^{\mathsf T}X; XᵀX; X^{\prime}X; {}^tX \, X"),
    (Entry(Power(Bracket(X), Minus(one)), ("j", "j")), "(X)^{-1}_{jj}; (X)_{jj}^{-1}"),
    (Power(Bracket(y, "‖"), two), r"\|y\|_2^2; \lVert y \rVert^2; ||y||^2"),
    (Grid(((a, b), (c, x))), r"\begin{bmatrix} a & b \\ c & x \end{bmatrix}; \left[\begin{array}{cc} a & b \\ c & x \\ \end{array}\right]; [a, b;c, x]"),
    (Grid(((a, b),)), r"[a \;\; b]; [a | b]; [a : b]"),
    (Sum(x_i, "i", one, n), r"\sum_{i=1}^n x_i; \sum\limits^{n}_{i = 1}{x_i}; ∑ᵢ₌₁ⁿ xᵢ; ∑_(i=1)^n▒〖x_i〗; \Sigma_{i=1}^n x_i; \sum_{1 \le i \le n} x_i; \sum_{i=1,\dots,n} x_i"),
    (Sum(x_i, "i", skipping="j"), r"\sum_{i \ne j} x_i"),
    (Sum(x_i, "i", one, n, "j"), r"\sum_{\substack{i=1 \\ i \ne j}}^n x_i"),
    (Power(Sum(x), two), r"sum(x)^2; {\sum x}^2"),
    (Sum(Power(Bracket(x), two)), r"\sum (x)^2; Σ(x)²; sum (x)^2"),
    (Ratio(Sum(a), Sum(b), True), r"\sum a / \sum b; Σa/Σb; sum(a)/sum(b)"),
    (times(Sum(x), Sum(y)), r"\sum x \sum y; Σx·Σy"),
    (Sum(times(a, Sum(b, "j")), "i"), r"\sum_i a \sum_j b"),
    (Ratio(Sum(x, "i"), n), r"\frac{{\sum_i} x}{n}"),
    (times(Transpose(X), Symbol("Σ"), X), r"X' \Sigma X"),
    (Call("E", (x_i,)), r"E(x_i); E[x_i]; E\{x_i\}; \mathbb{E}\left[x_i\right]; E x_i; \mathrm{E}_{}(x_i)"),
    (Call("E", (y,), X), r"E(y|X); E[y \mid X]; E\Big(y \Bigm| X\Big)"),
    (Call("E", (Bracket(y, "|"),)), "E(|y|)"),
    (Call("Var", (b1,)), r"\operatorname{var}(b_1); V(b1); \mathbb{V}[b_1]; \mathbb{V}ar(b_1); {\rm Var}\, b_1; \sigma^2\{b_1\}"),
    (Call("E", (times(Symbol("e"), Transpose(Symbol("e"))),)), "E[ee']"),
    (Call("se", (b1,)), r"\text { s.e. }(b_1); SE(b1); s.e.(b1); s\{b_1\}"),
    (Accent(Call("Var", (b,)), "hat"), r"\widehat{Var}(b); \widehat{\mathrm{Var}(b)}; s^2\{b\}"),
    (times(Power(Symbol("σ"), two), Bracket(Add((one, x)), "{")), r"\sigma^2\{1 + x\}"),
    (Derivative(Q, (b,)), r"\frac{\partial Q}{\partial b}; \frac{d}{db} Q; ∂Q/∂b; dQ/db; \nabla_b Q"),
    (Derivative(Q, (Symbol("b", accents=("hat",)),)), r"\left.\frac{\partial Q}{\partial b}\right|_{\hat a, \hat b}"),
    (Power(x, Ratio(one, two)), r"x^\frac{1}{2}; x^{\frac12}"),
    (Product((two, two)), "2 x 2; 2*2"),
    (Power(Symbol("R"), two), "R2; R-squared; R_sq"),
    (Derivative(Q, (b, b)), r"\frac{\partial^2 Q}{\partial b^2}; \nabla^2_b Q"),
    (Minimum(Q, (a, b), True), r"\arg\min_{a,b} Q; \underset{a,b}{\operatorname{argmin}} Q"),
    (Items((one, two, n)), "1, 2, n"),
    (Number("1e3"), "1e3"),
    (Ratio(Symbol("SSE"), Symbol("SS", ("T",))), r"\frac{SSE}{SS_T}; \frac{S S E}{S\!S_{T}}"),
    (Bracket(a, "|"), "|a|; abs(a)"),
    (times(Symbol("log", ("10",)), Bracket(y)), r"\log_{10}(y); log10(y)"),
    (times(Symbol("x", ("1",)), Symbol("e", ("1",))), "x1e1; x_1 e_1"),
    (times(Symbol("β", ("k",)), Symbol("x", ("k",))), r"\beta_k x_k; betak*xk"),
    (Power(Symbol("R", accents=("bar",)), two), r"\bar R^2; adjR2; Adj_R^2; Radj²"),
    (Power(Symbol("R", ("adj",)), two), r"R^2_{adj}; R2adj; R2_adj"),
    (Power(Bracket(Product((Transpose(X), X))), Minus(one)), "(X'X)^-1; inv(X'X); solve(t(X) %*% X); np.linalg.inv(X.T @ X)"),
    (times(Symbol("β", ("1",)), Symbol("x", ("i", "1"))), r"\beta_1x_{i1}; \beta_1x_i1"),
    (Root(Symbol("r", ("12",))), r"\sqrt{r_{12}}; \sqrt{r_12}; \sqrt{r_{12}\,.}"),
    (times(Bracket(a, "|"), Bracket(b, "|")), r"|a||b|; \lvert a\rvert\lvert b\rvert"),
    (Sum(x, "i", one, n), r"\sum_{i=1}^{i=n} x; \sum_{i \in \{1, \dots, n\}} x; \sum_{i=1,2,\dots,n} x; \sum_{1 \le i \le n} x"),
    (Sum(Sum(x, "j"), "i"), r"\sum_{ij} x; \sum_{i,j} x; \sum_{\forall i} \sum_j x"),
    (Sum(Sum(x, "j", Add((Symbol("i"), one))), "i"), r"\sum_{i<j} x; \sum_i \sum_{j>i} x; \sum_i \sum_{j=i+1} x"),
    (Symbol("Σ", ("i", "j")), r"\Sigma_{ij}"),
    (Grid(((a,), (Dots(),))), r"\begin{bmatrix} a \\ . \end{bmatrix}; \begin{bmatrix} a \\ \cdot\cdot\cdot \end{bmatrix}"),
    (times(f, Bracket(Given(y, Items((x, θ))))), r"f(y|x;\theta); f\left(y \mid x, \theta\right); f(y|x,θ)"),
    (times(f, Bracket(Given(y, equation(x, one)))), "f(y | x = 1)"),
    (times(Symbol("P"), Bracket(Given(a, equation(x, one)))), "P(a | x = 1); Pr(a | x = 1)"),
    (times(f, Bracket(times(a, Bracket(b, "|")))), "f(a|b|)"),
    (times(f, Bracket(Dots())), r"f(\cdot)"),
    (Call("E", (y,), Items((equation(x, one), equation(a, two)))), "E(y | x = 1, a = 2); E[y | x = 1;a = 2]"),
    (Call("E", (y,)), r"E_X[y]; \mathbb{E}_{\theta_0}(y); E_{X,Y}(y)"),
    (times(Symbol("E", ("t",)), Bracket(y, "[")), "E_t[y]"),
    (Call("E", (Bracket(y, "|"),)), r"E|y|; E\left|y\right|"),
    (Call("P", (equation(y, one),), x), r"P(y=1|x); \Pr[y = 1 \mid x]; \mathbb{P}\{y=1|x\}; Prob(y=1|x); Pr(y=1|x); P_\theta(y=1|x)"),
    (Call("P", (Items((positive, equation(y, one))),)), "P(x > 0, y = 1)"),
    (Call("P", (Chain((Bracket(x, "|"), c), (Relation("≤"),)),)), r"P(|x| \le c)"),
    (Call("indicator", (positive,)), r"1\{x>0\}; \mathbf{1}(x>0); I(x>0); 1[x>0]; \mathbb{1}_{\{x>0\}}; 1_{x>0}"),
    (Ratio(Call("factorial", (n,)), Call("factorial", (Bracket(Add((n, Minus(x)))),))), r"\frac{n!}{(n-x)!}"),
    (Call("AVar", (b,)), r"Avar(b); \text{Asy.Var}[b]; Asy.\,Var[b]; \operatorname{AVar}(b); AsyVar(b)"),
    (times(Symbol("A"), Call("Var", (x,)), Transpose(Symbol("A"))), "AVar(x)A'"),
    (Add((Call("kron", (times(a, b), c)), x)), r"ab \otimes c + x; a b ⊗ c + x"),
    (Add((Call("max", (a, b)), one)), r"\max(a, b) + 1; \max\{a, b\} + 1; max(a,b) + 1"),
    (Minimum(L, (θ,), True, True), r"\arg\max_\theta L; \underset{\theta}{\operatorname{argmax}} L; argmax_θ L; \text{arg max}_{\theta} L"),
    (Symbol("λ", ("max",)), r"\lambda_{\max}; λ_max"),
    (Prod(x_i, "i", one, n), r"\prod_{i=1}^n x_i; \Pi_{i=1}^{n} x_i; ∏ᵢ₌₁ⁿ xᵢ"),
    (times(Prod(a, "i"), Prod(b, "i")), r"\prod_i a \prod_i b"),
    (times(Symbol("Π", ("i",)), x), r"\Pi_i x"),
    (Sum(x, "j", Number("0"), Symbol("∞")), r"\sum_{j=0}^\infty x"),
    (Sum(x, "j"), r"\sum_{\text{all } j} x"),
    (Call("log", (times(L, Bracket(β)),)), r"\ln L(\beta); ln\mathcal{L}(\beta); \log(L(\beta))"),
    (Call("log", (times(two, Symbol("π"), Power(σ, two)),)), r"\log 2\pi\sigma^2"),
    (times(Call("log", (x,)), Bracket(Add((y, one)))), r"\log x (y + 1)"),
    (times(Call("log", (two,)), Call("log", (x,))), r"\ln 2 \ln x; \ln 2 \cdot \ln x"),
    (Call("log", (Bracket(Symbol("Σ"), "|"),)), r"\ln|\Sigma|"),
    (Call("log", (Call("det", (X,)),)), r"\log\det X"),
    (Call("tr", (times(Transpose(X), X),)), r"\operatorname{tr} X'X"),
    (Power(bold_X, Minus(one)), r"\mathbf{X^{-1}}; \mathbf{X}^{\mathbf{-1}}; {\bf X^{-1}}; \mathbf{X^{-1}"),
    (Add((one, Minus(Ratio(one, bold_L)))), r"\mathbf{1 - \frac{1}{L}}"),
    (times(ones, Transpose(ones)), r"\mathbf{11'}; \mathbf{11}^T; \mathbf{1}\mathbf{1}'; 11'"),
    (times(bold_L, Transpose(bold_L)), r"\mathbf{LL}^T; {\bf LL}'; \mathbf{LL^T}"),
    (Power(Bracket(x), two), r"\big{(} x \big{)}^2; \left({x\right)}^2"),
    (X, r"X_{n\times k}; X_{K*n}; X_{(n \times (k+1))}; \underset{n\times k}{X}; X_{nx1}"),
    (Grid(((a, b),)), r"\begin{bmatrix} a & b \end{bmatrix}_{1\times 2}"),
    (Symbol("I", ("n",)), r"I_{n\times n}"),
    (Symbol("1", ("n",), bold=True), r"\mathbf{1}_{n\times 1}"),
    (Symbol("1", ("n", "×", "n"), bold=True), r"\mathbf{1}_{n\times n}"),
    (Symbol("SS", ("M", "×", "T")), r"SS_{M\times T}"),
    (Derivative(L, (Power(σ, two),) * 2), r"\frac{\partial^2 L}{\partial(\sigma^2)^2}; \frac{\partial^2 L}{\partial\sigma^2\partial(\sigma^2)}"),
    (Derivative(Q, (b, b)), r"\frac{\partial^2 Q}{\partial^2 b}"),
    (Symbol("x", mark="⊥"), r"x^\perp; x^{\bot}"),
    (Power(Symbol("ρ"), Symbol("t")), r"\rho^t"),
    (Symbol("y", ("i", ".", ".")), r"y_{i..}; y_{i\cdot\cdot}; y_{i\bullet\bullet}"),
    (Sum(Sum(x, "t"), "i"), r"\sum_{it} x"),
    (Call("plim", (b,)), r"p\lim b; \operatorname{plim}_{n\to\infty} b"),
    (Accent(Call("AVar", (b,)), "hat"), r"\text{Est. Asy. Var}[b]; \widehat{Avar}(b)"),
    (Call("exp", (Minus(Ratio(x, two)),)), r"\exp -\frac{x}{2}"),
    (Derivative(Call("log", (L,)), (Symbol("θ", accents=("hat",)),)), r"\left.\frac{\partial \ln L(\theta)}{\partial\theta}\right|_{\theta=\hat\theta}"),
    (times(Transpose(c), Symbol("Σ"), c), r"c^\mathrm{T} \Sigma c"),
    (Ratio(times(f, Bracket(y)), times(f, Bracket(x)), True), "f(y)/f(x)"),
    (Call("exp", (Add((a, b)),)), r"\exp{a + b}; \exp{(a + b)}; \exp{\left(a + b\right)}"),
    (Bracket(Items((a, b)), "[)"), "[a, b)"),
    (Ratio(Symbol("收入"), Symbol("доход")), r"\frac{收入}{доход}"),
]  # fmt: skip


@pytest.mark.parametrize(("tree", "spellings"), SPELLINGS)
def test_every_spelling_gives_the_same_tree(tree, spellings):
    for spelling in re.split(r"(?<!\\); ", spellings):
        assert expression(spelling) == tree, spelling


@pytest.mark.parametrize(
    ("sign", "mark", "spellings"),
    [
        ("→", "p", r"\xrightarrow{p}; \overset{\mathbb{P}}{\to}; \to_p; \stackrel{a.s.}{\longrightarrow}; \xrightarrow[p]{}; \mathop{\to}\limits^{p}"),
        ("→", "d", r"\xrightarrow[n\to\infty]{D}; \to^{d}; \rightsquigarrow; \overset{d}{\Rightarrow}; \underset{n\to\infty}{\overset{\mathcal L}{\to}}; \overset{d}{\underset{H_0}{\to}}"),
        ("→", "", r"\to; \xrightarrow{n \to \infty}"),
        ("∼", "a", r"\overset{a}{\sim}; \dot\sim; \dot{\sim}; \stackrel{\text{approx.}}{\sim}; \overset{\cdot}{\sim}"),
        ("∼", "iid", r"\overset{iid}{\sim}; \sim_{\text{i.i.d.}}; \sim \text{iid }; \sim IID\,; ~ iid"),
        ("∼", "H_0", r"\underset{H_0}{\sim}; \overset{H_{0}}{\sim}"),
        ("=", "!", r"\overset{!}{=}; \stackrel{\text{set}}{=}"),
        ("=", "(a)", r"\overset{(a)}{=}"),
        ("≡", "def", r"\overset{\text{def}}{=}; \stackrel{\triangle}{=}"),
        ("≈", "d", r"\overset{d}{=}; =_d"),
        ("≈", "?", r"\overset{?}{=}"),
        ("⊥", "", r"\perp; \perp\!\!\!\perp; \indep; ⫫"),
    ],
)  # fmt: skip
def test_what_is_written_on_a_relation_is_its_mark(sign, mark, spellings):
    for spelling in spellings.split("; "):
        chain = read(f"x {spelling} y")
        assert chain == Chain((x, y), (Relation(sign),)), spelling
        assert chain.relations[0].mark == mark, spelling


@pytest.mark.parametrize(
    ("text", "members"),
    [
        (r"y | x, b \sim Q", (Given(y, Items((x, b))), Q)),
        (r"(y | x) \sim Q", (Given(y, x), Q)),
        (r"y \mid x = 1 \sim Q", (Given(y, equation(x, one)), Q)),
        (r"a \perp y \mid x = 1", (a, Given(y, equation(x, one)))),
        (r"y \sim NID(a, b)", (y, times(Symbol("N"), Bracket(Items((a, b)))))),
        (r"y = 2 \, \text{kg}^2", (y, two)),
        (r"y = 2 kg^2", (y, two)),
        (r"y = 2km", (y, times(two, Symbol("k"), Symbol("m")))),
        ("n!=n!", (Call("factorial", (n,)),) * 2),
        (r"\mathbf{X = 1}", (bold_X, one)),
        ("x!=y", (x, y)),
    ],
)
def test_the_members_of_a_chain(text, members):
    assert read(text).members == members


def test_a_run_of_letters_is_a_product_unless_it_is_a_word():
    assert expression("SEF") != Symbol("SEF") == expression("SEF", ["SEF"])
    assert expression("b1*wage") == times(b1, Symbol("wage"))
    assert expression("gdp_pc", ["gdp_pc"]) == Symbol("gdp_pc")


def test_spans_cover_the_source_with_its_layout():
    text = r"\mathbf{X}'\left(a + b\right) \le \frac{1}{2} \hat{x}_i"
    chain = read(text)
    assert [text[slice(*part.span)] for part in (*chain.members, *chain.relations)] == [
        r"\mathbf{X}'\left(a + b\right)", r"\frac{1}{2} \hat{x}_i", r"\le",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "at", "reason"),
    [
        (r"\sum 1 = n(n-1", "(", "never closed"),
        ("a + b) c", ")", "closes nothing"),
        ("(a]", "]", "does not match"),
        ("a +", "+", "breaks off"),
        (r"a \foo b", r"\foo", "not a command"),
        (r"a \pm b", r"\pm", "two values"),
        ("(x - y)2", "2", "lost"),
        ("n = 1,500", "1,500", "decimals or thousands"),
        (r"\sum_j x_j \sum_{i < j} x_i", "<", "range"),
        (r"\sqrt[3]{x}", "[", "square roots"),
        (r"\sum_{i \in A} x", "A", "range"),
        ("log(y | x)", "log", "takes no condition"),
        ("p(x, d = 1)", "x, d = 1", "events"),
        ("x = 0!", "!", "no meaning"),
        (r"P(x = 1 \text{ and } y = 1)", r"\text{ and }", "words in a condition"),
        (r"\prod_{i: D_i = 1} x", r"\prod", "range"),
        (r"\frac{\partial y}{y}", r"\partial", "derivative"),
        (r"a = \Sexpr{b}", r"\Sexpr", "filled in by code"),
    ],
)
def test_what_cannot_be_read_is_located(text, at, reason):
    with pytest.raises(ReadError, match=reason) as refusal:
        read(text)
    assert text[slice(*refusal.value.span)] == at


def test_a_bad_member_costs_no_other():
    first, bad, last = read_members(r"a = \foo(b = c").members
    assert (first, type(bad), last) == (a, Unreadable, c)


@pytest.mark.parametrize(
    ("opener", "closer"), ["()", (r"\frac{1}{", "}"), ("E(", ")"), ("", "/x"), (r"\hat ", "")]
)
def test_nesting_stops_at_a_hundred(opener, closer):
    assert read(opener * 100 + "x" + closer * 100)
    with pytest.raises(ReadError, match="100 deep"):
        read(opener * 5000 + "x" + closer * 5000)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("a/bc", "a/〖b c〗"),
        (r"1/n \sum x", r"1/〖n \sum x〗"),
        ("RSS/n-2", "RSS/(n-2)"),
        (r"\sum x_i - \bar x", r"\sum (x_i - \bar x)"),
        (r"\sum x \sum x y", r"\sum 〖x \sum x y〗"),
        (r"\sum x / n \sum y", r"〖\sum x〗/〖n \sum y〗"),
        ("sum(x - y)^2", r"\sum (x - y)^2"),
        ("E(x - y)^2", "E((x - y)^2)"),
        (r"\log x y", r"\log(x y)"),
    ],
)
def test_a_doubtful_scope_is_also_taken_the_other_way(written, meant):
    assert expression(meant) in list(rescopings(expression(written)))


@pytest.mark.parametrize(
    "text",
    [
        r"\sum x_i^2 - n \bar x^2",
        "a/b*c",
        r"\frac{a}{b} c",
        "E(x) y",
        "E(x)^2",
        "E[(x - y)]^2",
        "sum(x)^2",
        "tr(A)^2",
        r"\sum_{i \ne j} x_i",
    ],
)
def test_a_clear_scope_has_no_other(text):
    assert not list(rescopings(expression(text)))


def test_any_text_gives_a_tree_or_a_located_message():
    pieces = [piece for _, row in SPELLINGS for piece in re.findall(r"\\[a-z]+|.", row)]
    choose = random.Random(0)
    trees = 0
    for _ in range(6000):
        text = "".join(choose.choices(pieces, k=choose.randint(0, 12)))
        try:
            list(rescopings(read(text)))
            trees += 1
        except ReadError as error:
            assert 0 <= error.span[0] <= error.span[1] <= len(text), text
    assert 100 < trees < 5000
