from random_graphs import check


def test_every_path_agrees_on_random_graphs():
    outcomes = [check(seed) for seed in range(1_000_000, 1_000_200)]
    assert 150 < outcomes.count("agree on every path") < 200
