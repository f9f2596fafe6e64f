"""What a symbol stands for in a model: a coefficient, an error, the response or a regressor."""

from dataclasses import replace

from derive.calculus import matrices as m
from derive.calculus.term import (
    SINGLE,
    Function,
    Index,
    Table,
    Term,
    lift,
)
from derive.formula import tree as t
from derive.formula.tree import Symbol
from derive.sheet.declarations import Cue, Model
from derive.sheet.meaning import glossary, strangers
from derive.sheet.meaning.definitions import defined
from derive.sheet.meaning.fits import MARKS, Fit, unindexed
from derive.sheet.meaning.indices import (
    is_index,
    is_position,
    subscripted,
)
from derive.sheet.meaning.reading import (
    FAIR,
    HAT,
    ROWS,
    Frame,
    Option,
    Reading,
    Sureness,
    Unknown,
    Variant,
    lapsed,
)
from derive.sheet.writing import (
    Name,
    head_of,
    is_counter,
    name_of,
    names,
)

RESIDUALS = frozenset("euεrU")


POINTS = ("0", "h", "*", "new", "p", "f")
"""Subscripts of a point outside the sample."""


def in_model(fit: Fit, symbol: Symbol, name: Name, frame: Frame, own: bool) -> Term | None:
    """`own` says that it is the model which the link is about, and no side regression."""
    reading = fit.reading
    if found := fit.coefficient(name, frame):
        variant, number, label = found
        variant = Variant() if _is_starred_truth(fit, variant, frame) else variant
        if not fit.knows(variant, frame):
            return None
        fit.use()
        reading.mean_by(name, fit.sureness(variant))
        return fit.part(_coefficients(fit, variant, frame), number, label, frame)
    tags = tuple(tag for tag in name.tags if is_position(reading, tag, frame))
    return (
        _error(fit, name, tags, frame, own)
        or _response(fit, name, frame, own)
        or _regressor(fit, symbol, name, frame, own)
    )


def _is_starred_truth(fit: Fit, variant: Variant, frame: Frame) -> bool:
    """β* beside β̂, with no plain β."""
    if variant != Variant(word="*") or fit.has_own_criterion:
        return False
    link = fit.reading.link
    found = (fit.coefficient(name, frame) for name in names(*link.above, *link.sides))
    return {each[0] for each in found if each} == {HAT, variant}


def _coefficients(fit: Fit, variant: Variant, frame: Frame) -> Term:
    reading = fit.reading
    if variant == frame.free:
        return fit.unknowns(variant)
    written = {found[0] for name in reading.link.names if (found := fit.coefficient(name, frame))}
    if variant.latin and not variant.accents and HAT in written and not variant.word:
        return fit.trial
    if variant != Variant():
        return fit.solved(variant, frame)
    if written - {variant} or reading.learned.random or not is_estimated(fit):
        return fit.parameters
    return fit.solved(HAT, frame)


def is_estimated(fit: Fit) -> bool:
    """Whether coefficients with no hats are the estimates, as they are for many who minimise."""
    reading, scope = fit.reading, fit.reading.scope
    letters = {effect.coefficient.name for effect in fit.effects}
    labelled = any(name.tags for name in reading.link.names if name.letter in letters)
    marked = any(
        (name.accents and name.letter in letters and (bool(name.tags) or not labelled))
        or (name.letter == "b" and "b" not in letters)
        for name in scope.written
    )
    unknown = any(
        not model.error
        and not model.fitted
        and scope.is_near(declared)
        and model.effects[-1].coefficient.name in letters
        for model, declared in scope.each(type(fit.model))
    )
    fair = not marked or unknown or reading.link.cues & Cue.SOLVING
    rival = Option("it holds if the coefficients are the estimates, which have hats elsewhere")
    link = reading.link
    loose = (
        ((head := head_of(link.left)) and head[0].name in letters)
        or t.holds((t.Sum, t.Transpose), *link.sides)
        or not fit.declared
        or not fit.model.error
    )
    return reading.choose(
        "bare", (False, FAIR), *[(True, FAIR if fair else rival)] * bool(fair or loose)
    )


