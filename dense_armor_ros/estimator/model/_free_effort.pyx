# cython: cdivision=True
from libc.math cimport INFINITY, exp, fabs, pow, sqrt

from dense_armor_ros._buffers cimport const_bytes, const_doubles, doubles
from dense_armor_ros.estimator.model._parts cimport *
from dense_armor_ros.estimator.signals._filters cimport *

from ..signals import motion as signals
from . import free_effort as c

cdef enum:
    PREDICTED_EFFORT, PREDICTED_LOAD, PREDICTED_DRY, PREDICTED_VISCOUS, PREDICTED_INERTIAL
    PREDICTED_FRICTION

cdef enum:
    NOISE_TERMS = MOTION_ROWS - STILL + 2

cdef double LOW_PASS_S = signals.LOW_PASS_S, STANDING_RAD_S = signals.STANDING_RAD_S
cdef double BREAKAWAY = c._BREAKAWAY, DEVIATIONS = c.DEVIATIONS, THRESHOLD = c.CLEAR_SCORE
cdef double JOLT_NOISE_Z = c._JOLT_NOISE_Z, JOLT_FADES_S = c._JOLT_FADES_S
cdef double[3] SHARE_OF_JOLT = c.SHARE_OF_JOLT
cdef double SWING = c._SWING, JERK_NOISE_Z = c._JERK_NOISE_Z, JERK_FADES_S = c._JERK_FADES_S
cdef double[2] HIGH_IN_FULL = c._HIGH_NOISE_IN_FULL_BAND
cdef double STEADY_Z = c._STEADY_Z
cdef double[3] LEAST_GROWTH = c._LEAST_GROWTH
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
    cdef double* limits = doubles(free.limits, 9 * n)
    cdef bint restarted = motion.restarted
    cdef double dt = motion.step_s
    _set_parts(free, parts, predicted, table + SPEED * n, noise, n)
    if restarted:
        free.parts[1:], free.jerk[:], free.jolt[:] = free.parts[0], 0.0, 0.0
    low_pass(parts, PARTS * n, dt / (LOW_PASS_S + dt))
    cdef double share = _set_dead_band(
        free, limits, parts, typical, table + EFFORT * n,
        const_doubles(motion.filtered, MOTION_ROWS * n) + EFFORT * n, dt, n,
    )
    share = 1.0 if restarted else share
    _set_noise(free, limits + 6 * n, noise, table, parts + LOAD * n, typical, share, n)


def widen_scale(free, variance, least, arm_size, roughness, bint honest):
    cdef Py_ssize_t i, j, band, n = len(variance)
    cdef const double* variances = const_doubles(variance, n)
    cdef const double* floor = const_doubles(least, n)
    cdef const double* size = const_doubles(arm_size, n)
    cdef const double* noise = const_doubles(free.noise, 3 * n)
    cdef const double* friction = const_doubles(free.friction, n)
    cdef const double* filtered = const_doubles(free.parts, 3 * PARTS * n) + 2 * PARTS * n
    cdef double* uncertainty = doubles(free.uncertainty, 3 * n)
    cdef const double* rough = const_doubles(roughness, n)
    cdef const double* usual_band = const_doubles(free.usual_band, n)
    cdef double* dead = doubles(free.limits, 9 * n) + 3 * n
    cdef double* scale = dead + 3 * n
    cdef double beyond, unusual, added, harmless, usual, largest = 0.0, dullness = 1.0
    for j in range(n):
        unusual = max(variances[j] - IN_THE_NOISE * noise[j] * noise[j], 0.0)
        beyond = max(floor[j] * floor[j] - IN_THE_NOISE * noise[j] * noise[j], unusual)
        for band in range(3):
            i, added = band * n + j, SHARE_OF_VARIANCE[band] * beyond
            if band == HIGH:
                added += SMALLEST_JOLT * size[j] * SMALLEST_JOLT * size[j]
            uncertainty[i], scale[i] = sqrt(added), sqrt(added + noise[i] * noise[i])
        harmless = honest * HARMLESS_OF_FRICTION * fabs(friction[j])
        usual = noise[j] + max(USUAL_OF_BAND * filtered[STUCK_BAND * n + j], harmless)
        largest = max(largest, variances[j] / (usual * usual))
        harmless = min(harmless, uncertainty[j])
        usual = usual_band[j] + THRESHOLD * sqrt((noise[j] / rough[j]) ** 2 + harmless * harmless)
        dullness *= (dead[j] + THRESHOLD * sqrt(noise[j] * noise[j] + unusual)) / usual
    free.unsureness, free.dullness = sqrt(largest), pow(dullness, 1.0 / n)


