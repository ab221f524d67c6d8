# Checked pointers into NumPy arrays, at a small part of the cost of a typed memoryview.
# A pointer is valid for as long as something else holds its array.

from cpython.buffer cimport (
    PyBUF_C_CONTIGUOUS, PyBUF_FORMAT, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
)
from cpython.module cimport PyImport_ImportModule
from libc.stdint cimport int64_t
from libc.string cimport strchr


# Asking NumPy for a buffer, or for an array through `numpy.empty`, costs more than most kernels'
# arithmetic. This is the part of its C API that does both. It is the same in the ABI of NumPy 1 and
# 2, so a build needs no NumPy headers and outlasts an upgrade.
cdef extern from *:
    """
    typedef struct {
        PyObject_HEAD
        void *data;
        int nd;
        Py_ssize_t *shape, *strides;
        PyObject *base, *dtype;
        int flags;
        PyObject *weak_references;
    } ArrayHead;
    typedef PyObject *NewFromDescr(
        void *, PyObject *, int, const Py_ssize_t *, void *, void *, int, void *);
    enum { API_VERSION = 0, API_ARRAY_TYPE = 2, API_DESCR_FROM_TYPE = 45, API_NEW_FROM_DESCR = 94 };
    enum { NPY_BOOL = 0, NPY_BYTE = 1, NPY_LONG = 7, NPY_FLOAT = 11, NPY_DOUBLE = 12 };
    enum { NPY_CONTIGUOUS = 0x1, NPY_ALIGNED = 0x100, NPY_WRITABLE = 0x400 };
    static void **numpy_api;
    static PyObject *dtypes[NPY_DOUBLE + 1];

    static CYTHON_INLINE int load_numpy(PyObject *capsule) {
        void **api = (void **)PyCapsule_GetPointer(capsule, NULL);
        if (!api)
            return -1;
        if (((unsigned (*)(void))api[API_VERSION])() >> 24 <= 2) {
            for (int kind = 0; kind <= NPY_DOUBLE; kind++)
                dtypes[kind] = ((PyObject *(*)(int))api[API_DESCR_FROM_TYPE])(kind);
            numpy_api = api;
        }
        return 0;
    }

    static CYTHON_INLINE void *plain_data(PyObject *array, int kind, Py_ssize_t count, int writable) {
        ArrayHead *head = (ArrayHead *)array;
        int flags = NPY_CONTIGUOUS | NPY_ALIGNED | (writable ? NPY_WRITABLE : 0);
        Py_ssize_t size = 1;
        if (!numpy_api || Py_TYPE(array) != numpy_api[API_ARRAY_TYPE] || head->dtype != dtypes[kind])
            return NULL;
        for (int axis = 0; axis < head->nd; axis++)
            size *= head->shape[axis];
        return size == count && (head->flags & flags) == flags ? head->data : NULL;
    }

    static CYTHON_INLINE void *plain_vector(PyObject *array, Py_ssize_t size) {
        void *data = plain_data(array, NPY_DOUBLE, size, 0);
        return data && ((ArrayHead *)array)->nd == 1 ? data : NULL;
    }

    static CYTHON_INLINE Py_ssize_t plain_columns(PyObject *array) {
        ArrayHead *head = (ArrayHead *)array;
        int known = numpy_api && Py_TYPE(array) == numpy_api[API_ARRAY_TYPE] && head->nd == 2;
        return known ? head->shape[1] : 0;
    }

    /* One of the last few arrays is used again if nothing else refers to it any more. */
    static CYTHON_INLINE PyObject *new_doubles(int axes, const Py_ssize_t *shape) {
        static PyObject *made[8];
        static unsigned count;
        Py_ssize_t size = axes == 1 ? shape[0] : shape[0] * shape[1];
        PyObject *array;
        for (int i = 0; i < 8 && made[i]; i++) {
            ArrayHead *head = (ArrayHead *)made[i];
            if (Py_REFCNT(head) == 1 && !head->weak_references && head->nd == axes
                && head->shape[0] == shape[0] && plain_data(made[i], NPY_DOUBLE, size, 1)) {
                Py_INCREF(head);
                return made[i];
            }
        }
        Py_INCREF(dtypes[NPY_DOUBLE]);
        array = ((NewFromDescr *)numpy_api[API_NEW_FROM_DESCR])(
            numpy_api[API_ARRAY_TYPE], dtypes[NPY_DOUBLE], axes, shape, NULL, NULL, 0, NULL);
        if (array) {
            PyObject **slot = &made[count++ % 8];
            Py_INCREF(array);
            Py_XSETREF(*slot, array);
        }
        return array;
    }
    """
    void** numpy_api
    int load_numpy(object capsule) except -1
    enum:
        NPY_BOOL, NPY_BYTE, NPY_LONG, NPY_FLOAT, NPY_DOUBLE
    void* plain_data(object array, int kind, Py_ssize_t count, bint writable)
    void* plain_vector(object array, Py_ssize_t size)
    Py_ssize_t plain_columns(object array)
    object new_doubles(int axes, const Py_ssize_t* shape)


