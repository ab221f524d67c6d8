# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""The kernel of quantile.py. It selects instead of sorting."""

from libc.math cimport INFINITY, NAN, isnan

from dense_armor_ros._buffers cimport doubles

import numpy as np


cdef inline Py_ssize_t split(
    double* values, Py_ssize_t start, Py_ssize_t end, double pivot, bint or_equal
):
    """Move the values below `pivot` to the front, without a branch. Returns where they end."""
    cdef Py_ssize_t i
    cdef double value
    for i in range(start, end):
        value = values[i]
        values[i] = values[start]
        values[start] = value
        start += (value <= pivot) if or_equal else (value < pivot)
    return start


cdef double select(double* values, Py_ssize_t count, Py_ssize_t rank):
    """The value of this rank. It is put in its place, with no smaller one after it."""
    cdef Py_ssize_t middle, start = 0, end = count
    cdef size_t draw = 1
    cdef double pivot
    while True:
        draw = draw * 1103515245 + 12345  # Scattered pivots, so that no order of values is slow.
        pivot = values[start + <Py_ssize_t>((draw >> 8) % <size_t>(end - start))]
        middle = split(values, start, end, pivot, False)
        if rank < middle:
            end = middle
            continue
        start = split(values, middle, end, pivot, True)
        if rank < start:
            return pivot


def quantile(values, double share):
    copy = np.array(values, float)
    cdef Py_ssize_t i, count = len(copy), numbers = 0
    if not (count and 0.0 <= share <= 1.0):
        raise ValueError("a quantile needs values, and a share between 0 and 1")
    cdef double* data = doubles(copy, count)
    for i in range(count):  # As in a sort, NaN counts as the largest.
        data[numbers] = data[i]
        numbers += not isnan(data[i])
    cdef double position = share * (count - 1)
    cdef Py_ssize_t below = <Py_ssize_t>position
    if min(below + 1, count - 1) >= numbers:
        return NAN
    cdef double low = select(data, numbers, below)
    cdef double high = INFINITY if below + 1 < count else low
    for i in range(below + 1, numbers):
        high = min(high, data[i])
    return low + (position - below) * (high - low)
