"""The tables, models and respondents of a finished run."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from stagewise.api.model import StagedTree, load
from stagewise.api.run_model import RunModel
from stagewise.arguments import validate_arguments
from stagewise.errors import InputError
from stagewise.messages import format_list, format_suggestion
from stagewise.result_files import (
    PUBLISHING_MARKER,
    get_model_file,
    get_respondents_file,
    get_table_file,
)
from stagewise.schemas import TABLES
from stagewise.schemas.csv_format import read_csv


class Results:
    """The tables, models and respondents of a finished run. `load_results` returns one.

    Each method reads its file anew. It raises `InputError` once a later run has replaced the
    results, so one object never mixes two runs.

    Parameters
    ----------
    path : str or pathlib.Path
        The run's output directory.

    Attributes
    ----------
    path : pathlib.Path
        The output directory, as an absolute path.
    waves, outcomes : tuple of str
        The names in the study file's order. The last wave is the latest.
    table_names : tuple of str
        The names that `get_table` accepts, in alphabetical order.

    Examples
    --------
    >>> import stagewise as sw
    >>> results = sw.load_results("results")  # doctest: +SKIP
    >>> results.waves, results.outcomes  # doctest: +SKIP
    (('2019', '2020', '2021'), ('overall', 'recommend'))
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().absolute()
        self._publication_time = self._read_publication_time()
        self.table_names = tuple(
            name for name in sorted(TABLES) if (self.path / get_table_file(name)).is_file()
        )
        self.waves = tuple(self.get_table("sample")["wave"].unique())
        fits = self.get_table("fit")
        if "outcome" not in fits:
            # With one outcome, no table has that column. The outcome is a model's last variable.
            fits["outcome"] = load(self.path / get_model_file(self.waves[-1])).variables[-1]
        self._waves_by_outcome = {
            str(outcome): tuple(rows["wave"].unique())
            for outcome, rows in fits.groupby("outcome", sort=False)
        }
        self.outcomes = tuple(self._waves_by_outcome)

    def __repr__(self) -> str:
        """Name the directory, the waves and the outcomes, and count the tables."""
        return (
            f"<results in {self.path}: waves {format_list(self.waves)}; "
            f"outcomes {format_list(self.outcomes)}; {len(self.table_names)} tables>"
        )

    @validate_arguments
    def get_table(self, name: str) -> pd.DataFrame:
        """Read one of `tables/`, with the dtypes of the column reference.

        Parameters
        ----------
        name : str
            One of `table_names`.

        Returns
        -------
        pandas.DataFrame
            The CSV file's columns, for all waves. Numbers are exact, and NaN where the file has a
            blank. Text is as it was before the file escaped it, and "" where it is blank.

        Examples
        --------
        >>> import stagewise as sw
        >>> sw.load_results("results").get_table("drivers")["wave"].iloc[0]  # doctest: +SKIP
        '2019'
        """
        if str(name) in TABLES and name not in self.table_names:
            raise InputError(f"{self.path} lacks {get_table_file(name)}. Run the study again.")
        path = self._resolve_file(get_table_file(_match_name(name, self.table_names, "table")))
        try:
            return read_csv(path, TABLES[name])
        except (OSError, ValueError) as error:
            raise InputError(
                f"{path} cannot be read ({error}). Delete it, and run the study again."
            ) from error

    @validate_arguments
    def get_model(self, wave: str | int | None = None, outcome: str | None = None) -> StagedTree:
        """Read the model of one wave and outcome.

        Its `predict_proba` and `score` accept the table of `get_respondents`. Like the run, they
        replace a rare level by the level that it was pooled with, and a missing indicator by
        "No data". `score` leaves out the rows that the run would not model: those without the
        outcome and, under ``missing: drop``, incomplete ones. `save` does not keep this recoding.

        Parameters
        ----------
        wave : str or int, optional
            One of `waves`. By default, the latest that asks `outcome`.
        outcome : str, optional
            One of `outcomes`. By default, the first.

        Returns
        -------
        StagedTree

        Examples
        --------
        >>> import stagewise as sw
        >>> results = sw.load_results("results")  # doctest: +SKIP
        >>> model = results.get_model(2020, "recommend")  # doctest: +SKIP
        >>> model.predict_proba(results.get_respondents(2020), "recommend").shape  # doctest: +SKIP
        (1170, 3)
        """
        outcome = _match_name(outcome, self.outcomes, "outcome", default=self.outcomes[0])
        asked_waves = self._waves_by_outcome[outcome]
        wave = _match_name(wave, self.waves, "wave", default=asked_waves[-1])
        if wave not in asked_waves:
            raise InputError(
                f"Wave '{wave}' does not ask the outcome '{outcome}'. Name another `outcome`, or "
                f"one of the waves {format_list(asked_waves)}."
            )
        subdirectory = "" if outcome == self.outcomes[0] else outcome
        model = load(self._resolve_file(get_model_file(wave, subdirectory)))
        if not (self.path / get_respondents_file(wave)).exists():
            return model
        return RunModel._from_run(model, self._read_respondents(wave, columns=[]).attrs[outcome])

    @validate_arguments
    def get_respondents(self, wave: str | int | None = None) -> pd.DataFrame:
        """Read one wave's harmonized respondents. They are microdata, so do not pass them on.

        Parameters
        ----------
        wave : str or int, optional
            One of `waves`. By default, the latest.

        Returns
        -------
        pandas.DataFrame
            The survey file's rows that pass the filters and have a positive weight, in the file's
            order. Each variable and outcome is a categorical, with NaN for a missing value and no
            level pooled. These columns follow, with "_" appended to a name that is already in use:

            ``source_row``
                The row's number in the survey file, from 1, as in error messages. In delimited
                text or a workbook it is the row that a spreadsheet shows, so titles, headers and
                blank rows count. In SPSS, Stata, SAS and Parquet it is the case number.
            ``weight``
                The weight after raking and scaling to population. Multiplied by ``count``, it
                gives the published shares and measures of every question but an outcome.
            ``weight_OUTCOME``
                The same for each outcome's tables and model, and 0 without an answer to it.
                Otherwise it differs from ``weight`` only by scaling to population, which is done
                among those who answer.
            ``count``
                The number of respondents that the row represents.
            ``cluster``, ``stratum``
                Integer codes of the sampling units, if the survey has them.
            ``region``, ``country``
                The joined NUTS codes, if the survey has regions.
            ``modelled``
                False for a row that ``missing: drop`` excludes from the models.
            ``VARIABLE_points``
                The point on the scale, for each variable with `measures`.
            ``SET: CHOICE``
                For each choice of a multiple-response set: 1, 0, or NaN for no answer.

        Examples
        --------
        >>> import pandas as pd
        >>> import stagewise as sw
        >>> respondents = sw.load_results("results").get_respondents("2021")  # doctest: +SKIP
        >>> raw = pd.read_csv("2021.csv", skip_blank_lines=False)  # doctest: +SKIP
        >>> raw.index += 2  # the header is row 1  # doctest: +SKIP
        >>> respondents.join(raw["status"], on="source_row")["status"].iloc[0]  # doctest: +SKIP
        'Complete'
        """
        table = self._read_respondents(_match_name(wave, self.waves, "wave", self.waves[-1]))
        table.attrs.clear()
        return table

    def _read_respondents(self, wave: str, columns: list[str] | None = None) -> pd.DataFrame:
        path = self._resolve_file(get_respondents_file(wave))
        try:
            return pd.read_parquet(path, columns=columns)
        except FileNotFoundError as error:
            raise InputError(
                f"{self.path} has no respondents of wave '{wave}': an earlier version of Stagewise "
                "wrote it, or `work/` was deleted. Run the study again."
            ) from error
        except (OSError, ValueError) as error:
            raise InputError(
                f"{path} cannot be read ({error}). Delete it, and run the study again."
            ) from error

    def _resolve_file(self, name: str) -> Path:
        """Return the path of the published file `name`, unless a later run has replaced it."""
        if self._read_publication_time() != self._publication_time:
            raise InputError(
                f"A later run has replaced the results in {self.path}. Call `load_results` again."
            )
        return self.path / name

    def _read_publication_time(self) -> int:
        """Return the modification time of a table that every run publishes, in nanoseconds."""
        try:
            if (self.path / PUBLISHING_MARKER).exists():
                raise InputError(
                    f"A run has not finished replacing the results in {self.path}. Wait for it, "
                    "or run the study again if it was interrupted."
                )
            return (self.path / get_table_file("sample")).stat().st_mtime_ns
        except OSError as error:
            raise InputError(
                f"{self.path} holds no finished run ({error.strerror}: {get_table_file('sample')})."
                " Name the directory that `stagewise run` wrote its results to, or run the study."
            ) from error


@validate_arguments
def load_results(path: str | Path) -> Results:
    """Open the last finished run in an output directory.

    A later run that failed or is still running has no effect, and the directory may have been moved
    or copied. Nothing is unpickled.

    Parameters
    ----------
    path : str or pathlib.Path
        The directory that `stagewise run` wrote its results to.

    Returns
    -------
    Results

    Raises
    ------
    InputError
        If `path` holds no finished run.

    Examples
    --------
    >>> import stagewise as sw
    >>> results = sw.load_results("results")  # doctest: +SKIP
    >>> results.get_model().variables[-1]  # doctest: +SKIP
    'overall'
    """
    return Results(path)


def _match_name(value: object, names: Collection[str], noun: str, default: str = "") -> str:
    """Return the item of `names` that is `value` as text, or `default` if `value` is None."""
    name = default if value is None else str(value)
    if name not in names:
        raise InputError(
            f"This run has no {noun} '{value}'. {format_suggestion(name, names, f'{noun}s')}"
        )
    return name
