"""The names of the groups' directories."""

import ntpath
import re

from stagewise.result_files import map_group_directories


def test_simple_levels_keep_their_names():
    assert list(map_group_directories(["A", "DE", "55+", "Terminal 1"])) == [
        *["A", "DE", "55+", "Terminal-1"]
    ]


def test_any_levels_get_distinct_portable_names():
    groups = [
        *["../..", "a/b", "a\\b", "a.b", "A B", "a-b-2", ".", "", " ", "{wave}", "-rf", "a\0\n"],
        *["CON", "nul", "com1.txt", "LPT¹", "Αθήνα", "東京", "🚆", "x" * 300, "x" * 301],
    ]
    directories = map_group_directories(groups)
    assert list(directories.values()) == groups
    assert len({name.casefold() for name in directories}) == len(groups)
    for name in directories:
        assert re.fullmatch(r"[\w+][\w+-]{0,69}", name, re.ASCII) and not ntpath.isreserved(name)