def _error(fit: Fit, name: Name, tags: tuple[str, ...], frame: Frame, own: bool) -> Term | None:
    """The error, or a residual."""
    reading, model = fit.reading, fit.model
    error = name_of(model.error).family if model.error else Name("u")
    word = name.mark + "".join(
        tag for tag in name.tags if tag not in tags and tag not in error.tags
    )
    data = (
        name.letter in "HPM"
        or len(name.letter) > 1
        or name.letter.lower() in {d.letter.lower() for d in model.data}
    )
    said = reading.scope.trait(name, "residual") if own and not data else None
    if name.letter == "errors" and own:
        name = error
    stated = name.letter == error.letter and set(error.tags) <= set(name.tags)
    tags = tuple(tag for tag in tags if tag not in error.tags)
    if not (
        said or (stated and (own or model.error)) or (own and name.letter in RESIDUALS - {"r"})
    ):
        return None
    if word and word.lower() not in MARKS and word.strip("()-") not in "ij":
        return None
    if name.letter == "U" and not (stated or Name("U", (), ("hat",)) in reading.scope.written):
        return None
    drawn = not name.accents and reading.scope.trait(name, "random", "independent", "iid")
    if not (said or stated) and (drawn or reading.scope.unread(name.letter)):
        return None
    if not (name.accents or said or stated) and name.letter != "e" and model.error and fit.declared:
        return None
    residual = bool(said or name.accents or word) or (model.fitted and stated and bool(model.error))
    if not residual and name.letter == "e":
        options = (False, True) if stated else (True,) if fit.declared else (True, False)
        hatted = any(other.letter == "e" and other.accents for other in reading.link.names)
        options = (False,) if stated and (hatted or frame.assumed) else options
        residual = reading.either("e is the residual", *options)
    elif not residual and not reading.learned.random:
        hatted = any(
            other.letter == name.letter and other.accents for other in reading.scope.written
        )
        rival = Option(
            f"it holds if {name.letter} is the residual (derive: let {name.letter} be residual)"
        )
        unhatted = [(True, FAIR if not model.error and fit.declared else rival)] * (not hatted)
        residual = reading.choose(f"{name.letter} is the residual", (False, FAIR), *unhatted)
    fit.use()
    variant = HAT if model.fitted and stated else Variant(False, name.accents or ("hat",), word)
    if residual and not fit.knows(variant, frame):
        return None
    reading.mean_by(
        name, fit.sureness(variant) if stated or said or name.letter == "e" else Sureness.USUAL
    )
    if residual:
        return subscripted(
            reading, fit.response - fit.design * fit.estimate(frame, variant), tags, frame
        )
    if reading.learned.random:
        return subscripted(reading, noise(reading, model), tags, frame)
    bare = (
        fit.parameters
        if frame.free or not reading.picks.get("bare")
        else _coefficients(fit, Variant(), frame)
    )
    return subscripted(reading, fit.response - fit.design * bare, tags, frame)


def noise(reading: Reading, model: Model) -> Term:
    error = name_of(model.error).family if model.error and not model.fitted else Name("u")
    reading.letters |= {"errors", error.letter}
    reading.explained |= {
        name for name in reading.link.names if name.letter == "σ" and name.label not in ("y", "Y")
    }
    reading.errors[error] = column = m.matrix(str(error), ((ROWS,), SINGLE), random=True)
    return column


