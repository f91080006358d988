"""Write one group's page and slides, from the shareable tables."""

import json

from stagewise.runtime.job import open_job
from stagewise.i18n import use_language
from stagewise.report.groups.data import GroupData
from stagewise.report.groups.writer import write_group_report
from stagewise.runtime.report_inputs import load_study_data

with open_job(globals()) as job, use_language(job.study.report.language):
    group = json.loads(job.get_input("groups").read_bytes())[job.wildcards["group"]]
    write_group_report(GroupData(load_study_data(job), group), job.get_output("report"))
