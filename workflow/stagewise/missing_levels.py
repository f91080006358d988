"""The levels that represent a missing value in a model."""

from typing import Literal

# How a model treats a missing value: as a level, by dropping its row, or by structural EM.
MissingMethod = Literal["level", "drop", "em"]

NO_ANSWER = "No answer"
NO_DATA = "No data"
MISSING_LEVELS = (NO_ANSWER, NO_DATA)


def get_missing_level(is_indicator: bool) -> str:
    return NO_DATA if is_indicator else NO_ANSWER
