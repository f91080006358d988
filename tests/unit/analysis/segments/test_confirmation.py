"""A group is a key finding only if held-out respondents confirm it."""

from support.analysis import build_confirmation


def test_only_planted_group_is_confirmed_and_only_in_its_direction(make_wave):
    _, confirmation = build_confirmation(make_wave, 1, effect=0.25)
    assert confirmation.confirm_group({"q0": ["0"]}, 1, 1)
    assert confirmation.confirm_group({"q0": ["1", "2"]}, 1, -1)
    assert not confirmation.confirm_group({"q0": ["0"]}, 1, -1)
    assert not confirmation.confirm_group({"q0": ["1"], "q1": ["0"]}, 1, 1)
