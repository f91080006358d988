"""A scenario's conditions in words, each with today's share beside the one that it assumes.

Today's shares come from the table `waves`, which lacks the rare levels, so those get none.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

from stagewise.i18n import _
from stagewise.report.data import ReportData
from stagewise.report.formatting import (
    format_group_share,
    format_group_size,
    format_labelled,
    format_percent,
    format_significant,
    join_words,
    quote,
)
from stagewise.report.levels import is_missing_level, translate_level


def describe_conditions(data: ReportData, scenario: str) -> list[str]:
    """Return a line for each variable of `scenario`, which starts with its label."""
    spec = data.study.scenarios[scenario]
    lines = [
        format_labelled(
            data.labels.get_label(variable),
            "; ".join(filter(None, _VariableConditions(data, scenario, variable).describe())),
        )
        for variable in dict.fromkeys(x for names in spec.list_variables().values() for x in names)
    ]
    size = data.tables.get_latest("scenarios", scenario=scenario).iloc[0]["size"]
    if len(spec.given) > 1 and not math.isnan(size):
        text = _(
            "All of these together: {share} of {respondents} today",
            share=format_group_size(size),
            respondents=data.labels.respondents,
        )
        lines.insert(len(spec.given), text)
    return lines


class _VariableConditions:
    """What `scenario` says about `variable`. Every level is translated on entry."""

    def __init__(self, data: ReportData, scenario: str, variable: str) -> None:
        self._spec, self._variable = data.study.scenarios[scenario], variable
        today = data.tables.get_latest("waves", variable=variable).dropna(subset="share")
        self._today: dict[str, float] = dict(zip(today["level"], today["share"], strict=True))
        self._missing_share = today["missing"].max()
        self._levels = data.tables.variables.get(variable, [])
        self._rows = data.tables.get_latest("scenarios", scenario=scenario, variable=variable)

    def describe(self) -> Iterator[str]:
        spec, variable = self._spec, self._variable
        if variable in spec.given:
            level = translate_level(spec.given[variable])
            # Translators: This follows a question's label and a colon.
            yield _("only {level}", level=self._describe_today(level))
        elif variable in spec.shares:
            shares = self._complete_levels(spec.shares[variable])
            yield join_words(
                self._describe_shift(level, _format_assumed_share(share))
                for level, share in shares.items()
            )
        elif variable in spec.likelihood:
            yield from _explain_likelihood(self._complete_levels(spec.likelihood[variable]))
            yield self._describe_reweighted_shares()
        elif variable in spec.set_levels:
            level = translate_level(spec.set_levels[variable])
            yield self._describe_shift(level, format_group_share(1))
        else:
            yield from self._describe_improvement()

    def _complete_levels(self, values: Mapping[str, float]) -> dict[str, float]:
        """Return the study file's `values` in the levels' order. An omitted level has 0."""
        stated = {translate_level(level): value for level, value in values.items()}
        return dict.fromkeys(self._today, 0.0) | stated

    def _describe_today(self, level: str) -> str:
        share = self._missing_share if is_missing_level(level) else self._today.get(level, math.nan)
        if math.isnan(share):
            return quote(level)
        return _("{level} ({share} today)", level=quote(level), share=format_percent(share))

    def _describe_all_today(self) -> str:
        return join_words(map(self._describe_today, self._today))

    def _describe_shift(self, level: str, assumed_share: str) -> str:
        if level not in self._today:
            return _("{level} at {share}", level=quote(level), share=assumed_share)
        return _(
            "{level} from {today} today to {share}",
            level=quote(level),
            today=format_percent(self._today[level]),
            share=assumed_share,
        )

    def _describe_reweighted_shares(self) -> str:
        """Give the shares that a likelihood results in, or only today's if those are withheld."""
        reweighted = self._rows.set_index("level")["reweighted_share"].dropna()
        if reweighted.empty:
            return self._describe_all_today()
        # The table `scenarios` has the model's names of the levels.
        shares = {row["level"]: reweighted.get(row["model_level"]) for row in self._levels}
        shifts = join_words(
            self._describe_shift(level, format_group_share(share))
            for level, share in shares.items()
            if share is not None
        )
        return _describe_consequence(shifts)

    def _describe_improvement(self) -> Iterator[str]:
        """One step higher, the top level also has those of the level below it."""
        top_rows = [row for row in self._levels if row["level"] in self._today][-2:]
        # Translators: This follows a question's label and a colon.
        yield _("everyone rates it one step higher")
        # A step moves rare levels with their host, and `waves` does not have their shares.
        if any(row["model_level"] != row["level"] for row in top_rows):
            yield self._describe_all_today()
        elif top_rows:
            share = format_group_share(sum(self._today[row["level"]] for row in top_rows))
            shift = self._describe_shift(top_rows[-1]["level"], _("about {number}", number=share))
            yield _describe_consequence(shift)


def _describe_consequence(shifts: str) -> str:
    # Translators: {shifts} is a list such as: “Good” from 27% today to 40%.
    return _("the scenario takes {shifts}", shifts=shifts)


def _format_assumed_share(share: float) -> str:
    """Format a share from the study file, with a decimal only if it has one."""
    return format_percent(share, 0 if math.isclose(share, round(share, 2)) else 1)


def _explain_likelihood(weights: Mapping[str, float]) -> Iterator[str]:
    """Compare each of `weights` with the smallest positive one, since only their ratios matter."""
    levels_by_weight = defaultdict(list)
    for level, weight in weights.items():
        levels_by_weight[weight].append(quote(level))
    names = {weight: join_words(levels, "or") for weight, levels in levels_by_weight.items()}
    positive_weights = sorted(filter(None, names))
    for weight in positive_weights[1:]:
        # Translators: This follows a question's label and a colon.
        yield _(
            "people in the group {levels} are counted {factor} times as heavily as those in the "
            "group {other_levels}",
            levels=names[weight],
            factor=format_significant(weight / positive_weights[0], 3),
            other_levels=names[positive_weights[0]],
        )
    if 0 in names:
        # Translators: This follows a question's label and a colon.
        yield _("people in the group {levels} are left out", levels=names[0])
