"""Rectangles in layout units, which are points on a slide of the standard height, 7.5 inches."""

from collections.abc import Iterable
from typing import NamedTuple, Self


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @classmethod
    def from_edges(cls, left: float, top: float, right: float, bottom: float) -> Self:
        return cls(left, top, right - left, bottom - top)

    @classmethod
    def from_union(cls, boxes: Iterable[Box]) -> Self:
        lefts, tops, rights, bottoms = zip(
            *((box.left, box.top, box.right, box.bottom) for box in boxes), strict=True
        )
        return cls.from_edges(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> Box:
        return Box.from_edges(
            self.left + left, self.top + top, self.right - right, self.bottom - bottom
        )

    def split_columns(self, count: int, gap: float) -> list[Box]:
        step = (self.width + gap) / count
        return [self._replace(left=self.left + i * step, width=step - gap) for i in range(count)]
