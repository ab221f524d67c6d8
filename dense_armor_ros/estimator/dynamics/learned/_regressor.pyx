# cython: cdivision=True
from libc.math cimport cos, fabs, sin
from libc.stdint cimport int64_t

from dense_armor_ros._buffers cimport const_bytes, const_doubles, const_int64s, doubles, empty
from dense_armor_ros.estimator.signals._filters cimport *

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
    rows = empty(6, n)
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
    cdef Py_ssize_t j, a, count, n = terms.joints
    variances = empty(n)
    cdef double* out = doubles(variances, n)
    cdef const double* loads = const_doubles(load, n)
    cdef const double* matrices = const_doubles(covariance, n * 4 * SLOTS * SLOTS)
    cdef double[2 * SLOTS] values
    cdef Py_ssize_t[2 * SLOTS] columns
    cdef double shown, filled
    for j in range(n):
        _values(&terms, j, values)
        for a in range(FIRST_LOADED, FIRST_LOADED + 2):
            values[a], values[SLOTS + a] = values[a] * loads[j], values[SLOTS + a] * loads[j]
        count = 0
        for a in range(2 * SLOTS):
            values[count], columns[count] = values[a], a
            count += values[count] != 0.0
        shown, filled = _quadratic(matrices + j * 4 * SLOTS * SLOTS, columns, values, count), 0.0
        for a in range(FIXED, SLOTS):
            if terms.used[j * SLOTS + a] and (not forked or _in_row(&terms, j, a, ONE)):
                filled += 1.0 / (SLOTS - FIXED)
        if forked:
            filled = max(4.0 * filled - 3.0, 0.0)
        out[j] = fabs(shown) * (1.0 + TRUNCATION * filled * filled)
    return variances


cdef double _quadratic(
    const double* covariance, const Py_ssize_t* columns, const double* values, Py_ssize_t count
):
    """Of the values in these columns. There are two sums, so that neither waits for the other."""
    cdef Py_ssize_t a, b
    cdef double total = 0.0, even, odd
    cdef const double* row
    for a in range(count):
        row, odd = covariance + columns[a] * 2 * SLOTS, 0.0
        even = row[columns[count - 1]] * values[count - 1] if count & 1 else 0.0
        for b in range(0, count - 1, 2):
            even += row[columns[b]] * values[b]
            odd += row[columns[b + 1]] * values[b + 1]
        total += values[a] * (even + odd)
    return total


cdef int _bind(Terms* terms, regressor, table) except -1:
    cdef Py_ssize_t i, n = len(regressor.used), signals = max(len(table), MOTION_ROWS) * n
    if n > MOST_JOINTS:
        raise ValueError(f"{n} joints are too many")
    terms.joints, terms.table = n, const_doubles(table, signals)
    terms.factors = const_int64s(regressor.factors, 2 * n * SLOTS)
    terms.harmonics = const_bytes(regressor.harmonics, n * SLOTS * n)
    terms.used = const_bytes(regressor.used, n * SLOTS)
    cdef int64_t margins = 0
    for i in range(2 * n * SLOTS):
        margins |= terms.factors[i] | (signals - 1 - terms.factors[i])
    if margins < 0:
        raise IndexError("a term names a signal that there is not")
    for i in range(n):
        terms.cosines[i] = cos(terms.table[POSITION * n + i])
        terms.sines[i] = sin(terms.table[POSITION * n + i])
    return 0


cdef void _values(const Terms* terms, Py_ssize_t joint, double* values):
    """Turning by each joint's angle in turn spares a sine and a cosine for every term."""
    cdef Py_ssize_t slot, at, i, turn, count, n = terms.joints
    cdef double real, imaginary, c, s
    cdef int[MOST_JOINTS] turning
    cdef const signed char* harmonics
    for slot in range(SLOTS):
        at, real, imaginary = joint * SLOTS + slot, 0.0, 0.0
        if terms.used[at]:
            real = terms.table[terms.factors[at]] * terms.table[terms.factors[n * SLOTS + at]]
            # Listed first, since a branch on each harmonic would often be mispredicted.
            harmonics, count = terms.harmonics + at * n, 0
            for i in range(n):
                turning[count] = i
                count += harmonics[i] != 0
            for i in turning[:count]:
                c, s = terms.cosines[i], terms.sines[i] if harmonics[i] > 0 else -terms.sines[i]
                for turn in range(max(harmonics[i], -harmonics[i])):
                    real, imaginary = real * c - imaginary * s, real * s + imaginary * c
        values[slot], values[SLOTS + slot] = real, imaginary


cdef inline bint _in_row(const Terms* terms, Py_ssize_t joint, Py_ssize_t slot, Py_ssize_t row):
    return 0 <= terms.factors[joint * SLOTS + slot] - row * terms.joints < terms.joints


cdef inline double _pair(const double* values, Py_ssize_t first):
    return values[first] + values[first + 1]
