"""`stagewise init`: draft a study file from a survey."""
