# cython: cdivision=True
from dense_armor_ros._buffers cimport columns, const_doubles, doubles

cdef enum:
    TIME, CLOCK, KNOWN, EVIDENCE


def write_row(rows, Py_ssize_t slot, double time, double clock, evidence):
    cdef Py_ssize_t j, count = len(rows), width = columns(rows)
    if not (0 <= slot < count and width >= EVIDENCE):
        raise IndexError(f"there is no row {slot}")
    cdef double* row = doubles(rows, count * width) + slot * width
    cdef const double* given
    row[TIME], row[CLOCK], row[KNOWN] = time, clock, evidence is not None
    if evidence is not None:
        given = const_doubles(evidence, width - EVIDENCE)
        for j in range(width - EVIDENCE):
            row[EVIDENCE + j] = given[j]
