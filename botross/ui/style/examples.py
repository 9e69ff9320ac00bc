"""The photos and styles that the Style tab offers with one click."""

import html
from importlib.util import find_spec
from pathlib import Path

import gradio as gr
from PIL import ImageOps

from botross.core.images import data_url, load_image
from botross.data.examples import Example, list_examples
from botross.data.fetch import data_folder
from botross.ui.shared.theme import asset

THUMBNAIL = (144, 108)

_FETCHED_STYLES = (
    ("styles/starry_night_google.jpg", "The Starry Night", "Vincent van Gogh", "public domain"),
    ("styles/the_scream.jpg", "The Scream", "Edvard Munch", "public domain"),
    ("styles/shipwreck.jpg", "The Shipwreck", "J. M. W. Turner", "public domain"),
    ("paintings/painting37.png", "Autumn Fantasy", "Bob Ross", "under copyright"),
    ("paintings/painting31.png", "Mystic Mountain", "Bob Ross", "under copyright"),
    ("paintings/painting202.png", "Northern Lights", "Bob Ross", "under copyright"),
)
_FETCHED_PHOTOS = (
    ("photos/tubingen.jpg", "Tübingen", "jcjohnson/neural-style", "an example input"),
    ("photos/golden_gate.jpg", "The Golden Gate", "jcjohnson/neural-style", "an example input"),
)


def sample_photos() -> list[Example]:
    """The two that scikit-learn ships, found without the seconds that importing it takes."""
    package = find_spec("sklearn")
    assert package
    assert package.origin
    folder = Path(package.origin).parent / "datasets" / "images"
    titles = {"china.jpg": "China", "flower.jpg": "Flower"}
    return [Example(folder / name, title, "danielbuechele", "CC BY 2.0") for name, title in titles.items()]


def offered_photos() -> list[Example]:
    return sample_photos() + _fetched(_FETCHED_PHOTOS) + list_examples("photos")


def offered_styles() -> list[Example]:
    """The famous paintings first, once they are fetched."""
    return _fetched(_FETCHED_STYLES) + list_examples("styles")


def example_strip(label: str, examples: list[Example]) -> gr.HTML:
    """A row of thumbnails. Its `select` event carries the index of the one that was pressed."""
    buttons = []
    for example in examples:
        thumbnail = ImageOps.fit(load_image(example.path, max_side=2 * max(THUMBNAIL)), THUMBNAIL)
        credit = html.escape(f"{example.title}: {example.author}, {example.licence}")
        image = f'<img src="{data_url(thumbnail)}" alt="{html.escape(example.title)}">'
        buttons.append(f'<button type="button" title="{credit}">{image}</button>')
    return gr.HTML(
        f'<p>{label}</p><div role="group" aria-label="{label}">{"".join(buttons)}</div>',
        js_on_load=asset("style/strip.js"),
        apply_default_css=False,
        elem_classes="style-strip",
    )


def _fetched(rows: tuple[tuple[str, str, str, str], ...]) -> list[Example]:
    return [Example(data_folder() / name, *credit) for name, *credit in rows if (data_folder() / name).is_file()]
