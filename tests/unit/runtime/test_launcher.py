"""`stagewise run` passes Snakemake's API the settings that `snakemake` reads from the profile."""

from humanfriendly import parse_size
from ruamel.yaml import YAML

from stagewise.bundle import PROFILES
from stagewise.runtime.launcher import DAG_SETTINGS, EXECUTION_SETTINGS, SCHEDULING_SETTINGS


def test_api_settings_equal_the_default_profile():
    profile = YAML(typ="safe").load(PROFILES / "default" / "config.yaml")
    profile["max-checksum-file-size"] = parse_size(profile["max-checksum-file-size"])
    assert profile == {
        "nolock": not EXECUTION_SETTINGS.lock,
        "rerun-incomplete": DAG_SETTINGS.force_incomplete,
        "keep-incomplete": EXECUTION_SETTINGS.keep_incomplete,
        "max-checksum-file-size": DAG_SETTINGS.max_checksum_file_size,
        "scheduler": SCHEDULING_SETTINGS.scheduler,
        "prioritize": list(SCHEDULING_SETTINGS.prioritytargets),
    }
