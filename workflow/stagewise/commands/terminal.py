"""Print tables to the terminal."""

from collections.abc import Collection

import pandas as pd
from rich.console import Console
from rich.table import Table

# By NumPy's dtype kind: integers are counts, and floats are shares.
_FORMATS = {"i": "{:,}", "f": "{:.1%}"}


def print_table(table: pd.DataFrame, formatted_columns: Collection[str] = ()) -> None:
    """Print `table`. Numbers, and the text in `formatted_columns`, are aligned to the right."""
    rendered = Table(box=None, pad_edge=False)
    columns = []
    for name, values in table.items():
        if (kind := values.dtype.kind) == "b":
            values = values.map({True: "yes", False: ""})
        is_number = kind in _FORMATS or name in formatted_columns
        rendered.add_column(str(name).replace("_", " "), justify="right" if is_number else "left")
        columns.append(values.map(_FORMATS.get(kind, "{}").format, na_action="ignore").fillna(""))
    for row in zip(*columns, strict=True):
        rendered.add_row(*row)
    # Labels are printed verbatim, and never truncated.
    Console(markup=False, emoji=False, highlight=False, width=1000).print(rendered, "")
