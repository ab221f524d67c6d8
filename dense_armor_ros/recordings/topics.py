"""Chooses a topic when the choice is obvious, and lists the choices when it is not."""

from collections.abc import Sequence
from pathlib import Path

from ..estimator.errors import InputError


def named_topic(path: Path, wanted: str, choices: Sequence[str], kind: str) -> str:
    """The topic that the user means, with or without its leading slash."""
    for choice in choices:
        if choice.strip("/") == wanted.strip("/"):
            return choice
    others = f"choose one of {', '.join(choices)}" if choices else "there is none of that type"
    raise InputError(f"{path}: no {kind} messages on {wanted}; {others}")


def joint_topic(path: Path, wanted: str | None, choices: Sequence[str], warnings: list[str]) -> str:
    """The named one, else the only one, else `/joint_states`, else the only `*/joint_states`."""
    if wanted is not None:
        return named_topic(path, wanted, choices, "JointState")
    if len(choices) == 1:
        return choices[0]
    usual = [name for name in choices if name.strip("/") == "joint_states"]
    usual = usual or [name for name in choices if name.endswith("/joint_states")]
    if len(usual) != 1:
        raise InputError(
            f"{path}: several JointState topics; choose one with --topic: {', '.join(choices)}"
        )
    others = ", ".join(name for name in choices if name != usual[0])
    warnings.append(f"{path}: using {usual[0]}; --topic can choose {others}")
    return usual[0]
