"""The whole sample's measures and mentions, against the previous wave and the first."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from stagewise.analysis.statistics import Mention, Statistic
from stagewise.analysis.tracking.estimates import compare_with_earlier, tabulate_means
from stagewise.analysis.trends.history import Question, WaveHistory
from stagewise.analysis.trends.share_changes import find_notable_rows
from stagewise.schemas.table import Row
from stagewise.survey.means import estimate_means


def build_measures_table(
    history: WaveHistory, statistics: Iterable[Statistic], outcomes: Collection[str]
) -> pd.DataFrame:
    """Return a row for each of `statistics`.

    Holm's correction is over the questions that have the same measure. An outcome was chosen in
    advance, so its tests need none.
    """
    rows = []
    for statistic in statistics:
        name = statistic.variable
        from_first = compare_with_earlier(history.find_first(name), statistic)
        rows.append(
            _estimate_statistic(history, name, statistic)
            | {"answers": statistic.describe_answers(history.wave.variables[name])}
            | {f"{column}_from_first": value for column, value in from_first.items()}
            | {"first": from_first["previous"]}
        )
    table = pd.DataFrame(rows)
    families = [table["measure"], table["variable"].where(table["variable"].isin(outcomes), "")]
    for suffix in ("", "_from_first"):
        table[f"notable{suffix}"] = find_notable_rows(table[f"p_value{suffix}"], families)
    return table


def build_mentions_table(history: WaveHistory) -> pd.DataFrame:
    """Return a row for each choice. One that too few respondents mention has no figures."""
    wave, rows = history.wave, []
    for name, frame in wave.mentions.items():
        for choice in frame.columns:
            mention = Mention(name, choice)
            row = _estimate_statistic(history, mention, mention)
            if wave.design["count"] @ (frame[choice] == 1) < history.minimum_base:
                figures = [
                    "estimate",
                    "low",
                    "high",
                    "change",
                    "change_low",
                    "change_high",
                    "p_value",
                ]
                row |= dict.fromkeys(figures, np.nan) | {"hidden": True, "significant": False}
            rows.append(row)
    if (table := pd.DataFrame(rows)).empty:
        return table
    return table.assign(notable=find_notable_rows(table["p_value"], [table["question_set"]]))


def _estimate_statistic(
    history: WaveHistory, question: Question, statistic: Statistic | Mention
) -> Row:
    sample = history.get_sample(question)
    scores = statistic.score_rows(sample.wave)
    means = estimate_means(scores, statistic.is_share, sample.weighting.design)
    (row,) = tabulate_means(means, history.minimum_base)
    return (
        statistic._asdict() | row | compare_with_earlier(history.find_previous(question), statistic)
    )
