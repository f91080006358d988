"""Placement of a scatter plot's labels, so that none covers a point or another label.

All lengths are in inches. A box is (left, bottom, right, top).
"""

from unicodedata import east_asian_width

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from stagewise.arrays import BoolArray, FloatArray
from stagewise.report import palette

_FONT_SIZE, _LINE_HEIGHT = 9, 0.15
_POINT_RADIUS, _LABEL_MARGIN = 0.075, 0.03
_GRID_STEP = 0.1
# A label further from its point than this gets a leader line.
_MAX_ADJACENT_DISTANCE = 0.09
# Costs, as the length of a leader line that is equally bad.
_OVERLAP_COST, _LABEL_CROSSING_COST, _POINT_CROSSING_COST, _AMBIGUITY_COST = 1000, 4, 0.7, 0.3
# The first pass is greedy, and each later one moves every label given all the others.
_PASS_COUNT = 3


def label_points(axes: Axes, points: FloatArray, labels: list[str], colours: list[str]) -> None:
    """Write `labels` beside `points`, which are in data coordinates. The limits must be final."""
    inches = axes.figure.dpi_scale_trans
    points = (axes.transData - inches).transform(points)
    to_data = inches + axes.transData.inverted()
    bounds = np.asarray(axes.bbox.transformed(inches.inverted()).extents)
    boxes = _place_boxes(points, np.array([_measure_label(label) for label in labels]), bounds)
    for point, box, label, colour in zip(points, boxes, labels, colours, strict=True):
        side = 0 if point[0] <= box[0] else 2 if point[0] >= box[2] else 1
        x, y = to_data.transform([np.linspace(box[0], box[2], 3)[side], box[1::2].mean()])
        alignment = ("left", "center", "right")[side]
        axes.text(x, y, label, size=_FONT_SIZE, color=colour, ha=alignment, va="center")
        end = np.clip(point, box[:2], box[2:])
        if np.linalg.norm(end - point) > _MAX_ADJACENT_DISTANCE:
            axes.plot(*to_data.transform([point, end]).T, color=palette.MUTED_TEXT, linewidth=0.5)


def _measure_label(label: str) -> tuple[float, float]:
    """Return the width and height in DejaVu Sans, the widest font that a viewer may substitute."""
    font, lines = FontProperties(family="DejaVu Sans", size=_FONT_SIZE), label.splitlines()
    widths = [
        text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]
        # The font has no East Asian glyphs, and their placeholder may be narrower.
        + 0.4 * _FONT_SIZE * sum(east_asian_width(character) in "WF" for character in line)
        for line in lines
    ]
    return max(widths) / 72, _LINE_HEIGHT * len(lines)


def _place_boxes(points: FloatArray, sizes: FloatArray, bounds: FloatArray) -> FloatArray:
    """Return a box for each of `points` within `bounds`, by coordinate descent on the costs."""
    markers = np.hstack([points - _POINT_RADIUS, points + _POINT_RADIUS])
    margin = _LABEL_MARGIN * np.array([-1, -1, 1, 1])
    crowding = (np.linalg.norm(points[:, None] - points, axis=2) < 0.8).sum(axis=1)
    boxes: dict[int, FloatArray] = {}
    for index in np.tile(np.argsort(-crowding, kind="stable"), _PASS_COUNT).tolist():
        boxes.pop(index, None)
        point, other_markers = points[index], np.delete(markers, index, axis=0)
        placed, starts = np.reshape(list(boxes.values()), (-1, 4)), points[list(boxes)]
        candidates = _list_candidates(point, sizes[index], bounds)
        ends = np.clip(point, candidates[:, :2], candidates[:, 2:])
        # A label that is level with its point is easier to match with it.
        costs = np.linalg.norm(ends - point, axis=1)
        costs += 0.2 * np.abs(candidates[:, 1::2].mean(axis=1) - point[1])
        costs += _OVERLAP_COST * _count_overlaps(candidates, np.vstack([markers, placed + margin]))
        costs += _AMBIGUITY_COST * _count_overlaps(candidates, other_markers + 2 * margin)
        crosses_point = _find_crossings(point, ends[:, None], other_markers - margin)
        costs += _POINT_CROSSING_COST * crosses_point.sum(axis=1)
        crosses_label = _find_crossings(point, ends[:, None], placed)
        placed_ends = np.clip(starts, placed[:, :2], placed[:, 2:])
        is_crossed = _find_crossings(starts, placed_ends, candidates[:, None])
        costs += _LABEL_CROSSING_COST * (crosses_label.sum(axis=1) + is_crossed.sum(axis=1))
        boxes[index] = candidates[np.argmin(costs)]
    return np.array([boxes[index] for index in range(len(points))])


def _list_candidates(point: FloatArray, size: FloatArray, bounds: FloatArray) -> FloatArray:
    """Return the boxes of `size` on a grid over `bounds`, aligned so that some adjoin `point`."""
    offset = _POINT_RADIUS + 0.005
    corners = []
    for axis in range(2):
        low, high = bounds[axis] + _LABEL_MARGIN, bounds[axis + 2] - size[axis]
        adjoining = point[axis] + np.array([offset, -size[axis] / 2, -size[axis] - offset])
        grid = np.arange(low, high, _GRID_STEP * (2 - axis))
        corners.append(np.clip(np.concatenate([adjoining, grid]), low, high))
    lower = np.stack(np.meshgrid(*corners), axis=-1).reshape(-1, 2)
    return np.hstack([lower, lower + size])


def _count_overlaps(boxes: FloatArray, obstacles: FloatArray) -> FloatArray:
    overlaps = (boxes[:, None, :2] < obstacles[:, 2:]) & (boxes[:, None, 2:] > obstacles[:, :2])
    return np.asarray((overlaps[..., 0] & overlaps[..., 1]).sum(axis=1))


def _find_crossings(starts: FloatArray, ends: FloatArray, boxes: FloatArray) -> BoolArray:
    """Return whether each segment passes through each box, by the slab method with broadcasting."""
    steps = np.where(ends == starts, 1e-9, ends - starts)
    first, second = (boxes[..., :2] - starts) / steps, (boxes[..., 2:] - starts) / steps
    near, far = np.minimum(first, second), np.maximum(first, second)
    entry, leave = np.maximum(near[..., 0], near[..., 1]), np.minimum(far[..., 0], far[..., 1])
    return np.asarray(np.maximum(entry, 0) < np.minimum(leave, 1))
