import numpy as np
import pytest
import torch

from botross.core.brushes import BRUSH_IDS
from botross.data.split import TEST_SPLIT
from botross.train.evaluate.metrics import kernel_distance
from botross.train.labelling.evidence import NAMES, OUTLINES_FILE, gather_evidence, to_public

SIZE = (450, 337)


def allowed_at(evidence, x, y):
    return {name for name, allowed in zip(NAMES, evidence.allowed[:, y, x], strict=True) if allowed}


def test_no_outline_is_on_the_test_split_and_every_kind_is_known():
    rows = [line.split() for line in OUTLINES_FILE.read_text().splitlines() if not line.startswith("#")]
    assert not {row[0] for row in rows} & TEST_SPLIT
    assert {row[1] for row in rows} <= {*NAMES, "sun", "fence", "leave-out", "keep-box", "keep-oval"}


def test_public_labels_and_tags_narrow_what_a_pixel_may_be():
    public = np.full(SIZE[::-1], BRUSH_IDS["tree"], np.uint8)
    public[200:] = BRUSH_IDS["grass"]
    evidence = gather_evidence("unknown.png", SIZE, frozenset({"CONIFER", "WINTER"}), public)
    assert allowed_at(evidence, 50, 50) == {"pine", "woods", "trunk"}
    assert allowed_at(evidence, 50, 250) == {"grass", "snow"}


def test_an_outline_decides_and_a_frame_is_left_out():
    evidence = gather_evidence("painting21.png", SIZE, frozenset({"CABIN"}), None)
    assert allowed_at(evidence, 295, 220) == {"cabin"}
    assert "cabin" not in allowed_at(evidence, 225, 60)
    assert evidence.kept[168, 225] and not evidence.kept[20, 20]


def test_finer_brushes_go_back_to_their_public_class():
    names = np.array([[BRUSH_IDS[name] for name in ("pine", "cloud", "snow", "waterfall", "grass")]], np.uint8)
    assert to_public(names).tolist() == [[5, 3, 14, 61, 10]]


def test_the_kernel_distance_has_its_known_value_and_is_near_zero_for_like_sets():
    across, up = torch.eye(2)[[0, 0]], torch.eye(2)[[1, 1]]
    assert kernel_distance(across, up) == pytest.approx(100 * (8 + 8 - 2))
    vectors = torch.nn.functional.normalize(torch.randn(400, 16, generator=torch.Generator().manual_seed(0)))
    assert abs(kernel_distance(vectors[:200], vectors[200:])) < 1
