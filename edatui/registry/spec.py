"""Specs: `name` or `name:key=value,key=value`. A value in double quotes may hold commas."""

import contextlib
import functools
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from edatui.core.component import Component
from edatui.core.errors import InputError, unknown_name
from edatui.core.text import shortened

C = TypeVar("C", bound=Component)
T = TypeVar("T")

_SETTING = re.compile(r'\s*(\w[\w-]*)\s*=\s*("(?:[^"\\]|\\.)*"\s*|\[[^\]]*\]\s*|[^,]*)(?:,|\Z)')
#: A list of names needs no quotes, which a shell would take away.
_WORD = r"(?!(?:null|true|false)\b)[^\W\d][\w-]*"
_BARE_LIST = re.compile(rf"\[\s*{_WORD}\s*(?:,\s*{_WORD}\s*)*\]")


def parse_spec(spec: str) -> tuple[str, dict[str, Any]]:
    name, _, rest = spec.partition(":")
    settings: dict[str, Any] = {}
    at, end = 0, len(rest.rstrip())
    while at < end:
        match = _SETTING.match(rest, at)
        if not match:
            raise InputError(
                f"cannot read {shortened(rest[at:])!r} in {shortened(spec)!r}: "
                "a spec is name or name:key=value,key=value"
            )
        key = match[1].replace("-", "_")
        if key in settings:
            raise InputError(f"{key} is given twice in {shortened(spec)!r}")
        settings[key], at = _value(match[2].strip()), match.end()
    return name.strip(), settings


def _value(text: str) -> Any:
    """Quoted text, lists and null are JSON. The parameter's own type reads all else."""
    if _BARE_LIST.fullmatch(text):
        return re.findall(_WORD, text)
    if text == "null" or text.startswith(('"', "[")):
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise InputError(f"cannot read the value {shortened(text)!r}") from None
    return text


def build(kind: type[C], settings: Mapping[str, Any]) -> C:
    """The component with these parameters, or one error that names each bad one."""
    with _naming_faults(kind.name, kind.model_fields):
        return kind.model_validate(settings)


def build_options(kind: type[T], name: str, settings: Mapping[str, Any]) -> T:
    """Likewise for a dataclass, whose fields hold their bounds. None stands for the default."""
    with _naming_faults(name, ()):
        given = {key: value for key, value in settings.items() if value is not None}
        return cast(T, _adapter(cast(Any, kind)).validate_python(given))


@functools.cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


@contextlib.contextmanager
def _naming_faults(name: str, fields: Iterable[str]) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        faults: list[str] = []
        for detail in error.errors():
            fault = _fault(name, fields, detail)
            # A value that fits neither a number nor a word has a fault for each.
            given, _, wanted = fault.partition(": should be ")
            if detail["type"] == "literal_error" and faults and faults[-1].startswith(f"{given}: "):
                faults[-1] += f"; or else {wanted}"
            else:
                faults.append(fault)
        raise InputError(f"{name}: {'; '.join(dict.fromkeys(faults))}") from None


def _fault(name: str, fields: Iterable[str], detail: Mapping[str, Any]) -> str:
    message = str(detail["msg"]).removeprefix("Value error, ")
    if not detail["loc"]:
        return message
    key = str(detail["loc"][0])
    if detail["type"] == "extra_forbidden":
        return unknown_name("parameter", key, fields)
    if detail["type"] == "missing":
        return f"{key} must be given, as in {name}:{key}=..."
    reason = message.removeprefix("Input ")
    return f"{key}={shortened(str(detail['input']), 60)}: {reason[:1].lower()}{reason[1:]}"
