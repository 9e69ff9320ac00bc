"""The Gradio control for a declared option, which both the tabs and the endpoints use."""

from typing import Any

import gradio as gr

from botross.core.options import Options


def control(options: type[Options], name: str, **settings: Any) -> Any:
    """A checkbox, radio buttons, a slider or a number box. `settings` go to it, such as `info=None` for no help."""
    option = options.declared(name)
    settings = {"value": option.default, "label": name.replace("_", " ").capitalize(), "info": option.help} | settings
    if option.kind is bool:
        return gr.Checkbox(**settings)
    if option.choices:
        return gr.Radio(settings.pop("choices", list(option.choices)), **settings)
    if option.limits and option.step:
        return gr.Slider(*option.limits, step=option.step, **settings)
    return gr.Number(**settings)
