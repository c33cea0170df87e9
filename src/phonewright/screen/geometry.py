"""Points and boxes, in pixels of the screen as it is rotated now."""

from typing import NamedTuple

Point = tuple[int, int]


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return max(0, self.right - self.left)

    @property
    def height(self) -> int:
        return max(0, self.bottom - self.top)

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def centre(self) -> Point:
        return (self.left + self.right) // 2, (self.top + self.bottom) // 2

    def at(self, across: float, down: float) -> Point:
        """The point at these fractions of the width and height, never outside the box."""
        x = min(self.left + int(self.width * across), self.right - 1)
        y = min(self.top + int(self.height * down), self.bottom - 1)
        return x, y

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] < self.right and self.top <= point[1] < self.bottom

    def overlap(self, other: "Box") -> "Box":
        left, top, right, bottom = other
        return Box(max(self.left, left), max(self.top, top), min(self.right, right), min(self.bottom, bottom))

    def shares_row(self, other: "Box") -> bool:
        return self.overlap(other).height * 2 >= min(self.height, other.height) > 0

    def shares_column(self, other: "Box") -> bool:
        return self.overlap(other).width > 0
