import math
from dataclasses import fields

import numpy as np
import pytest

from botross.collage.options import CollageOptions
from botross.core.errors import BotRossError
from botross.painting.options import PaintOptions
from botross.style.options import StyleOptions
from botross.themes.options import ThemeOptions

every_feature = pytest.mark.parametrize("options", [PaintOptions, StyleOptions, ThemeOptions, CollageOptions])


@every_feature
def test_a_seed_has_one_rule(options):
    for seed in (0, 2**32 - 1, 7.0, np.int64(7)):
        assert type(options(seed=seed).seed) is int
        assert options(seed=seed).seed == seed
    for seed in (-1, 2**32, 10**400, 0.5, math.nan, math.inf, "7", None):
        with pytest.raises(BotRossError, match="seed: must be a whole number from 0 to 4294967295"):
            options(seed=seed)


@every_feature
def test_each_option_has_help_and_accepts_its_own_limits_and_choices(options):
    for option in (options.declared(field.name) for field in fields(options)):
        assert option.help
        for value in (option.default, *option.choices, *(option.limits or ())):
            assert option.checked(value) == value


def test_choices_come_from_the_type():
    with pytest.raises(BotRossError, match="method: must be one of kmeans, hierarchical, mixture, not 'x'"):
        ThemeOptions(method="x")
    with pytest.raises(BotRossError, match="keep_colours: must be one of False, True, not 'no'"):
        StyleOptions(keep_colours="no")
