"""How an option is declared: once, for Python, the command, the routes and the controls."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import core_schema

from loadstone.errors import InvalidInputError

_MONTH = r"(19|20|21)[0-9]{2}-(0[1-9]|1[0-2])"
# Not that of 1,250, which could be in thousands.
_DECIMAL_COMMA = re.compile(r"[-+]?(?![1-9]\d{0,2},\d{3}$)\d*,\d+")


@dataclass(frozen=True, eq=False)
class Rule:
    """What an option accepts. Its check serves every interface, so all refuse in the same words."""

    placeholder: str
    check: Callable[[str, Any], Any] = lambda name, value: value
    schema: Mapping[str, Any] | None = field(default_factory=lambda: {"type": "string"})
    """Its JSON schema; None if it can only be a file, which no address may name."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Labels by value."""
    takes_files: bool = False

    @property
    def is_list(self) -> bool:
        return self.schema is not None and self.schema["type"] == "array"

    def explain(self, description: str | None) -> str:
        return (
            f"{description} One of: {', '.join(self.choices)}."
            if self.choices
            else f"{description}"
        )

    def __get_pydantic_core_schema__(self, *_: Any) -> core_schema.CoreSchema:
        return core_schema.with_info_plain_validator_function(
            lambda value, info: self.check(str(info.field_name).replace("_", " "), value)
        )


class Options(BaseModel):
    """Each field has a `Rule` and a description. None or empty text means its default.

    A field with ``kw_only=False`` is an argument of the command, and if required, of the route.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    if not TYPE_CHECKING:

        def __init__(self, /, **given: Any) -> None:
            known = type(self).model_fields
            is_blank = {n for n, v in given.items() if v is None or (isinstance(v, str) and not v)}
            unset = {n for n in is_blank if n not in known or not known[n].is_required()}
            try:
                super().__init__(**{n: value for n, value in given.items() if n not in unset})
            except ValidationError as failure:
                error = failure.errors()[0]
                if "ctx" in error:
                    raise error["ctx"]["error"] from None
                name = str(error["loc"][0])[:40]
                problem = "needs the" if name in known else "does not use the"
                taken = ", ".join(known) or "none"
                raise InvalidInputError(
                    f"This question {problem} {name!r} option: it takes {taken}."
                ) from None

    @classmethod
    def rules(cls) -> dict[str, Rule]:
        return {name: each.metadata[0] for name, each in cls.model_fields.items()}

    @classmethod
    def among(cls, values: Any) -> Self:
        """From those of a mapping's, or of other options', values that this class has."""
        return cls(**{n: value for n, value in dict(values).items() if n in cls.model_fields})

    def but(self, **changes: Any) -> Self:
        return type(self)(**dict(self) | changes)


def choice(name: str, value: object, accepted: Collection[str]) -> str:
    spelled = str(value).strip().lower()
    if spelled not in accepted:
        raise InvalidInputError(
            f"Unknown {name} {str(value)[:40]!r}: choose from {', '.join(accepted)}."
        )
    return spelled


def one_of(choices: Collection[str]) -> Rule:
    """``choices`` may map each value to its label."""
    labels = choices if isinstance(choices, Mapping) else {each: each for each in choices}
    schema = {"type": "string", "enum": list(choices)}
    return Rule("NAME", lambda name, value: choice(name, value, choices), schema, labels)


def _with_point(value: object) -> str:
    typed = str(value).strip()
    return typed.replace(",", ".") if _DECIMAL_COMMA.fullmatch(typed) else typed


def between(least: float, most: float) -> Rule:
    """Whole numbers if the limits are."""
    kind, what = (int, "a whole number") if isinstance(least, int) else (float, "a number")

    def check(name: str, value: object) -> float:
        try:
            if least <= (number := kind(_with_point(value))) <= most:
                return number
        except ValueError:
            pass
        raise InvalidInputError(
            f"The {name} option must be {what} from {least:g} to {most:g}, not {str(value)[:40]!r}."
        )

    schema = {"type": "integer" if kind is int else "number", "minimum": least, "maximum": most}
    return Rule("N", check, schema)


def rate(least_usual: float, most: float, example: str) -> Rule:
    """From 0 to ``most``, as a percentage or a decimal.

    With no % sign, a number is a percentage if that makes it ``least_usual`` or more. Text that
    could as well be a decimal is refused, while a program's number is then a decimal.
    """

    def check(name: str, value: object) -> float:
        written = str(value).strip()
        has_sign = written.endswith("%")
        try:
            number = float(_with_point(written.removesuffix("%")))
        except ValueError:
            number = -1
        is_percent = (0 if has_sign else least_usual) <= number / 100 <= most
        is_decimal = not has_sign and 0 <= number <= most
        if is_percent and is_decimal and isinstance(value, str):
            raise InvalidInputError(
                f"The {name} of {number:g} could be {number:g}% or {100 * number:g}%: "
                "write it with a % sign."
            )
        if not (is_percent or is_decimal):
            raise InvalidInputError(
                f"The {name} must be from 0% to {most:.0%}, written as in {example}, "
                f"not {written[:40]!r}."
            )
        return number if is_decimal else number / 100

    return Rule("RATE", check, {"type": ["number", "string"]})


def month(*words: str) -> Rule:
    """YYYY-MM, or one of the ``words``."""
    pattern = "|".join([_MONTH, *words])

    def check(name: str, value: object) -> str:
        if not re.fullmatch(pattern, spelled := str(value).strip().lower()):
            others = "".join(f"or {word}, " for word in words)
            raise InvalidInputError(
                f"The {name} month must be written YYYY-MM, such as 2024-06, {others}"
                f"not {spelled[:40]!r}."
            )
        return spelled

    return Rule("YYYY-MM", check, {"type": "string", "pattern": f"^({pattern})$"})


def text(placeholder: str = "TEXT") -> Rule:
    return Rule(placeholder, lambda name, value: str(value).strip())


def several(placeholder: str, takes_files: bool = False) -> Rule:
    """One value or a list of them, as a tuple."""
    return Rule(
        placeholder,
        lambda name, value: tuple(value) if _is_list(value, takes_files) else (value,),
        {"type": "array", "items": {"type": "string"}},
        takes_files=takes_files,
    )


def _is_list(value: object, takes_files: bool) -> bool:
    """Where files are taken, a Series is one series of returns and not a list of names."""
    return isinstance(value, list | tuple if takes_files else Collection) and not isinstance(
        value, str
    )
