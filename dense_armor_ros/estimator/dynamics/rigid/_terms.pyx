# cython: cdivision=True
from libc.math cimport cos, fabs, sin, tanh
from libc.string cimport memcpy, memset

from dense_armor_ros._buffers cimport const_doubles, doubles

import numpy as np

from . import terms as _terms

cdef double STRIBECK_RAD_S = _terms.STRIBECK_RAD_S
cdef Py_ssize_t POSITION = _terms.POSITION, VELOCITY = _terms.VELOCITY
cdef Py_ssize_t ACCELERATION = _terms.ACCELERATION, SLIDING = _terms.SLIDING
cdef Py_ssize_t DAHL_STATE = _terms.DAHL_STATE
cdef object empty = np.empty, contiguous = np.ascontiguousarray
cdef Py_ssize_t ROWS = 1 + max(POSITION, VELOCITY, ACCELERATION, SLIDING, DAHL_STATE)


cdef inline double dot(const double* a, const double* b, Py_ssize_t count):
    # Two sums, so that one addition need not wait for the last.
    cdef double even = 0.0, odd = 0.0
    cdef Py_ssize_t i
    for i in range(0, count - 1, 2):
        even += a[i] * b[i]
        odd += a[i + 1] * b[i + 1]
    if count > 0 and count % 2:
        even += a[count - 1] * b[count - 1]
    return even + odd


