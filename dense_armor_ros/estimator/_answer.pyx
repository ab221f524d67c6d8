# cython: cdivision=True
from cpython.object cimport PyObject_GenericSetAttr

from dense_armor_ros._buffers cimport columns, const_doubles, doubles, empty

from .sample import Estimate


def residual_and_alarm_level(bands, limits, double threshold):
    cdef Py_ssize_t j, n = columns(bands)
    low_band, alarm_level = empty(n), empty(n)
    cdef double* low = doubles(low_band, n)
    cdef double* level = doubles(alarm_level, n)
    cdef const double* values = const_doubles(bands, 3 * n)
    cdef const double* dead = const_doubles(limits, 9 * n) + 3 * n
    cdef const double* scale = dead + 3 * n
    for j in range(n):
        low[j], level[j] = values[j], dead[j] + scale[j] * threshold
    return low_band, alarm_level


def estimate_of(dict fields):
    # A frozen dataclass sets its fields one by one. The class's defaults serve for those left out.
    estimate = Estimate.__new__(Estimate)
    PyObject_GenericSetAttr(estimate, "__dict__", fields)
    return estimate
