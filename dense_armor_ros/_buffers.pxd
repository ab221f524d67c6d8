# Checked pointers into NumPy arrays, at a quarter of the cost of a typed memoryview.
# A pointer is valid for as long as something else holds its array.

from cpython.buffer cimport (
    PyBUF_C_CONTIGUOUS, PyBUF_FORMAT, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
)
from libc.stdint cimport int64_t
from libc.string cimport strchr


cdef inline void* _address(
    object array, const char* codes, Py_ssize_t itemsize, Py_ssize_t count, int flags
) except NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, flags | PyBUF_C_CONTIGUOUS | PyBUF_FORMAT)
    cdef void* address = view.buf
    cdef bint fits = view.itemsize == itemsize and view.len == count * itemsize
    fits = fits and view.format[1] == 0 and strchr(codes, view.format[0]) != NULL
    PyBuffer_Release(&view)
    if not fits or address == NULL:
        raise ValueError(f"expected {count} values of type {codes.decode()!r}, not {array!r}")
    return address


cdef inline double* doubles(object array, Py_ssize_t count) except NULL:
    return <double*>_address(array, "d", 8, count, PyBUF_WRITABLE)


cdef inline const double* const_doubles(object array, Py_ssize_t count) except NULL:
    return <double*>_address(array, "d", 8, count, 0)


cdef inline float* floats(object array, Py_ssize_t count) except NULL:
    return <float*>_address(array, "f", 4, count, PyBUF_WRITABLE)


cdef inline const int64_t* const_int64s(object array, Py_ssize_t count) except NULL:
    return <int64_t*>_address(array, "lq", 8, count, 0)


cdef inline const signed char* const_bytes(object array, Py_ssize_t count) except NULL:
    """Of `int8` or `bool`."""
    return <signed char*>_address(array, "b?", 1, count, 0)
