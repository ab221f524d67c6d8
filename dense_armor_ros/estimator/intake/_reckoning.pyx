cimport cython
from libc.math cimport exp, fabs, pow

from . import reckoning as _reference
from .differentiator import unwrapped

cdef double LONGEST_HOLD_S = _reference.LONGEST_HOLD_S
cdef double SHARE = _reference.SHARE, LAG_S = _reference.LAG_S
cdef double DRIFT_SHARE = _reference._DRIFT_SHARE, DRIFT_MEMORY_S = _reference._DRIFT_MEMORY_S
cdef double ABOVE_NOISE = _reference._ABOVE_NOISE


@cython.final
cdef class Drift:
    cdef list _position, _drift
    cdef double _unmoved_s, _hold_s

    def __init__(self, list position):
        self._position = position
        self._drift = [0.0] * len(position)

    def parted(self, list position, list velocity, double dt, list floors):
        cdef list last = self._position, parted = []
        cdef bint moved = position != last
        cdef double step_s, keep, gain, speed, drift
        cdef Py_ssize_t joint
        self._unmoved_s += dt
        if moved:
            self._hold_s = self._unmoved_s if self._unmoved_s < LONGEST_HOLD_S else 0.0
        elif self._unmoved_s < 1.5 * self._hold_s:
            return parted
        step_s = min(self._unmoved_s, max(1.5 * self._hold_s, dt))
        if moved:
            self._position, self._unmoved_s = position, 0.0
        keep = exp(-step_s / DRIFT_MEMORY_S)
        gain = (1.0 - keep) / step_s
        for joint in range(len(velocity)):
            speed = velocity[joint]
            drift = <double> position[joint] - <double> last[joint] - speed * step_s
            drift = keep * <double> self._drift[joint] + gain * drift
            self._drift[joint] = drift
            if fabs(drift) > DRIFT_SHARE * fabs(speed) + <double> floors[joint]:
                parted.append(joint)
        return parted


def compare(list window, Py_ssize_t joint, double clear):
    cdef double position = window[0][1][joint], speed = window[0][2][joint], first_speed = speed
    cdef double travel = 0.0, path = 0.0, count = 0.0, span_s = 0.0
    cdef double by_starts = 0.0, by_ends = 0.0, unrest = 0.0
    cdef double step_s, step, before, reported, error, noise, lag
    for row in window[1:]:
        step_s, before = row[0], position
        position = row[1][joint]
        step = unwrapped(position - before)
        travel += step
        path += fabs(step)
        if step != 0.0 and (count == 0.0 or fabs(step) < count):
            count = fabs(step)
        before = speed
        speed = row[2][joint]
        by_starts += before * step_s
        by_ends += speed * step_s
        unrest += fabs(speed - before)
        span_s += step_s
    reported = 0.5 * (by_starts + by_ends)
    if max(fabs(travel), fabs(reported)) < clear:
        return travel, None
    error = fabs(reported - travel)
    if error < SHARE * fabs(travel):
        return travel, True
    unrest -= fabs(speed - first_speed)
    noise = path - fabs(travel) + ABOVE_NOISE * unrest * span_s / pow(len(window) - 1, 1.5)
    lag = LAG_S * fabs(speed - first_speed) if travel * reported > 0.0 else 0.0
    if error > SHARE * fabs(travel) + (noise + count + min(lag, fabs(travel))):
        return travel, False
    return travel, None
