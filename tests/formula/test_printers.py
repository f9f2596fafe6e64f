from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.formula.latex import to_latex, to_web_latex
from derive.formula.plain import to_plain
from derive.formula.reader import read
from derive.formula.tree import (
    Add,
    Bracket,
    Call,
    Derivative,
    Minus,
    Number,
    Power,
    Prod,
    Product,
    Ratio,
    Root,
    Sum,
    Symbol,
    Transpose,
    map_children,
)
from derive.formula.typst import to_typst
from derive.render.mathml import to_mathml

CONVENTIONAL = [
    r"\bar{X} = \frac{1}{n} \sum X_i",
    r"\hat{\alpha} = \bar{y} - \hat{\beta}_1 \bar{x}_1 - \hat{\beta}_2 \bar{x}_2",
    r"Q = \sum_{i=1}^n (y_i - \beta_1 x_{1i} - \cdots - \beta_k x_{ki})^2",
    r"\frac{\partial Q}{\partial \hat{\beta}_1} = -2 \sum x_{1i} \hat{u}_i",
    r"R_{y.12}^2 = 1 - \frac{\mathrm{RSS}}{S_{yy}}",
    r"\left( \sum x_i \right)^2 \le n \sum x_i^2",
    r"\operatorname{Var}(\hat{\beta}_{10} \mid X) = \sigma^2 [(X' X)^{-1}]_{jj}",
    r"\hat{\boldsymbol{\beta}} = (\mathbf{X}' \mathbf{X})^{-1} \mathbf{X}' \mathbf{y}",
    r"\Delta = \begin{vmatrix} S_{11} & S_{12} \\ S_{12} & S_{22} \end{vmatrix}",
    r"\hat{\beta}^{\mathrm{IV}} = \frac{S_{z_1 y}}{S_{z_1 x}}",
    r"\overline{x^2} \ge \sqrt{|b_{k-1}|}",
    r"\min_{a, b} \sum_{j\ne i} \log(x_j)",
    r"\frac{\partial^2 Q}{\partial a \partial b} = 2 \sum x_i",
    r"\frac{\partial}{\partial a} \sum e_i^2 = E(u_i) \approx \bar{x}^{(w)}",
    r"L (\theta \mid y) = \prod_{i=1}^n f (y_i \mid x_i, \theta)",
    r"P(y = 1, z > 0 \mid x) = E(\mathbf{1}(|u| \le c) \mid x = 1, d = 0)",
    r"u \mid X \overset{\text{iid}}{\sim} N (0, \Sigma \otimes I_n)",
    r"\sqrt{n} b \overset{d}{\to} z \perp x^{\perp} \mid w",
    r"\arg\max_{\theta} \log(L) \overset{\text{!}}{=} \max(a, b) \in [0, \infty)",
    r"\operatorname{AVar}(b) = \frac{n!}{(n - k)!}",
]
NAMES = [
    "R&D %",
    "año",
    "gdp_pc",
    "_ & % $ # ^ { } < > \\",
    "a--b",
    "工资",
    "net wage",
    "x1",
    "λόγος",
]


def bare(node):
    """Without what a printer may add: round brackets, and a slash for a stacked fraction."""
    node = map_children(node, bare)
    match node:
        case Bracket(body, "("):
            return body
        case Ratio():
            return replace(node, slash=False)
        case Add(terms):
            return Add(tuple(t for term in terms for t in getattr(term, "terms", [term])))
        case Product(factors):
            return Product(tuple(f for part in factors for f in getattr(part, "factors", [part])))
    return node


@pytest.mark.parametrize("text", CONVENTIONAL)
def test_conventional_latex_is_printed_as_it_was_written(text):
    assert to_latex(read(text)) == text


@pytest.mark.parametrize("text", CONVENTIONAL)
def test_plain_text_reads_back(text):
    chain, again = read(text), read(to_plain(read(text)))
    assert bare(again) == bare(chain)
    assert [link.mark for link in again.relations] == [link.mark for link in chain.relations]


@pytest.mark.parametrize("text", CONVENTIONAL)
def test_mathml_sets_every_kind_of_node(text):
    markup = to_mathml(read(text))
    assert markup.startswith("<math") and "merror" not in markup and "?" not in markup


def test_typst_sets_every_kind_of_node():
    typst = pytest.importorskip("typst")
    source = "\n".join(f"$ {to_typst(read(text))} $" for text in CONVENTIONAL)
    picture, warnings = typst.compile_with_warnings(source.encode(), ignore_system_fonts=True)
    assert picture.startswith(b"%PDF") and not warnings


@pytest.mark.parametrize("printer", [to_latex, to_web_latex, to_plain])
@pytest.mark.parametrize("name", NAMES)
def test_a_name_reads_back_as_typed(printer, name):
    for symbol in Symbol(name, ("i",)), Symbol(name, accents=("bar",)):
        assert read(printer(symbol), frozenset({name})).members == (symbol,)


@pytest.mark.parametrize(
    ("tree", "text"),
    [
        (Product((Number("2"), Number("3"))), r"2 \cdot 3"),
        (Product((Number("2"), Ratio(Number("1"), Number("2")))), r"2 \cdot \frac{1}{2}"),
        (Power(Minus(Number("2")), Number("2")), "(-2)^2"),
        (Power(Number("1.5e-7"), Number("2")), r"(1.5 \times 10^{-7})^2"),
        (Add((Symbol("a"), Minus(Minus(Symbol("b"))))), "a - (-b)"),
        (
            Product((Sum(Symbol("x")), Sum(Symbol("y")), Symbol("b"))),
            r"\left( \sum x \right) \left( \sum y \right) b",
        ),
        (Product((Sum(Symbol("x")), Symbol("b"))), r"\left( \sum x \right) b"),
    ],
)
def test_what_would_run_together_is_kept_apart(tree, text):
    assert to_latex(tree) == text


SYMBOLS = st.builds(
    Symbol,
    st.sampled_from("xybβσS"),
    st.sampled_from(
        [(), ("1",), ("i",), ("1", "i"), ("x", "y"), ("10", ",", "i"), ("k", "-", "1")]
    ),
    st.sampled_from([(), ("hat",), ("bar",)]),
    st.sampled_from(["", "", "*"]),
)
TREES = st.recursive(
    SYMBOLS | st.sampled_from(["2", "0.5", "12"]).map(Number),
    lambda inner: st.one_of(
        st.builds(Add, st.tuples(inner, inner | st.builds(Minus, inner))),
        st.builds(
            Product, st.lists(inner, min_size=2, max_size=3).map(tuple), st.sampled_from(["", "×"])
        ),
        st.builds(Ratio, inner, inner, st.booleans()),
        st.builds(Power, inner, st.sampled_from([Number("2"), Minus(Number("1"))])),
        st.builds(Call, st.sampled_from(["E", "Var", "log"]), st.tuples(inner)),
        st.builds(Derivative, inner, st.just((Symbol("b"),))),
        st.builds(Call, st.just("kron"), st.tuples(inner, inner)),
        *(st.builds(kind, inner) for kind in (Minus, Root, Sum, Prod, Transpose)),
    ),
    max_leaves=8,
)


@pytest.mark.parametrize("printer", [to_latex, to_plain])
@settings(max_examples=200)
@given(TREES)
def test_any_tree_reads_back(printer, tree):
    assert bare(read(printer(tree)).members[0]) == bare(tree), printer(tree)
