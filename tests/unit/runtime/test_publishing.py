"""A finished run replaces the groups' reports of the last one."""

import pytest

from stagewise.errors import InputError
from stagewise.runtime.manifest import Manifest
from stagewise.runtime.output_directory import OutputDirectory
from stagewise.runtime.publishing import publish_results


def publish_groups(root, *names):
    sources = {f"groups/{name}/report.html": root / f"work/groups/{name}/x.html" for name in names}
    for path in sources.values():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("page")
    Manifest(root).record_files({path: path for path in sources.values()})
    publish_results(root, sources, root / "work" / "published.json", [], [])


def test_stale_groups_disappear_with_their_intermediate_files(tmp_path):
    publish_groups(tmp_path, "A", "B")
    publish_groups(tmp_path, "B", "C")
    for directory in (tmp_path, tmp_path / "work"):
        assert {path.name for path in (directory / "groups").iterdir()} == {"B", "C"}
    publish_groups(tmp_path)
    assert not list(tmp_path.rglob("groups"))


def test_users_file_in_a_stale_group_stays(tmp_path):
    publish_groups(tmp_path, "A")
    (notes := tmp_path / "groups" / "A" / "notes.txt").write_text("mine")
    publish_groups(tmp_path)
    assert list(notes.parent.iterdir()) == [notes]


def test_groups_directory_is_reserved_only_by_a_split_study(tmp_path):
    (tmp_path / "groups" / "A").mkdir(parents=True)
    (tmp_path / "groups" / "A" / "report.pptx").write_text("mine")
    OutputDirectory(tmp_path).check_result_paths([])
    with pytest.raises(InputError, match=r"groups/A/report\.pptx"):
        OutputDirectory(tmp_path).check_result_paths([], is_split=True)
