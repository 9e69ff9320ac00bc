import pytest
from PIL import Image
from sklearn.datasets import load_sample_image


@pytest.fixture(scope="session")
def photo():
    return Image.fromarray(load_sample_image("china.jpg")).resize((192, 96))


@pytest.fixture(scope="session")
def style():
    return Image.fromarray(load_sample_image("flower.jpg")).reduce(4)
