"""What the learners' kernels share."""

from cpython.bytearray cimport PyByteArray_FromStringAndSize
from libc.math cimport exp


cdef inline int check(bint shapes_agree) except -1:
    if not shapes_agree:
        raise ValueError("the learner's arrays do not fit each other or the sample")
    return 0


cdef inline bytearray scratch(Py_ssize_t count):
    """Room for `count` doubles or indices, which is freed with the object."""
    return PyByteArray_FromStringAndSize(NULL, (count + 1) * sizeof(double))


cdef inline double* as_doubles(bytearray room):
    return <double*><char*>room


cdef inline Py_ssize_t* as_indices(bytearray room):
    return <Py_ssize_t*><char*>room


cdef inline double dot(const double* a, const double* b, Py_ssize_t size):
    # Two sums, so that an addition need not wait for the one before it.
    cdef Py_ssize_t i
    cdef double even = 0.0, odd = 0.0
    for i in range(size // 2):
        even += a[2 * i] * b[2 * i]
        odd += a[2 * i + 1] * b[2 * i + 1]
    return even + odd + (a[size - 1] * b[size - 1] if size & 1 else 0.0)


cdef inline int softmax(double* scores, Py_ssize_t count):
    """Turn one or more log scores into probabilities."""
    cdef Py_ssize_t i
    cdef double top = scores[0], total = 0.0
    for i in range(count):
        top = max(top, scores[i])
    for i in range(count):
        scores[i] = exp(scores[i] - top)
        total += scores[i]
    for i in range(count):
        scores[i] /= total
    return 0


cdef inline dict labelled(dict labels, const double* values):
    """`values` must have an entry for each label."""
    cdef Py_ssize_t i = 0
    cdef dict result = {}
    for label in labels:
        result[label] = values[i]
        i += 1
    return result


cdef inline int sort_rows(Py_ssize_t* rows, Py_ssize_t count, const double* keys):
    """Order `rows` by their keys, and equal keys by row. This is Shell's sort."""
    cdef Py_ssize_t i, j, row, other, gap = count
    while gap > 1:
        gap = gap // 4 | 1
        for i in range(gap, count):
            row, j = rows[i], i
            while j >= gap:
                other = rows[j - gap]
                if keys[other] < keys[row] or (keys[other] == keys[row] and other < row):
                    break
                rows[j] = other
                j -= gap
            rows[j] = row
    return 0
