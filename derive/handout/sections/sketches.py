"""Pictures for slides, of a small made-up sample with one regressor."""

from collections.abc import Callable, Sequence
from random import Random
from statistics import NormalDist, fmean, linear_regression

from derive.handout.draft import Blocks, Draft
from derive.render.document import Figure, Heading, Paragraph, Series

X = (1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0)
ERRORS = (1.7, -0.6, 1.9, -1.1, 1.2, -1.8, 0.6, -2.0, -0.5)
INTERCEPT, SLOPE = 2.0, 0.7
ENDS = (0.5, 9.5)

Panel = tuple[Series, ...]
Words = Callable[[str], str]


def sketch(draft: Draft, name: str) -> Blocks:
    """A slide of its own, unless the deck is in a language that it has no words in."""
    key, prose = f"sketches.{name}", draft.prose
    usual = draft.criterion == "ordinary" and draft.model.intercept and draft.width
    if not usual or (prose.translated and key not in prose.own):
        return
    lettering = draft.lettering
    axes = lettering.regressors[0].name, lettering.response.name
    if name == "bowl":
        axes = prose.plain("sketches.slope"), draft.objective.name
    elif name == "rivals":
        axes = prose.plain("sketches.estimates"), prose.plain("sketches.density")
    panels = SKETCHES[name](lambda word: prose.plain(f"sketches.{word}"))
    title, *captions = prose.parts(key)
    aside = (" ", *draft.text("sketches.several")) if draft.width > 1 else ()
    figures = (
        Figure(caption + aside * (len(panels) == 1), *axes, panel, ticks=False)
        for caption, panel in zip([*captions, (), ()], panels, strict=False)
    )
    yield Paragraph((), (Heading(title), *figures))


def _response(noise: float = 1, errors: Sequence[float] = ERRORS) -> list[float]:
    return [INTERCEPT + SLOPE * x + noise * error for x, error in zip(X, errors, strict=True)]


def _fit(y: Sequence[float]) -> tuple[float, float]:
    slope, intercept = linear_regression(X, y)
    return intercept, slope


def _line(style: str, intercept: float, slope: float, label: str = "") -> Series:
    return Series(style, tuple((x, intercept + slope * x) for x in ENDS), label)


def _scatter(y: Sequence[float]) -> Series:
    return Series("points", tuple(zip(X, y, strict=True)))


def _gaps(y: Sequence[float], intercept: float, slope: float, label: str) -> Panel:
    ends = (((x, value), (x, intercept + slope * x)) for x, value in zip(X, y, strict=True))
    return tuple(Series("dashed", gap, label) for gap in ends)


def _errors(words: Words) -> list[Panel]:
    y, truth = _response(), _line("second", INTERCEPT, SLOPE, words("population_line"))
    return [(truth, *_gaps(y, INTERCEPT, SLOPE, words("error")), _scatter(y))]


def _residuals(words: Words) -> list[Panel]:
    y, truth = _response(), _line("second", INTERCEPT, SLOPE, words("population_line"))
    fitted = _line("line", *_fit(y), words("sample_line"))
    return [(truth, fitted, *_gaps(y, *_fit(y), words("residual")), _scatter(y))]


def _bowl(words: Words) -> list[Panel]:
    y = _response()
    intercept, best = _fit(y)

    def at(slope: float) -> tuple[float, float]:
        return slope, sum((b - intercept - slope * a) ** 2 for a, b in zip(X, y, strict=True))

    curve = Series("line", tuple(at(best + step / 50) for step in range(-20, 21)))
    tangent = Series("dashed", tuple((best + side, at(best)[1]) for side in (-0.2, 0.2)))
    return [(curve, tangent, Series("points", (at(best),), words("estimate")))]


def _means(words: Words) -> list[Panel]:
    y = _response()
    centre = fmean(X), fmean(y)
    guides = Series("dashed", ((ENDS[0], centre[1]), centre, (centre[0], min(y) - 1)))
    marked = Series("rings", (centre,), words("centre"))
    return [(guides, _line("line", *_fit(y)), _scatter(y), marked)]


def _shares(_: Words) -> list[Panel]:
    return [(_line("line", *_fit(y)), _scatter(y)) for y in (_response(0.2), _response(1.5))]


def _samples(words: Words) -> list[Panel]:
    """Each sample has a twin with the opposite errors, so the lines average out exactly."""
    random = Random(1)
    samples = [[random.gauss(0, 1.5) for _ in X] for _ in range(10)]
    drawn = (_response(sign, errors) for errors in samples for sign in (1, -1))
    fits = (_line("faint", *_fit(y), words("sample_line")) for y in drawn)
    return [(*fits, _line("second", INTERCEPT, SLOPE, words("population_line")))]


def _rivals(words: Words) -> list[Panel]:
    def law(style: str, spread: float, label: str) -> Series:
        steps = (step / 8 for step in range(-40, 41))
        return Series(style, tuple((z, NormalDist(0, spread).pdf(z)) for z in steps), words(label))

    truth = Series("dashed", ((0, 0), (0, 0.42)), words("parameter"))
    return [(law("line", 1, "least_squares"), law("second", 1.8, "rival"), truth)]


SKETCHES: dict[str, Callable[[Words], list[Panel]]] = {
    "errors": _errors,
    "residuals": _residuals,
    "bowl": _bowl,
    "means": _means,
    "shares": _shares,
    "samples": _samples,
    "rivals": _rivals,
}
