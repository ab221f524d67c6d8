# cython: cdivision=True
from libc.math cimport fabs

from dense_armor_ros._buffers cimport const_doubles, doubles
from dense_armor_ros.estimator.signals._filters cimport *

from . import drift as c

cdef double WINDOW_S = c.WINDOW_S, SMOOTHING_S = c._SMOOTHING_S, LARGEST_SCORE = c._LARGEST_SCORE
cdef double[2] SUSPECT_SCORES = c._SUSPECT_SCORES
cdef double[2] WINDOWS_S = c._WINDOWS_S


def weigh_tick(drift, motion, residual):
    cdef Py_ssize_t j, n = len(drift.smoothed_z)
    cdef double* z = doubles(drift.smoothed_z, n)
    cdef double* shares = doubles(drift.shares, 2)
    cdef const double* now = const_doubles(residual.z, n)
    cdef double elapsed_s = motion.tick_s, score = residual.contact_score, squared = 0.0
    cdef double limit = max(score / LARGEST_SCORE, 1.0), suspect
    for j in range(n):
        z[j] += (now[j] / limit - z[j]) * elapsed_s / (SMOOTHING_S + elapsed_s)
        squared += z[j] * z[j] * min(1.0, 6.0 / n)
    if motion.moving:
        for j in range(2 if score < LARGEST_SCORE else 1):
            suspect = squared > SUSPECT_SCORES[j] * SUSPECT_SCORES[j]
            shares[j] += (suspect - shares[j]) * elapsed_s / (WINDOWS_S[j] + elapsed_s)
        _describe(drift, motion, now, z, elapsed_s / (WINDOW_S + elapsed_s), n)


cdef int _describe(
    drift, motion, const double* now, const double* z, double gain, Py_ssize_t n
) except -1:
    cdef bint suspicious = drift.suspicious
    cdef const double* position = const_doubles(motion.raw, MOTION_ROWS * n) + POSITION * n
    cdef const double* velocity = const_doubles(motion.filtered, MOTION_ROWS * n) + VELOCITY * n
    cdef double* lowest = doubles(drift.lowest, n)
    cdef double* highest = doubles(drift.highest, n)
    cdef double* size = doubles(drift.mean_size, n)
    cdef double* mean = doubles(drift.power, 2 * (n + 1))
    cdef double power, total = 0.0
    cdef Py_ssize_t j
    for j in range(n):
        lowest[j] = min(lowest[j], position[j]) if suspicious else position[j]
        highest[j] = max(highest[j], position[j]) if suspicious else position[j]
        size[j] = suspicious * (size[j] + gain * (fabs(z[j]) - size[j]))
    for j in range(n + 1):
        power = now[j] * velocity[j] if j < n else total
        total += power
        mean[j] = suspicious * (mean[j] + 0.5 * gain * (power - mean[j]))
        mean[n + 1 + j] = suspicious * (mean[n + 1 + j] + 0.5 * gain * (fabs(power) - mean[n + 1 + j]))
    return 0
