"""Adding or removing a wave gives the results of a clean build."""

from ruamel.yaml import YAML

TABLES_ONLY = ("--", "--until", "tables")


def load_with_less_resampling(path):
    text = path.read_text(encoding="utf-8").replace("../data", str(path.parents[1] / "data"))
    study = YAML(typ="safe").load(text)
    study["model"] |= {"learners": ["adaptive"], "folds": 0, "replicates": 10}
    return study


def test_incremental_waves_match_a_clean_build(make_project, shared):
    """`test_guides.py` checks the same for a study with regional indicators."""
    project = make_project()
    project.study = load_with_less_resampling(shared / "studies" / "airport.yaml")
    project.run_workflow("--out", "clean", *TABLES_ONLY)

    waves, project.study["survey"]["waves"] = project.study["survey"]["waves"], {}
    previous_mtimes = {}
    for wave, spec in waves.items():
        project.study["survey"]["waves"][wave] = spec
        project.run_workflow(*TABLES_ONLY)
        files = list(project.output_directory.glob("work/waves/**/*.*"))
        mtimes = {file: file.stat().st_mtime_ns for file in files}
        assert {file: mtimes[file] for file in previous_mtimes} == previous_mtimes
        assert len(mtimes) > len(previous_mtimes)
        previous_mtimes = mtimes
    assert project.read_tables_and_models() == project.read_tables_and_models(
        project.directory / "clean"
    )


def test_removed_wave_and_variable_disappear_from_the_results(make_project):
    project = make_project("first", "withdrawn")
    project.study["variables"]["abandoned"] = {"from": "geo"}
    project.run_workflow()
    user_files = [
        project.output_directory / name / "notes.txt" for name in ("tables", "work/waves/withdrawn")
    ]
    for file in user_files:
        file.write_text("The user's own file")

    def find_removed_names():
        results = project.read_files("report.html", "tables/*", "models/*", "figures/**/*.svg")
        content = b" ".join([*results.values(), *map(str.encode, results)]).lower()
        return [word for word in (b"withdrawn", b"abandoned") if word in content]

    assert find_removed_names() == [b"withdrawn", b"abandoned"]
    del project.study["survey"]["waves"]["withdrawn"], project.study["variables"]["abandoned"]
    project.run_workflow()
    assert find_removed_names() == []
    assert list(project.output_directory.glob("work/waves/withdrawn/*")) == user_files[1:]
    assert not list(project.output_directory.rglob("withdrawn.parquet"))
    assert user_files[0].exists()
