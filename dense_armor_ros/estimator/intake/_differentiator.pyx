cimport cython
from libc.math cimport M_PI, copysign, exp, fabs

from . import differentiator as _reference

cdef double LONGEST_HOLD_S = _reference.LONGEST_HOLD_S, MAX_MOTION = _reference.MAX_MOTION
cdef double FOLLOWING_S = _reference._FOLLOWING_S, SMOOTHING_S = _reference._SMOOTHING_S
cdef double NOISE_MEMORY_S = _reference._NOISE_MEMORY_S, STOPPING_S = _reference._STOPPING_S
cdef double LONGEST_FILTER_STEP_S = _reference._LONGEST_FILTER_STEP_S
cdef double ODD_INTERVAL = _reference._ODD_INTERVAL, WILD_STEP = _reference._WILD_STEP
cdef double OVERRUN = _reference._OVERRUN, OVERDUE = _reference._OVERDUE
cdef double LATENESS_MEMORY_S = _reference._LATENESS_MEMORY_S
cdef double SLIGHTLY_OFF = _reference._SLIGHTLY_OFF, FAR_OFF = _reference._FAR_OFF
cdef double ABOVE_NOISE = _reference._ABOVE_NOISE
cdef long INTERVAL_MEMORY = _reference._INTERVAL_MEMORY, MOST_ODD = _reference._MOST_ODD
cdef long MOST_FAR_OFF = _reference._MOST_FAR_OFF, BACKLOG = _reference._BACKLOG


cpdef double unwrapped(double travel, double expected=0.0):
    cdef double turn, surprise = travel - expected
    for turn in (2.0 * M_PI, 360.0):
        if fabs(fabs(surprise) - turn) < 0.03 * turn:
            return travel - copysign(turn, surprise)
    return travel


