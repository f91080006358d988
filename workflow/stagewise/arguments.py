"""The options of the Python API, and the validation of its arguments by parameter name."""

import functools
import inspect
import math
import os
import reprlib
from annotationlib import Format, get_annotations
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from inspect import Parameter
from numbers import Integral, Real
from typing import Any, Literal, TypedDict, get_args

import pandas as pd

from stagewise.errors import InputError
from stagewise.learner_names import Distance, Linkage
from stagewise.limits import MAX_LEVELS, MAX_VARIABLES
from stagewise.messages import format_suggestion
from stagewise.missing_levels import MissingMethod

Dag = Mapping[str, Sequence[str]]
IntervalMethod = Literal["wilson", "wald", "goodman"]


class LearningOptions(TypedDict, total=False):
    """The options that `learn`, `bootstrap`, `best_order` and `precedence` share.

    Other Parameters
    ----------------
    order : list of str, optional
        The variables to use, in order. By default, every column that no other option names, in
        the table's order, which does not bind a learner that searches for a network. An order
        search starts from `order`, and keeps to it among ties.
    dag : dict of str to list of str, optional
        Each variable's allowed parents, which must precede it. A learner that would take all
        earlier variables, or search for a network, takes exactly these.
    weight : str, optional
        The column of survey weights. They are rescaled to Kish's effective sample size.
    count : str, optional
        The column of frequencies. A count of n equals n repeated rows.
    cluster : str, optional
        The column of primary sampling units. They are resampled whole, and their design effect
        reduces the effective sample size.
    strata : str, optional
        The column of strata. Resampling is within strata, and clusters are nested in them.
    smoothing : float, default 1
        The weight of the prior in each stage. 0 gives maximum likelihood, as in R stagedtrees. An
        order search always scores by maximum likelihood, so its result does not depend on this.
    max_parents : int, optional
        The maximum number of parents of a variable, for every learner and for the consensus.
    required : list of (str, str), optional
        Edges (parent, child) that parent selection must include. The parent precedes the child.
    forbidden : list of (str, str), optional
        Edges (parent, child) that must be absent.
    last : str, optional
        A variable that comes last in the order and has no children, such as an outcome.
    missing : {"level", "drop", "em"}, default "level"
        Whether a missing value is the level "No answer", excludes its row, or is estimated by
        structural EM, which assumes that it is missing at random.
    linkage : {"complete", "average", "single", "weighted", "ward"}, default "complete"
        The linkage of the learner "hclust". "ward" is R's "ward.D2".
    distance : {"total_variation", "hellinger", "euclidean"}, default "total_variation"
        The distance between two contexts' probabilities, for the learner "hclust".
    """

    order: Sequence[str] | None
    dag: Dag | None
    weight: str | None
    count: str | None
    cluster: str | None
    strata: str | None
    smoothing: float
    max_parents: int | None
    required: Sequence[tuple[str, str]]
    forbidden: Sequence[tuple[str, str]]
    last: str | None
    missing: MissingMethod
    linkage: Linkage
    distance: Distance


DEFAULT_OPTIONS = LearningOptions(
    order=None,
    dag=None,
    weight=None,
    count=None,
    cluster=None,
    strata=None,
    smoothing=1.0,
    max_parents=None,
    required=(),
    forbidden=(),
    last=None,
    missing="level",
    linkage="complete",
    distance="total_variation",
)


# A predicate, and the text that completes the error message "`name` must be ...".
type _ArgumentCheck = tuple[Callable[[Any], bool], str]


def _build_integer_check(minimum: int, maximum: float = math.inf) -> _ArgumentCheck:
    bounds = f"from {minimum} to {maximum}" if maximum < math.inf else f"of {minimum} or more"
    return (
        lambda value: isinstance(value, Integral) and minimum <= int(value) <= maximum,
        f"an integer {bounds}",
    )


def _build_choice_check(literal: object) -> _ArgumentCheck:
    choices = get_args(literal)
    return (lambda value: isinstance(value, str) and value in choices, f"one of {list(choices)}")


def _is_name(value: object) -> bool:
    return isinstance(value, Hashable) and not isinstance(value, tuple)


def _is_list_of(value: Any, is_valid_item: Callable[[Any], bool]) -> bool:
    is_list = isinstance(value, Collection) and not isinstance(value, str | Mapping)
    return is_list and all(map(is_valid_item, value))


def _is_name_list(value: Any) -> bool:
    return _is_list_of(value, _is_name) and len(set(value)) == len(value)


def _is_mapping_to(value: Any, is_valid_item: Callable[[Any], bool]) -> bool:
    """Check the values of a mapping or a pandas Series."""
    is_mapping = isinstance(value, Mapping | pd.Series)
    return is_mapping and all(is_valid_item(item) for _, item in value.items())


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


