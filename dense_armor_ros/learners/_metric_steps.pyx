# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""The kernels of metric_steps.py."""

from libc.math cimport fabs, hypot, isfinite, sqrt

from dense_armor_ros._buffers cimport const_doubles, doubles
from dense_armor_ros.learners._loops cimport as_doubles, dot, scratch

# An eigenvalue within this share of the trace of zero is rounding, and is left alone.
cdef double ROUNDING = 1e-14
cdef int MOST_ITERATIONS = 60


cdef inline double quadratic(const double* A, const double* a, const double* b, Py_ssize_t size):
    cdef Py_ssize_t i
    cdef double total = 0.0
    for i in range(size):
        total += a[i] * dot(A + i * size, b, size)
    return total


cdef inline int add_outer(
    double* A, double weight, const double* a, const double* b, Py_ssize_t size
):
    cdef Py_ssize_t i, j
    for i in range(size):
        for j in range(size):
            A[i * size + j] += weight * (a[i] * b[j])
    return 0


def oasis_step(W, anchor, positive, negative, double C):
    cdef Py_ssize_t i, size = len(anchor)
    cdef double* matrix = doubles(W, size * size)
    cdef const double* x = const_doubles(anchor, size)
    cdef const double* alike = const_doubles(positive, size)
    cdef const double* unlike = const_doubles(negative, size)
    room = scratch(size)
    cdef double* gap = as_doubles(room)
    for i in range(size):
        gap[i] = alike[i] - unlike[i]
    cdef double loss = 1.0 - quadratic(matrix, x, gap, size)
    cdef double squared_norm = dot(x, x, size) * dot(gap, gap, size)
    if loss > 0.0 and squared_norm > 0.0:
        add_outer(matrix, min(C, loss / squared_norm), x, gap, size)


def lego_step(A, z, double target, double eta, double min_ratio):
    cdef Py_ssize_t i, size = len(z)
    cdef double* matrix = doubles(A, size * size)
    cdef const double* gap = const_doubles(z, size)
    room = scratch(size)
    cdef double* mapped = as_doubles(room)
    for i in range(size):
        mapped[i] = dot(matrix + i * size, gap, size)
    cdef double current = dot(gap, mapped, size)
    if current <= 0.0:
        return
    cdef double ratio, a = eta * target * current - 1.0
    cdef double root = hypot(a, 2.0 * sqrt(eta) * current)
    ratio = 2.0 / (root - a) if a < 0.0 else (a + root) / (2.0 * eta * current) / current
    if not isfinite(ratio):
        return
    for i in range(size):
        mapped[i] /= sqrt(current)
    add_outer(matrix, max(ratio, min_ratio) - 1.0, mapped, mapped, size)


cdef bint solve_shifted(
    const double* A, double shift, const double* z, Py_ssize_t size, double* L, double* v
):
    """Solve `(A + shift * I) @ v = z` by Cholesky's method. False if that is not definite."""
    cdef Py_ssize_t i, j
    cdef double rest
    for i in range(size):
        for j in range(i):
            rest = A[i * size + j] - dot(L + i * size, L + j * size, j)
            L[i * size + j] = rest / L[j * size + j]
        rest = A[i * size + i] + shift - dot(L + i * size, L + i * size, i)
        if not rest > 0.0:
            return False
        L[i * size + i] = sqrt(rest)
        v[i] = (z[i] - dot(L + i * size, v, i)) / L[i * size + i]
    for i in range(size - 1, -1, -1):
        v[i] /= L[i * size + i]
        for j in range(i):
            v[j] -= L[i * size + j] * v[i]
    return True


cdef double deficit(
    const double* A, double step, const double* z, Py_ssize_t size, double* L, double* v
):
    """How far an eigenvalue of `A - step * z z'` lies below 0, with its eigenvector in `v`.

    `A` is semi-definite, so at most one does, by the shift at which `1 / (z @ v) = step` for the
    `v` of `solve_shifted`. That side is concave and rises, so Newton's method climbs up to it.
    """
    cdef Py_ssize_t i
    cdef double reach, change, shift = 0.0
    cdef bint found = False
    for i in range(size):
        shift += ROUNDING * fabs(A[i * size + i])
    cdef double precision = shift
    for i in range(MOST_ITERATIONS):
        if not solve_shifted(A, shift, z, size, L, v):
            shift, found = 10.0 * shift, False
            continue
        reach = dot(z, v, size)
        change = (step * reach - 1.0) * reach / dot(v, v, size)
        if not change > precision and (found or not change > 0.0):
            return shift if found else 0.0
        shift, found = shift + change, True
    return 0.0


def pola_step(A, double b, z, double y):
    cdef Py_ssize_t i, size = len(z)
    cdef double* matrix = doubles(A, size * size)
    cdef const double* gap = const_doubles(z, size)
    cdef double loss = y * (quadratic(matrix, gap, gap, size) - b) + 1.0
    if loss <= 0.0:
        return b
    cdef double squared_norm = dot(gap, gap, size)
    cdef double step = y * loss / (1.0 + squared_norm * squared_norm)
    room = scratch(size * (size + 1))
    cdef double* v = as_doubles(room)
    cdef double below = deficit(matrix, step, gap, size, v + size, v) if y > 0.0 else 0.0
    add_outer(matrix, -step, gap, gap, size)
    if below > 0.0:
        add_outer(matrix, below / dot(v, v, size), v, v, size)
    for i in range(size):  # A step that cancels a feature's weight can round it below 0.
        matrix[i * size + i] = max(matrix[i * size + i], 0.0)
    return max(1.0, b + step)