@cython.final
cdef class Tracker:
    cdef readonly double velocity, acceleration, error
    cdef double _position, _before, _rate, _slope, _ramp_s, _noise, _bias
    cdef double _period_s, _held_s, _last_s, _late_s, _usual_s
    cdef long long _samples, _far_off, _intervals, _odd
    cdef bint _started, _waited

    def __init__(self, double position):
        self._position = self._before = position

    cpdef step(self, double position, double dt):
        self._held_s += dt
        self._samples += 1
        self._period_s += (dt - self._period_s) / INTERVAL_MEMORY if self._started else dt
        if position != self._position and position != self._before:
            self._update(position, dt)
        elif self._held_s > OVERDUE * self._usual_s:
            self._rate = self.velocity = self.velocity * exp(-dt / STOPPING_S)
            self.error *= exp(-dt / NOISE_MEMORY_S)
            self.acceleration = self._slope = 0.0
        self._started = True
        cdef double ramp_s = min(dt, self._ramp_s)
        self._ramp_s -= ramp_s
        self.velocity = max(min(self.velocity + self._slope * ramp_s, MAX_MOTION), -MAX_MOTION)

    cdef _update(self, double position, double dt):
        cdef double stamped_s = min(self._held_s, LONGEST_HOLD_S)
        cdef double travel = position - self._position
        cdef double usual_s = self._usual_s or stamped_s
        cdef bint wild = not self._period_s / WILD_STEP < dt < self._period_s * WILD_STEP
        cdef double step_s, innovation, off, aim, miss, span_s
        if fabs(travel) > M_PI:
            travel = unwrapped(travel, self._rate * stamped_s)
        step_s = self._best_step(travel, stamped_s, usual_s, wild)
        innovation = self._innovation(travel, step_s)
        self.error = max(fabs(innovation), self.error * exp(-step_s / NOISE_MEMORY_S))
        off = fabs(innovation) / fabs(self._rate) if self._is_sudden(innovation, usual_s) else 0.0
        if SLIGHTLY_OFF < off < FAR_OFF and self._samples == 1:
            self._slope, self._ramp_s, self._waited = self.acceleration, dt, True
            return

        if self._started:
            self._far_off = self._far_off + 1 if off >= FAR_OFF else 0
            self._filter(innovation, step_s, 0 < self._far_off <= MOST_FAR_OFF)
        else:
            self._rate = travel / step_s
        if travel * self._rate > 0.0 and stamped_s < LONGEST_HOLD_S and not self._waited:
            self._note_interval(stamped_s)
        self._late_s = self._late_s * exp(-step_s / LATENESS_MEMORY_S) + stamped_s - step_s
        self._late_s = max(self._late_s, -self._period_s)
        aim = self._rate + self.acceleration * (self._late_s + 0.5 * (step_s - usual_s))
        miss = aim - self.velocity - self.acceleration * dt
        self.error = max(self.error, 0.5 * fabs(miss)) if self._started else 0.0
        if self._samples > 1 and not self._waited:
            span_s = max(min(usual_s, 1.5 * step_s), dt)
            self._slope, self._ramp_s = (aim - self.velocity) / span_s, OVERRUN * span_s
        else:
            span_s = max(self._period_s, dt) if wild else dt
            self._slope, self._ramp_s = self.acceleration + miss / span_s, dt
        self._before, self._position, self._last_s = self._position, position, step_s
        self._held_s, self._samples, self._waited = 0.0, 0, False

    cdef _note_interval(self, double interval_s):
        cdef bint odd = not self._usual_s / ODD_INTERVAL < interval_s < self._usual_s * ODD_INTERVAL
        self._odd = self._odd + 1 if odd else 0
        if odd and self._odd < min(self._intervals, MOST_ODD):
            return
        self._intervals = 1 if odd else min(self._intervals + 1, INTERVAL_MEMORY)
        self._usual_s += (interval_s - self._usual_s) / self._intervals

    cdef double _best_step(
        self, double travel, double stamped_s, double usual_s, bint wild
    ) except? -1:
        cdef double stamped = fabs(self._innovation(travel, stamped_s))
        cdef double bound = min(stamped, SLIGHTLY_OFF * fabs(self._rate))
        if wild:
            bound = min(stamped / 3.0, 0.5 * fabs(self._rate) + ABOVE_NOISE * self._noise)
        return usual_s if fabs(self._innovation(travel, usual_s)) < bound else stamped_s

    cdef double _innovation(self, double travel, double step_s) except? -1:
        return travel / step_s - self._rate - self.acceleration * 0.5 * (step_s + self._last_s)

    cdef bint _is_sudden(self, double innovation, double step_s):
        cdef double explained = ABOVE_NOISE * self._noise + fabs(self.acceleration) * step_s
        cdef bint steady = self._intervals > MOST_FAR_OFF and explained < FAR_OFF * fabs(self._rate)
        return steady and fabs(innovation) > explained

    cdef _filter(self, double innovation, double step_s, bint passed_over):
        cdef double share, one_sided, gain, between_s = 0.5 * (step_s + (self._last_s or step_s))
        self._rate += self.acceleration * between_s
        if passed_over:
            return
        step_s = min(step_s, LONGEST_FILTER_STEP_S)
        share = 1.0 - exp(-step_s / NOISE_MEMORY_S)
        self._noise += share * (fabs(innovation) - self._noise)
        self._bias += share * (innovation - self._bias)
        one_sided = fabs(self._bias) / self._noise if self._noise else 1.0
        gain = 1.0 - exp(-step_s / (SMOOTHING_S + one_sided * (FOLLOWING_S - SMOOTHING_S)))
        self._rate += gain * innovation
        self.acceleration += 0.5 * gain * gain / (2.0 - gain) * innovation / between_s


@cython.final
cdef class Differentiator:
    cdef readonly long long steps
    cdef list _trackers, _taken, _backlog

    def __init__(self, list position):
        self._trackers = [Tracker(value) for value in position]
        self._taken = [0] * len(position)
        self._backlog = [None] * BACKLOG

    def add(self, position, dt):
        self._backlog[self.steps % BACKLOG] = position, dt
        self.steps += 1

    def tracker(self, Py_ssize_t joint):
        cdef long long row, first = self._taken[joint]
        self._taken[joint] = self.steps
        if self.steps - first > BACKLOG:
            self._trackers[joint] = Tracker(self._backlog[self.steps % BACKLOG][0][joint])
            first = self.steps - BACKLOG + 1
        cdef Tracker tracker = self._trackers[joint]
        for row in range(first, self.steps):
            position, dt = self._backlog[row % BACKLOG]
            tracker.step(position[joint], dt)
        return tracker
