"""The photos and styles that the Style tab offers with one click."""

import html
from importlib.util import find_spec
from pathlib import Path

import gradio as gr
from PIL import Image, ImageOps

from botross.core.images import data_url, load_image
from botross.data.examples import Example, examples_folder, list_examples
from botross.data.fetch import data_folder, fetch_file
from botross.ui.shared.studio import MAX_SHOWN_SIDE
from botross.ui.shared.theme import ASSETS, asset

THUMBNAIL = (144, 108)
ARRIVAL_PHOTO = ASSETS / "style" / "before.jpg"
ARRIVAL_STYLE = examples_folder() / "styles" / "autumn-pond.jpg"
ARRIVAL = ASSETS / "style" / "arrival.jpg"
"""The one painted in the style of the other beforehand, so that a visitor's arrival costs nothing."""

_FAMOUS_STYLES = (
    ("styles/starry_night_google.jpg", "The Starry Night", "Vincent van Gogh", "public domain"),
    ("styles/the_scream.jpg", "The Scream", "Edvard Munch", "public domain"),
    ("styles/shipwreck.jpg", "The Shipwreck", "J. M. W. Turner", "public domain"),
)
_FETCHED_STYLES = (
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
    own = Example(ARRIVAL_PHOTO, "A Bot Ross painting", "Bot Ross", "MIT")
    return [*sample_photos(), *_fetched(_FETCHED_PHOTOS), *list_examples("photos"), own]


def famous_styles() -> list[Example]:
    """They are offered before they are downloaded."""
    return [Example(data_folder() / name, *credit) for name, *credit in _FAMOUS_STYLES]


def offered_styles() -> list[Example]:
    return famous_styles() + _fetched(_FETCHED_STYLES) + list_examples("styles")


def open_example(example: Example) -> Image.Image:
    """Its picture, which is first downloaded if it belongs to the public data and is missing or damaged."""
    if example.path.is_relative_to(data_folder()):
        fetch_file(example.path.relative_to(data_folder()).as_posix())
    return load_image(example.path, max_side=MAX_SHOWN_SIDE)


def stand_in_tile(example: Example) -> Path:
    """One of our own pictures in a famous painting's style, to show until that painting is downloaded."""
    return ASSETS / "style" / "tiles" / f"{example.path.stem}.webp"


def example_strip(label: str, examples: list[Example]) -> gr.HTML:
    """A row of thumbnails. Its `select` event carries the index of the one that was pressed."""
    buttons = []
    for example in examples:
        source, caption = example.path, ""
        if not source.is_file():
            source, caption = (
                stand_in_tile(example),
                f"<span aria-hidden='true'>{html.escape(example.title.removeprefix('The '))}</span>",
            )
        thumbnail = ImageOps.fit(load_image(source, max_side=2 * max(THUMBNAIL)), THUMBNAIL)
        credit = html.escape(f"{example.title}: {example.author}, {example.licence}")
        image = f'<img src="{data_url(thumbnail)}" alt="{html.escape(example.title)}">'
        buttons.append(f'<button type="button" title="{credit}">{image}{caption}</button>')
    return gr.HTML(
        f'<p>{label}</p><div role="group" aria-label="{label}">{"".join(buttons)}</div>',
        js_on_load=asset("style/strip.js"),
        apply_default_css=False,
        elem_classes="style-strip",
    )


def _fetched(rows: tuple[tuple[str, str, str, str], ...]) -> list[Example]:
    return [Example(data_folder() / name, *credit) for name, *credit in rows if (data_folder() / name).is_file()]
