"""Region names, including those of retired codes that the NUTS registry lacks."""

from collections.abc import Iterable, Mapping

from stagewise.geography.codes import get_canonical_code
from stagewise.geography.crosswalk import NutsCrosswalk
from stagewise.geography.names import find_candidates, get_inline_name
from stagewise.geography.registry import EDITIONS, get_region_name


def collect_region_names(codes: Mapping[str, str], labels: Mapping[str, str]) -> dict[str, str]:
    """Map codes that the registry lacks to their names in one input file.

    `codes` maps the file's region values to NUTS codes, and `labels` maps them to names.
    """
    names: dict[str, str] = {}
    for text, code in sorted(codes.items()):
        name = labels.get(text) or get_inline_name(text)
        if name and get_region_name(code) == code and not _is_ancestor_name(name, code):
            names.setdefault(code, name)
    return names


def resolve_region_names(
    codes: Iterable[str], file_names: Mapping[str, str], crosswalk: NutsCrosswalk
) -> dict[str, str]:
    """Map `codes` to names from the registry, else `file_names`, else a coterminous successor."""
    names = {}
    for code in sorted(codes):
        covers = crosswalk.get_covers(code)
        successors = (parts[0].code for parts in covers if len(parts) == 1 and parts[0].is_whole)
        inherited = (text for other in successors if (text := get_region_name(other)) != other)
        name = get_region_name(code)
        names[code] = name if name != code else file_names.get(code) or next(inherited, code)
    return names


def _is_ancestor_name(name: str, code: str) -> bool:
    """Detect a column of country names, which also has one value per region."""
    matches = set(map(get_canonical_code, find_candidates(name, EDITIONS[-1]).preferred))
    return any(code.startswith(match) and get_canonical_code(code) != match for match in matches)
