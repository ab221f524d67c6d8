# cython: cdivision=True
from libc.math cimport fabs, log1p, sqrt

from dense_armor_ros._buffers cimport const_doubles, doubles, empty

from . import evidence as layout

cdef enum:
    CONTACT, COLLISION, RECENT, RISE, MOVING
    SUMMARY

cdef double MIDDLE = layout._MIDDLE


def carrying(z, double share):
    cdef Py_ssize_t j, n = len(z)
    cdef const double* given = const_doubles(z, n)
    cdef double largest = 0.0
    for j in range(n):
        largest = max(largest, fabs(given[j]))
    return [fabs(given[j]) >= share * largest for j in range(n)]


def joined(tuple summary not None, z):
    cdef Py_ssize_t j, first = len(summary), n = len(z)
    evidence = empty(first + n)
    cdef double* out = doubles(evidence, first + n)
    cdef const double* given = const_doubles(z, n)
    for j in range(first):
        out[j] = summary[j]
    for j in range(n):
        out[first + j] = given[j]
    return evidence


def features_of(evidence, double contact_gain=1.0, double collision_gain=1.0):
    cdef Py_ssize_t j, n = max(len(evidence) - SUMMARY, 0)
    features = empty(SUMMARY + 2 * n)
    cdef double* out = doubles(features, SUMMARY + 2 * n)
    cdef const double* given = const_doubles(evidence, SUMMARY + n)
    cdef double size = log1p(given[CONTACT] * contact_gain), length = 0.0
    out[CONTACT] = 3.0 * (size - MIDDLE)
    out[COLLISION] = 1.5 * (log1p(given[COLLISION] * collision_gain) - 1.0)
    out[RECENT] = 2.0 * (size - log1p(given[RECENT] * contact_gain))
    out[RISE] = log1p(given[RISE] * collision_gain) - 1.0
    out[MOVING] = 0.5 * given[MOVING]
    for j in range(SUMMARY, SUMMARY + n):
        length += given[j] * given[j]
    length = max(given[CONTACT], sqrt(length)) + 4.0
    for j in range(SUMMARY, SUMMARY + n):
        out[j], out[n + j] = fabs(given[j]) / length, 0.5 * given[j] / length
    return features
