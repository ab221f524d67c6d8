"""From a message's bytes to its fields."""

from functools import cache
from typing import Any

from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore

from ...wire.reading import JointMessage, JointStateReader
from .stream import ZSTD_MAGIC, zstd

JOINT_STATE = "sensor_msgs/msg/JointState"
STRING = "std_msgs/msg/String"
BOOL = "std_msgs/msg/Bool"


class Decoder:
    """These types are the same in every distribution, so the bag's definitions are not needed.

    Each method gives `None` for a message that cannot be decoded.
    """

    def __init__(self, is_ros1: bool) -> None:
        self._is_ros1 = is_ros1
        store = _typestore()
        self._deserialize = store.deserialize_ros1 if is_ros1 else store.deserialize_cdr
        self._read = JointStateReader(is_ros1).read

    def message(self, data: bytes, kind: str) -> Any:
        """A `STRING` or a `BOOL`."""
        try:
            return self._deserialize(self._inflated(data), kind)
        except Exception:  # The generated decoders fail in whatever way the bytes lead to.
            return None

    def joint_state(self, data: bytes) -> JointMessage | None:
        try:
            return self._read(data) or self._read(self._inflated(data))
        except zstd.ZstdError:
            return None

    def _inflated(self, data: bytes) -> bytes:
        """Undo compression per message. No CDR message starts as a zstd frame does."""
        return zstd.decompress(data) if data[:4] == ZSTD_MAGIC and not self._is_ros1 else data


@cache
def _typestore() -> Any:
    """A distribution's whole store takes as long to build as a minute of samples to replay."""
    store: Any = get_typestore(Stores.EMPTY)
    fields = {STRING: "string", BOOL: "bool"}
    store.register({kind: ([], [("data", (Nodetype.BASE, (fields[kind], 0)))]) for kind in fields})
    return store
