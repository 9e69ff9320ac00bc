"""All the raters here are simulated: each has a hidden direction in style space, and follows it with noise."""

import numpy as np
import pytest

from botross import BotRossError, rank_by_taste
from botross.cli.main import main
from botross.data.collection import Collection, Picture
from botross.themes.taste import held_out_hits, learn_scores, next_pair, pool_tastes, read_ratings, save_ratings

POINTS = np.random.default_rng(0).normal(size=(100, 8)) / 8**0.5
NAMED = Collection("Named", tuple(Picture(name, b"") for name in ("a.png", "=b.png", "c, é.png")))


def simulated_rater(direction, count, seed, noise=0.1):
    random = np.random.default_rng(seed)
    pairs = [tuple(random.choice(len(POINTS), 2, replace=False)) for _ in range(count)]
    return [(a, b) if (POINTS[a] - POINTS[b]) @ direction + random.normal(0, noise) > 0 else (b, a) for a, b in pairs]


def test_a_few_chosen_pairs_reveal_a_simulated_raters_taste():
    liking, choices, random = POINTS[:, 0] - POINTS[:, 3], [], np.random.default_rng(0)
    for _ in range(15):
        choices.append(tuple(sorted(next_pair(POINTS, choices, random), key=lambda index: -liking[index])))
    assert np.corrcoef(learn_scores(POINTS, choices), liking)[0, 1] > 0.8


def test_pooling_shows_which_simulated_raters_disagree_and_where():
    axis = np.eye(8)[0]
    raters = {"ann": axis, "ben": axis, "cy": -axis}
    pooled = pool_tastes(POINTS, {name: simulated_rater(way, 80, ord(name[0])) for name, way in raters.items()})
    assert all(rater.own_accuracy > 0.8 for rater in pooled.raters)
    assert pooled.raters[2].pooled_accuracy < 0.5 < pooled.accuracy < pooled.raters[0].pooled_accuracy
    assert pooled.agreements["ann", "cy"] < -0.8 < 0.8 < pooled.agreements["ann", "ben"]
    assert abs(POINTS[pooled.disagreement.argmax(), 0]) > np.quantile(abs(POINTS[:, 0]), 0.8)


def test_repeated_coin_flips_cannot_leak_into_held_out_accuracy():
    points = np.random.default_rng(1).normal(size=(120, 100))  # wide enough to learn every pair by heart
    assert held_out_hits(points, np.tile(np.arange(120).reshape(-1, 2), (3, 1))).mean() < 0.65


def test_saved_ratings_come_back(tmp_path):
    save_ratings(tmp_path / "r.csv", NAMED, [(1, 2), (0, 1)])
    assert "'=b.png" in (tmp_path / "r.csv").read_text()
    assert read_ratings(tmp_path / "r.csv", NAMED) == [(1, 2), (0, 1)]
    (tmp_path / "r.csv").write_text("My picks\r\nLoser;Winner\r\nc, e\u0301.png; =b.png\r\n;\r\n", "utf-8-sig")
    assert read_ratings(tmp_path / "r.csv", NAMED) == [(1, 2)]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("", "no rows"), ("a.png,z.png", "line 2: loser is 'z.png'"), ("a.png,a.png", "another picture")],
)
def test_bad_ratings_are_named(rows, cause, tmp_path):
    (tmp_path / "r.csv").write_text(f"winner,loser\n{rows}")
    with pytest.raises(BotRossError, match=cause):
        read_ratings(tmp_path / "r.csv", NAMED)


def test_the_command_pools_two_opposed_simulated_raters(small, tmp_path, capsys):
    pairs = "".join(f"painting{night}.png,painting{other}.png\n" for night in (0, 4) for other in (1, 2, 3, 5, 6, 7))
    (tmp_path / "owl.csv").write_text("winner,loser\n" + pairs * 2)
    (tmp_path / "lark.csv").write_text("loser,winner\n" + pairs)
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "taste",
                *(str(tmp_path / name) for name in ("owl.csv", "lark.csv", "small")),
                "-o",
                str(tmp_path / "o.csv"),
            ]
        )
    printed = capsys.readouterr().out
    assert "pooled model: 67%" in printed
    assert "lark.csv: 12 choices; own model 100%, pooled model 0%" in printed
    assert "lark.csv: -1.00" in printed
    assert {line[:13] for line in (tmp_path / "o.csv").read_text().splitlines()[1:3]} == {
        "painting0.png",
        "painting4.png",
    }
    ranking = rank_by_taste(tmp_path / "lark.csv", small)
    assert set(ranking.favourites[-2:]) == {"painting0.png", "painting4.png"}
    with pytest.raises(BotRossError, match="is also an input"):
        ranking.save(tmp_path / "lark.csv")
