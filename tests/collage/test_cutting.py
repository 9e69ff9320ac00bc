import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage
from sklearn.cluster import KMeans

from botross.collage.cutting import colour_clusters, cut_picture
from botross.collage.exploded import BACKGROUND, show_cut
from botross.collage.regions import all_regions, cluster, largest_regions
from botross.data.collection import Picture

cluster_maps = arrays(np.uint8, st.tuples(st.integers(1, 20), st.integers(1, 20)), elements=st.integers(0, 3))


def test_a_component_wraps_round_no_edge_and_crosses_no_corner():
    clusters = np.array([[1, 0, 0, 1], [1, 0, 0, 1], [0, 1, 0, 1]])
    assert largest_regions(clusters).tolist() == [[0, 1, 1, 2], [0, 1, 1, 2], [0, 0, 1, 2]]


@given(cluster_maps)
def test_the_largest_components_agree_with_scipy(clusters):
    regions = largest_regions(clusters)
    for number, value in enumerate(np.unique(clusters), 1):
        assert (clusters[regions == number] == value).all()
        assert ndimage.label(regions == number)[1] == 1
        assert (regions == number).sum() == np.bincount(ndimage.label(clusters == value)[0].ravel())[1:].max()


@given(cluster_maps, st.floats(0.001, 0.5))
def test_all_regions_is_a_partition_into_connected_regions_of_the_least_size(clusters, least):
    regions = all_regions(clusters, least)
    assert regions.all()
    for number in range(1, regions.max() + 1):
        assert ndimage.label(regions == number)[1] == 1
        assert (regions == number).sum() >= least * regions.size


def test_k_runs_from_five_to_nine(draw_scene):
    assert {colour_clusters(np.asarray(draw_scene(seed)), "medium") for seed in range(40)} == {5, 6, 7, 8, 9}


def test_sampled_k_means_is_nearly_as_tight_as_ten_restarts_on_every_pixel(draw_scene):
    pixels = np.asarray(draw_scene(0), float)
    clusters = cluster(pixels, 6)
    inertia = sum(((pixels[clusters == n] - pixels[clusters == n].mean(0)) ** 2).sum() for n in range(6))
    assert inertia < 1.03 * KMeans(6, n_init=10, random_state=0).fit(pixels.reshape(-1, 3)).inertia_


@pytest.mark.parametrize(("cut", "whole"), [("colours", False), ("shapes", True), ("figures", True)])
def test_only_colour_cutting_butchers_a_chequered_figure(cut, whole):
    rows, columns = np.indices((168, 224))
    figure = np.hypot(rows - 90, columns - 112) < 38
    pixels = np.full((168, 224, 3), (90, 160, 230), np.uint8)
    pixels[figure] = ((rows // 4 + columns // 4) % 2 * 255)[figure, None]
    regions = cut_picture(pixels, cut, "large")
    overlaps = [(figure & (regions == n)).sum() / (figure | (regions == n)).sum() for n in range(1, regions.max() + 1)]
    assert (max(overlaps) > 0.6) == whole


def test_the_exploded_view_shows_the_pieces_with_gaps_between(draw_scene):
    view = np.asarray(show_cut(Picture("scene", draw_scene(1)), (120, 90)))
    assert view.shape == (117, 156, 3)
    assert 0.5 < (view != BACKGROUND).any(2).mean() < 0.8
