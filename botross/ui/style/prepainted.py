"""Paints the Style tab's own pictures: the result shown on arrival, and the tiles of paintings not yet downloaded.

Run `python -m botross.ui.style.prepainted` after changing the method or the example styles.
"""

from PIL import ImageOps

from botross.core.images import save_image
from botross.style.transfer import stylize
from botross.ui.style.examples import (
    ARRIVAL,
    ARRIVAL_PHOTO,
    ARRIVAL_STYLE,
    THUMBNAIL,
    famous_styles,
    open_example,
    stand_in_tile,
)


def main() -> None:
    save_image(stylize(ARRIVAL_PHOTO, ARRIVAL_STYLE), ARRIVAL)
    for example in famous_styles():
        picture = stylize(ARRIVAL_PHOTO, open_example(example), size=2 * max(THUMBNAIL), strength=1.5)
        save_image(ImageOps.fit(picture, THUMBNAIL), stand_in_tile(example))


if __name__ == "__main__":
    main()
