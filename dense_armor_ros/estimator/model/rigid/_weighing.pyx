# cython: cdivision=True
from libc.math cimport fabs, sqrt

from dense_armor_ros._buffers cimport const_doubles, doubles
from dense_armor_ros.estimator.model.rigid._cholesky cimport inverse_at, invert_root

from . import weighing

cdef double OFF_CENTRE_M = weighing.OFF_CENTRE_M, SIGMAS = weighing.SIGMAS, PLAY = weighing.PLAY
cdef double LONGEST_LEVER_M = weighing.LONGEST_LEVER_M


def accumulate(information, pull, design, residual, precision, double keep, double weight):
    cdef Py_ssize_t joints = len(residual), i, j, k
    cdef double* square = doubles(information, 16)
    cdef double* line = doubles(pull, 4)
    cdef const double* row = const_doubles(design, 4 * joints)
    cdef const double* effort = const_doubles(residual, joints)
    cdef const double* counts = const_doubles(precision, joints)
    cdef double weighted
    for i in range(4):
        line[i] *= keep
        for k in range(4):
            square[4 * i + k] *= keep
        for j in range(joints):
            weighted = weight * counts[j] * row[4 * j + i]
            line[i] += weighted * effort[j]
            for k in range(4):
                square[4 * i + k] += weighted * row[4 * j + k]


def solve_part(held, bounds, information, pull, double least_kg, double most_kg, bint frozen):
    cdef Py_ssize_t i, k
    cdef double* out = doubles(held, 4)
    cdef double* low = doubles(bounds, 8)
    cdef double* high = low + 4
    cdef const double* square = const_doubles(information, 16)
    cdef const double* line = const_doubles(pull, 4)
    cdef double root[16]
    cdef double prior[4]
    cdef double best[4]
    cdef double variance, kg, play, most
    for i in range(4):
        prior[i] = (most_kg - least_kg) * (OFF_CENTRE_M if i else 1.0)
        for k in range(4):
            root[4 * i + k] = square[4 * i + k] + (i == k) / (prior[i] * prior[i])
    invert_root(root, 4)
    for i in range(4):
        best[i] = 0.0
        for k in range(4):
            best[i] += inverse_at(root, 4, i, k) * line[k]
    variance = inverse_at(root, 4, 0, 0)
    if not frozen:
        kg = min(max(best[0], least_kg, low[0]), most_kg, high[0])
        most = LONGEST_LEVER_M * (fabs(kg) + PLAY * prior[0])
        for i in range(4):
            out[i] = best[i] + inverse_at(root, 4, 0, i) * ((kg - best[0]) / variance)
            if i:
                out[i] = min(max(out[i], -most), most)
            out[i] = min(max(out[i], low[i]), high[i])
            play = SIGMAS * sqrt(inverse_at(root, 4, i, i)) + PLAY * prior[i]
            low[i], high[i] = max(low[i], out[i] - play), min(high[i], out[i] + play)
    return best[0], sqrt(variance)