def _response(fit: Fit, name: Name, frame: Frame, own: bool) -> Term | None:
    reading, model = fit.reading, fit.model
    response = names(model.response)[0].family
    if name.letter == "response" and own:
        name = response
    if name.letter != response.letter or not set(response.tags) <= set(name.tags):
        return None
    rest = list(name.tags)
    for tag in response.tags:
        rest.remove(tag)
    tags = tuple(tag for tag in rest if is_position(reading, tag, frame) and tag != "0")
    word = "".join(tag for tag in rest if tag not in tags) + name.mark * (
        name.mark != response.mark
    )
    if (shape := reading.scope.trait(response, "shape")) and t.Number("1") not in shape[0].sides:
        raise Unknown("a regression of several responses is not read")
    if not name.tags and not word and (point := _point_in(reading)):
        word = reading.either(f"{name} is at", point, "") if name.accents else word
    if (
        _is_equation_of_line(reading, name, frame)
        and reading.either("y is", "data", "line") == "line"
    ):
        name = name._replace(accents=("hat",))
    if name.accents != response.accents and name.accents in (("hat",), ("tilde",)):
        if word in POINTS or not isinstance(model.response, Symbol):
            return _at_point(fit, word, fit.estimate(frame), frame) if word else None
        if word and word.lower() not in MARKS and word.strip("()-") not in "ij":
            return None
        variant = (HAT if model.fitted else Variant(False, name.accents))._replace(word=word)
        if not fit.knows(variant, frame):
            return None
        reading.mean_by(name, fit.sureness(variant))
        return subscripted(reading, fit.design * fit.estimate(frame, variant), tags, frame)
    if (name.accents, name.mark) != (response.accents, response.mark) and word not in POINTS:
        return None
    if word in POINTS and reading.learned.random and own:
        if not reading.scope.trait(name, "new") and (
            lapse := reading.scope.unread("y", "x", faded=True)
        ):
            reading.rivals.append(lapsed(lapse))
        reading.mean_by(name, Sureness.GUESSED)
        return _at_point(fit, word, fit.parameters, frame) + m.entry(
            noise(reading, model), (0, lift(0))
        )
    if word:
        return None
    truth = reading.truth(response) if reading.learned.random else None
    if truth is None:
        value = strangers.column(reading, response, reading.varies(response, frame))
    else:
        with reading.unfolds(response):
            value = truth.design * truth.true_parameters + noise(reading, truth.model)
        if not isinstance(truth.model.response, Symbol):
            row = Index("·row", ROWS)
            value = Table(Function("exp", (m.entry(value, (0, row)),)), row)
    reading.letters.add(response.letter)
    return subscripted(reading, value, tags, frame)


def _point_in(reading: Reading) -> str:
    labels = (name.label + name.mark for name in reading.link.names if name.letter in "xX")
    return next((label for label in labels if label in POINTS), "")


def _is_equation_of_line(reading: Reading, name: Name, frame: Frame) -> bool:
    """y − ȳ = b(x − x̄), with no index and no residual."""
    link = reading.link
    if reading.unfolding or reading.matrices or link.random or frame.summed or name.accents:
        return False
    letters = {each.letter.lower() for each in link.names if each == Name(each.letter)}
    rows = any(is_counter(tag) for each in link.names for tag in each.tags)
    return {"x", "y"} <= letters and not (rows or letters & RESIDUALS - {"r"})


def _at_point(fit: Fit, word: str, coefficients: Term, frame: Frame) -> Term:
    """The line at x₀."""
    reading = fit.reading
    written = (
        name
        for name in reading.link.names
        if name.letter in "xX" and name.label + name.mark in POINTS
    )
    point = next(written, Name("x", (word,)))
    symbol = Symbol(point.letter, point.tags, (), point.mark)
    if fit.model.in_matrices:
        return reading.term(symbol, frame).T * coefficients
    if len(fit.labels) != 1 or not isinstance(fit.effects[-1].regressor, Symbol):
        raise Unknown("a point outside the sample is read only for one regressor")
    return m.stacked([lift(1)] * fit.intercept + [reading.term(symbol, frame)]).T * coefficients