cdef int _set_parts(
    free, double* now, const double* predicted, const double* speed, noise, Py_ssize_t n
) except -1:
    cdef double* effort = doubles(free.effort, n)
    cdef double* friction = doubles(free.friction, n)
    cdef const double* assumed = const_doubles(free.assumed_friction, n)
    cdef const double* rest_band = const_doubles(noise.rest_band, n)
    cdef const double* stiction = const_doubles(noise.stiction, n)
    cdef const double* shares = const_doubles(free.nuisance.shares, 3 * n)
    cdef const double* offset = const_doubles(free.nuisance.offset, n)
    cdef double size, band, stuck, held
    cdef Py_ssize_t j, k
    for j in range(n):
        friction[j] = predicted[PREDICTED_FRICTION * n + j] * (1.0 + max(shares[j], 0.0))
        size = max(fabs(friction[j]) * stiction[j], assumed[j])
        band = max(BREAKAWAY * size, rest_band[j] - (2.0 - BREAKAWAY) * size)
        stuck = exp(-speed[j] * speed[j] / (STANDING_RAD_S * STANDING_RAD_S))
        held = stuck * predicted[PREDICTED_DRY * n + j]
        now[LOAD * n + j] = predicted[PREDICTED_LOAD * n + j]
        now[INERTIAL * n + j] = predicted[PREDICTED_INERTIAL * n + j]
        now[DRY * n + j] = predicted[PREDICTED_DRY * n + j] - held
        now[VISCOUS * n + j] = predicted[PREDICTED_VISCOUS * n + j]
        now[TOTAL * n + j] = predicted[j] - held
        now[STUCK * n + j], now[STUCK_DRY * n + j] = stuck, held
        now[STUCK_BAND * n + j] = stuck * band
        effort[j] = predicted[j] + offset[j]
        for k in range(3):
            effort[j] += shares[k * n + j] * now[(DRY + k) * n + j]
    return 0


cdef double _set_dead_band(
    free, double* centre, const double* now, const double* typical, const double* effort,
    const double* smooth_effort, double dt, Py_ssize_t n,
) except -1:
    """Returns the share of the latest change of the inertial effort that the motors drive."""
    cdef const double* half = now + PARTS * n
    cdef const double* filtered = half + PARTS * n
    cdef const double* covariance = const_doubles(free.nuisance.covariance, 9 * n)
    cdef double* dead = centre + 3 * n
    cdef double* jerk = doubles(free.jerk, n)
    cdef double* jolt = doubles(free.jolt, n)
    cdef double* usual_band = doubles(free.usual_band, n)
    cdef double change, driven, doubt, variance
    cdef double fading = exp(-dt / JERK_FADES_S), jolt_fading = exp(-dt / JOLT_FADES_S)
    cdef const double* signals
    cdef Py_ssize_t i, j, k, band
    cdef double largest = 0.0, coupling = free.coupling, unit
    cdef double along = STEADY_Z * STEADY_Z, whole = STEADY_Z * STEADY_Z
    for j in range(n):
        change = now[INERTIAL * n + j] - filtered[INERTIAL * n + j]
        jerk[j] = max(fabs(change) - JERK_NOISE_Z * typical[j], jerk[j] * fading)
        driven = 2.0 * sign(change) * (effort[j] - smooth_effort[j])
        unit = typical[j] if typical[j] > 0.0 else INFINITY
        along += driven / unit * fabs(change) / unit
        whole += (change / unit) ** 2
        driven = min(fabs(change), driven) - JOLT_NOISE_Z * typical[j]
        jolt[j], largest = max(driven, jolt[j] * jolt_fading), max(largest, driven / unit)
    for j in range(n):
        jolt[j] = max(jolt[j], coupling * largest * typical[j])
        centre[j], centre[FULL * n + j] = filtered[STUCK_DRY * n + j], now[STUCK_DRY * n + j]
        dead[j] = filtered[STUCK_BAND * n + j] / max(filtered[STUCK * n + j], 1.0 / SWING)
        dead[FULL * n + j] = max(dead[j], SWING * now[STUCK_BAND * n + j])
        dead[HIGH * n + j] = SWING * half[STUCK_BAND * n + j]
        for band in range(3):
            dead[band * n + j] += SHARE_OF_JERK[band] * jerk[j] + SHARE_OF_JOLT[band] * jolt[j]
        usual_band[j] = dead[j]
        for band in range(HIGH):
            signals, variance = (filtered if band == LOW else now) + DRY * n + j, 0.0
            for k in range(9):
                variance += covariance[k * n + j] * signals[k // 3 * n] * signals[k % 3 * n]
            i, doubt = band * n + j, DEVIATIONS * sqrt(fabs(variance)) - typical[j]
            if doubt > 0.0:
                dead[i] = sqrt(dead[i] * dead[i] + doubt * doubt)
    return min(max(along / whole, 0.0), 1.0)


cdef int _set_noise(
    free, double* scale, model, const double* table, const double* load, const double* typical,
    double share, Py_ssize_t n,
) except -1:
    cdef const double* weights = const_doubles(model.weights, 2 * NOISE_TERMS * n)
    cdef const signed char* slid = const_bytes(model.slid, n)
    cdef const double* ceiling = const_doubles(model.ceiling, NOISE_TERMS * n)
    cdef const double* typical_high = const_doubles(model.typical_high, n)
    cdef const double* uncertainty = const_doubles(free.uncertainty, 3 * n)
    cdef double* noise = doubles(free.noise, 3 * n)
    cdef double[3] sizes
    cdef double low, high, most, growth, row, squared_speed = 0.0, least_share = model.least_share
    cdef double tail = model.tail, margin = model.margin
    cdef Py_ssize_t j, term, band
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
        sizes[LOW] = low = min(low, max(most, typical[j] * tail))
        sizes[FULL], sizes[HIGH] = sqrt(low * low + (HIGH_IN_FULL[travels] * high) ** 2), high
        for band in range(3):
            growth = sizes[band] - noise[band * n + j]
            noise[band * n + j] += min(growth, growth * max(share, LEAST_GROWTH[band]))
    for j in range(3 * n):
        scale[j] = sqrt(noise[j] * noise[j] + uncertainty[j] * uncertainty[j])
    return 0
