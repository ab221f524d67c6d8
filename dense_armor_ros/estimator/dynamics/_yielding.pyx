# cython: cdivision=True
from libc.math cimport fabs, sqrt

from dense_armor_ros._buffers cimport const_doubles, doubles
from dense_armor_ros.estimator.signals._filters cimport *

from . import yielding as constants

cdef double SETTLING_S = constants._SETTLING_S, HOLDING_S = constants._HOLDING_S
cdef double LEAST_RAD = constants._LEAST_RAD, JITTERS = constants._JITTERS
cdef double NOISE_AT_REST = constants._NOISE_AT_REST
cdef double LEAST_FRICTION_Z = constants._LEAST_FRICTION_Z


def follow_yielding(yielding, bands, motion, free):
    cdef Py_ssize_t j, n = len(yielding.z)
    cdef double* out = doubles(yielding.z, n)
    cdef double* effort = doubles(yielding.held, 3 * n)
    cdef double* position = effort + n
    cdef double* jitter = effort + 2 * n
    cdef const double* raw = const_doubles(motion.raw, MOTION_ROWS * n)
    cdef const double* now = const_doubles(motion.filtered, MOTION_ROWS * n)
    cdef const double* residual = const_doubles(bands, 3 * n)
    cdef const double* scale = const_doubles(free.scale, 3 * n)
    cdef const double* friction = const_doubles(free.friction, n)
    cdef double step_s = motion.step_s, gain = step_s / (HOLDING_S + step_s)
    cdef double growth, travel, kept, onwards, z, against = 0.0, whole = 0.0
    cdef bint settling = yielding.settled_s < SETTLING_S
    for j in range(n):
        jitter[j] += gain * (fabs(raw[POSITION * n + j] - now[POSITION * n + j]) - jitter[j])
        growth, travel = now[EFFORT * n + j] - effort[j], now[POSITION * n + j] - position[j]
        kept = 0.0 if settling or growth * residual[j] < 0.0 else 1.0 - gain
        growth, travel = kept * growth, kept * travel
        effort[j], position[j] = now[EFFORT * n + j] - growth, now[POSITION * n + j] - travel
        onwards, out[j] = sign(growth * friction[j]) * travel, 0.0
        if fabs(onwards) <= max(JITTERS * jitter[j], LEAST_RAD):
            continue
        if fabs(friction[j]) > LEAST_FRICTION_Z * scale[j]:
            z = sign(growth) * min(fabs(growth), fabs(residual[j])) / (NOISE_AT_REST * scale[j])
            whole += z * z
            if onwards < 0.0:
                out[j] = z
                against += z * z
    return sqrt(against) if 2.0 * against > whole else 0.0
