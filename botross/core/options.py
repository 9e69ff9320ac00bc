"""Declaring and checking options. The Python API, the commands, the endpoints and the controls all read these."""

from dataclasses import Field, dataclass, field, fields, replace
from numbers import Real
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Union, cast, get_args, get_origin

from botross.core.errors import BotRossError

SEEDS = (0, 2**32 - 1)


@dataclass(frozen=True)
class Option:
    """What one option means and which values it accepts."""

    help: str
    limits: tuple[float, float] | None = None
    step: float | None = None
    choices: tuple[Any, ...] = ()
    name: str = ""
    default: Any = None
    kind: Any = None

    def checked(self, value: Any) -> Any:
        """`value` as the declared type, such as 2 for 2.0. Raises if it is not accepted."""
        if value is None and self.default is None:
            return None
        if self.choices:
            if value not in self.choices:
                raise BotRossError(f"{self.name}: must be one of {', '.join(map(str, self.choices))}, not {value!r}")
            return self.choices[self.choices.index(value)]
        if self.limits:
            low, high = self.limits
            if not isinstance(value, Real) or not low <= cast(float, value) <= high or (self.kind is int and value % 1):
                number = "a whole number" if self.kind is int else "a number"
                raise BotRossError(f"{self.name}: must be {number} from {low} to {high}, not {value!r}")
            return self.kind(value)
        return value


def option[T](
    default: T,
    help: str,
    limits: tuple[float, float] | None = None,
    *,
    step: float | None = None,
    choices: tuple[Any, ...] = (),
) -> T:
    """A field of an `Options` class. A number with a `step` gets a slider. A `Literal` type needs no `choices`."""
    return field(default=default, metadata={"option": Option(help, limits, step, choices)})


class Options:
    """The base of a frozen dataclass whose fields are made by `option`. Making an instance checks every value."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __post_init__(self) -> None:
        for each in fields(self):
            object.__setattr__(self, each.name, self.declared(each.name).checked(getattr(self, each.name)))

    @classmethod
    def declared(cls, name: str) -> Option:
        """The declaration of the field `name`, completed with its name, default and type."""
        each = cls.__dataclass_fields__[name]
        declared, kind = each.metadata.get("option", Option("")), each.type
        if get_origin(kind) in (Union, UnionType):
            kind = next(member for member in get_args(kind) if member is not NoneType)
        implied = (False, True) if kind is bool else get_args(kind) if get_origin(kind) is Literal else ()
        return replace(declared, name=name, default=each.default, kind=kind, choices=declared.choices or implied)
