# cython: cdivision=True
from libc.math cimport fabs

from dense_armor_ros._buffers cimport columns, const_doubles, doubles, empty
from dense_armor_ros.estimator.signals._filters cimport *

from . import false_alarms as c

cdef double RAD_PER_SPEED = c._RAD_PER_SPEED, RAD_PER_STANDING_S = c._RAD_PER_STANDING_S
cdef double LONGEST_STANDING_S = c._LONGEST_STANDING_S, MOST_EXCUSED = c._MOST_EXCUSED


def place_of(motion):
    cdef Py_ssize_t j, n = columns(motion.raw)
    cdef const double* table = const_doubles(motion.filtered, MOTION_ROWS * n)
    cdef double still_s = motion.still_s
    place = empty(2 * n + 1)
    cdef double* out = doubles(place, 2 * n + 1)
    for j in range(n):
        out[j], out[n + j] = table[POSITION * n + j], RAD_PER_SPEED * table[VELOCITY * n + j]
    out[2 * n] = RAD_PER_STANDING_S * min(still_s, LONGEST_STANDING_S)
    return place


def excusable(bands, arm_size):
    cdef Py_ssize_t i, n = len(arm_size)
    cdef const double* values = const_doubles(bands, 3 * n)
    cdef const double* size = const_doubles(arm_size, n)
    scaled = empty(3, n)
    cdef double* out = doubles(scaled, 3 * n)
    cdef double excess = 1.0
    for i in range(3 * n):
        excess = max(excess, fabs(values[i]) / (MOST_EXCUSED * size[i % n] + 1e-300))
    for i in range(3 * n):
        out[i] = values[i] / excess
    return scaled
