# cython: cdivision=True
from libc.math cimport INFINITY

from dense_armor_ros._buffers cimport const_doubles, floats
from dense_armor_ros.estimator.signals._filters cimport *


def most_similar(tables, weights, table, Py_ssize_t first, Py_ssize_t stride):
    cdef Py_ssize_t j, slot = first, best = first, n = table.shape[1], size = len(weights)
    cdef Py_ssize_t signals = max(len(table), MOTION_ROWS) * n
    if not (0 <= first < size and 0 < stride <= size):
        raise IndexError(f"there is no slot from {first} in steps of {stride}")
    cdef const float* stored = floats(tables, signals * size)
    cdef const float* new = floats(table, signals)
    cdef const double* weight = const_doubles(weights, size)
    cdef double turn, speed, distance, least = INFINITY
    while slot < size:
        distance = 0.0
        for j in range(n if weight[slot] > 0.0 else 0):
            turn = stored[(POSITION * n + j) * size + slot] - new[POSITION * n + j]
            speed = stored[(VELOCITY * n + j) * size + slot] - new[VELOCITY * n + j]
            distance += turn * turn + speed * speed
        if distance < least:
            best, least = slot, distance
        slot += stride
    return best
