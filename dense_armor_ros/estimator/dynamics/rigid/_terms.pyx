# cython: cdivision=True
from libc.math cimport cos, fabs, sin, tanh
from libc.string cimport memcpy

from dense_armor_ros._buffers cimport const_doubles, doubles

from . import terms as _terms

cdef double STRIBECK_RAD_S = _terms.STRIBECK_RAD_S
cdef Py_ssize_t POSITION = _terms.POSITION, VELOCITY = _terms.VELOCITY
cdef Py_ssize_t ACCELERATION = _terms.ACCELERATION, SLIDING = _terms.SLIDING
cdef Py_ssize_t DAHL_STATE = _terms.DAHL_STATE
cdef Py_ssize_t ROWS = 1 + max(POSITION, VELOCITY, ACCELERATION, SLIDING, DAHL_STATE)


cdef inline double dot(const double* a, const double* b, Py_ssize_t count):
    cdef double total = 0.0
    cdef Py_ssize_t i
    for i in range(count):
        total += a[i] * b[i]
    return total


def fill_terms(terms, gear_load, rigid, tables, kg, loads, Py_ssize_t tool):
    cdef Py_ssize_t joints, samples, width, j, s
    joints, samples, width = terms.shape
    cdef Py_ssize_t bodies = width - 20, rows = tables.shape[-2]
    if not (0 <= tool <= bodies - 10 and rows >= ROWS):
        raise ValueError("the tool's columns or the table's rows are missing")
    cdef double* out = doubles(terms, joints * samples * width)
    cdef double* load = doubles(gear_load, joints * samples)
    cdef const double* row = const_doubles(rigid, joints * samples * bodies)
    cdef const double* signals = const_doubles(tables, samples * rows * joints)
    cdef const double* mass = const_doubles(kg, samples)
    cdef const double* empty = const_doubles(loads, 2 * joints * bodies)
    cdef const double* per_kg = empty + joints * bodies
    cdef const double* signal
    cdef double* own
    for j in range(joints):
        for s in range(samples):
            signal, own = signals + s * rows * joints + j, out + bodies + 10
            memcpy(out, row, bodies * sizeof(double))
            memcpy(out + bodies, row + tool, 10 * sizeof(double))
            load[0] = fabs(dot(row, empty, bodies) + mass[s] * dot(row, per_kg, bodies))
            own[0] = 1.0
            own[1] = sin(signal[POSITION * joints])
            own[2] = cos(signal[POSITION * joints])
            own[3] = signal[ACCELERATION * joints]
            own[4] = signal[VELOCITY * joints]
            own[6] = signal[SLIDING * joints]
            own[5] = tanh(own[4] / STRIBECK_RAD_S) - own[6]
            own[7] = signal[DAHL_STATE * joints]
            own[8] = load[0] * own[6]
            own[9] = load[0] * own[7]
            out, row, load = out + width, row + bodies, load + 1
        empty, per_kg = empty + bodies, per_kg + bodies


def sum_terms(prediction, design, terms, gear_load, unaccelerated, weights, scale, held):
    cdef Py_ssize_t joints, width, j, i
    joints, width = weights.shape
    cdef Py_ssize_t bodies = width - 20
    cdef const double* still = const_doubles(unaccelerated, joints * bodies)
    cdef const double* term = const_doubles(terms, joints * width)
    cdef const double* weight = const_doubles(weights, joints * width)
    cdef const double* load = const_doubles(gear_load, joints)
    cdef const double* per_nm = const_doubles(scale, joints)
    cdef const double* part = const_doubles(held, 4)
    cdef double* out = doubles(prediction, 6 * joints)
    cdef double* per_unit = doubles(design, 4 * joints)
    cdef const double* own
    cdef const double* own_weight
    cdef double arm, rigid
    for j in range(joints):
        own, own_weight = term + bodies + 10, weight + bodies + 10
        per_unit[0] = dot(term + bodies, weight + bodies, 10)
        for i in range(1, 4):
            per_unit[i] = term[bodies + i] * per_nm[j]
        arm = dot(term, weight, bodies)
        rigid = arm + dot(per_unit, part, 4)
        out[j] = rigid + dot(own, own_weight, 10)
        out[joints + j] = fabs(rigid)
        out[2 * joints + j] = dot(own + 5, own_weight + 5, 5)
        out[3 * joints + j] = own[4] * own_weight[4]
        out[4 * joints + j] = arm - dot(still, weight, bodies) + own[3] * own_weight[3]
        out[5 * joints + j] = (
            own_weight[6] + own_weight[7] + (own_weight[8] + own_weight[9]) * load[j]
        )
        term, weight, still, per_unit = term + width, weight + width, still + bodies, per_unit + 4


def variance_of_terms(
    variance,
    terms,
    weights,
    covariance,
    scale,
    held,
    double factor,
    double moment_share,
    double friction_share,
):
    cdef Py_ssize_t joints, width, j, i, first
    joints, width = weights.shape
    cdef Py_ssize_t part = width - 20, own = width - 10
    if part < 0:
        raise ValueError("the part's or the joint's own columns are missing")
    cdef double* out = doubles(variance, joints)
    cdef const double* term = const_doubles(terms, joints * width)
    cdef const double* weight = const_doubles(weights, joints * width)
    cdef const double* square = const_doubles(covariance, joints * width * width)
    cdef const double* per_nm = const_doubles(scale, joints)
    cdef const double* first_moments = const_doubles(held, 4) + 1
    cdef const double* row
    cdef double total, across, moments, friction
    for j in range(joints):
        # The bodies before a joint do not load it, and the covariance is symmetric.
        first, total = 0, 0.0
        while first < part and term[first] == 0.0:
            first += 1
        for i in range(first, width):
            if term[i] != 0.0 and not part <= i < own:
                row = square + i * width
                across = dot(row + first, term + first, min(i, part) - first)
                across += dot(row + own, term + own, i - own)
                total += term[i] * (2.0 * across + row[i] * term[i])
        moments = moment_share * per_nm[j] * dot(term + part + 1, first_moments, 3)
        friction = friction_share * dot(term + own + 4, weight + own + 4, 6)
        out[j] = factor * fabs(total) + moments * moments + friction * friction
        term, weight, square = term + width, weight + width, square + width * width
