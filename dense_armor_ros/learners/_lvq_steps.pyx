# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""The kernels of lvq_steps.py."""

cimport cython
from libc.math cimport INFINITY, exp, pow, sqrt

from dense_armor_ros._buffers cimport const_doubles, doubles
from dense_armor_ros.learners._loops cimport (
    as_doubles, as_indices, check, dot, labelled, scratch, sort_rows
)


@cython.final
cdef class Gaps:
    """From each prototype to a sample: plain, mapped by its Omega, and the squared length."""

    cdef Py_ssize_t count, size, metrics
    cdef double* prototypes
    cdef double* omegas
    cdef double* plain
    cdef double* mapped
    cdef double* squared
    cdef bytearray room

    cdef int measure(self, prototypes, omegas, x) except -1:
        cdef Py_ssize_t row, i, count = len(prototypes), size = len(x)
        cdef const double* sample = const_doubles(x, size)
        cdef double* gap
        cdef double* mapped
        self.count, self.size, self.prototypes = count, size, doubles(prototypes, count * size)
        if omegas is not None:
            self.metrics = len(omegas)
            check(self.metrics == 1 or self.metrics == count > 0)
            self.omegas = doubles(omegas, self.metrics * size * size)
        self.room = scratch(count * (2 * size + 1))
        self.squared = as_doubles(self.room)
        self.plain = self.squared + count
        self.mapped = self.plain + (count * size if self.metrics else 0)
        for row in range(count):
            gap, mapped = self.plain + row * size, self.mapped + row * size
            for i in range(size):
                gap[i] = sample[i] - self.prototypes[row * size + i]
            for i in range(size if self.metrics else 0):
                mapped[i] = dot(self.omega(row) + i * size, gap, size)
            self.squared[row] = dot(mapped, mapped, size)
        return 0

    cdef inline double* omega(self, Py_ssize_t row):
        return self.omegas + (row * self.size * self.size if self.metrics > 1 else 0)

    cdef Py_ssize_t nearest(self, list rows, Py_ssize_t best) except -2:
        """The nearest of `rows` and `best`, which is -1 for none."""
        cdef Py_ssize_t row
        check(len(rows) > 0)
        for row in rows:
            check(0 <= row < self.count)
            if best < 0 or self.squared[row] < self.squared[best]:
                best = row
        return best

    cdef int move(self, Py_ssize_t row, double rate, bint by_metric):
        cdef Py_ssize_t i, j, size = self.size
        cdef double* prototype = self.prototypes + row * size
        cdef const double* omega = self.omega(row)
        cdef double share
        for i in range(size):
            if by_metric:
                share = rate * self.mapped[row * size + i]
                for j in range(size):
                    prototype[j] += share * omega[i * size + j]
            else:
                prototype[i] += rate * self.plain[row * size + i]
        return 0

    cdef int attract(self, list rows, double rate, double cooperation, bint by_metric) except -1:
        cdef Py_ssize_t rank, count = len(rows)
        room = scratch(count)
        cdef Py_ssize_t* ranked = as_indices(room)
        for rank in range(count):
            ranked[rank] = rows[rank]
            check(0 <= ranked[rank] < self.count)
        sort_rows(ranked, count, self.squared)
        for rank in range(count if cooperation else min(count, 1)):
            self.move(ranked[rank], rate * exp(-rank / cooperation) if rank else rate, by_metric)
        return 0

    cdef int reshape(
        self, Py_ssize_t a, double weight_a, Py_ssize_t b, double weight_b, double rate
    ) except -1:
        """Step the Omega of row `a` along the weighted gradients of both rows' distances."""
        cdef Py_ssize_t i, j, size = self.size, entries = size * size
        cdef double* omega = self.omega(a)
        cdef double along_a, along_b
        room = scratch(entries)
        cdef double* step = as_doubles(room)
        for i in range(size):
            along_a = weight_a * self.mapped[a * size + i]
            along_b = weight_b * self.mapped[b * size + i]
            for j in range(size):
                step[i * size + j] = (
                    along_a * self.plain[a * size + j] + along_b * self.plain[b * size + j]
                )
        rate /= max(1.0, sqrt(dot(step, step, entries)))
        for i in range(entries):
            omega[i] += rate * step[i]
        cdef double scale = 1.0 / sqrt(dot(omega, omega, entries))
        for i in range(entries):
            omega[i] *= scale
        return 0


def class_shares(
    dict labels not None, list members not None, prototypes, omegas, x, double sharpness
):
    cdef Py_ssize_t code, classes = len(members)
    cdef double least = INFINITY, total = 0.0
    check(len(labels) == classes)
    cdef Gaps gaps = Gaps.__new__(Gaps)
    gaps.measure(prototypes, omegas, x)
    room = scratch(classes)
    cdef double* shares = as_doubles(room)
    for code in range(classes):
        shares[code] = gaps.squared[gaps.nearest(members[code], -1)] + 1e-300
        least = min(least, shares[code])
    for code in range(classes):
        shares[code] = pow(least / shares[code], sharpness)
        total += shares[code]
    for code in range(classes):
        shares[code] /= total
    return labelled(labels, shares)


def move_prototypes(
    list members not None,
    prototypes,
    omegas,
    x,
    Py_ssize_t code,
    double rate,
    double metric_rate,
    double cooperation,
):
    check(0 <= code < len(members))
    cdef Gaps gaps = Gaps.__new__(Gaps)
    gaps.measure(prototypes, omegas, x)
    cdef Py_ssize_t other, right = gaps.nearest(members[code], -1), wrong = -1
    cdef bint mistaken
    for other in range(len(members)):
        if other != code:
            wrong = gaps.nearest(members[other], wrong)
    if wrong < 0 or omegas is None:
        mistaken = wrong >= 0 and gaps.squared[wrong] < gaps.squared[right]
        if mistaken:
            gaps.move(wrong, -rate, False)
        if cooperation or not mistaken:
            gaps.attract(members[code], rate, cooperation, False)
        return

    cdef double total = gaps.squared[right] + gaps.squared[wrong]
    if total < 1e-100:
        return
    cdef double pull = 2.0 * gaps.squared[wrong] / total, push = 2.0 * gaps.squared[right] / total
    gaps.attract(members[code], rate * pull, cooperation, True)
    gaps.move(wrong, -rate * push, True)
    cdef double shrink = -2.0 * pull / total, stretch = 2.0 * push / total
    if gaps.metrics > 1:
        gaps.reshape(right, shrink, wrong, 0.0, metric_rate)
        gaps.reshape(wrong, stretch, right, 0.0, metric_rate)
    else:
        gaps.reshape(right, shrink, wrong, stretch, metric_rate)
