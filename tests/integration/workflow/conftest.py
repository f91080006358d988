import pytest
from support.projects import Project, write_small_study


@pytest.fixture(scope="session")
def make_project(tmp_path_factory):
    def create_project(*waves, name="Anna's études (2)"):
        """Create a project, with the small study if it has `waves`. `name` needs shell quoting."""
        directory = tmp_path_factory.mktemp("project") / name
        directory.mkdir()
        return Project(directory, write_small_study(directory, waves) if waves else None)

    return create_project
