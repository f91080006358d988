"""The classes that declare a result table, and coerce or check a frame against it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

type Row = dict[str, Any]


@dataclass(frozen=True)
class Column:
    """One column of a result table.

    `values` is the closed set of a text column's values, or empty if any text is allowed.
    Disclosure control drops a column that is `analyst_only`, because it would give a group's figure
    or size unprotected, or under other weights than the report's.
    """

    name: str
    description: str
    dtype: str
    unit: str = ""
    values: Collection[str] = ()
    analyst_only: bool = False


Text = partial(Column, dtype="str")
NameList = partial(Column, dtype="str", unit="list")
Flag = partial(Column, dtype="bool")
Integer = partial(Column, dtype="int64")
Number = partial(Column, dtype="float64")
Proportion = partial(Number, unit="proportion")
Difference = partial(Number, unit="difference of proportions")
# The unit depends on the row's `measure`: a proportion, a scale point or a Net Promoter point.
MEASURE_UNIT = "the measure's"
Score = partial(Number, unit=MEASURE_UNIT)

WAVE = Text("wave", "The wave's name in the study file")
OUTCOME = Text("outcome", "The outcome's name in the study file")


class TableSchema:
    """A result table. Every stored table starts with `key_columns`, followed by `columns`.

    Disclosure control appends `disclosure_columns` to the shareable copy. The column reference
    prints `description` and `note`.
    """

    key_columns: tuple[Column, ...] = (WAVE,)

    def __init__(
        self,
        name: str,
        description: str,
        *columns: Column,
        disclosure_columns: Sequence[Column] = (),
        note: str = "",
    ) -> None:
        self.name, self.description, self.note = name, description, note
        self.columns, self.disclosure_columns = columns, disclosure_columns
        self.column_names = [column.name for column in columns]
        self.score_column_names = [column.name for column in columns if column.unit == MEASURE_UNIT]
        self.shareable_column_names = [
            column.name
            for column in (*self.key_columns, *columns, *disclosure_columns)
            if not column.analyst_only
        ]

    def conform(
        self,
        rows: pd.DataFrame | Iterable[Mapping[str, Any] | Sequence[Any]],
        *keys: str,
    ) -> pd.DataFrame:
        """Return a frame with exactly `columns`, in their order and dtypes, even without rows.

        A non-empty frame must have every column, and loses any other. A row may omit a float or
        text column, which gives NaN or "". `keys` are the values of the first `key_columns`.
        """
        # The rule files import this package on every run, and pandas is slow to import.
        import pandas as pd

        names = self.column_names
        if isinstance(rows, pd.DataFrame):
            table = rows[names] if len(rows) else rows.reindex(columns=names)
        else:
            table = pd.DataFrame(list(rows), columns=names)
        table = table.astype({column.name: column.dtype for column in self.columns})
        table = table.fillna({column.name: "" for column in self.columns if column.dtype == "str"})
        for index, (column, key) in enumerate(zip(self.key_columns, keys, strict=False)):
            table.insert(index, column.name, pd.Series(key, table.index, column.dtype))
        return table.reset_index(drop=True)

    def validate(self, table: pd.DataFrame) -> None:
        """Raise ValueError unless `table` has the declared columns, order, dtypes and values."""
        expected_names = [column.name for column in (*self.key_columns, *self.columns)]
        if list(table.columns) != expected_names:
            raise ValueError(
                f"Table {self.name!r} has columns {list(table.columns)}, expected {expected_names}."
            )
        for column in (*self.key_columns, *self.columns):
            cells, location = table[column.name], f"Column {column.name!r} of table {self.name!r}"
            if cells.dtype.name != column.dtype:
                raise ValueError(f"{location} has dtype {cells.dtype}, expected {column.dtype}.")
            if column.values and (unexpected := set(cells.unique()) - set(column.values)):
                raise ValueError(
                    f"{location} has values {sorted(unexpected, key=str)}, "
                    f"expected only {list(map(str, column.values))}."
                )


class OutcomeTableSchema(TableSchema):
    """A result table that has rows for each outcome of the study."""

    key_columns = (WAVE, OUTCOME)
