from libc.math cimport fabs, isnan, sqrt

from dense_armor_ros._buffers cimport doubles, empty

from . import values as _reference

cdef double MIN_EFFORT = _reference.MIN_EFFORT
cdef double MAX_EFFORT = _reference.MAX_EFFORT
cdef double MAX_MOTION = _reference.MAX_MOTION


def listed(values):
    if values is None:
        return []
    if type(values) is list or type(values) is tuple or not hasattr(values, "tolist"):
        return list(values)
    return values.tolist()


def array_of(list values not None):
    cdef Py_ssize_t i, count = len(values)
    array = empty(count)
    cdef double* target = doubles(array, count)
    for i in range(count):
        target[i] = values[i]
    return array


def has_nan(list values not None):
    for value in values:
        if isnan(value):
            return True
    return False


def distance(list first not None, list second not None):
    cdef double gap, squared = 0.0
    cdef Py_ssize_t i
    for i in range(max(len(first), len(second))):
        gap = <double> first[i] - <double> second[i]
        squared += gap * gap
    return sqrt(squared)


def is_sound(tuple columns not None, Py_ssize_t count):
    cdef list effort, position, velocity
    cdef double size
    cdef bint some = False
    effort, position, velocity = columns
    if len(effort) != count or not (_is_motion(position, count) and _is_motion(velocity, count)):
        return False
    for value in effort:
        if not isinstance(value, float):
            return False
        size = fabs(value)
        if size != 0.0 and not MIN_EFFORT <= size <= MAX_EFFORT:
            return False
        some |= size != 0.0
    return some


cdef bint _is_motion(list values, Py_ssize_t count) except -1:
    for value in values:
        if not (isinstance(value, float) and fabs(value) <= MAX_MOTION):
            return False
    return len(values) == count or not values
