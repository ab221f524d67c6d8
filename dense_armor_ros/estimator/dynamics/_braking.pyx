# cython: cdivision=True
from dense_armor_ros._buffers cimport columns, const_doubles, doubles
from dense_armor_ros.estimator.signals._filters cimport *


def copy_velocity_and_effort(table, rows):
    cdef Py_ssize_t j, n = columns(rows)
    cdef const double* signals = const_doubles(table, MOTION_ROWS * n)
    cdef double* out = doubles(rows, 2 * n)
    for j in range(n):
        out[j], out[n + j] = signals[VELOCITY * n + j], signals[EFFORT * n + j]
