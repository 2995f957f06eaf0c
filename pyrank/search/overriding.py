"""A shortcut is valid only for the definition that it was written for."""

from collections.abc import Callable, Iterable
from typing import Any


class Default:
    """A property that gives way to an instance's attribute of the same name."""

    def __init__(self, compute: Callable[[Any], Any]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return self if instance is None else self._compute(instance)


def is_stale(cls: type, shortcut: str, definitions: Iterable[str]) -> bool:
    """Whether a class overrides one of the definitions more recently than the shortcut."""
    for base in cls.__mro__:
        if shortcut in vars(base):
            return False
        if any(definition in vars(base) for definition in definitions):
            return True
    return False


def drop_stale(cls: type, contract: type, shortcuts: dict[str, tuple[str, ...]]) -> None:
    """Put the contract's slow, correct default in the place of each stale shortcut."""
    for shortcut, definitions in shortcuts.items():
        if is_stale(cls, shortcut, definitions):
            default = vars(contract)[shortcut]
            if (
                next(vars(base)[shortcut] for base in cls.__mro__ if shortcut in vars(base))
                != default
            ):
                setattr(cls, shortcut, default)
