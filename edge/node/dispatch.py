"""Calling a method with arguments that came as JSON, checked against its annotations."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec

from edge.errors import InputError

Json = dict[str, Any]


def dispatch(owner: object, name: str, arguments: Json) -> object:
    method = getattr(type(owner), name)
    try:
        given = msgspec.convert(arguments, _form(method), strict=False)
        return method(owner, **msgspec.structs.asdict(given)) or {}
    except (msgspec.ValidationError, ValueError, OverflowError) as error:
        raise InputError(str(error)) from error


@cache
def _form(method: Callable[..., object]) -> type[msgspec.Struct]:
    fields: list[Any] = [
        (each.name, each.annotation) + (each.default,) * (each.default is not each.empty)
        for each in list(inspect.signature(method).parameters.values())[1:]
    ]
    return msgspec.defstruct(method.__name__, fields, forbid_unknown_fields=True)
