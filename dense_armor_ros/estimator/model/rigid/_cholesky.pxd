# Small positive definite matrices, stored by rows.

from libc.math cimport sqrt


cdef inline void invert_root(double* matrix, Py_ssize_t size):
    """Replace the lower triangle of `L @ L.T` by that of the inverse of `L`."""
    cdef Py_ssize_t i, j, k
    cdef double total
    cdef double* row
    for i in range(size):
        row = matrix + i * size
        for j in range(i + 1):
            total = row[j]
            for k in range(j):
                total -= row[k] * matrix[j * size + k]
            row[j] = total * matrix[j * size + j] if j < i else 1.0 / sqrt(total)
    for i in range(size):
        row = matrix + i * size
        for j in range(i):
            total = 0.0
            for k in range(j, i):
                total -= row[k] * matrix[k * size + j]
            row[j] = total * row[i]


cdef inline double inverse_at(const double* root, Py_ssize_t size, Py_ssize_t i, Py_ssize_t j):
    """An element of the matrix's inverse, after `invert_root`."""
    cdef Py_ssize_t k
    cdef double total = 0.0
    for k in range(max(i, j), size):
        total += root[k * size + i] * root[k * size + j]
    return total
