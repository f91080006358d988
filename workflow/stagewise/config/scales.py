"""Rating scales: their points, the scores behind each measure, and their default levels.

A scale's points are its raw values, ordered from the worst to the best.
"""

import itertools
from collections.abc import Sequence

from stagewise.schemas.values import Measure

# The number of points in each box. It is negative for a box at the worst end.
BOX_SIZES = {Measure.TOP1: 1, Measure.TOP2: 2, Measure.TOP3: 3, Measure.BOTTOM2: -2}
NPS_POINT_COUNTS = (10, 11)
NPS_LEVELS = ("Detractors", "Passives", "Promoters")
# A longer scale is grouped into bands, since a model learns little from many thin levels.
_MAX_UNGROUPED_POINTS = 7
_BAND_COUNT = 5


def list_points(worst: int, best: int) -> tuple[int, ...]:
    step = 1 if worst < best else -1
    return tuple(range(worst, best + step, step))


def list_default_measures(point_count: int) -> tuple[Measure, ...]:
    if point_count > _MAX_UNGROUPED_POINTS:
        return (Measure.MEAN,)
    return (Measure.TOP2 if point_count > 3 else Measure.TOP1, Measure.MEAN)


def score_points(measure: Measure, points: Sequence[int]) -> list[float]:
    """Return the score of each of `points`. The measure is the mean score of the answers."""
    if measure == Measure.MEAN:
        return list(map(float, points))
    if measure == Measure.NPS:
        bands = zip((-100.0, 0.0, 100.0), split_nps_points(points), strict=True)
        return [score for score, band in bands for _ in band]
    box = select_box(measure, points)
    return [float(point in box) for point in points]


def split_nps_points(points: Sequence[int]) -> list[Sequence[int]]:
    """Return the points of the detractors, the passives and the promoters."""
    return [points[:-4], points[-4:-2], points[-2:]]


def select_box[Point](measure: Measure, points: Sequence[Point]) -> Sequence[Point]:
    size = BOX_SIZES[measure]
    return points[-size:] if size > 0 else points[:-size]


def build_default_levels(
    points: Sequence[int], headline: Measure | None
) -> dict[str, tuple[str, ...]]:
    """Group `points` into levels, worst first. The box of a `headline` measure is one level."""
    count, box_size = len(points), BOX_SIZES.get(headline, 0) if headline else 0
    bounds: Sequence[int]
    if count <= _MAX_UNGROUPED_POINTS and abs(box_size) <= 1:
        bounds = range(1, count)
    elif box_size > 0:
        bounds = (count - box_size + 1) // 2, count - box_size
    elif box_size < 0:
        bounds = -box_size, (count - box_size) // 2
    elif count in NPS_POINT_COUNTS:
        bounds = list(itertools.accumulate(map(len, split_nps_points(points))))
    else:
        bounds = [round(count * band / _BAND_COUNT) for band in range(1, _BAND_COUNT)]
    bands = [points[a:b] for a, b in itertools.pairwise(sorted({0, *bounds, count}))]
    names = NPS_LEVELS if headline == Measure.NPS else map(format_points, bands)
    return {name: tuple(map(str, band)) for name, band in zip(names, bands, strict=True)}


def format_points(points: Sequence[int]) -> str:
    """Name adjacent `points` as "3", "4 or 5" or "0 to 6"."""
    ends = dict.fromkeys([min(points), max(points)])
    return (" or " if len(points) == 2 else " to ").join(map(str, ends))
