# cython: cdivision=True
from libc.math cimport exp, fabs, tanh

from dense_armor_ros._buffers cimport columns, const_doubles, doubles
from dense_armor_ros.estimator.signals._filters cimport *

from . import motion

cdef double LOW_PASS_S = motion.LOW_PASS_S, JERK_ATTACK = motion._JERK_ATTACK
cdef double SLIDING_RAD_S = motion._SLIDING_RAD_S, STILL_RAD_S = motion._STILL_RAD_S
cdef double PRESLIDING_RAD = motion._PRESLIDING_RAD
cdef double[4] AVERAGES_S = motion._AVERAGES_S


def advance_tables(list stages not None, steady, effort, position, velocity, double dt):
    cdef Py_ssize_t j, n = len(steady)
    cdef double* now = doubles(stages[0], MOTION_ROWS * n)
    cdef double* half = doubles(stages[1], MOTION_ROWS * n)
    cdef double* smooth = doubles(stages[2], MOTION_ROWS * n)
    cdef const double* efforts = const_doubles(effort, n)
    for j in range(n):
        now[EFFORT * n + j] = efforts[j]
    if position is not None and velocity is not None:
        _move(
            now, half + ACCELERATION * n, smooth + ACCELERATION * n, doubles(steady, n),
            const_doubles(position, n), const_doubles(velocity, n), n, dt,
        )
    follow(half, now, MOTION_ROWS * n, dt / (LOW_PASS_S + dt))
    follow(smooth, half, MOTION_ROWS * n, dt / (LOW_PASS_S + dt))


def top_speed(table):
    cdef Py_ssize_t j, n = columns(table)
    cdef const double* speed = const_doubles(table, MOTION_ROWS * n) + SPEED * n
    cdef double fastest = 0.0
    for j in range(n):
        fastest = max(fastest, speed[j])
    return fastest


cdef void _move(
    double* table, const double* half, const double* smooth, double* steady,
    const double* position, const double* velocity, Py_ssize_t n, double dt,
):
    """`half` and `smooth` are the acceleration after each stage of the low-pass."""
    cdef Py_ssize_t j, k
    cdef double speed, sliding, heading, acceleration = 0.0, jerk = 0.0
    cdef double[4] sizes
    cdef double* now
    for j in range(n):
        now = table + j
        speed, sliding = fabs(velocity[j]), tanh(velocity[j] / SLIDING_RAD_S)
        sizes[1] = fabs(sliding - now[SLIDING * n]) / dt
        now[ACCELERATION * n] = (velocity[j] - now[VELOCITY * n]) / dt
        now[POSITION * n], now[VELOCITY * n] = position[j], velocity[j]
        now[SPEED * n], now[SLIDING * n] = speed, sliding
        now[STILL * n] = sizes[0] = exp(-speed / STILL_RAD_S)
        heading = sign(velocity[j])
        now[DAHL_STATE * n] = (
            heading + (now[DAHL_STATE * n] - heading) * exp(-speed * dt / PRESLIDING_RAD)
        )
        steady[j] += (smooth[j] - steady[j]) * dt / (LOW_PASS_S + dt)
        sizes[2], sizes[3] = fabs(steady[j]), fabs(half[j] - smooth[j])
        for k in range(4):
            now[(SETTLED + k) * n] += (sizes[k] - now[(SETTLED + k) * n]) * dt / (AVERAGES_S[k] + dt)
        now[ABS_ACCELERATION * n] = max(now[ABS_ACCELERATION * n], sizes[2])
        now[ABS_JERK * n] = max(now[ABS_JERK * n], JERK_ATTACK * sizes[3])
        acceleration += now[ABS_ACCELERATION * n]
        jerk += now[ABS_JERK * n]
    for j in range(n):
        table[ARM_ACCELERATION * n + j], table[ARM_JERK * n + j] = acceleration / n, jerk / n
