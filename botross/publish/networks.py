"""The painter's networks as diffusers models. Painting does without them, because diffusers is slow to import."""

from diffusers.configuration_utils import ConfigMixin, register_to_config
from diffusers.models.modeling_utils import ModelMixin

from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator


class GeneratorModel(Generator, ModelMixin, ConfigMixin):  # type: ignore[misc]
    __init__ = register_to_config(Generator.__init__)


class EnlargerModel(Enlarger, ModelMixin, ConfigMixin):  # type: ignore[misc]
    __init__ = register_to_config(Enlarger.__init__)
