import pytest
from pydantic import ValidationError

from goldlist.config.mix import MixSettings


@pytest.mark.parametrize(
    ("given", "shares"),
    [
        ({"log": 0.6, "synthetic": 0.4}, (0.6, 0.4, 0)),
        ({"log": 50, "synthetic": 50}, (50, 50, 0)),
        ({"synthetic": 100}, (0, 100, 0)),
        ({"log": 70, "synthetic": 20}, (70, 20, 10)),
        ({"expert": 0}, (60, 30, 0)),
        ({"log": 2, "synthetic": 1, "expert": 1}, (2, 1, 1)),
    ],
)
def test_shares_mean_what_was_written(given, shares):
    assert tuple(MixSettings(**given).model_dump().values()) == shares


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"log": 2, "synthetic": 1}, "set expert too"),
        ({"expert": 1}, "set log and synthetic too"),
        ({"log": float("inf")}, "finite"),
    ],
)
def test_shares_that_could_mean_several_things_are_refused(given, said):
    with pytest.raises(ValidationError, match=said):
        MixSettings(**given)
