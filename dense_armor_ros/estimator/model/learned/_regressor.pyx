# cython: cdivision=True
from libc.math cimport cos, fabs, sin
from libc.stdint cimport int64_t
from libc.string cimport memcmp

from dense_armor_ros._buffers cimport const_bytes, const_doubles, const_int64s, doubles, empty
from dense_armor_ros.estimator.signals._filters cimport *
from dense_armor_ros.learners._loops cimport as_doubles, scratch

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
    const int64_t* factors
    const signed char* used
    double* values  # For each joint, the real parts and then the imaginary ones.


cdef struct Turn:
    int term
    short joint, sign


cdef bytes last_harmonics = b""
cdef bytearray last_turns = bytearray()


def predict(regressor, table):
    cdef Terms terms
    room = _evaluate(&terms, regressor, table)
    cdef Py_ssize_t j, slot, n = terms.joints
    rows = empty(6, n)
    cdef double* out = doubles(rows, 6 * n)
    cdef const double* weights = const_doubles(regressor.weights, n * 2 * SLOTS)
    cdef double* values
    cdef double total, load, loaded, inertial
    for j in range(n):
        values = terms.values + j * 2 * SLOTS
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
    room = _evaluate(&terms, regressor, table)
    cdef Py_ssize_t j, a, count, n = terms.joints
    variances = empty(n)
    cdef double* out = doubles(variances, n)
    cdef const double* loads = const_doubles(load, n)
    cdef const double* matrices = const_doubles(covariance, n * 4 * SLOTS * SLOTS)
    cdef double* values
    cdef Py_ssize_t[2 * SLOTS] columns
    cdef double shown, filled
    for j in range(n):
        values = terms.values + j * 2 * SLOTS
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


cdef bytearray _evaluate(Terms* terms, regressor, table):
    """Returns what holds `terms.values`. Turning by each joint's angle in turn spares a sine and a
    cosine for every term."""
    cdef Py_ssize_t i, j, n = len(regressor.used), signals = max(len(table), MOTION_ROWS) * n
    if n > MOST_JOINTS:
        raise ValueError(f"{n} joints are too many")
    cdef const double* rows = const_doubles(table, signals)
    cdef const int64_t* factors = const_int64s(regressor.factors, 2 * n * SLOTS)
    cdef const signed char* used = const_bytes(regressor.used, n * SLOTS)
    cdef bytearray listed = _turns_of(const_bytes(regressor.harmonics, n * SLOTS * n), n)
    cdef bytearray room = scratch(n * 2 * SLOTS)
    cdef double* value = as_doubles(room)
    terms.joints, terms.factors, terms.used, terms.values = n, factors, used, value
    cdef int64_t margins = 0
    for i in range(2 * n * SLOTS):
        margins |= factors[i] | (signals - 1 - factors[i])
    if margins < 0:
        raise IndexError("a term names a signal that there is not")

    cdef double[MOST_JOINTS] cosines, sines
    for j in range(n):
        cosines[j], sines[j] = cos(rows[POSITION * n + j]), sin(rows[POSITION * n + j])
        for i in range(SLOTS):
            value[i] = rows[factors[i]] * rows[factors[n * SLOTS + i]] if used[i] else 0.0
            value[SLOTS + i] = 0.0
        value, factors, used = value + 2 * SLOTS, factors + SLOTS, used + SLOTS
    cdef const Turn* turns = <Turn*><char*>listed
    cdef double c, s
    for i in range(len(listed) // <Py_ssize_t>sizeof(Turn)):
        value = terms.values + turns[i].term
        c, s = cosines[turns[i].joint], turns[i].sign * sines[turns[i].joint]
        value[0], value[SLOTS] = value[0] * c - value[SLOTS] * s, value[0] * s + value[SLOTS] * c
    return room


cdef bytearray _turns_of(const signed char* harmonics, Py_ssize_t n):
    """One list of all turns. Finding them takes longer than making them, so the last is kept."""
    global last_harmonics, last_turns
    cdef Py_ssize_t i, term, count = 0, size = n * SLOTS * n
    if len(last_harmonics) == size and memcmp(<char*>last_harmonics, harmonics, size) == 0:
        return last_turns
    cdef bytes kept = (<char*>harmonics)[:size]
    harmonics = <signed char*><char*>kept
    for i in range(size):
        count += abs(<int>harmonics[i])
    cdef bytearray listed = bytearray(count * sizeof(Turn))
    cdef Turn* turn = <Turn*><char*>listed
    for i in range(size):
        for count in range(abs(<int>harmonics[i])):
            term = i // n
            turn.term, turn.joint = term + term // SLOTS * SLOTS, i % n
            turn.sign = 1 if harmonics[i] > 0 else -1
            turn += 1
    last_harmonics, last_turns = kept, listed
    return listed


cdef inline bint _in_row(const Terms* terms, Py_ssize_t joint, Py_ssize_t slot, Py_ssize_t row):
    return 0 <= terms.factors[joint * SLOTS + slot] - row * terms.joints < terms.joints


cdef inline double _pair(const double* values, Py_ssize_t first):
    return values[first] + values[first + 1]
