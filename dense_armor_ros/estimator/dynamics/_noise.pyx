# cython: cdivision=True
from libc.math cimport fabs

from dense_armor_ros._buffers cimport const_bytes, const_doubles, doubles, empty

from . import noise as constants

cdef double MARGIN = constants._ASSUMED_MARGIN, QUANTILE = constants._ASSUMED_QUANTILE


def assumed_friction(noise, friction, double factor):
    cdef Py_ssize_t j, at, known = 0, n = len(friction)
    assumed = empty(n)
    cdef double* out = doubles(assumed, n)
    cdef const double* dry = const_doubles(friction, n)
    cdef const double* sensor = const_doubles(noise.sensor, n)
    cdef const signed char* slid = const_bytes(noise.slid, n)
    cdef double ratio = 0.0, position
    # The ratios are first sorted by insertion, in the array of the result.
    for j in range(n):
        if slid[j] and sensor[j] > 0.0:
            ratio, at, known = fabs(factor * dry[j] / sensor[j]), known, known + 1
            while at and out[at - 1] > ratio:
                out[at], at = out[at - 1], at - 1
            out[at] = ratio
    if known:
        position = QUANTILE * (known - 1)
        at = <Py_ssize_t>position
        ratio = out[at] + (position - at) * (out[min(at + 1, known - 1)] - out[at])
    for j in range(n):
        out[j] = 0.0 if slid[j] else MARGIN * ratio * sensor[j]
    return assumed
