"""Stated limits. Input past a limit on its size is refused at once."""

MAX_FILE_BYTES = 2 * 1024**3
MAX_UNPACKED_BYTES = 4 * 1024**3
# A set of variables is one 64-bit mask.
MAX_VARIABLES = 60
MAX_LEVELS = 60
# A scale from 0 to 100.
MAX_SCALE_POINTS = 101
# Combinations of a variable's parents. Merging stages takes time quadratic in their number.
MAX_CONTEXTS = 20_000
# Paths of the segments' tree on the page. Each adds about 350 bytes.
MAX_SUBTREE_PATHS = 2000
# Values in a study file, once its anchors are expanded.
MAX_STUDY_VALUES = 200_000
# The logo is embedded in a report that should fit in an e-mail.
MAX_LOGO_BYTES = 2 * 1024**2
# Rows of one survey file, and values of one indicator table.
MAX_ROWS = 20_000_000
# Respondents that one row of a frequency table stands for.
MAX_COUNT = 1_000_000_000
# The sum of a frequency table's counts.
MAX_RESPONDENTS = 500_000_000
# Replicates in the what-if ensemble. Its Monte Carlo error is an eighth of a standard error.
MAX_WHAT_IF_REPLICATES = 64


def get_max_difference(minimum_base: int) -> int:
    """Return the size of the largest group that no difference of published figures may isolate."""
    return max(min(minimum_base - 1, max(3, minimum_base // 4)), 0)
