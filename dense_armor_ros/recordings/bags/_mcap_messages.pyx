from libc.stdint cimport uint64_t

from . import mcap_messages as _reference

cdef unsigned char MESSAGE = _reference.MESSAGE
cdef enum:  # Offsets within a message record.
    SIZE = 1
    CHANNEL = 9
    TIME = 15
    CONTENT = 31


def leading_messages(bytes data not None, most, dict channels not None, wanted):
    cdef const unsigned char* text = data
    cdef Py_ssize_t end, start = 0, limit = max(min(len(data), most), 0)
    cdef uint64_t size
    cdef list messages = []
    while start + CONTENT <= limit and text[start] == MESSAGE:
        size = _unsigned(text + start + SIZE, 8)
        if size < <uint64_t> (CONTENT - CHANNEL) or size > <uint64_t> (limit - start - CHANNEL):
            break
        channel = channels.get(_unsigned(text + start + CHANNEL, 2))
        if channel is None:
            break
        topic, kind = channel
        end = start + CHANNEL + <Py_ssize_t> size
        if wanted is None or topic in wanted:
            content = b"" if wanted is None else data[start + CONTENT : end]
            messages.append((topic, kind, _unsigned(text + start + TIME, 8), content))
        start = end
    return messages, start


cdef inline uint64_t _unsigned(const unsigned char* little_endian, int size):
    cdef uint64_t value = 0
    cdef int i
    for i in range(size):
        value |= <uint64_t> little_endian[i] << 8 * i
    return value
