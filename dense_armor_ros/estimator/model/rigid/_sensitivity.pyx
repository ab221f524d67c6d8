# cython: cdivision=True
from libc.math cimport INFINITY, fabs, sqrt

from dense_armor_ros._buffers cimport const_doubles, doubles
from dense_armor_ros.estimator.model.rigid._cholesky cimport invert_root

import numpy as np

from . import sensitivity

cdef double BLIND_N = sensitivity.BLIND_N
cdef int NEWTON_STEPS = sensitivity.NEWTON_STEPS
cdef object DIRECTIONS = sensitivity.DIRECTIONS
cdef Py_ssize_t COUNT = DIRECTIONS.shape[1]


def smallest_alarming_force(jacobian, scale, noise, band, double threshold):
    cdef Py_ssize_t joints = len(scale), i, j, k, n
    cdef const double* linear = const_doubles(jacobian, 6 * joints)
    cdef const double* per_nm = const_doubles(scale, joints)
    cdef const double* std = const_doubles(noise, joints)
    cdef const double* friction = const_doubles(band, joints)
    cdef const double* directions = const_doubles(DIRECTIONS, 3 * COUNT)
    work = np.empty(5 * joints)
    cdef double* effect = doubles(work, 5 * joints)
    cdef double* slack = effect + 3 * joints
    cdef double* rate = slack + joints
    cdef double root[9]
    cdef double force[3]
    cdef double length, size, z, squares, slope, longest = 0.0

    for j in range(joints):
        slack[j] = friction[j] / std[j]
        for i in range(3):
            effect[3 * j + i] = linear[i * joints + j] * (per_nm[j] / std[j])
    for i in range(3):
        for k in range(i + 1):
            root[3 * i + k] = (i == k) / (BLIND_N * BLIND_N)
            for j in range(joints):
                size = slack[j] + threshold
                root[3 * i + k] += effect[3 * j + i] * effect[3 * j + k] / (size * size)
    invert_root(root, 3)

    for n in range(COUNT):
        for i in range(3):
            force[i] = 0.0
            for k in range(i, 3):
                force[i] += root[3 * k + i] * directions[k * COUNT + n]
        length = sqrt(force[0] * force[0] + force[1] * force[1] + force[2] * force[2])
        size = INFINITY
        for j in range(joints):
            z = effect[3 * j] * force[0] + effect[3 * j + 1] * force[1]
            rate[j] = fabs(z + effect[3 * j + 2] * force[2]) + 1e-12
            size = min(size, (slack[j] + threshold) / rate[j])
        for k in range(NEWTON_STEPS):
            # Each step only shortens it.
            if size * length <= longest:
                break
            squares = slope = 0.0
            for j in range(joints):
                z = max(rate[j] * size - slack[j], 0.0)
                squares += z * z
                slope += z * rate[j]
            size -= (squares - threshold * sqrt(squares)) / slope
        if not size * length < BLIND_N:
            return INFINITY
        longest = max(longest, size * length)
    return longest
