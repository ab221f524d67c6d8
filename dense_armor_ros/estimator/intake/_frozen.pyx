from . import frozen as _reference

cdef Py_ssize_t NOISE_VALUES = _reference._NOISE_VALUES, NOISE_JUMPS = _reference._NOISE_JUMPS


def is_noisy(windows):
    cdef list values = _last_changes(windows)
    cdef Py_ssize_t i, rises = 0, falls = 0
    cdef double later, earlier
    for i in range(1, len(values)):
        later, earlier = values[i - 1], values[i]
        for value in values:
            if min(earlier, later) < <double> value < max(earlier, later):
                rises += later > earlier
                falls += later < earlier
                break
    return len(values) >= NOISE_VALUES // 3 and min(rises, falls) >= NOISE_JUMPS


cdef list _last_changes(windows):
    """The latest first."""
    cdef list values = []
    for window in reversed(windows):
        for value in reversed(window):
            if not values or value != values[-1]:
                values.append(value)
                if len(values) == NOISE_VALUES:
                    return values
    return values
