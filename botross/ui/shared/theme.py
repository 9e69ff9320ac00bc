"""The look of every tab: canvas cream by day, Van Dyke brown by night, burnt sienna for what to press."""

from pathlib import Path

import gradio as gr
from gradio.themes import Color, LocalFont

ASSETS = Path(__file__).parents[1]


def _shades(light_to_dark: str) -> Color:
    return Color(*light_to_dark.split())


_SIENNA = _shades("#fdf4ee #fbe5d6 #f6c8ab #efa477 #e5814b #d2642b #b8501e #983f1b #7a341b #642d19 #36150b")
_UMBER = _shades("#faf6ef #f3ecdf #e6dbc8 #d3c4ab #ad9c84 #766653 #5f5142 #463b30 #302821 #241e19 #191511")


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def make_theme() -> gr.Theme:
    """Only fonts that Gradio serves itself, so that the page asks no other host for anything."""
    return gr.themes.Base(
        primary_hue=_SIENNA,
        secondary_hue=_SIENNA,
        neutral_hue=_UMBER,
        radius_size="lg",
        font=[LocalFont("Source Sans Pro", weights=(400, 700)), "sans-serif"],
    ).set(
        body_text_size="15px",
        body_background_fill="*neutral_50",
        body_background_fill_dark="*neutral_950",
        body_text_color_subdued="*neutral_500",
        body_text_color_subdued_dark="*neutral_400",
        background_fill_primary="#fffdf9",
        background_fill_primary_dark="*neutral_900",
        background_fill_secondary="*neutral_100",
        background_fill_secondary_dark="*neutral_800",
        block_background_fill_dark="*neutral_900",
        input_background_fill="*neutral_50",
        input_background_fill_dark="*neutral_800",
        input_border_width="1px",
        checkbox_border_color="*neutral_400",
        checkbox_border_color_dark="*neutral_500",
        color_accent="*primary_500",
        button_border_width="1px",
        button_primary_background_fill="*primary_600",
        button_primary_background_fill_dark="*primary_600",
        button_primary_background_fill_hover="*primary_700",
        button_primary_background_fill_hover_dark="*primary_700",
        button_primary_border_color="*primary_600",
        button_secondary_background_fill="*background_fill_primary",
        button_secondary_background_fill_dark="*neutral_800",
        button_secondary_background_fill_hover="*neutral_100",
        button_secondary_background_fill_hover_dark="*neutral_700",
        button_secondary_border_color="*neutral_300",
        button_secondary_border_color_dark="*neutral_700",
        button_secondary_text_color="*body_text_color",
        button_secondary_text_color_dark="*body_text_color",
        button_small_text_size="14px",
        button_small_padding="6px 12px",
    )
