"""Unpacks the files of a bag that rosbag2 compressed whole.

Its `ZstdCompressor::compress_uri` ends a frame only after a short read. So a file whose size is a
multiple of 128 KiB is complete though its frame is not ended, and the next file that the same
thread compresses goes on with that frame. Whether a file is cut off is for its content to say.
"""

from pathlib import Path

from .stream import BLOCK_BYTES, ZSTD_MAGIC, starts_with, zstd


class Unpacker:
    """Takes the files of one bag in their order."""

    def __init__(self) -> None:
        self._unended: list[zstd.ZstdDecompressor] = []

    def is_packed(self, file: Path) -> bool:
        """Whether the file starts a frame, or can only be going on with an earlier file's."""
        named = file.suffix.lower() in (".zstd", ".zst")
        return starts_with(file, ZSTD_MAGIC) or (named and len(self._unended) == 1)

    def unpack(self, file: Path, target: Path) -> None:
        """Raises `ZstdError` at damage, with what came before it in `target`."""
        frame = zstd.ZstdDecompressor() if starts_with(file, ZSTD_MAGIC) else self._unended.pop()
        with open(file, "rb") as source, open(target, "wb") as sink:
            while True:
                if frame.eof:
                    data = frame.unused_data or source.read(BLOCK_BYTES)
                    if not data:
                        return
                    frame = zstd.ZstdDecompressor()
                elif frame.needs_input:
                    data = source.read(BLOCK_BYTES)
                else:
                    data = b""
                block = frame.decompress(data, BLOCK_BYTES)
                sink.write(block)
                if not (data or block or frame.eof) and source.peek(1) == b"":
                    self._unended.append(frame)
                    return
