# What the kernels share of the signal table, the bands and the low-pass.

cdef enum:
    POSITION, DAHL_STATE, EFFORT, VELOCITY, SLIDING, ACCELERATION, STILL, SPEED, ONE
    SETTLED, REVERSAL, ABS_ACCELERATION, ABS_JERK, ARM_ACCELERATION, ARM_JERK
    MOTION_ROWS

cdef enum:
    LOW, FULL, HIGH


cdef inline void low_pass(double* stages, Py_ssize_t size, double gain):
    cdef Py_ssize_t i
    for i in range(size):
        stages[size + i] += gain * (stages[i] - stages[size + i])
        stages[2 * size + i] += gain * (stages[size + i] - stages[2 * size + i])


cdef inline double sign(double value):
    return (value > 0.0) - (value < 0.0)


cdef inline double clip(double value, double low, double high):
    return min(max(value, low), high)
