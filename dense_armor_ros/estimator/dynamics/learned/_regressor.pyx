# cython: cdivision=True
from libc.math cimport cos, fabs, sin
from libc.stdint cimport int64_t

from dense_armor_ros._buffers cimport const_bytes, const_doubles, const_int64s, doubles
from dense_armor_ros.estimator.signals._filters cimport *

from numpy import empty

from . import regressor as layout

cdef enum:
    FIXED = 8
    SLOTS = 28
    MOST_JOINTS = 256

cdef enum:
    TOTAL, LOAD, DRY, VISCOUS, INERTIAL, FRICTION

assert (FIXED, SLOTS) == (layout.FIXED, layout.SLOTS)
cdef Py_ssize_t FIRST_VISCOUS = layout.VISCOUS.start, FIRST_DRY = layout.DRY.start
cdef Py_ssize_t FIRST_LOADED = layout.LOADED.start
cdef double TRUNCATION = layout._TRUNCATION


cdef struct Terms:
    Py_ssize_t joints
    const double* table
    const int64_t* factors
    const signed char* harmonics
    const signed char* used
    double[MOST_JOINTS] cosines
    double[MOST_JOINTS] sines


def predict(regressor, table):
    cdef Terms terms
    _bind(&terms, regressor, table)
    cdef Py_ssize_t j, slot, n = terms.joints
    rows = empty((6, n))
    cdef double* out = doubles(rows, 6 * n)
    cdef const double* weights = const_doubles(regressor.weights, n * 2 * SLOTS)
    cdef double[2 * SLOTS] values
    cdef double total, load, loaded, inertial
    for j in range(n):
        _values(&terms, j, values)
        total = load = inertial = 0.0
        for slot in range(SLOTS):
            values[slot] = weights[slot] * values[slot] + weights[SLOTS + slot] * values[SLOTS + slot]
            total += values[slot]
            if _in_row(&terms, j, slot, ONE):
                load += values[slot]
            elif _in_row(&terms, j, slot, ACCELERATION):
                inertial += values[slot]
        load, loaded = fabs(load), _pair(values, FIRST_LOADED)
        out[TOTAL * n + j], out[LOAD * n + j] = total + (load - 1.0) * loaded, load
        out[DRY * n + j] = _pair(values, FIRST_DRY) + load * loaded
        out[VISCOUS * n + j], out[INERTIAL * n + j] = _pair(values, FIRST_VISCOUS), inertial
        out[FRICTION * n + j] = _pair(weights, FIRST_DRY) + load * _pair(weights, FIRST_LOADED)
        weights += 2 * SLOTS
    return rows


def variance(regressor, covariance, table, load, bint forked):
    cdef Terms terms
    _bind(&terms, regressor, table)
    cdef Py_ssize_t j, a, b, n = terms.joints
    variances = empty(n)
    cdef double* out = doubles(variances, n)
    cdef const double* loads = const_doubles(load, n)
    cdef const double* row = const_doubles(covariance, n * 4 * SLOTS * SLOTS)
    cdef double[2 * SLOTS] values, product
    cdef double shown, filled
    for j in range(n):
        _values(&terms, j, values)
        for a in range(FIRST_LOADED, FIRST_LOADED + 2):
            values[a], values[SLOTS + a] = values[a] * loads[j], values[SLOTS + a] * loads[j]
        for b in range(2 * SLOTS):
            product[b] = 0.0
        for a in range(2 * SLOTS):
            if values[a] != 0.0:
                for b in range(2 * SLOTS):
                    product[b] += values[a] * row[b]
            row += 2 * SLOTS
        shown = filled = 0.0
        for a in range(2 * SLOTS):
            shown += values[a] * product[a]
        for a in range(FIXED, SLOTS):
            if terms.used[j * SLOTS + a] and (not forked or _in_row(&terms, j, a, ONE)):
                filled += 1.0 / (SLOTS - FIXED)
        if forked:
            filled = max(4.0 * filled - 3.0, 0.0)
        out[j] = fabs(shown) * (1.0 + TRUNCATION * filled * filled)
    return variances


cdef int _bind(Terms* terms, regressor, table) except -1:
    cdef Py_ssize_t i, n = len(regressor.used), signals = max(len(table), MOTION_ROWS) * n
    if n > MOST_JOINTS:
        raise ValueError(f"{n} joints are too many")
    terms.joints, terms.table = n, const_doubles(table, signals)
    terms.factors = const_int64s(regressor.factors, 2 * n * SLOTS)
    terms.harmonics = const_bytes(regressor.harmonics, n * SLOTS * n)
    terms.used = const_bytes(regressor.used, n * SLOTS)
    for i in range(2 * n * SLOTS):
        if not 0 <= terms.factors[i] < signals:
            raise IndexError(f"there is no signal {terms.factors[i]}")
    for i in range(n):
        terms.cosines[i] = cos(terms.table[POSITION * n + i])
        terms.sines[i] = sin(terms.table[POSITION * n + i])
    return 0


cdef void _values(const Terms* terms, Py_ssize_t joint, double* values):
    """Turning by each joint's angle in turn spares a sine and a cosine for every term."""
    cdef Py_ssize_t slot, at, i, turn, n = terms.joints
    cdef double real, imaginary, c, s
    cdef int harmonic
    for slot in range(SLOTS):
        at, real, imaginary = joint * SLOTS + slot, 0.0, 0.0
        if terms.used[at]:
            real = terms.table[terms.factors[at]] * terms.table[terms.factors[n * SLOTS + at]]
            for i in range(n):
                harmonic = terms.harmonics[at * n + i]
                if harmonic:
                    c, s = terms.cosines[i], terms.sines[i] if harmonic > 0 else -terms.sines[i]
                    for turn in range(max(harmonic, -harmonic)):
                        real, imaginary = real * c - imaginary * s, real * s + imaginary * c
        values[slot], values[SLOTS + slot] = real, imaginary


cdef inline bint _in_row(const Terms* terms, Py_ssize_t joint, Py_ssize_t slot, Py_ssize_t row):
    return 0 <= terms.factors[joint * SLOTS + slot] - row * terms.joints < terms.joints


cdef inline double _pair(const double* values, Py_ssize_t first):
    return values[first] + values[first + 1]
