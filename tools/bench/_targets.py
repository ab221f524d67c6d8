"""How every benchmark ends."""

from collections.abc import Mapping

from dense_armor_ros.compiled import unused_kernels


def judge(targets: Mapping[str, bool]) -> int:
    """Print each target with its figure. Returns the exit status, which is 1 if any is missed."""
    unused = unused_kernels()
    targets = {**targets, **{f"{name} is {why}": False for name, why in unused.items()}}
    for text, met in targets.items():
        print("met   " if met else "MISSED", text)
    print(flush=True)
    return 0 if all(targets.values()) else 1
