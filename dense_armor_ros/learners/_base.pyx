# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""The kernels of base.py."""

from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport fabs

from dense_armor_ros._buffers cimport has_api, plain_vector

import numpy as np

cdef object ndarray = np.ndarray, empty = np.empty, FLOAT = np.dtype(np.float64)


def is_vector(x, Py_ssize_t size, double limit):
    # A memoryview would cost more than the check, and raise where the answer is just no.
    cdef Py_buffer view
    cdef const double* values = <double*>plain_vector(x, size) if size > 0 and has_api() else NULL
    if values:
        return is_below(values, size, limit)
    if type(x) is not ndarray or x.dtype != FLOAT:
        return False
    PyObject_GetBuffer(x, &view, PyBUF_STRIDES)
    cdef bint fits = view.ndim == 1 and 0 < size == view.shape[0]
    fits = fits and (size == 1 or view.strides[0] == sizeof(double))
    fits = fits and is_below(<double*>view.buf, size, limit)
    PyBuffer_Release(&view)
    return fits


cdef bint is_below(const double* values, Py_ssize_t size, double limit):
    cdef Py_ssize_t i
    for i in range(size):
        if not fabs(values[i]) < limit:
            return False
    return True


def gather(x, list names not None):
    cdef Py_ssize_t i
    cdef tuple keys = tuple(names)
    cdef bint plain = type(x) is dict
    vector = empty(len(keys))
    cdef double[::1] values = vector
    for i in range(len(keys)):
        value = (<dict>x).get(keys[i], 0.0) if plain else x.get(keys[i], 0.0)
        if isinstance(value, float):
            values[i] = value
        else:
            vector[i] = value
    return vector
