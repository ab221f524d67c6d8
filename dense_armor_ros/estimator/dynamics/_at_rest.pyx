# cython: cdivision=True
from libc.math cimport fabs, sqrt

from dense_armor_ros._buffers cimport const_doubles, doubles
from dense_armor_ros.estimator.signals._filters cimport *

from . import at_rest as constants

cdef Py_ssize_t MEANS = constants.MEANS
cdef double SETTLING_S = constants._SETTLING_S, HOLDING_S = constants._HOLDING_S
cdef double LASTING_S = constants._LASTING_S, RIPPLE_S = constants._RIPPLE_S
cdef double LEAST_RAD = constants._LEAST_RAD, JITTERS = constants._JITTERS
cdef double RIPPLES = constants._RIPPLES, LEAST_NOISE = constants._LEAST_NOISE


def follow_rest(rest, bands, motion, free):
    cdef Py_ssize_t j, n = len(rest.z)
    cdef double* z = doubles(rest.z, n)
    cdef double* held = doubles(rest.means, MEANS * n)
    cdef double* latest = held + n
    cdef double* ripple = held + 2 * n
    cdef double* place = held + 3 * n
    cdef double* jitter = held + 4 * n
    cdef const double* raw = const_doubles(motion.raw, MOTION_ROWS * n)
    cdef const double* now = const_doubles(motion.filtered, MOTION_ROWS * n)
    cdef const double* low = const_doubles(bands, 3 * n)
    cdef const double* scale = const_doubles(free.scale, 3 * n)
    cdef const double* dead_band = const_doubles(free.dead_band, 3 * n)
    cdef const double* friction = const_doubles(free.friction, n)
    cdef double dt = motion.step_s, gain = dt / (dt + HOLDING_S)
    cdef double fast = dt / (dt + LASTING_S), slow = dt / (dt + RIPPLE_S)
    cdef double effort, position, outwards, noise, share, growth, onwards
    cdef double pushed = 0.0, driven = 0.0
    cdef bint settling = rest.settled_s < SETTLING_S
    for j in range(n):
        effort, position, outwards = now[EFFORT * n + j], now[POSITION * n + j], sign(low[j])
        jitter[j] += gain * (fabs(raw[POSITION * n + j] - position) - jitter[j])
        if settling:
            held[j], latest[j], place[j], z[j] = effort, effort, position, 0.0
            continue
        latest[j] += fast * (effort - latest[j])
        ripple[j] += slow * (min(fabs(effort - latest[j]), scale[j]) - ripple[j])
        noise = max(RIPPLES * ripple[j], LEAST_NOISE * scale[j])
        share = 1.0 if outwards * (effort - held[j]) < -noise else gain
        held[j] += share * (effort - held[j])
        place[j] += share * (position - place[j])
        growth = clip(outwards * (effort - held[j]), 0.0, fabs(low[j]))
        onwards = outwards * sign(friction[j]) * (fabs(friction[j]) > scale[j])
        onwards *= (position - place[j]) / max(JITTERS * jitter[j], LEAST_RAD)
        if onwards > 1.0:
            driven += (growth / noise) * (growth / noise)
        if onwards >= -1.0:
            growth = clip(outwards * (latest[j] - held[j]), 0.0, growth)
            growth = clip(fabs(low[j]) - dead_band[j], 0.0, growth)
        z[j] = outwards * growth / noise
        pushed += z[j] * z[j]
    return sqrt(pushed) if pushed > driven else 0.0
