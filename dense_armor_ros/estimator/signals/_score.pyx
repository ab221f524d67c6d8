# cython: cdivision=True
from libc.math cimport INFINITY, exp, fabs, sqrt

from dense_armor_ros._buffers cimport columns, const_doubles, doubles, empty
from dense_armor_ros.estimator.signals._filters cimport *

from . import motion, residual, score
from .score import Score

cdef double LOW_PASS_S = motion.LOW_PASS_S, FULL_BAND_S = residual._FULL_BAND_S
cdef double SUDDEN_SHARE = score._SUDDEN_SHARE, FAINTEST_IMPACT = score._FAINTEST_IMPACT
cdef double NOISE_PER_JOINT = score._NOISE_PER_JOINT
cdef double BAND_VARIANCE = score._BAND_VARIANCE, WITHIN_BAND = score._WITHIN_BAND
cdef double[3] LEAST_SHARES = score._LEAST_SHARES
cdef int SHARE_STEPS = score._SHARE_STEPS


def filter_and_score(state, effort, predicted, limits, double dt):
    cdef Py_ssize_t j, n = len(effort)
    values = empty(3, n)
    cdef double* rows = doubles(state, 5 * n)
    cdef double* out = doubles(values, 3 * n)
    cdef const double* measured = const_doubles(effort, n)
    cdef const double* expected = const_doubles(predicted, n)
    cdef const double* centre = const_doubles(limits, 9 * n)
    cdef double gain = 1.0 - exp(-dt / FULL_BAND_S)
    for j in range(n):
        rows[j] = measured[j] - expected[j]
        rows[3 * n + j] += gain * (rows[j] - rows[3 * n + j])
        rows[4 * n + j] = rows[3 * n + j] - rows[n + j]
    low_pass(rows, n, dt / (LOW_PASS_S + dt))
    for j in range(3 * n):
        out[j] = centre[j] + rows[2 * n + j]
    return values, _score(out, centre + 3 * n, centre + 6 * n, n)


def scores_of(values, dead_band, scale):
    cdef Py_ssize_t n = columns(values)
    return _score(
        const_doubles(values, 3 * n), const_doubles(dead_band, 3 * n), const_doubles(scale, 3 * n), n
    )


cdef object _score(const double* value, const double* dead, const double* unit, Py_ssize_t n):
    cdef Py_ssize_t band, i, j
    low = empty(n)
    cdef double* out = doubles(low, n)
    cdef double z, full, high, total, largest, overlap = 0.0, size = 0.0, impact = 0.0
    cdef double[3] norms
    for band in range(3):
        total = largest = 0.0
        for j in range(n):
            i = band * n + j
            z = (value[i] - clip(value[i], -dead[i], dead[i])) / unit[i]
            total, largest = total + z * z, max(largest, z * z)
            if band == LOW:
                out[j] = z
        norms[band] = _norm(total, largest, n)
    if norms[HIGH] > FAINTEST_IMPACT:
        total = largest = 0.0
        for i in range(HIGH * n, 3 * n):
            full, high = value[i - n] / unit[i], value[i] / unit[i]
            overlap, size = overlap + high * full, size + full * full + 0.1 * high * high
            z = (value[i] - clip(value[i], -dead[i], dead[i])) / unit[i]
            z = min(fabs(z), fabs(full)) if z * full > 0.0 else 0.0
            total, largest = total + z * z, max(largest, z * z)
        z = clip(overlap / size / SUDDEN_SHARE, 0.0, 1.0)
        impact = _norm(total, largest, n) * z * z
    return tuple.__new__(Score, (low, norms[LOW], norms[FULL], impact, norms[HIGH]))


def unexplained(values, dead_band, scale, causes):
    cdef Py_ssize_t band, j, n = values.shape[1], count = len(causes), rows = causes.shape[1]
    if not (count and rows):
        raise ValueError("there is no cause")
    left = values.copy()
    cdef double* value = doubles(left, 3 * n)
    cdef const double* dead = const_doubles(dead_band, 3 * n)
    cdef const double* unit = const_doubles(scale, 3 * n)
    cdef const double* efforts = const_doubles(causes, count * rows * n)
    cdef const double* cause
    cdef double[3] shares
    for band in range(3):
        cause = _best_cause(
            value, dead, unit, efforts + band % rows * n, count, rows * n, n, LEAST_SHARES[band]
        )
        shares[band] = _best_share(value, dead, unit, cause, n, LEAST_SHARES[band])
        for j in range(n):
            value[j] -= shares[band] * cause[j]
        value, dead, unit = value + n, dead + n, unit + n
    return left, shares[LOW]


cdef const double* _best_cause(
    const double* value, const double* dead, const double* unit, const double* cause,
    Py_ssize_t count, Py_ssize_t stride, Py_ssize_t n, double least,
):
    cdef const double* best = cause
    cdef double weighted, size, overlap, share, most = -INFINITY
    cdef Py_ssize_t k, j
    for k in range(count):
        size = overlap = 0.0
        for j in range(n):
            weighted = cause[j] / (unit[j] * unit[j] + BAND_VARIANCE * dead[j] * dead[j])
            size, overlap = size + weighted * cause[j], overlap + weighted * value[j]
        share = clip(overlap / (size + 1e-300), least, 1.0)
        if share * (2.0 * overlap - share * size) > most:
            best, most = cause, share * (2.0 * overlap - share * size)
        cause += stride
    return best


cdef double _best_share(
    const double* value, const double* dead, const double* unit, const double* cause,
    Py_ssize_t n, double least,
):
    cdef double share, gap, z, total, best = least, smallest = INFINITY
    cdef Py_ssize_t step, j
    for step in range(SHARE_STEPS + 1):
        share, total = least + (1.0 - least) / SHARE_STEPS * step, 0.0
        for j in range(n):
            gap = fabs(value[j] - share * cause[j])
            z = (max(gap - dead[j], 0.0) + WITHIN_BAND * gap) / unit[j]
            total += z * z
        if total < smallest:
            best, smallest = share, total
    return best


cdef double _norm(double total, double largest, Py_ssize_t n):
    return sqrt(max(total - NOISE_PER_JOINT * max(n - 6, 0), largest))