_CHECKS_BY_NAMES: dict[tuple[str, ...], _ArgumentCheck] = {
    ("table",): (
        lambda value: isinstance(value, pd.DataFrame) and value.columns.is_unique,
        "a DataFrame without duplicate column names",
    ),
    ("learner",): (lambda value: isinstance(value, str), 'a name such as "adaptive"'),
    ("weight", "count", "cluster", "strata"): (_is_name, "the name of a column"),
    ("target", "variable", "last", "outcome"): (_is_name, "the name of a variable"),
    ("order", "parents", "names", "items", "covariates"): (
        _is_name_list,
        "a list of distinct variable names",
    ),
    ("level",): (lambda value: isinstance(value, Hashable), "a level"),
    ("required", "forbidden"): (
        lambda value: _is_list_of(value, lambda edge: _is_name_list(edge) and len(edge) == 2),
        "a list of (parent, child) pairs",
    ),
    ("dag",): (
        lambda value: _is_mapping_to(value, _is_name_list),
        'a dict that maps each variable to its parents, such as {"y": ["a", "b"]}',
    ),
    ("groups",): (
        lambda value: _is_list_of(value, _is_name_list) or _is_mapping_to(value, _is_name_list),
        'lists of variables, such as [["a", "b"], ["c"]]',
    ),
    ("given", "do", "context"): (
        lambda value: _is_mapping_to(value, lambda level: isinstance(level, Hashable)),
        'a dict of variable to level, such as {"age": "Young"}',
    ),
    ("shares", "likelihood"): (
        lambda value: _is_mapping_to(value, lambda levels: _is_mapping_to(levels, _is_number)),
        'a dict of variable to level to number, such as {"age": {"Young": 0.4, "Old": 0.6}}',
    ),
    ("smoothing",): (lambda value: _is_number(value) and value >= 0, "a number of 0 or more"),
    ("threshold",): (lambda value: _is_number(value) and 0 <= value <= 1, "from 0 to 1"),
    ("confidence",): (lambda value: _is_number(value) and 0 < value < 1, "between 0 and 1"),
    ("path",): (lambda value: isinstance(value, str | os.PathLike), "a file path"),
    ("first", "second", "smaller", "larger"): (lambda value: hasattr(value, "nodes"), "a model"),
    ("replicates", "seed", "max_parents", "n"): _build_integer_check(0),
    ("method",): _build_choice_check(IntervalMethod),
    ("missing",): _build_choice_check(MissingMethod),
    ("linkage",): _build_choice_check(Linkage),
    ("distance",): _build_choice_check(Distance),
    ("cores",): _build_integer_check(1),
    ("n_variables",): _build_integer_check(1, MAX_VARIABLES),
    ("levels",): _build_integer_check(2, MAX_LEVELS),
}
_CHECKS = {name: check for names, check in _CHECKS_BY_NAMES.items() for name in names}


def convert_to_pandas(table: Any) -> Any:
    """Convert another library's DataFrame, through the Arrow PyCapsule interface if it has one."""
    is_arrow = hasattr(table, "__arrow_c_stream__") or hasattr(table, "__arrow_c_array__")
    if not is_arrow or isinstance(table, pd.DataFrame | pd.Series):
        return table
    try:
        return pd.DataFrame.from_arrow(table)  # type: ignore[attr-defined]  # not in the stubs
    except (TypeError, ValueError, NotImplementedError) as error:
        raise InputError(f"pandas cannot convert this {type(table).__name__}: {error}") from error


def validate_arguments[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Make `function` raise `InputError` for an unknown keyword or an invalid argument.

    Its argument `table` is converted to pandas.
    """
    signature = inspect.signature(function, annotation_format=Format.STRING)

    @functools.wraps(function)
    def call_validated(*args: P.args, **kwargs: P.kwargs) -> R:
        if unknown := [name for name in kwargs if name not in signature.parameters]:
            known = [name for name in signature.parameters if name != "self"]
            raise InputError(
                f"`{function.__name__}` has no option `{unknown[0]}`. "
                + format_suggestion(unknown[0], known, "parameters")
            )
        bound = signature.bind(*args, **kwargs)
        if "table" in bound.arguments:
            bound.arguments["table"] = convert_to_pandas(bound.arguments["table"])
        for name, value in bound.arguments.items():
            is_valid, expected = _CHECKS.get(name, (None, ""))
            is_omitted = value is None and signature.parameters[name].default is None
            if is_valid and not is_omitted and not is_valid(value):
                is_table = isinstance(value, pd.Series | pd.DataFrame)
                actual = f"this {type(value).__name__}" if is_table else reprlib.repr(value)
                raise InputError(f"`{name}` must be {expected}, not {actual}.")
        return function(*bound.args, **bound.kwargs)

    return call_validated


def accept_learning_options[**P, R](
    *positional_names: str,
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Replace a function's `*_` and `**options` with the parameters of `LearningOptions`.

    The options appear in its signature and docstring, and are validated. Those in
    `positional_names` may also be passed by position. The function receives every option by
    keyword, with its default filled in.
    """
    options = [
        Parameter(
            name,
            Parameter.POSITIONAL_OR_KEYWORD if name in positional_names else Parameter.KEYWORD_ONLY,
            default=DEFAULT_OPTIONS.get(name),
            annotation=get_annotations(LearningOptions, format=Format.STRING)[name],
        )
        for name in dict.fromkeys([*positional_names, *DEFAULT_OPTIONS])
    ]
    option_docs = (LearningOptions.__doc__ or "").partition("\n\n")[2]

    def decorate(function: Callable[..., R]) -> Callable[P, R]:
        own = inspect.signature(function, annotation_format=Format.STRING)
        named = [p for p in own.parameters.values() if p.name not in ("_", "options")]
        signature = own.replace(parameters=sorted(named + options, key=lambda p: p.kind))

        @functools.wraps(function)
        def call_with_options(*args: P.args, **kwargs: P.kwargs) -> R:
            return function(**DEFAULT_OPTIONS | signature.bind(*args, **kwargs).arguments)

        vars(call_with_options)["__signature__"] = signature
        call_with_options.__doc__ = (function.__doc__ or "").replace(
            "References\n---", f"{option_docs}\nReferences\n---"
        )
        return validate_arguments(call_with_options)

    return decorate
