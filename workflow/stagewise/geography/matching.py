"""Matching of region codes or names, using the rest of their column to resolve ambiguity."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from stagewise.geography.abbreviations import resolve_abbreviations
from stagewise.geography.names import RegionCandidates, find_candidates, is_compass_name
from stagewise.geography.registry import EDITIONS
from stagewise.readers.nonresponse import is_nonresponse

# This many regions of one country and level resolve an ambiguous name, such as Limburg.
_MIN_PEER_COUNT = 3


class RegionMatches(NamedTuple):
    """`codes` maps each text to one code, to none, or to several if it is ambiguous.

    `note` tells the user how abbreviations were read, and is otherwise empty.
    """

    codes: dict[str, list[str]]
    note: str


def match_regions(
    texts: Iterable[str], edition: int | None = None, country: str | None = None
) -> RegionMatches:
    """Match each of a column's distinct `texts` in the country and level that most of them have.

    Names are those of `edition`, or else of the edition that matches the most. With `country`,
    only an explicit region code can match in another country.
    """
    editions = [min(max(edition, EDITIONS[0]), EDITIONS[-1])] if edition else EDITIONS[::-1]
    candidates = _find_all_candidates(list(texts), editions)
    abbreviations, note = resolve_abbreviations(candidates, editions[0], country)
    matcher = _RegionMatcher(candidates | abbreviations, country)
    return RegionMatches({text: matcher.select_codes(text) for text in candidates}, note)


def _find_all_candidates(texts: list[str], editions: Iterable[int]) -> dict[str, RegionCandidates]:
    by_edition = [{text: find_candidates(text, edition) for text in texts} for edition in editions]
    best = max(by_edition, key=lambda matches: sum(bool(c.codes) for c in matches.values()))
    candidates = {
        text: next((m[text] for m in (best, *by_edition) if m[text].codes), best[text])
        for text in texts
    }
    # FRA is the retired code of the overseas regions, but in a column of countries it is France.
    codes = {candidate.preferred[0] for candidate in candidates.values() if candidate.codes}
    if {code for code in codes if len(code) > 2} == {"FRA"}:
        france = RegionCandidates(["FR"], ["FR"])
        return {text: france if c.codes == ["FRA"] else c for text, c in candidates.items()}
    return candidates


class _RegionMatcher:
    """Selects among each text's candidates by the countries and levels of the whole column."""

    def __init__(self, candidates: Mapping[str, RegionCandidates], country: str | None) -> None:
        self.candidates, self.explicit_country = candidates, country
        # The codes of the texts that are unambiguous by themselves.
        self.anchors = {
            candidate.codes[0]
            for text, candidate in candidates.items()
            if len(candidate.codes) == 1 and not is_compass_name(text) and not is_nonresponse(text)
        }
        self.anchor_countries = {code[:2] for code in self.anchors}
        code_lists = [candidate.codes for candidate in candidates.values()]
        single_codes = {codes[0] for codes in code_lists if len(codes) == 1}
        self.peer_counts = Counter(map(_get_country_and_level, single_codes))
        self.candidate_levels = Counter(
            key for codes in code_lists for key in set(map(_get_country_and_level, codes))
        )
        self.main_country = country or self._find_main_country()

    def select_codes(self, text: str) -> list[str]:
        codes, preferred, is_code = self.candidates[text]
        if self.explicit_country and not (is_code and len(codes[0]) > 2):
            codes = [code for code in codes if code[:2] == self.explicit_country]
        elif is_compass_name(text) or is_nonresponse(text):
            codes = list(filter(self._has_support, codes))
        # A table that has `Prov. Luxembourg (BE)` means the country by `Luxembourg`.
        codes = [code for code in codes if code not in self.anchors] or codes
        if len(codes) > 1 and any(len(code) == 2 for code in codes):
            return self._select_country_or_region(codes)
        if domestic := [code for code in codes if code[:2] == self.main_country]:
            counts = {c: self.candidate_levels[_get_country_and_level(c)] for c in domestic}
            codes = [code for code in domestic if counts[code] == max(counts.values())]
        else:
            with_peers = list(filter(self._count_peers, codes))
            if len(with_peers) == 1 and self._count_peers(with_peers[0]) >= _MIN_PEER_COUNT:
                return with_peers
        if len({code[:2] for code in codes}) == 1:
            return [code for code in codes if code in preferred] or codes
        return codes

    def _find_main_country(self) -> str | None:
        """Return the only country in which most of the texts are regions."""
        counts = Counter(
            country
            for candidate in self.candidates.values()
            for country in {code[:2] for code in candidate.codes if len(code) > 2}
        )
        word_count = sum(
            bool(re.search(r"[^\W\d]", text)) and not is_nonresponse(text)
            for text in self.candidates
        )
        (country, count), (_, second_count), *_ = [*counts.most_common(2), ("", 0), ("", 0)]
        return country if count > max(second_count, word_count / 2, 1) else None

    def _has_support(self, code: str) -> bool:
        """Return whether the column supports `code` for a compass name or a nonresponse label.

        `West` is Irish only among Irish regions. Among Austrian regions, `DK` is not Denmark.
        """
        if len(code) > 2:
            return code[:2] == self.main_country or any(
                anchor[:2] == code[:2] and len(anchor) > 2 for anchor in self.anchors
            )
        is_one_country = len(self.anchor_countries) == 1 and max(map(len, self.anchors)) > 2
        has_compass_names = sum(map(is_compass_name, self.candidates)) > 1 and not self.anchors
        return code in self.anchor_countries or not (is_one_country or has_compass_names)

    def _select_country_or_region(self, codes: list[str]) -> list[str]:
        """Resolve a name such as Luxembourg: a province among provinces of a single country."""
        countries = [code for code in codes if len(code) == 2]
        regions = [code for code in codes if len(code) > 2 and self._has_level(code)]
        has_other_countries = self.anchor_countries - {code[:2] for code in regions}
        return regions if regions and not has_other_countries else sorted(countries + regions)

    def _has_level(self, code: str) -> bool:
        """Return whether another text matches the country and level of `code`."""
        is_shared = self.candidate_levels[_get_country_and_level(code)] > 1
        return bool(self._count_peers(code)) or (code[:2] == self.main_country and is_shared)

    def _count_peers(self, code: str) -> int:
        return self.peer_counts[_get_country_and_level(code)]


def _get_country_and_level(code: str) -> tuple[str, int]:
    return code[:2], len(code)
