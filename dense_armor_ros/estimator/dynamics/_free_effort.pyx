# cython: cdivision=True
from libc.math cimport exp, fabs, sqrt

from dense_armor_ros._buffers cimport const_bytes, const_doubles, doubles
from dense_armor_ros.estimator.dynamics._parts cimport *
from dense_armor_ros.estimator.signals._filters cimport *

from ..signals.motion import LOW_PASS_S as _LOW_PASS_S
from . import free_effort as c

cdef enum:
    # A prediction has its effort, then the first four parts, and then this.
    PREDICTED_FRICTION = 5
    NOISE_TERMS = MOTION_ROWS - STILL + 2

cdef double LOW_PASS_S = _LOW_PASS_S, STUCK_RAD_S = c._STUCK_RAD_S, BREAKAWAY = c._BREAKAWAY
cdef double SWING = c._SWING, JERK_NOISE_Z = c._JERK_NOISE_Z, JERK_FADES_S = c._JERK_FADES_S
cdef double[2] HIGH_IN_FULL = c._HIGH_NOISE_IN_FULL_BAND
cdef double SMALLEST_JOLT = c._SMALLEST_JOLT, IN_THE_NOISE = c._IN_THE_NOISE
cdef double USUAL_OF_BAND = c._USUAL_OF_BAND, HARMLESS_OF_FRICTION = c._HARMLESS_OF_FRICTION
cdef double[3] SHARE_OF_JERK = c._SHARE_OF_JERK
cdef double[3] SHARE_OF_VARIANCE = c._SHARE_OF_VARIANCE


def follow_prediction(free, prediction, motion, noise):
    cdef Py_ssize_t n = len(free.effort)
    cdef const double* predicted = const_doubles(prediction.rows, 6 * n)
    cdef const double* table = const_doubles(motion.raw, MOTION_ROWS * n)
    cdef const double* typical = const_doubles(noise.typical, n)
    cdef double* parts = doubles(free.parts, 3 * PARTS * n)
    cdef bint restarted = motion.restarted
    cdef double dt = motion.step_s
    _set_parts(free, parts, predicted, table + SPEED * n, noise, n)
    if restarted:
        free.parts[1:], free.jerk[:] = free.parts[0], 0.0
    low_pass(parts, PARTS * n, dt / (LOW_PASS_S + dt))
    _set_dead_band(free, parts, typical, exp(-dt / JERK_FADES_S), n)
    _set_noise(free, noise, table, parts + LOAD * n, typical, restarted, n)


def widen_scale(free, variance, arm_size, bint honest):
    cdef Py_ssize_t i, j, band, n = len(variance)
    cdef const double* variances = const_doubles(variance, n)
    cdef const double* size = const_doubles(arm_size, n)
    cdef const double* noise = const_doubles(free.noise, 3 * n)
    cdef const double* friction = const_doubles(free.friction, n)
    cdef const double* filtered = const_doubles(free.parts, 3 * PARTS * n) + 2 * PARTS * n
    cdef double* uncertainty = doubles(free.uncertainty, 3 * n)
    cdef double* scale = doubles(free.scale, 3 * n)
    cdef double beyond, added, usual, largest = 0.0
    for j in range(n):
        beyond = max(variances[j] - IN_THE_NOISE * noise[j] * noise[j], 0.0)
        for band in range(3):
            i, added = band * n + j, SHARE_OF_VARIANCE[band] * beyond
            if band == HIGH:
                added += SMALLEST_JOLT * size[j] * SMALLEST_JOLT * size[j]
            uncertainty[i], scale[i] = sqrt(added), sqrt(added + noise[i] * noise[i])
        usual = honest * HARMLESS_OF_FRICTION * fabs(friction[j])
        usual = noise[j] + max(USUAL_OF_BAND * filtered[STUCK_BAND * n + j], usual)
        largest = max(largest, variances[j] / (usual * usual))
    return sqrt(largest)


