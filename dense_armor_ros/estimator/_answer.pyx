# cython: cdivision=True
from cpython.object cimport PyObject_GenericSetAttr

from dense_armor_ros._buffers cimport const_doubles, doubles

from numpy import empty

from .sample import Estimate


def describe_residual(dict fields, residual, double threshold):
    cdef Py_ssize_t j, n = len(residual.z)
    low_band, alarm_level = empty(n), empty(n)
    cdef double* low = doubles(low_band, n)
    cdef double* level = doubles(alarm_level, n)
    cdef const double* bands = const_doubles(residual.bands, 3 * n)
    cdef const double* dead = const_doubles(residual.dead_bands, 3 * n)
    cdef const double* scale = const_doubles(residual.scales, 3 * n)
    for j in range(n):
        low[j], level[j] = bands[j], dead[j] + scale[j] * threshold
    fields["residual"], fields["alarm_level"] = low_band, alarm_level
    fields["contact_score"] = residual.contact_score
    fields["collision_score"] = residual.collision_score


def estimate_of(dict fields):
    # A frozen dataclass sets its fields one by one. The class's defaults serve for those left out.
    estimate = Estimate.__new__(Estimate)
    PyObject_GenericSetAttr(estimate, "__dict__", fields)
    return estimate
