"""The clustering and its statistics, against R's recorded answers and other libraries."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import pdist
from sklearn import metrics
from sklearn.cluster import AgglomerativeClustering, KMeans

from botross.themes.clustering.mixture import fit_mixture
from botross.themes.clustering.recommend import CRITERIA, recommend
from botross.themes.clustering.statistics import centre_statistics, pair_statistics
from botross.themes.clustering.sweep import Clustering, sweep
from botross.themes.geometry import distances, one_hot, pair_distances, principal_components
from botross.themes.page.layout import grid_layout

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())
# Few values, so that copies and ties are common.
coarse_vectors = arrays(float, st.tuples(st.integers(1, 14), st.integers(1, 16)), elements=st.integers(0, 3))


def blobs(count, axes, groups=6):
    random = np.random.default_rng(0)
    return random.normal(size=(groups, axes))[np.arange(count) % groups] + random.normal(size=(count, axes))


@pytest.mark.parametrize("case", REFERENCE["statistics"].values(), ids=REFERENCE["statistics"])
def test_statistics_match_fpc(case):
    points, labels = principal_components(np.array(case["points"])), np.array(case["labels"])
    found = centre_statistics(points, labels) | pair_statistics(distances(points, points), labels)
    assert len(found) == 14
    assert found == pytest.approx(case["expected"], rel=0, abs=1e-8)


@pytest.mark.parametrize("case", REFERENCE["mixtures"].values(), ids=REFERENCE["mixtures"])
def test_mixture_matches_mclust_from_the_same_start(case):
    points = np.array(case["points"])
    mixture = fit_mixture(points, one_hot(np.array(case["start"])), tolerance=1e-14)
    responsibilities, log_likelihood = mixture.expect(points)
    assert log_likelihood == pytest.approx(case["log_likelihood"], abs=1e-6)
    assert mixture.bic(log_likelihood, len(points)) == pytest.approx(case["bic"], abs=1e-6)
    assert responsibilities.argmax(1).tolist() == case["labels"]
    for name in ("weights", "means", "variances"):
        np.testing.assert_allclose(getattr(mixture, name), case[name], atol=1e-6)


@given(coarse_vectors)
def test_all_components_keep_every_distance(vectors):
    points = principal_components(vectors)
    assert points.shape[1] <= max(len(vectors) - 1, 1)
    np.testing.assert_allclose(pair_distances(points, rows=4), pdist(vectors), atol=1e-7)


@given(coarse_vectors, st.sampled_from([5, 100]))
def test_every_k_gives_that_many_clusters_and_a_finite_mixture(vectors, sample_size):
    ks = range(1, len(np.unique(vectors, axis=0)) + 1)
    for each in sweep(principal_components(vectors), ks, sample_size=sample_size):
        sizes = np.bincount(each.labels).tolist()
        assert sizes == sorted(sizes, reverse=True)
        if each.method == "mixture":
            assert len(sizes) <= each.k
            assert np.isfinite(each.statistics["bic"])
        else:
            assert len(sizes) == each.k


@pytest.mark.parametrize("k", [4, 6, 15])
def test_kmeans_and_complete_linkage_stand_up_to_scikit_learn(k):
    points = principal_components(blobs(150, 40))
    kmeans, hierarchical, _ = sweep(points, [k])
    assert kmeans.statistics["within.cluster.ss"] <= 1.01 * KMeans(k, n_init=10, random_state=0).fit(points).inertia_
    theirs = AgglomerativeClustering(k, linkage="complete").fit_predict(points)
    assert metrics.adjusted_rand_score(theirs, hierarchical.labels) == 1


def test_a_sample_estimates_the_statistics_of_the_whole():
    points = principal_components(blobs(900, 30))
    for whole, sampled in zip(sweep(points, [6]), sweep(points, [6], sample_size=300), strict=True):
        assert len(sampled.labels) == 900
        for name in ("within.cluster.ss", "average.within", "avg.silwidth"):
            assert sampled.statistics[name] == pytest.approx(whole.statistics[name], rel=0.1)


def test_the_seed_alone_decides_a_clustering():
    points = np.random.default_rng(0).normal(size=(80, 10))
    first, again, other = (list(sweep(points, ks, seed))[-3] for ks, seed in (([9], 1), ([5, 9], 1), ([9], 2)))
    assert first.labels.tolist() == again.labels.tolist() != other.labels.tolist()


def test_the_recommendation_says_when_the_criteria_disagree():
    def candidate(k, **changes):
        return Clustering("kmeans", k, np.zeros(1, int), dict.fromkeys(CRITERIA, 1 / k) | changes)

    assert "All five criteria agree" in recommend([candidate(3), candidate(2)]).why
    split = recommend([candidate(3, dunn=9), candidate(2)])
    assert split.clustering.k == 2
    assert "disagree: dunn prefers k-means with k = 3" in split.why


def test_leaving_out_a_few_pictures_does_not_flip_the_recommendation():
    random = np.random.default_rng(0)
    continuum = random.normal(size=(200, 30)) / np.arange(1, 31) ** 0.7  # like paintings, it has no true clusters
    samples = (continuum[random.permutation(200)[:190]] for _ in range(8))
    picks = [recommend(list(sweep(sample, [4, 6, 8]))).clustering for sample in samples]
    assert {(pick.method, pick.k) for pick in picks} == {("kmeans", 4)}


@given(coarse_vectors)
def test_the_map_fills_its_cells_in_order(vectors):
    cells, _ = grid_layout(principal_components(vectors))
    assert sorted(cells) == list(range(len(vectors)))


def test_neighbours_on_the_map_are_alike():
    points = principal_components(blobs(144, 20))
    cells, columns = grid_layout(points)
    groups = (cells.argsort() % 6).reshape(-1, columns)
    assert np.mean(groups[:, 1:] == groups[:, :-1]) > 0.7  # at random, 1 in 6
