import pytest
from support.learning import sample_independent_variables

import stagewise as sw


def test_independent_variables_get_few_edges():
    table = sample_independent_variables(3000, variable_count=12, level_count=3)
    # Of the 66 possible edges, 5% is about 3.
    assert len(sw.bootstrap(table, replicates=40).consensus.aldag()) <= 3


def test_adaptive_fits_a_table_with_too_many_contexts_for_bhc():
    table = sample_independent_variables(2000, variable_count=25, level_count=5)
    table["q24"] = table["q3"]
    # 5**24 contexts, whose last digits are lost in floating point.
    with pytest.raises(sw.InputError, match=r"59,604,644,775,390,6\d\d contexts.*`adaptive`"):
        sw.learn(table, "bhc")
    assert sw.learn(table).dag["q24"] == ["q3"]
