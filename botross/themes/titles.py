"""Titles such as "winter sunsets with oval borders", from the traits that set a cluster apart."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from botross.themes.geometry import Indices, one_hot

Flags = NDArray[np.bool_]


class Trait(NamedTuple):
    role: Literal["tone", "colour", "setting", "subject", "extra", "layout"]
    words: str


_WORDS = {
    "setting": {"winter": "WINTER SNOW", "night": "NIGHT MOON", "misty": "FOG", "tropical": "PALM_TREES"},
    "subject": {
        "mountains": "MOUNTAIN MOUNTAINS", "seascapes": "OCEAN WAVES SEA", "waterfalls": "WATERFALL",
        "lakes": "LAKE LAKES", "rivers": "RIVER", "cabins": "CABIN", "barns": "BARN", "hills": "HILLS",
        "portraits": "PORTRAIT", "woods": "DECIDUOUS LEAFY", "meadows": "GRASS", "deserts": "CACTUS",
    },
    "extra": {
        "oval borders": "OVAL_FRAME DOUBLE_OVAL_FRAME HALF_OVAL_FRAME", "conifers": "CONIFER PINE",
        "snowy peaks": "SNOWY_MOUNTAIN", "clouds": "CLOUDS CLOUD CIRRUS CUMULUS", "paths": "PATH",
        "rocks": "ROCKS ROCK", "bushes": "BUSHES BUSH", "beaches": "BEACH", "bridges": "BRIDGE", "fences": "FENCE",
        "a low sun": "SUN", "cliffs": "CLIFF", "northern lights": "AURORA_BOREALIS", "tall trunks": "TRUNK",
    },
}  # fmt: skip
_TRAITS = {
    tag: Trait(role, words)  # type: ignore[arg-type]
    for role, entries in _WORDS.items()
    for words, tags in entries.items()
    for tag in tags.split()
}
# These say nothing that a more exact tag does not, or nothing about the picture.
_IGNORED = {"TREE", "TREES", "SKY", "WOODS", "STRUCTURE", "FRAMED", "GUEST", "STEVE_ROSS", "DIANE_ANDRE"}
_ADJECTIVES = ("tone", "colour", "setting")
_HUES = {"red": (340, 20), "golden": (20, 62), "green": (62, 172), "blue": (172, 255), "purple": (255, 340)}


def find_traits(thumbnails: NDArray[np.uint8], tags: Mapping[str, Flags]) -> dict[Trait, Flags]:
    """Which of (n, 40, 60, 3) pictures have each trait, from their tags and their colour and layout."""
    small = np.stack([np.asarray(Image.fromarray(each).reduce((6, 4)).convert("HSV")) for each in thumbnails])
    turns, saturation, value = small.transpose(3, 0, 1, 2).astype(np.float32) / 255
    hue = turns * 360
    chroma, light = saturation * value, value * (1 - saturation / 2)
    by_hue = np.stack([chroma * ((hue - low) % 360 < (high - low) % 360) for low, high in _HUES.values()])

    def colour_of(rows: slice) -> dict[str, Flags]:
        amounts = by_hue[:, :, rows].mean((2, 3))
        grey = amounts.sum(0) < 0.06
        return {name: (amounts.argmax(0) == index) & ~grey for index, name in enumerate(_HUES)} | {"grey": grey}

    whole, top, bottom = colour_of(slice(None)), colour_of(slice(4)), colour_of(slice(7, None))
    lightness, corners, centre = light.mean((1, 2)), light[:, ::9, ::9], light[:, 3:7, 3:7].mean((1, 2))
    leftwards = light[:, :, :4].mean((1, 2)) - light[:, :, 6:].mean((1, 2))
    upwards = light[:, :4].mean((1, 2)) - light[:, 7:].mean((1, 2))
    traits = {
        Trait("tone", "dark"): lightness < 0.32,
        Trait("tone", "pale"): lightness > 0.6,
        Trait("tone", "vivid"): chroma.mean((1, 2)) > 0.22,
        Trait("tone", "muted"): (chroma.mean((1, 2)) < 0.14) & (lightness >= 0.32),
        Trait("layout", "light borders"): corners.min((1, 2)) > np.maximum(0.6, centre),
        Trait("layout", "bright centres"): centre > lightness + 0.1,
        Trait("layout", "dark foregrounds"): upwards > 0.2,
        Trait("layout", "light foregrounds"): upwards < -0.05,
        Trait("layout", "light on the left"): leftwards > 0.06,
        Trait("layout", "light on the right"): leftwards < -0.06,
        Trait("layout", "strong contrast"): light.std((1, 2)) > 0.22,
        Trait("layout", "even light"): light.std((1, 2)) < 0.14,
    }
    for name in whole:
        traits[Trait("colour", name)] = whole[name]
        traits[Trait("layout", f"{name} {'skies' if tags else 'tops'}")] = top[name] & ~whole[name]
        traits[Trait("layout", f"{name} foregrounds")] = bottom[name] & ~whole[name]
    if tags:  # only then are the pictures known to be landscapes
        glow = chroma * ((hue > 300) | (hue < 42))
        traits[Trait("subject", "sunsets")] = glow[:, :5].mean((1, 2)) > 0.14
        del traits[Trait("layout", "light borders")]  # the tags name frames better
    for tag, has in tags.items():
        if tag not in _IGNORED:
            trait = _TRAITS.get(tag, Trait("extra", tag.lower().replace("_", " ")))
            traits[trait] = traits.get(trait, False) | has
    return traits


def make_titles(traits: Mapping[Trait, Flags], labels: Indices) -> list[str]:
    """A different title for each cluster.

    It names traits that half of the members have, or two in five where that is 1.5 times the collection's share.
    """
    table, names = np.stack(list(traits.values()), 1), list(traits)
    weights = np.array([0.4 if trait.role in ("tone", "layout") else 1 for trait in names])  # prefer objects
    titles: list[str] = []
    for shares in one_hot(labels).T @ table / np.bincount(labels)[:, None]:
        lifts = (shares + 0.01) / (table.mean(0) + 0.01)
        true = (shares >= 0.5) | ((shares >= 0.4) & (lifts >= 1.5))
        scores = weights * shares * (0.1 + np.log(lifts))
        telling = [names[index] for index in np.argsort(-scores, stable=True) if true[index]]
        taken = [sorted(title.split()) for title in titles]  # word order does not make a title different
        titles.append(next(title for title in _candidates(telling) if sorted(title.split()) not in taken))
    return titles


def _candidates(telling: list[Trait]) -> Iterator[str]:
    """Ever longer titles, and then numbered ones."""
    for length in range(3, max(3, len(telling)) + 1):
        yield _title(telling, length)
    for number in count(2):
        yield f"{_title(telling, 3)} {number}"


def _title(telling: list[Trait], length: int) -> str:
    """The most telling subject, and `length` other traits around it."""
    subject = next((trait for trait in telling if trait.role == "subject"), Trait("subject", "scenes"))
    others = [trait for trait in telling if trait != subject][:length]
    firsts = {trait.role: trait.words for trait in reversed(others)}
    adjectives = [firsts[role] for role in _ADJECTIVES if role in firsts]
    extras = [trait.words for trait in others if trait.role not in _ADJECTIVES][: length - 1]
    listed = " and ".join(filter(None, [", ".join(extras[:-1]), *extras[-1:]]))
    return " ".join([*adjectives, subject.words]) + (f" with {listed}" if extras else "")
