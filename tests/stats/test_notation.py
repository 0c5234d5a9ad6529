import pytest

from goldlist.stats.notation import limit, percent


def test_only_none_and_all_round_to_the_ends():
    assert [percent(s) for s in (0, 0.0002, 0.726, 0.9998, 1)] == ["0%", "0.1%", "73%", "99.9%", "100%"]


@pytest.mark.parametrize(
    ("share", "mark", "shown"),
    [
        (0.696, 0.7, "69.6% 70%"),
        (0.69996, 0.7, "69.996% 70%"),
        (0.1 * 7, 0.7, "70% 70%"),
        (0.052, 0.05, "5.2% 5%"),
        (0.7249, 0.724, "72.5% 72.4%"),
        (0.42, 0.725, "42% 72.5%"),
    ],
)
def test_a_share_stays_on_its_side_of_a_limit(share, mark, shown):
    assert f"{percent(share, mark)} {limit(mark)}" == shown
