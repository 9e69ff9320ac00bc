"""The fixed test split."""

_NUMBERS = (
    13, 22, 37, 54, 66, 79, 95, 110, 121, 132, 144, 154, 170, 183, 199,
    214, 223, 233, 245, 255, 269, 278, 288, 299, 312, 324, 336, 349, 367,
)  # fmt: skip

TEST_SPLIT = frozenset(f"painting{number}.png" for number in _NUMBERS)
"""The file names of the paintings that no part of the painter may be fitted on."""
