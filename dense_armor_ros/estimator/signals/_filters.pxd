# What the kernels share of the signal table, the bands and the low-pass.

cdef enum:
    POSITION, DAHL_STATE, EFFORT, VELOCITY, SLIDING, ACCELERATION, STILL, SPEED, ONE
    SETTLED, REVERSAL, ABS_ACCELERATION, ABS_JERK, ARM_ACCELERATION, ARM_JERK
    MOTION_ROWS

cdef enum:
    LOW, FULL, HIGH


cdef inline void follow(double* stage, const double* given, Py_ssize_t size, double gain):
    cdef Py_ssize_t i
    for i in range(size):
        stage[i] += gain * (given[i] - stage[i])


cdef inline void low_pass(double* stages, Py_ssize_t size, double gain):
    follow(stages + size, stages, size, gain)
    follow(stages + 2 * size, stages + size, size, gain)


cdef inline double sign(double value):
    return (value > 0.0) - (value < 0.0)


cdef inline double clip(double value, double low, double high):
    return min(max(value, low), high)
