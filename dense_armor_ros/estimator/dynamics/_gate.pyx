# cython: cdivision=True
from dense_armor_ros._buffers cimport columns, const_doubles, floats
from dense_armor_ros.estimator.signals._filters cimport *

cdef enum:
    LOAD = MOTION_ROWS
    HIGH_BAND, ROWS


def store_table(table, filtered, drift, load, high_band):
    cdef Py_ssize_t i, n = columns(table)
    cdef float* out = floats(table, ROWS * n)
    cdef const double* motion = const_doubles(filtered, MOTION_ROWS * n)
    cdef const double* drifts = const_doubles(drift, n)
    cdef const double* loads = const_doubles(load, n)
    cdef const double* highs = const_doubles(high_band, n)
    for i in range(MOTION_ROWS * n):
        out[i] = <float>motion[i]
    for i in range(n):
        out[LOAD * n + i], out[HIGH_BAND * n + i] = <float>loads[i], <float>highs[i]
        out[EFFORT * n + i] = <float>(out[EFFORT * n + i] - drifts[i])
