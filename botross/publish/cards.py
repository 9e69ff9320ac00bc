"""The README of a published model or data set."""

from typing import Any

import jinja2


def render_card(template: str, **values: Any) -> bytes:
    """Fill `templates/<template>.md`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("botross.publish"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["cell"] = _cell
    return environment.get_template(f"{template}.md").render(values).encode()


def _cell(value: object) -> str:
    """`value` as the text of one cell of a Markdown table."""
    text = f"{value:.4g}" if isinstance(value, float) and abs(value) < 1000 else str(value)
    return " ".join(text.split()).replace("|", r"\|").replace("<", "&lt;")
