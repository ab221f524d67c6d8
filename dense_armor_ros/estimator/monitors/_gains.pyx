# cython: cdivision=True
from dense_armor_ros._buffers cimport const_doubles, doubles
from dense_armor_ros.estimator.signals._filters cimport *

from . import gains

cdef size_t TICKS = gains._TICKS
cdef double STANDING_RAD_S = gains.STANDING_RAD_S


def keep_sliding(rows, counts, table, residual):
    cdef Py_ssize_t j, n = len(counts)
    cdef double* rings = doubles(rows, n * 4 * TICKS)
    cdef double* kept = doubles(counts, n)
    cdef const double* signals = const_doubles(table, MOTION_ROWS * n)
    cdef const double* error = const_doubles(residual.bands, 3 * n)
    cdef const double* scale = const_doubles(residual.limits, 9 * n) + 6 * n
    cdef const double* z = const_doubles(residual.z, n)
    cdef double* slot
    for j in range(n):
        if signals[SPEED * n + j] > STANDING_RAD_S:
            slot = rings + j * 4 * TICKS + <size_t>kept[j] % TICKS
            slot[0], slot[TICKS] = signals[EFFORT * n + j], error[j]
            slot[2 * TICKS], slot[3 * TICKS] = scale[j], z[j]
            kept[j] += 1
