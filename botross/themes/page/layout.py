"""Laying pictures out on a grid so that neighbours look alike."""

import numpy as np
import scipy

from botross.themes.geometry import Floats, Indices, distances

DIMENSIONS = 30
ROUNDS = 12


def grid_layout(points: Floats) -> tuple[Indices, int]:
    """A cell of its own for each of (n, p) principal-component scores, counted along the rows; and the columns.

    Blur the grid, give each point the cell that now resembles it most, and repeat with less blur. Unlike t-SNE this
    hides no picture behind another and needs no least number of them.
    """
    columns = int(np.ceil(np.sqrt(len(points))))
    rows = -(-len(points) // columns)
    points = points[:, :DIMENSIONS]
    # Start from the first two components: columns along one, rows along the other.
    across = points[:, 0].argsort().argsort() // rows
    order = np.lexsort((points[:, min(1, points.shape[1] - 1)], across))
    cells = np.empty(len(points), np.intp)
    cells[order] = np.lexsort(np.divmod(np.arange(len(points)), columns))
    for blur in np.geomspace(max(columns / 5, 1), 0.8, ROUNDS):
        grid = np.zeros((rows * columns, points.shape[1] + 1))
        grid[cells] = np.c_[points, np.ones(len(points))]
        blurred = scipy.ndimage.gaussian_filter(grid.reshape(rows, columns, -1), (blur, blur, 0))
        blurred = blurred.reshape(grid.shape)[: len(points)]
        _, cells = scipy.optimize.linear_sum_assignment(distances(points, blurred[:, :-1] / blurred[:, -1:]) ** 2)
    return cells, columns