def _regressor(fit: Fit, symbol: Symbol, name: Name, frame: Frame, own: bool) -> Term | None:
    reading, model = fit.reading, fit.model
    plain = name._replace(accents=())
    if (
        name.accents == ("hat",)
        and own
        and name.letter == "X"
        and reading.matrices
        and not name.tags
    ):
        instruments = reading.term(Symbol("Z"), replace(frame, stacked=True))
        reading.mean_by(name, Sureness.GUESSED)
        return glossary.projection(instruments) * fit.design
    if name.accents and name.family not in model.data:
        return None
    capital = name == Name("X") and own and name in model.data and not model.in_matrices
    if capital and frame.stacked and fit.intercept and fit not in reading.unfolding:
        return fit.design  # of Y_i = β₀ + β₁X_i
    if (
        name.letter in "xX"
        and own
        and name.label + name.mark in POINTS
        and not any(name.family in each.data for each, _ in reading.scope.each(type(model)))
    ):
        shape = (fit.design.columns, SINGLE) if model.in_matrices else (SINGLE, SINGLE)
        return m.matrix(str(name), shape)
    for effect in fit.effects:
        if not isinstance(effect.regressor, Symbol) or not (effect.vector or effect.run):
            continue
        block = name_of(effect.regressor).family
        if (
            block.letter.lower() != name.letter.lower()
            or block.mark != name.mark
            or block.accents != name.accents
        ):
            continue
        if (
            effect.run
            and name.family.tags + tuple(t for t in name.tags if t[0] in "j•")
            and not _is_row_vector(symbol, reading)
        ):
            label = next(tag for tag in name.tags if tag[0] not in "it")
            rows = tuple(tag for tag in name.tags if tag != label)
            return subscripted(reading, fit.regressor(label, frame), rows, frame)
        tags = tuple(tag for tag in name.tags if tag not in block.tags)
        if (
            effect.vector
            and set(block.tags) <= set(name.tags)
            and (tags or name.letter == block.letter or not frame.stacked or name.letter.isupper())
        ):
            if len(tags) == 1 and tags[0].isdecimal() and name.letter.isupper():
                return None
            spelled = Symbol(block.letter, block.tags, block.accents, block.mark)
            whole = defined(
                reading, name_of(spelled), replace(frame, stacked=True)
            ) or fit.regressors(effect)
            return subscripted(reading, whole, tags, frame, fit.first)
    if name.family in model.data:
        tags = tuple(tag for tag in name.tags if is_counter(tag))
        reading.letters.add(name.letter)
        return subscripted(
            reading,
            strangers.column(reading, name.family, reading.varies(name.family, frame)),
            tags,
            frame,
        )
    if not own:
        return None
    if name.letter == "regressors":
        return subscripted(reading, fit.design, name.tags, frame)
    lettered = not model.in_matrices or any(data.letter in "xX" for data in model.data)
    row = len(name.tags) == 1 and is_counter(name.tags[0]) and _is_row_vector(symbol, reading)
    designed = name.letter in "xX" and (row or (name.letter == "X" and not name.tags))
    if designed and reading.matrices and lettered and not name.mark:
        return subscripted(reading, fit.design, name.tags, frame)
    labelled = [data for data in model.data if data.letter == name.letter and data.tags]
    typical = [tag for tag in name.tags if tag in ("j", "k", "m", "l") and len(name.tags) <= 2]
    if (
        (labelled or len(name.tags) == 2)
        and typical
        and name.letter.lower() in {d.letter.lower() for d in model.data}
    ) and (labelled or not is_index(typical[0], frame, reading) or typical[0] not in frame.letters):
        rows = tuple(tag for tag in name.tags if tag != typical[0])
        return subscripted(reading, fit.regressor(typical[0], frame), rows, frame)
    for data in model.data:
        rows = (
            name.tags[len(data.tags) :]
            if name.tags[: len(data.tags)] == data.tags
            else name.tags[:1]
        )
        if (
            (
                data.letter == plain.letter
                and len(name.tags) == len(data.tags) + 1
                and set(data.tags) <= set(name.tags)
            )
            and all(is_position(reading, tag, frame) for tag in rows)
            and data.mark == name.mark
        ):
            column = strangers.column(reading, data, reading.varies(data, frame))
            return subscripted(reading, column, rows, frame)
    return None


def _is_row_vector(symbol: Symbol, reading: Reading) -> bool:
    return reading.matrices and (
        symbol.bold or strangers.is_marked(reading, name_of(symbol).family)
    )


def in_other_case(fit: Fit, symbol: Symbol, name: Name, frame: Frame) -> Term | None:
    """Y for the model's y; or y for the deviations of its Y."""
    reading = fit.reading
    other = name._replace(letter=name.letter.swapcase())
    letters = {data.letter for data in fit.model.data}
    if other.letter not in letters or name.letter in letters or len(name.letter) > 1:
        return None
    swapped = replace(symbol, name=other.letter)
    if (
        name.letter.isupper()
        or fit.model.in_matrices
        or (reading.matrices and not any(map(is_counter, name.tags)))
        or name.letter not in "xyz"
    ):
        written = {(each.letter, bool(each.tags)) for each in reading.link.names}
        both = {(name.letter, bool(name.tags)), (other.letter, bool(name.tags))} <= written
        return None if both or name.letter.lower() not in "xy" else reading.term(swapped, frame)
    said = reading.scope.trait(name, "deviations", "raw")
    if said:
        reading.rest(
            f"{name.letter} stands for {said[0].quality.replace('raw', 'raw values')}",
            said[1],
        )
    answers = (
        (True, "lower case stands for deviations from the means"),
        (False, "lower case stands for the raw data"),
    )
    if not (
        said[0].quality == "deviations" if said else reading.convention("lower case", *answers)
    ):
        return reading.term(swapped, frame)
    mean = replace(unindexed(swapped), accents=(*symbol.accents, "bar"))
    return reading.term(swapped, frame) - reading.term(mean, frame)
