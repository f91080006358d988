"""Operations on the structure of NUTS codes: ancestors, equivalent codes and levels."""

from collections.abc import Collection, Iterable
from functools import cache


def get_ancestors(code: str) -> list[str]:
    """Return `code` itself, its parent, and so on up to its country."""
    return [code[:length] for length in range(len(code), 1, -1)]


def get_canonical_code(code: str) -> str:
    """Return the shortest code for the same area. An only child appends a 0: CY, CY0, CY00."""
    return code[:2] + code[2:].rstrip("0")


@cache
def get_equivalent_codes(code: str) -> tuple[str, ...]:
    """Return `code`, followed by the codes for the same area at the other levels."""
    canonical = get_canonical_code(code)
    padded = [canonical.ljust(length, "0") for length in range(len(canonical), 6)]
    return tuple(dict.fromkeys([code, *padded]))


def coarsen_codes(codes: Iterable[str], reference: Collection[str]) -> dict[str, str]:
    """Map each of `codes` to its ancestor among the leaves of the hierarchy in `reference`.

    A code without one is truncated to the finest level that `reference` has in its country.
    """
    leaves = set(reference) - {parent for code in reference for parent in get_ancestors(code)[1:]}
    max_lengths = {code[:2]: len(code) for code in sorted(reference, key=len)}
    return {
        code: next(
            (ancestor for ancestor in get_ancestors(code) if ancestor in leaves),
            code[: max_lengths.get(code[:2])],
        )
        for code in codes
    }
