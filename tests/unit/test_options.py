"""`learn`, `bootstrap`, `best_order` and `precedence` share the options of `LearningOptions`."""

import inspect

import numpy as np
import pytest
from support.learning import sample_random_tree

import stagewise as sw
from stagewise.arguments import DEFAULT_OPTIONS, LearningOptions

TABLE = sample_random_tree(3, variable_count=5, row_count=400, level_count=3)
_RNG = np.random.default_rng(1)
DESIGN_COLUMNS = {
    "weight": _RNG.exponential(size=len(TABLE)) ** 2,
    "count": _RNG.integers(0, 9, len(TABLE)),
    # Respondents of one cluster give similar answers, so that there is a design effect.
    "cluster": TABLE.groupby(["X1", "X2", "X3"]).ngroup(),
    "strata": _RNG.integers(0, 4, len(TABLE)),
}
STRUCTURE_OPTIONS = {
    "order": ["X4", "X2", "X1"],
    "dag": {"X1": ["X5"], "X2": ["X1"]},
    "max_parents": 0,
    "required": [("X5", "X4"), ("X4", "X3"), ("X3", "X2"), ("X2", "X1")],
    "forbidden": [
        (f"X{parent}", f"X{child}") for child in range(1, 6) for parent in range(1, child)
    ],
    "last": "X1",
}
HCLUST_OPTIONS = {"linkage": "single", "distance": "hellinger"}
FUNCTION_NAMES = ["learn", "bootstrap", "best_order", "precedence"]
each_function = pytest.mark.parametrize("function_name", FUNCTION_NAMES)


def compute_result(function_name, table, learner="bhc", **options):
    """Call the function, and return its result in a comparable form."""
    if function_name != "learn":
        options |= {"replicates": 8, "cores": 1}
    result = getattr(sw, function_name)(table, learner, **options)
    if function_name in ("learn", "bootstrap"):
        model = getattr(result, "consensus", result)
        return list(model.dag.items()), round(model.loglik, 6)
    return result if function_name == "best_order" else result.to_csv()


def test_every_option_has_a_default_and_a_test():
    tested = {*DESIGN_COLUMNS, *STRUCTURE_OPTIONS, "smoothing", "missing", *HCLUST_OPTIONS}
    assert LearningOptions.__optional_keys__ == set(DEFAULT_OPTIONS) == tested


@each_function
def test_signature_has_every_option_with_its_default(function_name):
    parameters = inspect.signature(getattr(sw, function_name)).parameters
    assert {name: parameters[name].default for name in DEFAULT_OPTIONS} == DEFAULT_OPTIONS


@pytest.mark.parametrize(
    ("function_name", "expected"),
    # The positional parameters of release 0.1.0.
    [
        ("learn", "table learner order dag weight count smoothing"),
        ("bootstrap", "table learner replicates seed cores"),
        ("best_order", "table learner groups last weight count"),
        ("precedence", "table learner groups last weight count"),
    ],
)
def test_released_positional_parameters_keep_their_positions(function_name, expected):
    parameters = inspect.signature(getattr(sw, function_name)).parameters.values()
    assert [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD] == expected.split()


def test_positional_options_equal_keyword_options():
    table, order = TABLE.assign(w=DESIGN_COLUMNS["weight"]), ["X3", "X1"]
    expected = sw.learn(table, "bhc", order=order, weight="w", smoothing=0)
    assert sw.learn(table, "bhc", order, None, "w", None, 0).loglik == expected.loglik
    assert sw.best_order(table, "k1", None, "X2", "w") == sw.best_order(
        table, "k1", last="X2", weight="w"
    )
    with pytest.raises(TypeError, match="too many positional arguments"):
        sw.best_order(table, "k1", None, "X2", "w", None, 8)


@each_function
@pytest.mark.parametrize("option", STRUCTURE_OPTIONS)
def test_structure_option_changes_the_result(function_name, option):
    actual = compute_result(function_name, TABLE, **{option: STRUCTURE_OPTIONS[option]})
    assert actual != compute_result(function_name, TABLE)


@each_function
@pytest.mark.parametrize("option", DESIGN_COLUMNS)
def test_design_option_changes_the_result(function_name, option):
    def compute_with_columns(names):
        table = TABLE.assign(**{name: DESIGN_COLUMNS[name] for name in names})
        return compute_result(function_name, table, **{name: name for name in names})

    # Without resampling, strata matter only because clusters are nested in them.
    baseline = ["cluster"] if (function_name, option) == ("learn", "strata") else []
    assert compute_with_columns([*baseline, option]) != compute_with_columns(baseline)


@pytest.mark.parametrize("function_name", ["learn", "bootstrap"])
@pytest.mark.parametrize("option", HCLUST_OPTIONS)
def test_hclust_option_changes_the_model(function_name, option):
    actual = compute_result(function_name, TABLE, "hclust", **{option: HCLUST_OPTIONS[option]})
    assert actual != compute_result(function_name, TABLE, "hclust")


@pytest.mark.parametrize("function_name", ["learn", "bootstrap", "precedence"])
def test_each_missing_method_gives_its_own_result(function_name):
    table = TABLE.mask(np.random.default_rng(1).random(TABLE.shape) < 0.1)
    methods = ("level", "drop", "em")
    assert len({str(compute_result(function_name, table, missing=m)) for m in methods}) == 3


@each_function
def test_smoothing_changes_models_but_not_orders(function_name):
    unsmoothed = compute_result(function_name, TABLE, smoothing=0)
    is_changed = unsmoothed != compute_result(function_name, TABLE)
    assert is_changed == (function_name in ("learn", "bootstrap"))


@pytest.mark.parametrize("learner", ["adaptive", "k1", "bhc", "tabu"])
@pytest.mark.parametrize(
    "options",
    [{"required": [("X5", "X1"), ("X1", "X2")]}, {"dag": {"X1": ["X5"], "X2": ["X1"]}}],
    ids=["required", "dag"],
)
def test_learned_order_puts_given_parents_first(learner, options):
    order = sw.best_order(TABLE, learner, **options)
    assert order.index("X5") < order.index("X1") < order.index("X2")
    assert sw.learn(TABLE, learner, order, **options).variables == tuple(order)
    shares = sw.precedence(TABLE, learner, replicates=8, **options)
    assert shares.at["X5", "X1"] == shares.at["X1", "X2"] == 1


@pytest.mark.parametrize("learner", ["dag", "bhc", "tabu"])
def test_required_edge_outside_the_dag_is_kept(learner):
    table = TABLE.assign(X5=TABLE["X2"])
    model = sw.learn(table, learner, dag={"X5": ["X1"]}, required=[("X2", "X5")])
    assert "X2" in model.dag["X5"]


@each_function
def test_unknown_option_error_suggests_the_closest_name(function_name):
    with pytest.raises(sw.InputError, match=r"no option `weights`\. Did you mean 'weight'\?"):
        getattr(sw, function_name)(TABLE, weights="w")


@each_function
def test_invalid_option_value_raises_input_error(function_name):
    with pytest.raises(sw.InputError, match="`max_parents` must be an integer of 0 or more"):
        getattr(sw, function_name)(TABLE, max_parents=-1)
