import pytest
import torch
import torchvision
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from botross.core.backbones import imagenet_normalise
from botross.core.vgg import MIN_SIDE, gram, load_vgg, resize_to_area
from botross.core.vgg_weights import vgg_weights


def test_features_are_torchvisions():
    reference = torchvision.models.vgg.make_layers(torchvision.models.vgg.cfgs["D"])
    torch.nn.ModuleDict({"features": reference}).load_state_dict(vgg_weights())
    pixels = torch.rand(1, 3, 32, 48, generator=torch.Generator().manual_seed(0))
    features = load_vgg()(pixels, ["relu1_1", "relu4_2", "relu5_3"])
    for name, end in [("relu1_1", 2), ("relu4_2", 21), ("relu5_3", 30)]:
        torch.testing.assert_close(features[name], reference[:end](imagenet_normalise(pixels)), atol=1e-3, rtol=1e-4)


def test_an_unknown_layer_is_named():
    with pytest.raises(KeyError, match="relu9_9"):
        load_vgg()(torch.zeros(1, 3, 32, 32), ["relu1_1", "relu9_9"])


def test_gram_of_two_channels_worked_by_hand():
    features = torch.tensor([[[[1.0, 2.0, 3.0]], [[0.0, 1.0, -1.0]]]])
    torch.testing.assert_close(gram(features), torch.tensor([[[14.0, -1.0], [-1.0, 2.0]]]) / 3)


@given(st.integers(0, 2**32), st.integers(1, 4))
def test_gram_ignores_layout_and_size(seed, repeats):
    generator = torch.Generator().manual_seed(seed)
    features = torch.rand(2, 5, 1, 12, generator=generator)
    shuffled = features[..., torch.randperm(12, generator=generator)].repeat(1, 1, repeats, 1)
    torch.testing.assert_close(gram(shuffled), gram(features))


@given(st.integers(1, 3000), st.integers(1, 300))
def test_any_shape_fits_the_network_and_the_area(width, height):
    resized = resize_to_area(Image.new("L", (width, height)), 64**2)
    assert min(resized.size) >= MIN_SIDE
    assert resized.width * resized.height == pytest.approx(64**2, rel=0.1)


def test_grams_gradient_is_autograds():
    generator = torch.Generator().manual_seed(0)
    features, weights = torch.rand(1, 4, 3, 5, generator=generator), torch.rand(4, 4, generator=generator)
    plain = torch.einsum("nchw,ndhw->ncd", features.requires_grad_(), features) / 15
    ours, expected = (torch.autograd.grad((matrix * weights).sum(), features) for matrix in (gram(features), plain))
    torch.testing.assert_close(ours, expected)
