# cython: cdivision=True
from libc.math cimport log
from libc.string cimport memset

from dense_armor_ros._buffers cimport const_doubles, doubles
from dense_armor_ros.estimator.model.rigid._cholesky cimport inverse_at, invert_root

import numpy as np

from . import wrench

cdef double LOAD_FRICTION = wrench.LOAD_FRICTION


def solve_wrenches(jacobians, prior, residual, std, scale, doubt):
    cdef Py_ssize_t points = len(prior), joints = len(scale), n, i, j, k
    cdef const double* jacobian = const_doubles(jacobians, points * 6 * joints)
    cdef const double* size = const_doubles(prior, points * 6)
    cdef const double* effort = const_doubles(residual, joints)
    cdef const double* noise = const_doubles(std, joints)
    cdef const double* per_nm = const_doubles(scale, joints)
    cdef const double* relative = const_doubles(doubt, joints)
    means, variances, evidences = np.empty((points, 6)), np.empty((points, 6)), np.empty(points)
    cdef double* mean = doubles(means, points * 6)
    cdef double* variance = doubles(variances, points * 6)
    cdef double* evidence = doubles(evidences, points)
    cdef double normal[36]
    cdef double pull[6]
    cdef double column[6]
    cdef double precision, total, volume

    for n in range(points):
        memset(normal, 0, sizeof(normal))
        for i in range(6):
            normal[7 * i], pull[i] = 1.0, 0.0
        for j in range(joints):
            total = (relative[j] + LOAD_FRICTION * LOAD_FRICTION) * effort[j] * effort[j]
            precision = 1.0 / (noise[j] * noise[j] + total)
            for i in range(6):
                column[i] = jacobian[i * joints + j] * per_nm[j] * size[i]
                pull[i] -= column[i] * effort[j] * precision
                for k in range(i + 1):
                    normal[6 * i + k] += column[i] * column[k] * precision
        invert_root(normal, 6)
        evidence[n], volume = 0.0, 1.0
        for i in range(6):
            total = 0.0
            for k in range(6):
                total += inverse_at(normal, 6, i, k) * pull[k]
            mean[i], variance[i] = total * size[i], inverse_at(normal, 6, i, i) * size[i] * size[i]
            evidence[n] += 0.5 * total * pull[i]
            volume *= normal[7 * i]
        evidence[n] += log(volume)
        jacobian, size, mean, variance = jacobian + 6 * joints, size + 6, mean + 6, variance + 6
    return means, variances, evidences
