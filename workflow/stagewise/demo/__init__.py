"""The generator of the demo: a synthetic railway study and tracking survey, as raw files."""

STUDY_NAMES = RAILWAY_STUDY_NAME, TRACKER_STUDY_NAME = "study.yaml", "tracker.yaml"
