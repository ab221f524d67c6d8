cimport cython
from cpython.object cimport PyObject_GenericSetAttr
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcmp, memcpy

from ..estimator.sample import JointSample
from . import reading as _reference

cdef extern from "Python.h":
    const bint PY_LITTLE_ENDIAN

cdef object JointMessage = _reference.JointMessage, new_tuple = tuple.__new__
cdef tuple FIELDS = JointSample.__match_args__
cdef object NANOSECONDS = _reference.NANOSECONDS
cdef Py_ssize_t PREFIX_BYTES = _reference.PREFIX_BYTES


def sample_with(*fields):
    cdef Py_ssize_t i
    if len(fields) != len(FIELDS):
        return JointSample(*fields)
    sample = JointSample.__new__(JointSample)
    for i in range(len(FIELDS)):
        PyObject_GenericSetAttr(sample, FIELDS[i], fields[i])
    return sample


def sample_of(message, receipt_time, payload, expect_contact):
    time = (message[0] * NANOSECONDS + message[1]) / NANOSECONDS
    return sample_with(
        time,
        message[3],
        message[6],
        message[4] or None,
        message[5] or None,
        receipt_time,
        payload,
        expect_contact,
    )


@cython.final
cdef class JointStateReader:
    cdef bint _is_ros1, _swapped, _texts_swapped
    cdef const char* _data
    cdef Py_ssize_t _at, _size
    # A driver's messages differ only in their numbers, so the last texts are kept with their bytes.
    cdef bytes _texts
    cdef object _frame_id, _names

    def __init__(self, bint is_ros1=False):
        self._is_ros1 = is_ros1

    def read(self, bytes data not None):
        self._data, self._size, self._at = data, len(data), PREFIX_BYTES
        if self._size < PREFIX_BYTES:
            return None
        if not self._is_ros1 and (self._data[0] or self._data[1] not in (0, 1)):
            return None
        self._swapped = (self._is_ros1 or self._data[1] == 1) != PY_LITTLE_ENDIAN
        try:
            sec, nanosec = <int32_t> self._length(), self._length()
            self._read_texts()
            position, velocity, effort = self._doubles(), self._doubles(), self._doubles()
        except EOFError:
            return None
        fields = sec, nanosec, self._frame_id, self._names, position, velocity, effort
        return new_tuple(JointMessage, fields)

    cdef int _read_texts(self) except -1:
        cdef Py_ssize_t start = self._at, size = len(self._texts) if self._texts else 0
        cdef bint known = 0 < size <= self._size - start and self._texts_swapped == self._swapped
        if known and not memcmp(self._data + start, <const char*> self._texts, size):
            self._at += size
            return 0
        frame_id = self._string()
        names = tuple([self._string() for _ in range(self._length())])
        self._frame_id, self._names = frame_id, names
        self._texts, self._texts_swapped = self._data[start : self._at], self._swapped
        return 0

    cdef long long _length(self) except -1:
        cdef uint32_t value
        self._copy(&value, self._take(4, 4), 4)
        return value

    cdef _string(self):
        cdef long long size = self._length()
        cdef bytes text = self._take(size, 1)[:size]
        return text.partition(b"\0")[0].decode("utf-8", "replace")

    cdef list _doubles(self):
        cdef long long i, count = self._length()
        cdef const char* source = self._take(8 * count, 8 if count else 1)
        cdef double value
        cdef list values = [None] * count
        for i in range(count):
            self._copy(&value, source + 8 * i, 8)
            values[i] = value
        return values

    cdef const char* _take(self, long long size, Py_ssize_t alignment) except NULL:
        if not self._is_ros1:
            self._at += (PREFIX_BYTES - self._at) & (alignment - 1)
        if size > self._size - self._at:
            raise EOFError
        self._at += size
        return self._data + self._at - size

    cdef inline int _copy(self, void* target, const char* source, int size) except -1:
        cdef int i
        if not self._swapped:
            memcpy(target, source, size)
            return 0
        for i in range(size):
            (<char*> target)[i] = source[size - 1 - i]
        return 0
