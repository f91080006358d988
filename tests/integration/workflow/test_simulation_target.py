import pandas as pd


def test_simulation_target_writes_a_page_without_fitting_the_study(make_project):
    project = make_project("2020")
    project.run_workflow("--", "simulation", "--config", "repeats=2")
    directory = project.output_directory / "simulation"
    page = (directory / "simulation.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 3 and "2 random trees" in page
    accuracy = pd.read_csv(directory / "accuracy.csv")
    # The design has 3 numbers of variables, 3 parent limits and 7 sample sizes.
    assert len(accuracy.groupby(["variables", "max_parents", "rows"])) == 3 * 3 * 7
    assert not (project.output_directory / "models").exists()
