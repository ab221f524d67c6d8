# cython: cdivision=True
from dense_armor_ros._buffers cimport const_doubles, doubles, empty
from dense_armor_ros.estimator.signals._filters cimport *

from . import slow_drift as c

cdef double LEAST_FRICTION = c.LEAST_FRICTION, MOST_FRICTION = c.MOST_FRICTION
cdef double FRICTION_RATE = c.FRICTION_RATE_PER_S, FOLLOWING_S = c._FOLLOWING_S
cdef double OFFSET_RATE = c.OFFSET_RATE_PER_S, OFFSET_FOLLOWING_S = c._OFFSET_FOLLOWING_S
cdef double MOST_OFFSET = c.MOST_OFFSET, WINDOW_S = c._WINDOW_S
cdef double[2] RIDGE = c._RIDGE


def corrected(friction, frictions, offset):
    cdef Py_ssize_t j, n = len(offset)
    cdef const double* share = const_doubles(friction, 2)
    cdef const double* parts = const_doubles(frictions, 2 * n)
    cdef const double* offsets = const_doubles(offset, n)
    correction = empty(n)
    cdef double* out = doubles(correction, n)
    for j in range(n):
        out[j] = share[0] * parts[j] + share[1] * parts[n + j] + offsets[j]
    return correction


def observe(moments, friction, residual, frictions, double elapsed_s):
    cdef Py_ssize_t j, k, n = len(moments)
    cdef double* products = doubles(moments, 9 * n)
    cdef const double* share = const_doubles(friction, 2)
    cdef const double* parts = const_doubles(frictions, 2 * n)
    cdef const double* z = const_doubles(residual.z, n)
    cdef const double* scale = const_doubles(residual.scales, 3 * n)
    cdef const double* dead = const_doubles(residual.dead_bands, 3 * n)
    cdef double unit, gain = elapsed_s / (WINDOW_S + elapsed_s)
    cdef double[3] row
    for j in range(n):
        unit = scale[j] + dead[j]
        row[0], row[1] = parts[j] / unit, parts[n + j] / unit
        row[2] = z[j] * scale[j] / unit + share[0] * row[0] + share[1] * row[1]
        for k in range(9):
            products[9 * j + k] += gain * (row[k // 3] * row[k % 3] - products[9 * j + k])


def best_friction(moments, friction):
    cdef double[2] best
    _best(best, const_doubles(moments, 9 * len(moments)), const_doubles(friction, 2), len(moments))
    return best[0], best[1]


def follow_quietly(drift, residual, arm_size, double elapsed_s, bint moving):
    cdef Py_ssize_t j, n = len(arm_size)
    cdef double* friction = doubles(drift.friction, 2)
    cdef double* offset = doubles(drift.offset, n)
    cdef const double* size = const_doubles(arm_size, n)
    cdef const double* z = const_doubles(residual.z, n)
    cdef const double* scale = const_doubles(residual.scales, 3 * n)
    cdef double[2] best
    cdef double rate, most
    if moving:
        _best(best, const_doubles(drift.moments, 2 * 9 * n), friction, n)
        for j in range(2):
            rate = (best[j] - friction[j]) / FOLLOWING_S
            friction[j] += elapsed_s * clip(rate, -FRICTION_RATE, FRICTION_RATE)
    for j in range(n):
        rate, most = z[j] * scale[j] / OFFSET_FOLLOWING_S, MOST_OFFSET * size[j]
        rate = clip(rate, -OFFSET_RATE * size[j], OFFSET_RATE * size[j])
        offset[j] = clip(offset[j] + elapsed_s * rate, -most, most)


cdef void _best(double* best, const double* products, const double* friction, Py_ssize_t n):
    cdef double a = 0.0, b = 0.0, d = 0.0, p = 0.0, q = 0.0, ridge
    cdef Py_ssize_t j
    for j in range(n):
        a, b, p = a + products[9 * j], b + products[9 * j + 1], p + products[9 * j + 2]
        d, q = d + products[9 * j + 4], q + products[9 * j + 5]
    ridge = RIDGE[0] + RIDGE[1] * (a + d)
    a, d, p, q = a + ridge, d + ridge, p + ridge * friction[0], q + ridge * friction[1]
    best[0] = clip((d * p - b * q) / (a * d - b * b), LEAST_FRICTION, MOST_FRICTION)
    best[1] = clip((a * q - b * p) / (a * d - b * b), LEAST_FRICTION, MOST_FRICTION)
