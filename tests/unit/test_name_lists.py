import pytest

from stagewise.name_lists import join_names, split_names


@pytest.mark.parametrize("names", [[], ["age"], ["age", "a; b", ' "x"', "line\nbreak"]])
def test_split_names_inverts_join_names(names):
    assert split_names(join_names(names)) == names


def test_plain_names_are_not_quoted():
    assert join_names(["age", "rail use"]) == "age; rail use"