cdef class Terms:
    cdef object compute, position, velocity, acceleration, at_rest, owned
    cdef Py_ssize_t joints, bodies, part, width, tool
    cdef const double* coupling
    cdef const double* offset
    cdef const double* loads
    cdef double* state
    cdef double* terms
    cdef double* unaccelerated
    cdef double* load

    def __cinit__(self, arm, loads):
        self.bodies, self.joints = arm.coupling.shape
        self.part, self.tool = 10 * self.bodies, arm.tool.start
        self.width = self.part + 20
        if not 0 <= self.tool < self.part - 9:
            raise ValueError("expected the tool among the bodies")
        state, terms = np.zeros((4, self.bodies)), empty((2, self.joints, self.width))
        self.owned = arm.coupling.copy(), arm.offset.copy(), loads.copy(), terms, empty(self.joints)
        self.compute = arm.body_regressor
        self.position, self.velocity, self.acceleration, self.at_rest = state
        self.state = doubles(state, 4 * self.bodies)
        self.coupling = const_doubles(self.owned[0], self.bodies * self.joints)
        self.offset = const_doubles(self.owned[1], self.bodies)
        self.loads = const_doubles(self.owned[2], 2 * self.joints * self.part)
        self.terms = doubles(terms, 2 * self.joints * self.width)
        self.unaccelerated = self.terms + self.joints * self.width
        self.load = doubles(self.owned[4], self.joints)

    def of(self, tables, kg):
        cdef Py_ssize_t samples = len(kg), size = tables.shape[1] * self.joints, s
        if tables.shape[1] < ROWS:
            raise ValueError("expected more rows in the table")
        cdef const double* signals = const_doubles(tables, samples * size)
        cdef const double* mass = const_doubles(kg, samples)
        result = empty((self.joints, samples, self.width))
        cdef double* out = doubles(result, self.joints * samples * self.width)
        for s in range(samples):
            self.fill(out + s * self.width, samples * self.width, signals + s * size, mass[s])
        return result

    def predict(self, table, double kg, weights, scale, held):
        cdef Py_ssize_t joints = self.joints, width = self.width, part = self.part, j, i
        cdef const double* weight = const_doubles(weights, joints * width)
        cdef const double* per_nm = const_doubles(scale, joints)
        cdef const double* amounts = const_doubles(held, 4)
        self.fill(self.terms, width, self.signals_of(table), kg)
        self.fill_rigid(self.unaccelerated, width, self.at_rest)
        rows, design = empty((6, joints)), empty((joints, 4))
        cdef double* out = doubles(rows, 6 * joints)
        cdef double* per_unit = doubles(design, 4 * joints)
        cdef const double* term
        cdef const double* own
        cdef const double* by
        cdef double arm, rigid
        for j in range(joints):
            term = self.terms + j * width
            own, by = term + part + 10, weight + part + 10
            per_unit[0] = dot(term + part, weight + part, 10)
            for i in range(1, 4):
                per_unit[i] = term[part + i] * per_nm[j]
            arm = dot(term, weight, part)
            rigid = arm + dot(per_unit, amounts, 4)
            out[j] = rigid + dot(own, by, 10)
            out[joints + j] = fabs(rigid)
            out[2 * joints + j] = dot(own + 5, by + 5, 5)
            out[3 * joints + j] = own[4] * by[4]
            arm -= dot(self.unaccelerated + j * width, weight, part)
            out[4 * joints + j] = arm + own[3] * by[3]
            out[5 * joints + j] = by[6] + by[7] + (by[8] + by[9]) * self.load[j]
            weight, per_unit = weight + width, per_unit + 4
        return rows, design

    def variance(self, table, double kg, weights, scale, held, covariance, doubts):
        cdef Py_ssize_t joints = self.joints, width = self.width, part = self.part, j, i, first
        cdef Py_ssize_t own = part + 10
        cdef double moment_share, friction_share, total, across, moments, friction
        moment_share, friction_share = doubts
        cdef const double* weight = const_doubles(weights, joints * width)
        cdef const double* square = const_doubles(covariance, joints * width * width)
        cdef const double* per_nm = const_doubles(scale, joints)
        cdef const double* first_moments = const_doubles(held, 4) + 1
        self.fill(self.terms, width, self.signals_of(table), kg)
        result = empty(joints)
        cdef double* out = doubles(result, joints)
        cdef const double* term = self.terms
        cdef const double* row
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
            out[j] = fabs(total) + moments * moments + friction * friction
            term, weight, square = term + width, weight + width, square + width * width
        return result

    cdef const double* signals_of(self, table) except NULL:
        return const_doubles(table, max(len(table), ROWS) * self.joints)

    cdef int fill(self, double* out, Py_ssize_t stride, const double* table, double kg) except -1:
        """Each joint's terms, `stride` apart, and its gear's load."""
        cdef Py_ssize_t joints = self.joints, bodies = self.bodies, part = self.part, b, j
        cdef const double* drives
        cdef const double* loads
        cdef double* own
        for b in range(bodies):
            drives = self.coupling + b * joints
            self.state[b] = dot(drives, table + POSITION * joints, joints) + self.offset[b]
            self.state[bodies + b] = dot(drives, table + VELOCITY * joints, joints)
            self.state[2 * bodies + b] = dot(drives, table + ACCELERATION * joints, joints)
        self.fill_rigid(out, stride, self.acceleration)
        for j in range(joints):
            own, loads = out + part + 10, self.loads + j * part
            memcpy(out + part, out + self.tool, 10 * sizeof(double))
            self.load[j] = fabs(dot(out, loads, part) + kg * dot(out, loads + joints * part, part))
            own[0] = 1.0
            own[1] = sin(table[POSITION * joints + j])
            own[2] = cos(table[POSITION * joints + j])
            own[3] = table[ACCELERATION * joints + j]
            own[4] = table[VELOCITY * joints + j]
            own[6] = table[SLIDING * joints + j]
            own[5] = tanh(own[4] / STRIBECK_RAD_S) - own[6]
            own[7] = table[DAHL_STATE * joints + j]
            own[8] = self.load[j] * own[6]
            own[9] = self.load[j] * own[7]
            out += stride
        return 0

    cdef int fill_rigid(self, double* out, Py_ssize_t stride, acceleration) except -1:
        """Pinocchio's regressor, gathered from the bodies to the joints that drive them."""
        cdef Py_ssize_t part = self.part, b, i, j
        cdef double share
        regressor = contiguous(self.compute(self.position, self.velocity, acceleration))
        cdef const double* by_body = const_doubles(regressor, self.bodies * part)
        for j in range(self.joints):
            memset(out, 0, part * sizeof(double))
            for b in range(self.bodies):
                share = self.coupling[b * self.joints + j]
                if share != 0.0:
                    for i in range(part):
                        out[i] += share * by_body[b * part + i]
            out += stride
        return 0
