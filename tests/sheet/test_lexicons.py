import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import derive
from derive.sheet.declare.lexicon import FOLDER, concepts_in, language_of

# The same six things are said in each language, with these formulas in them.
FORMULAS = {
    "model": r"$y_i = \beta_0 + \beta_1 x_i + u_i$",
    "centred": r"$\bar x = 0$",
    "intercept": r"$\hat\beta_0 = \bar y$",
    "slip": r"$\hat\beta_0 = \bar y + \hat\beta_1 \bar x$",
    "residuals": r"$\sum \hat u_i = 0$",
    "variance": r"$\sigma^2$",
}
SHEETS = {
    "de": """
        Wir betrachten das Modell {model}.
        Wenn {centred} ist, dann gilt {intercept}.
        Ein häufiger Fehler ist {slip}.
        Für die Regression ohne Achsenabschnitt gilt {residuals}.
        Die Störterme sind unabhängig normalverteilt mit Erwartungswert null und Varianz {variance}.
        Die Fehler sind nicht mit den Regressoren korreliert.""",
    "es": """
        Consideremos el modelo {model}.
        Si {centred}, entonces {intercept}.
        Un error común es escribir {slip}.
        En la regresión sin término constante se tiene {residuals}.
        Los errores son independientes y normales, con media cero y varianza {variance}.
        Los errores no están correlacionados con los regresores.""",
    "fr": """
        On considère le modèle {model}.
        Lorsque {centred}, on a donc {intercept}.
        Il est faux que {slip}.
        Dans la régression passant par l’origine, on a {residuals}.
        Les erreurs sont indépendantes et gaussiennes, d'espérance nulle et de variance {variance}.
        Les erreurs ne sont pas corrélées avec les régresseurs.""",
    "it": """
        Consideriamo il modello {model}.
        Se {centred}, allora {intercept}.
        È sbagliato scrivere {slip}.
        Nella regressione senza intercetta si ha {residuals}.
        Gli errori sono indipendenti e normali, con media nulla e varianza {variance}.
        Gli errori non sono correlati con i regressori.""",
    "pt": """
        Considere o modelo {model}, que é linear.
        Se {centred}, então {intercept}.
        É errado escrever {slip}.
        Na regressão sem intercepto tem-se {residuals}.
        Os erros são independentes e normais, com média zero e variância {variance}.
        Os erros não são correlacionados com os regressores.""",
    "ru": """
        Рассмотрим модель {model}.
        Если {centred}, то {intercept}.
        Неверно, что {slip}.
        В регрессии без свободного члена имеем {residuals}.
        Ошибки независимы и нормально распределены с нулевым средним и дисперсией {variance}.
        Ошибки не коррелируют с регрессорами.""",
    "zh": """
        我们考虑的模型为 {model}。
        当 {centred} 时，{intercept}。
        常见的错误是写成 {slip}。
        在不含截距项的回归中，有 {residuals}。
        误差项相互独立且服从正态分布，均值为零，方差为 {variance}。
        误差项与解释变量不相关。""",
    "ja": """
        次のモデルを考える：{model}。
        {centred} のとき、{intercept} となる。
        {slip} は誤りである。
        定数項のない回帰では {residuals} となる。
        誤差項は互いに独立で正規分布に従い、平均はゼロ、分散は {variance} である。
        誤差項は説明変数と相関しない。""",
}


def said(language):
    return [line.strip().format(**FORMULAS) for line in SHEETS[language].strip().splitlines()]


def verified(*paragraphs):
    return derive.verify("\n\n".join(paragraphs))


@pytest.mark.parametrize("language", SHEETS)
def test_a_condition_holds_for_its_sentence(language):
    model, condition, *_ = said(language)
    claim = verified(model, condition).claims[-1]
    assert claim.verdict == "proved" and 3 in [premise.line for premise in claim.premises]


@pytest.mark.parametrize("language", SHEETS)
def test_a_slip_is_refuted_unless_it_is_shown_as_one(language):
    model, _, warning, *_ = said(language)
    assert verified(model, warning).claims[-1].verdict == "given"
    assert verified(model, f"${FORMULAS['slip']}$").claims[-1].verdict == "refuted"


@pytest.mark.parametrize("language", SHEETS)
def test_residuals_need_not_sum_to_zero_without_a_constant(language):
    report = verified(said(language)[3])
    assert report.claims[-1].verdict != "proved"
    assert any(line.endswith("method origin") for line in report.declarations)


@pytest.mark.parametrize("language", SHEETS)
def test_what_is_said_of_the_errors_is_declared(language):
    model, *_, errors, exogenous = said(language)
    report = verified(model, errors, exogenous, FORMULAS["residuals"])
    declared = {line.partition("derive: ")[2] for line in report.declarations}
    assert {"let errors be independent", "let errors be normal"} <= declared
    for moment in (r"E\(.*errors.*= 0", r"Var.*errors.*= \\sigma\^2", r"Cov.*errors.*x_i.*= 0"):
        assert any(re.search(moment, line) for line in declared), (moment, declared)
    assert not [line for line in declared if line.startswith("unknown")]


@pytest.mark.parametrize("language", SHEETS)
def test_each_language_is_told_from_the_others(language):
    assert language_of(SHEETS[language].format(**dict.fromkeys(FORMULAS, ""))) == language


def test_symbols_and_names_do_not_change_the_language():
    assert language_of("By the theorem of de Moivre and La Vallée, ⟦le⟧ is near to ⟦la⟧.") == "en"


@pytest.mark.parametrize("language", SHEETS)
def test_every_spelling_gives_its_own_concept_which_english_has_too(language):
    own, english = (
        tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))["concepts"]
        for name in (language, "en")
    )
    assert own.keys() - {"unknown"} <= english.keys()
    plain = {
        (concept, spelling)
        for concept, row in own.items()
        for spelling in re.split(r",\s+", row)
        if re.fullmatch(r"[\w ']+", spelling)
    }
    assert not {pair for pair in plain if list(concepts_in(pair[1], language)) != [pair]}


def test_accents_may_be_typed_in_tex():
    sheet = r"\section{Les moindres carr\'es pond\'er\'es} On a alors $\sum \hat u_i = 0$."
    assert any(line.endswith("method weights") for line in derive.verify(sheet).declarations)


def test_a_run_in_title_names_a_method_in_its_own_language():
    report = verified(
        "**Regresión por el origen.** Es la más simple.", "Los residuos cumplen $a = b$"
    )
    assert any(line.endswith("method origin") for line in report.declarations)


def test_only_the_sheets_language_is_compiled():
    program = (
        "import derive, derive.sheet.declare.lexicon as l;"
        "derive.verify('Wenn $a = 1$ ist, dann gilt $a^2 = 1$.');"
        "print(l._pattern.cache_info().currsize, l._lexicon.cache_info().currsize)"
    )
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", program], cwd=root).split() == [
        b"1",
        b"2",
    ]
