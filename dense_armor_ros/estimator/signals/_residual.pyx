# cython: cdivision=True
from libc.math cimport exp

from dense_armor_ros._buffers cimport const_doubles, doubles, empty
from dense_armor_ros.estimator.signals._filters cimport *

from . import motion, residual

cdef double LOW_PASS_S = motion.LOW_PASS_S, FULL_BAND_S = residual._FULL_BAND_S


def filter_bands(state, effort, predicted, centre, double dt):
    cdef Py_ssize_t j, n = len(effort)
    bands = empty(3, n)
    cdef double* rows = doubles(state, 5 * n)
    cdef double* out = doubles(bands, 3 * n)
    cdef const double* measured = const_doubles(effort, n)
    cdef const double* expected = const_doubles(predicted, n)
    cdef const double* middle = const_doubles(centre, 3 * n)
    cdef double gain = 1.0 - exp(-dt / FULL_BAND_S)
    for j in range(n):
        rows[j] = measured[j] - expected[j]
        rows[3 * n + j] += gain * (rows[j] - rows[3 * n + j])
        rows[4 * n + j] = rows[3 * n + j] - rows[n + j]
    low_pass(rows, n, dt / (LOW_PASS_S + dt))
    for j in range(3 * n):
        out[j] = middle[j] + rows[2 * n + j]
    return bands
