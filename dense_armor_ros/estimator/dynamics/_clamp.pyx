# cython: cdivision=True
from libc.math cimport fabs, sqrt

from dense_armor_ros._buffers cimport const_doubles, doubles
from dense_armor_ros.estimator.dynamics._parts cimport *
from dense_armor_ros.estimator.signals._filters cimport *

from . import clamp as constants

cdef double REBOUND_RAD = constants._REBOUND_RAD, DOUBTFUL_STICTION = constants._DOUBTFUL_STICTION


def follow_heading(clamp, table, bint restarted):
    cdef Py_ssize_t j, n = len(clamp.anchor)
    cdef double* anchor = doubles(clamp.anchor, n)
    cdef double* heading = doubles(clamp.heading, n)
    cdef const double* position = const_doubles(table, MOTION_ROWS * n) + POSITION * n
    cdef bint moved = False
    for j in range(n):
        if fabs(position[j] - anchor[j]) > REBOUND_RAD:
            heading[j] = 0.0 if restarted else sign(position[j] - anchor[j])
            anchor[j], moved = position[j], True
    return moved


def is_standing(free):
    cdef Py_ssize_t j, n = len(free.effort)
    cdef const double* stuck = _filtered(free, n) + STUCK * n
    for j in range(n):
        if not stuck[j] > 0.5:
            return False
    return True


def follow_direction(direction, z, free, double gain):
    cdef Py_ssize_t j, n = len(direction)
    cdef double* mean = doubles(direction, n)
    cdef const double* now = const_doubles(z, n)
    cdef const double* stuck = _filtered(free, n) + STUCK * n
    for j in range(n):
        mean[j] += gain * (now[j] * (1.0 - stuck[j]) - mean[j])


def excess_over_friction(clamp, bands, free, noise):
    cdef Py_ssize_t j, n = len(clamp.heading)
    cdef const double* heading = const_doubles(clamp.heading, n)
    cdef const double* direction = const_doubles(clamp.direction, n)
    cdef const double* low = const_doubles(bands, 3 * n)
    cdef const double* parts = _filtered(free, n)
    cdef const double* friction = const_doubles(free.friction, n)
    cdef const double* stiction = const_doubles(noise.stiction, n)
    cdef const double* typical = const_doubles(noise.typical, n)
    cdef bint backing = clamp.backing
    cdef double held, sliding, whole = 0.0, against = 0.0, excess = 0.0, held_back = 0.0
    for j in range(n):
        sliding = heading[j] * friction[j] * max(stiction[j] / DOUBTFUL_STICTION, 1.0)
        whole += direction[j] * direction[j]
        if backing or direction[j] * sliding > 0.0:
            held = low[j] + parts[DRY * n + j] - parts[STUCK_DRY * n + j]
            against += direction[j] * direction[j]
            excess += direction[j] * (held - sliding) / typical[j]
            held_back += abs(direction[j] * sliding) / typical[j]
    if against <= 0.25 * whole:
        return 0.0, 0.0
    return excess / sqrt(against), held_back / sqrt(against)


cdef const double* _filtered(free, Py_ssize_t n) except NULL:
    return const_doubles(free.parts, 3 * PARTS * n) + 2 * PARTS * n
