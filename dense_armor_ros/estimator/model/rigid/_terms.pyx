# cython: cdivision=True
from libc.math cimport cos, fabs, sin, tanh
from libc.string cimport memcpy, memset

from dense_armor_ros._buffers cimport const_bytes, const_doubles, doubles, empty
from dense_armor_ros.estimator.model.rigid._bodies cimport (
    Body, Twist, Vector, add_spin, carried, move, set_columns, vector
)

import numpy as np

from . import terms as _terms
from .arm import GRAVITY

cdef double STRIBECK_RAD_S = _terms.STRIBECK_RAD_S
cdef Py_ssize_t POSITION = _terms.POSITION, VELOCITY = _terms.VELOCITY
cdef Py_ssize_t ACCELERATION = _terms.ACCELERATION, SLIDING = _terms.SLIDING
cdef Py_ssize_t DAHL_STATE = _terms.DAHL_STATE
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


cdef Vector vector_of(values) except *:
    return vector(values[0], values[1], values[2])


cdef class Terms:
    """Works the regressor out itself, which is several times faster than asking Pinocchio."""

    cdef object owned
    cdef Py_ssize_t joints, bodies, part, width, tool
    cdef const double* coupling
    cdef const double* offset
    cdef const double* loads
    cdef const signed char* moves
    # Before the first of each is the root's, which stands still.
    cdef Body* body
    cdef Twist* twist
    cdef double* terms
    cdef double* load

    def __cinit__(self, arm, loads):
        self.bodies, self.joints = arm.coupling.shape
        self.part, self.tool = 10 * self.bodies, arm.tool.start
        self.width = self.part + 20
        if not 0 <= self.tool < self.part - 9:
            raise ValueError("expected the tool among the bodies")
        terms, load, moves = np.zeros(self.width), np.zeros(self.joints), arm.moved_by.any(axis=1)
        bodies = bytearray((self.bodies + 1) * sizeof(Body))
        twists = bytearray((self.bodies + 1) * sizeof(Twist))
        self.owned = arm.coupling.copy(), arm.offset.copy(), loads.copy()
        self.owned += terms, load, moves, bodies, twists
        self.coupling = const_doubles(self.owned[0], self.bodies * self.joints)
        self.offset = const_doubles(self.owned[1], self.bodies)
        self.loads = const_doubles(self.owned[2], 2 * self.joints * self.part)
        self.terms, self.load = doubles(terms, self.width), doubles(load, self.joints)
        self.moves = const_bytes(moves, self.bodies * self.joints)
        self.body, self.twist = <Body*><char*>bodies + 1, <Twist*><char*>twists + 1
        self.body[-1].acceleration.linear.z = GRAVITY
        for index in range(self.bodies):
            self.place(index, arm.tree.bodies[index])

    cdef int place(self, Py_ssize_t index, described) except -1:
        cdef Body* body = self.body + index
        body.parent, body.slides = described.parent, described.joint.kind == "prismatic"
        if not -1 <= body.parent < index:
            raise ValueError("expected each body after its parent")
        x, y, z, origin = described.placement.T
        body.placement.x, body.placement.y = vector_of(x), vector_of(y)
        body.placement.z, body.placement.origin = vector_of(z), vector_of(origin)
        body.axis = vector_of(described.joint.axis)
        return 0

    def of(self, tables, kg):
        cdef Py_ssize_t samples = len(kg), size = tables.shape[1] * self.joints, s, j
        if tables.shape[1] < ROWS:
            raise ValueError("expected more rows in the table")
        cdef const double* signals = const_doubles(tables, samples * size)
        cdef const double* mass = const_doubles(kg, samples)
        result = np.empty((self.joints, samples, self.width))
        cdef double* out = doubles(result, self.joints * samples * self.width)
        for s in range(samples):
            self.move_bodies(signals + s * size)
            for j in range(self.joints):
                self.fill(out + (j * samples + s) * self.width, j, signals + s * size, mass[s])
        return result

    def predict(self, table, double kg, weights, scale, held):
        cdef Py_ssize_t joints = self.joints, width = self.width, part = self.part, j, i
        cdef const double* weight = const_doubles(weights, joints * width)
        cdef const double* per_nm = const_doubles(scale, joints)
        cdef const double* amounts = const_doubles(held, 4)
        cdef const double* signals = self.signals_of(table)
        rows, design = empty(6, joints), empty(joints, 4)
        cdef double* out = doubles(rows, 6 * joints)
        cdef double* per_unit = doubles(design, 4 * joints)
        cdef const double* term = self.terms
        cdef const double* own
        cdef const double* by
        cdef double rigid
        self.move_bodies(signals)
        for j in range(joints):
            self.fill(self.terms, j, signals, kg)
            own, by = term + part + 10, weight + part + 10
            per_unit[0] = dot(term + part, weight + part, 10)
            for i in range(1, 4):
                per_unit[i] = term[part + i] * per_nm[j]
            rigid = dot(term, weight, part) + dot(per_unit, amounts, 4)
            out[j] = rigid + dot(own, by, 10)
            out[joints + j] = fabs(rigid)
            out[2 * joints + j] = dot(own + 5, by + 5, 5)
            out[3 * joints + j] = own[4] * by[4]
            out[4 * joints + j] = self.inertial_effort(j, weight) + own[3] * by[3]
            out[5 * joints + j] = by[6] + by[7] + (by[8] + by[9]) * self.load[j]
            weight, per_unit = weight + width, per_unit + 4
        return rows, design

    def variance(self, table, double kg, scale, held, covariance, double doubt):
        cdef Py_ssize_t joints = self.joints, width = self.width, part = self.part, j, i, first
        cdef Py_ssize_t own = part + 10
        cdef double total, across, moments
        cdef const double* square = const_doubles(covariance, joints * width * width)
        cdef const double* per_nm = const_doubles(scale, joints)
        cdef const double* first_moments = const_doubles(held, 4) + 1
        cdef const double* signals = self.signals_of(table)
        result = empty(joints)
        cdef double* out = doubles(result, joints)
        cdef const double* term = self.terms
        cdef const double* row
        self.move_bodies(signals)
        for j in range(joints):
            self.fill(self.terms, j, signals, kg)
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
            moments = doubt * per_nm[j] * dot(term + part + 1, first_moments, 3)
            out[j] = fabs(total) + moments * moments
            square += width * width
        return result

    cdef const double* signals_of(self, table) except NULL:
        return const_doubles(table, max(len(table), ROWS) * self.joints)

    cdef int fill(self, double* out, Py_ssize_t j, const double* table, double kg):
        """A joint's terms and its gear's load, once the bodies have been moved."""
        cdef Py_ssize_t joints = self.joints, part = self.part
        cdef const double* loads = self.loads + j * part
        cdef double* own = out + part + 10
        self.fill_rigid(out, j)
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
        return 0

    cdef int move_bodies(self, const double* table):
        cdef Py_ssize_t joints = self.joints, b
        cdef const double* drives
        for b in range(self.bodies):
            drives = self.coupling + b * joints
            move(
                self.body + b,
                self.body + self.body[b].parent,
                dot(drives, table + POSITION * joints, joints) + self.offset[b],
                dot(drives, table + VELOCITY * joints, joints),
                dot(drives, table + ACCELERATION * joints, joints),
            )
        return 0

    cdef int fill_rigid(self, double* out, Py_ssize_t joint):
        """A joint's row of the regressor, once the bodies have been moved."""
        cdef Py_ssize_t b
        cdef const Body* body
        for b in range(self.bodies):
            if not self.moves[b * self.joints + joint]:
                memset(out + 10 * b, 0, 10 * sizeof(double))
                memset(self.twist + b, 0, sizeof(Twist))
                continue
            body = self.body + b
            self.twist[b] = carried(
                body, self.twist[body.parent], self.coupling[b * self.joints + joint]
            )
            set_columns(out + 10 * b, self.twist[b], body.acceleration)
            add_spin(out + 10 * b, self.twist[b], body.spin)
        return 0

    cdef double inertial_effort(self, Py_ssize_t joint, const double* weights):
        """What the accelerations add to the row that was filled last, with these weights."""
        cdef Py_ssize_t b
        cdef double total = 0.0
        cdef double[10] columns
        for b in range(self.bodies):
            if self.moves[b * self.joints + joint]:
                set_columns(columns, self.twist[b], self.body[b].inertial)
                total += dot(columns, weights + 10 * b, 10)
        return total
