"""The output directory distinguishes Stagewise's files from the user's."""

import shutil

import pytest
from support.projects import write_files

from stagewise.errors import InputError
from stagewise.runtime.output_directory import OutputDirectory


def start_run(root):
    """Prepare `root` as the start of a run does, and create Snakemake's metadata directory."""
    directory = OutputDirectory(root)
    directory.check_result_paths(["a"])
    root.mkdir(exist_ok=True)
    directory.prepare_run(metadata_directory=root / "metadata")
    (root / "metadata").mkdir(exist_ok=True)
    return directory


@pytest.mark.parametrize(
    "name",
    [
        *["work/thesis.txt", "report.html", "report.xlsx/inside", "tables", "tables/places.csv"],
        *["models/a.json", "figures/drivers-ranking.png", "logs/select_model.log", "logs"],
    ],
)
def test_conflicting_user_file_is_rejected_before_any_write(tmp_path, name):
    write_files(tmp_path, name)
    original_paths = list(tmp_path.rglob("*"))
    with pytest.raises(InputError, match="another output directory"):
        start_run(tmp_path)
    assert list(tmp_path.rglob("*")) == original_paths


def test_work_files_are_deleted_after_a_copy_or_without_snakemake_metadata(tmp_path):
    directory = start_run(tmp_path / "first")
    selection, _ = write_files(directory.work, "selection.json", "notes.txt")
    directory.manifest.record_files({selection: selection})
    assert (start_run(tmp_path / "first").work / "selection.json").exists()

    shutil.copytree(tmp_path / "first", tmp_path / "copy")
    (tmp_path / "first" / "metadata").rmdir()
    for name in ("copy", "first"):
        work = start_run(tmp_path / name).work
        assert not (work / "selection.json").exists() and (work / "notes.txt").exists()


def test_work_files_of_an_earlier_layout_are_deleted(tmp_path):
    directory = start_run(tmp_path)
    (obsolete_file,) = write_files(directory.work, "waves/a/data/answers.parquet")
    directory.manifest.record_files({obsolete_file: obsolete_file})
    directory.origin_file.write_text(f"{tmp_path}\n{tmp_path / 'metadata'}\n")
    start_run(tmp_path)
    assert not obsolete_file.exists()


def test_migration_from_the_first_release_deletes_only_its_work_files(tmp_path):
    stale_files = write_files(
        tmp_path,
        *["work/plan.json", "work/waves/a/data/answers.parquet", "work/waves/a/segments.parquet"],
        *["work/report/figures/places-map.svg", "work/report/.snakemake_timestamp"],
    )
    expected = write_files(tmp_path, "report.html", "work/origin.txt", "work/waves/a/mine.parquet")
    write_files(tmp_path, ".stagewise.files", text="report.html")
    start_run(tmp_path)
    assert [file for file in [*stale_files, *expected] if file.exists()] == expected