cdef int _set_parts(
    free, double* now, const double* predicted, const double* speed, noise, Py_ssize_t n
) except -1:
    cdef double* effort = doubles(free.effort, n)
    cdef double* friction = doubles(free.friction, n)
    cdef const double* assumed = const_doubles(free.assumed_friction, n)
    cdef const double* rest_band = const_doubles(noise.rest_band, n)
    cdef const double* stiction = const_doubles(noise.stiction, n)
    cdef const double* drift = const_doubles(free.slow_drift.friction, 2)
    cdef const double* offset = const_doubles(free.slow_drift.offset, n)
    cdef double size, band, stuck
    cdef Py_ssize_t j
    for j in range(STUCK * n):
        now[j] = predicted[n + j]
    for j in range(n):
        friction[j] = predicted[PREDICTED_FRICTION * n + j] * (1.0 + drift[0])
        size = max(fabs(friction[j]) * stiction[j], assumed[j])
        band = max(BREAKAWAY * size, rest_band[j] - (2.0 - BREAKAWAY) * size)
        stuck = now[STUCK * n + j] = exp(-speed[j] * speed[j] / (STUCK_RAD_S * STUCK_RAD_S))
        now[STUCK_DRY * n + j], now[STUCK_BAND * n + j] = stuck * now[DRY * n + j], stuck * band
        effort[j] = predicted[j] + offset[j]
        effort[j] += drift[0] * now[DRY * n + j] + drift[1] * now[VISCOUS * n + j]
    return 0


cdef int _set_dead_band(
    free, const double* now, const double* typical, double fading, Py_ssize_t n
) except -1:
    cdef const double* half = now + PARTS * n
    cdef const double* filtered = half + PARTS * n
    cdef double* centre = doubles(free.centre, 3 * n)
    cdef double* dead = doubles(free.dead_band, 3 * n)
    cdef double* jerk = doubles(free.jerk, n)
    cdef double change
    cdef Py_ssize_t j, band
    for j in range(n):
        centre[j], centre[FULL * n + j] = filtered[STUCK_DRY * n + j], now[STUCK_DRY * n + j]
        dead[j] = filtered[STUCK_BAND * n + j] / max(filtered[STUCK * n + j], 1.0 / SWING)
        dead[FULL * n + j] = max(dead[j], SWING * now[STUCK_BAND * n + j])
        dead[HIGH * n + j] = SWING * half[STUCK_BAND * n + j]
        change = fabs(now[INERTIAL * n + j] - filtered[INERTIAL * n + j])
        jerk[j] = max(change - JERK_NOISE_Z * typical[j], jerk[j] * fading)
        for band in range(3):
            dead[band * n + j] += SHARE_OF_JERK[band] * jerk[j]
    return 0


cdef int _set_noise(
    free, model, const double* table, const double* load, const double* typical, bint restarted,
    Py_ssize_t n,
) except -1:
    cdef const double* weights = const_doubles(model.weights, 2 * NOISE_TERMS * n)
    cdef const signed char* slid = const_bytes(model.slid, n)
    cdef const double* ceiling = const_doubles(model.ceiling, NOISE_TERMS * n)
    cdef const double* typical_high = const_doubles(model.typical_high, n)
    cdef const double* uncertainty = const_doubles(free.uncertainty, 3 * n)
    cdef double* noise = doubles(free.noise, 3 * n)
    cdef double* scale = doubles(free.scale, 3 * n)
    cdef double* last_high = doubles(free.high_noise, n)
    cdef double low, high, most, row, squared_speed = 0.0, least_share = model.least_share
    cdef double tail = model.tail, margin = model.margin
    cdef Py_ssize_t j, term
    cdef bint travels = False
    for j in range(n):
        travels = travels or slid[j] != 0
    for j in range(n):
        squared_speed += table[SPEED * n + j] * table[SPEED * n + j] / n
    for j in range(n):
        low = high = most = 0.0
        for term in range(NOISE_TERMS):
            if term < NOISE_TERMS - 2:
                row = table[(STILL + term) * n + j]
            else:
                row = load[j] if term == NOISE_TERMS - 2 else squared_speed
            low += weights[term * n + j] * row
            most += ceiling[term * n + j] * row
            high += weights[(NOISE_TERMS + term) * n + j] * row
        low += (margin - 1.0) * max(low - typical[j], 0.0)
        high += (margin - 1.0) * max(high - typical_high[j], 0.0)
        low = max(low, least_share * typical[j]) * tail
        noise[j] = low = min(low, max(most, typical[j] * tail))
        noise[FULL * n + j] = sqrt(low * low + (HIGH_IN_FULL[travels] * high) ** 2)
        noise[HIGH * n + j] = high if restarted else 0.5 * (last_high[j] + high)
        last_high[j] = high
    for j in range(3 * n):
        scale[j] = sqrt(noise[j] * noise[j] + uncertainty[j] * uncertainty[j])
    return 0