cdef inline bint has_api() except -1:
    """False under a later ABI, with which the slower ways are taken."""
    if numpy_api == NULL:
        numpy = PyImport_ImportModule("numpy")
        core = numpy.core if numpy.__version__.startswith("1.") else numpy._core
        load_numpy(core._multiarray_umath._ARRAY_API)
    return numpy_api != NULL


cdef inline object empty(Py_ssize_t size, Py_ssize_t width=-1):
    """A new array of doubles: a vector, or with `width` a matrix of `size` rows."""
    cdef Py_ssize_t[2] shape
    shape[0], shape[1] = size, width
    if numpy_api != NULL or has_api():
        return new_doubles(1 if width < 0 else 2, shape)
    return PyImport_ImportModule("numpy").empty([size] if width < 0 else [size, width])


cdef inline Py_ssize_t columns(object matrix) except -1:
    return plain_columns(matrix) or matrix.shape[1]


cdef inline void* _address(
    object array, const char* codes, Py_ssize_t itemsize, Py_ssize_t count, int flags
) except NULL:
    cdef Py_buffer view
    has_api()
    PyObject_GetBuffer(array, &view, flags | PyBUF_C_CONTIGUOUS | PyBUF_FORMAT)
    cdef void* address = view.buf
    cdef bint fits = view.itemsize == itemsize and view.len == count * itemsize
    fits = fits and view.format[1] == 0 and strchr(codes, view.format[0]) != NULL
    PyBuffer_Release(&view)
    if not fits or address == NULL:
        raise ValueError(f"expected {count} values of type {codes.decode()!r}, not {array!r}")
    return address


cdef inline double* doubles(object array, Py_ssize_t count) except NULL:
    cdef void* plain = plain_data(array, NPY_DOUBLE, count, True)
    return <double*>(plain if plain else _address(array, "d", 8, count, PyBUF_WRITABLE))


cdef inline const double* const_doubles(object array, Py_ssize_t count) except NULL:
    cdef void* plain = plain_data(array, NPY_DOUBLE, count, False)
    return <double*>(plain if plain else _address(array, "d", 8, count, 0))


cdef inline float* floats(object array, Py_ssize_t count) except NULL:
    cdef void* plain = plain_data(array, NPY_FLOAT, count, True)
    return <float*>(plain if plain else _address(array, "f", 4, count, PyBUF_WRITABLE))


cdef inline const int64_t* const_int64s(object array, Py_ssize_t count) except NULL:
    cdef void* plain = plain_data(array, NPY_LONG, count, False) if sizeof(long) == 8 else NULL
    return <int64_t*>(plain if plain else _address(array, "lq", 8, count, 0))


cdef inline const signed char* const_bytes(object array, Py_ssize_t count) except NULL:
    """Of `int8` or `bool`."""
    cdef void* plain = plain_data(array, NPY_BYTE, count, False)
    plain = plain if plain else plain_data(array, NPY_BOOL, count, False)
    return <signed char*>(plain if plain else _address(array, "b?", 1, count, 0))
