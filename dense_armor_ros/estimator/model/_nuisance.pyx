# cython: cdivision=True
from dense_armor_ros._buffers cimport const_doubles, doubles, empty

from . import nuisance as c

cdef double DEVIATIONS = c.DEVIATIONS, OUTLIER_Z = c._OUTLIER_Z
cdef double CORRELATED_TICKS = c._CORRELATED_TICKS, ROBUST_TICKS = c._ROBUST_TICKS
cdef double MOST_OFFSET = c.MOST_OFFSET, OFFSET_RATE_PER_S = c._OFFSET_RATE_PER_S
cdef double OFFSET_FOLLOWING_S = c._OFFSET_FOLLOWING_S
cdef double[3] LEAST = c.LEAST_SHARES.ravel().tolist()
cdef double[3] MOST = c.MOST_SHARES.ravel().tolist()
cdef double[3] VARIANCE_PER_S = (c._DRIFT_PER_ROOT_S**2).tolist()
cdef double[3] UNKNOWN_VARIANCE = (c._UNKNOWN_STD**2).tolist()


def add_process_noise(covariance, double elapsed_s):
    cdef Py_ssize_t i, k, n = covariance.size // 9
    cdef double* entries = doubles(covariance, 9 * n)
    for k in range(3):
        for i in range(4 * k * n, (4 * k + 1) * n):
            entries[i] = min(entries[i] + elapsed_s * VARIANCE_PER_S[k], UNKNOWN_VARIANCE[k])


def corrected(shares, regressors, offset):
    cdef Py_ssize_t j, k, n = len(offset)
    cdef const double* share = const_doubles(shares, 3 * n)
    cdef const double* signal = const_doubles(regressors, 3 * n)
    cdef const double* constant = const_doubles(offset, n)
    result = empty(n)
    cdef double* out = doubles(result, n)
    for j in range(n):
        out[j] = constant[j]
        for k in range(3):
            out[j] += share[k * n + j] * signal[k * n + j]
    return result


def kalman_step(nuisance, regressors, residual, band, scale):
    cdef Py_ssize_t j, a, b, n = len(residual)
    cdef double* covariance = doubles(nuisance.covariance, 9 * n)
    cdef double* step = doubles(nuisance.step, 3 * n)
    cdef const double* signal = const_doubles(regressors, 3 * n)
    cdef const double* value = const_doubles(residual, n)
    cdef const double* dead = const_doubles(band, n)
    cdef const double* unit = const_doubles(scale, n)
    cdef double[3] across
    cdef double beyond, variance, noise, doubt, surprise, weight
    for j in range(n):
        beyond, variance = value[j] - min(max(value[j], -dead[j]), dead[j]), 0.0
        for a in range(3):
            across[a] = 0.0
            for b in range(3):
                across[a] += covariance[(3 * a + b) * n + j] * signal[b * n + j]
            variance += across[a] * signal[a * n + j]
        noise, doubt = unit[j] * unit[j], DEVIATIONS * DEVIATIONS * variance
        surprise = min(beyond * beyond, doubt + OUTLIER_Z * OUTLIER_Z * noise)
        weight = doubt > dead[j] * dead[j]
        weight /= variance + dead[j] * dead[j] + CORRELATED_TICKS * noise + ROBUST_TICKS * surprise
        for a in range(3):
            step[a * n + j] = weight * across[a] * value[j]
            for b in range(3):
                covariance[(3 * a + b) * n + j] -= weight * across[a] * across[b]


def take_step(nuisance, unexplained, arm_size, double elapsed_s):
    cdef Py_ssize_t i, j, k, n = len(unexplained)
    cdef double* shares = doubles(nuisance.shares, 3 * n)
    cdef double* offset = doubles(nuisance.offset, n)
    cdef const double* step = const_doubles(nuisance.step, 3 * n)
    cdef const double* error = const_doubles(unexplained, n)
    cdef const double* size = const_doubles(arm_size, n)
    cdef double rate, fastest, most
    for j in range(n):
        for k in range(3):
            i = k * n + j
            shares[i] = min(max(shares[i] + step[i], LEAST[k]), MOST[k])
        fastest, most = OFFSET_RATE_PER_S * size[j], MOST_OFFSET * size[j]
        rate = min(max(error[j] / OFFSET_FOLLOWING_S, -fastest), fastest)
        offset[j] = min(max(offset[j] + elapsed_s * rate, -most), most)
