"""Statistical disclosure control: the one step between the analyst's tables and shareable ones.

The estimators already suppress groups under the minimum base (primary suppression). This package
adds protection against differencing, the removal of rare levels' names, and rounding. `pipeline`
and `answers` have the entry points, and `docs/disclosure.md` the guarantees and their limits.
"""
