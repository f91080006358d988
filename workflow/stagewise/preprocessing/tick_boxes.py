"""Multiple-response sets with a column per choice: which values mean that a box is ticked."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from stagewise.arrays import BoolArray
from stagewise.errors import ErrorCollector, InputError
from stagewise.messages import format_list
from stagewise.preprocessing.answer_column import AnswerColumn
from stagewise.readers.nonresponse import is_nonresponse, is_reserved_number
from stagewise.readers.numbers import MISSING_VALUE_PATTERN
from stagewise.readers.spelling import casefold_label

_YES = re.compile(r"1|y|yes|true|wahr|vrai|ja|oui|s[iíì]|checked|ticked|selected|mentioned|quoted")
_NO = re.compile(
    r"0|n|no|false|falsch|faux|nein|non|nicht (genannt|gewählt)|no to:? .+"
    r"|(not |un)(checked|ticked|selected|mentioned|quoted|chosen)"
)
# Beside an explicit "no", a higher code such as 9 may mean no answer.
_MAX_PLAIN_CODE = 6
_CONSEQUENCE = "counted as an answer to a tick box"


def decode_tick_boxes(
    boxes: Sequence[AnswerColumn], ticked: Sequence[str], errors: ErrorCollector
) -> None:
    """Replace the values of one set's `boxes` by 1, 0 or missing. `ticked` is the study's key.

    A column whose values are ambiguous adds to `errors`, and becomes all 0.
    """
    if ticked and boxes and all((box.values.match_entries(ticked) < 0).all() for box in boxes):
        location = f"{boxes[0].table.path}, column {boxes[0].column.name}"
        with errors:
            boxes[0].values.require_entries(ticked, location, f"Correct `{boxes[0].block}.ticked`.")
    masks, messages = [], ErrorCollector()
    for box in boxes:
        is_ticked = np.zeros(len(box.values.keys), bool)
        with messages:
            is_ticked = _match_ticked(box, ticked) if ticked else _detect_ticked(box, boxes)
        masks.append(is_ticked)
    # The columns of a set share their coding, so one fix usually corrects all.
    errors += messages[:1]
    unticked = [_get_present_mask(b) & ~mask for b, mask in zip(boxes, masks, strict=True)]
    for box, is_ticked, is_unticked in zip(boxes, masks, unticked, strict=True):
        # Beside columns with an explicit "no", an empty column was not asked.
        is_explicit = is_unticked.any() if is_ticked.any() else any(map(np.any, unticked))
        _assign_codes(box, is_ticked, is_unticked | (_get_blank_mask(box) & (not is_explicit)))


def _match_ticked(box: AnswerColumn, ticked: Sequence[str]) -> BoolArray:
    is_ticked = (box.values.match_entries(ticked) >= 0) & _get_present_mask(box)
    is_exempt = is_ticked | _get_blank_mask(box)
    box.check_reserved_codes(box.values.numbers, _CONSEQUENCE, is_exempt)
    return is_ticked


def _detect_ticked(box: AnswerColumn, siblings: Sequence[AnswerColumn]) -> BoolArray:
    """Return the values that mean "yes": the known words, or else the only one that is no "no"."""
    values, is_present = box.values, _get_present_mask(box)
    is_yes, is_no = _classify_values(box)
    is_other = is_present & ~is_yes & ~is_no
    others = values.labels.fillna(values.keys)[is_other].map(casefold_label).unique()
    is_ambiguous = bool(len(others) + is_yes.any() > 1)
    if len(others) == 1 and not values.is_recoded[is_other].any():
        number = values.numbers[is_other][0]
        is_code = number < 0 or (number > 9 and is_reserved_number(number))
        # "Don't know" or blank is a choice like any other, but "Don't know" or "No" is not.
        may_be_missing = is_nonresponse(others[0]) or number > _MAX_PLAIN_CODE
        is_ambiguous |= bool(is_code or (is_no.any() and may_be_missing))
    if is_no.any() and not (is_yes | is_other).any() and _get_blank_mask(box).any():
        # Unless other columns have a "no" too, this may be the label of the choice "No".
        is_ambiguous = not any(_classify_values(s)[1].any() for s in siblings if s is not box)
    if is_ambiguous:
        examples = format_list(map(values.format_value, values.sort_indices(*is_present.nonzero())))
        raise InputError(
            f"{box.table.path}, column {box.column.name}: it is unclear what a ticked box is among "
            f"{examples}. Under {box.block}, add `ticked: [VALUE]`, and `missing: [VALUE]` for no "
            "answer. If each column holds the code of one mention, add `choices: {CODE: LABEL}`."
        )
    return is_yes | is_other


def _classify_values(box: AnswerColumn) -> tuple[BoolArray, BoolArray]:
    """Return the masks of the known words for "yes" and for "no". A label overrides its code."""
    values, is_present = box.values, _get_present_mask(box)
    names = values.labels.fillna(values.keys).map(casefold_label)
    is_yes, is_no = (np.array([bool(p.fullmatch(n)) for n in names], bool) for p in (_YES, _NO))
    is_no |= (values.keys == "0").to_numpy() & ~is_yes
    return is_yes & is_present, is_no & is_present


def _get_blank_mask(box: AnswerColumn) -> BoolArray:
    """Return the values that are an empty cell, or a marker such as `NA` in its place."""
    values = box.values
    is_blank = values.keys.str.fullmatch(f"|{MISSING_VALUE_PATTERN}", case=False).to_numpy(bool)
    is_declared = values.texts.isin(list(filter(None, box.column.declared_missing))).to_numpy()
    return np.asarray(is_blank & ~is_declared & ~values.is_configured_missing)


def _get_present_mask(box: AnswerColumn) -> BoolArray:
    return ~box.values.is_missing & ~_get_blank_mask(box)


def _assign_codes(box: AnswerColumn, is_ticked: BoolArray, is_unticked: BoolArray) -> None:
    """Recode the values of `box` to those of `TICK_BOX_LEVELS`."""
    keys = box.values.keys.replace("", "(blank)")
    box.level_values = [sorted(set(keys[mask])) for mask in (is_unticked, is_ticked)]
    codes = pd.Series(np.select([is_ticked, is_unticked], ["1", "0"], ""), dtype="str")
    box.values = replace(
        box.values,
        texts=codes,
        keys=codes,
        value_labels={},
        is_configured_missing=~(is_ticked | is_unticked),
        is_implicit_missing=np.zeros(len(codes), bool),
    )
