"""Name a directory for each group that reaches the minimum base in the latest wave."""

import json

from stagewise.runtime.job import logger, open_job
from stagewise.analysis.tracking.split import find_split
from stagewise.result_files import map_group_directories

with open_job(globals()) as job:
    report = job.study.report
    assert report.split_by
    split = find_split(job.load_input("data"), report.split_by, report.minimum_base)
    for message in split.describe_omissions():
        logger.info(message)
    job.get_output("groups").write_text(json.dumps(map_group_directories(split.groups)), "utf-8")
