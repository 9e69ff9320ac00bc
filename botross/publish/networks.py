"""The painter's networks as diffusers models. Painting does without them, because diffusers is slow to import."""

from typing import Any

from diffusers.configuration_utils import ConfigMixin, register_to_config
from diffusers.models.modeling_utils import ModelMixin

from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator


class StoredModel(ModelMixin, ConfigMixin):  # type: ignore[misc]
    """A model whose config also holds Bot Ross's `format` number, which is saved again but is no argument."""

    @classmethod
    def extract_init_dict(cls, config_dict: dict[str, Any], **options: Any) -> Any:
        settings = {key: value for key, value in config_dict.items() if key != "format"}
        arguments, unused, kept = super().extract_init_dict(settings, **options)
        return arguments, unused, kept | {key: config_dict[key] for key in config_dict.keys() - settings.keys()}


class GeneratorModel(Generator, StoredModel):  # type: ignore[misc]
    __init__ = register_to_config(Generator.__init__)


class EnlargerModel(Enlarger, StoredModel):  # type: ignore[misc]
    __init__ = register_to_config(Enlarger.__init__)
