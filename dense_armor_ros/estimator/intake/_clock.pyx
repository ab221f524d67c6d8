cimport cython
from libc.math cimport NAN, fabs, isnan

from . import bursts as _bursts, clock as _reference
from .reading import Unusable

cdef double MAX_TIME_S = _reference.MAX_TIME_S, GAP_PERIODS = _reference.GAP_PERIODS
cdef double SHORTEST_PERIOD_S = _reference._SHORTEST_PERIOD_S, WILD_JUMP_S = _reference._WILD_JUMP_S
cdef long WINDOW = _reference._WINDOW, REPEATS_BEFORE_RECEIPT = _reference._REPEATS_BEFORE_RECEIPT
cdef long ADVANCES_BEFORE_STAMPS = _reference._ADVANCES_BEFORE_STAMPS

cdef double SUDDEN = _bursts._SUDDEN, CLUMPED = _bursts._CLUMPED, MEMORY = _bursts._MEMORY
cdef double LONGEST_PAUSE_S = _bursts._LONGEST_PAUSE_S
cdef long LONGEST_BURST = _bursts._LONGEST_BURST
cdef long FEWEST_BURSTS = _bursts._FEWEST_BURSTS, MOST_CREDIT = _bursts._MOST_CREDIT


cdef bint plausible(time) except -1:
    if isinstance(time, float):
        return fabs(time) < MAX_TIME_S
    return time is not None and _reference.plausible(time)


@cython.final
cdef class Bursts:
    cdef double period_s, _last_s, _longest_s, _span_s, _all_samples, _all_s
    cdef long _bursts, _samples

    def __init__(self):
        self._bursts = FEWEST_BURSTS - 1

    cdef note(self, double step_s):
        self._samples += 1
        self._span_s += step_s
        if step_s > LONGEST_PAUSE_S:
            self._end_burst(-MOST_CREDIT)
        elif self._samples > 1 and step_s > SUDDEN * self._last_s:
            self._end_burst(1 if self._longest_s < CLUMPED * self._span_s / self._samples else -1)
        elif self._samples > LONGEST_BURST:
            self._end_burst(-MOST_CREDIT)
        else:
            self._longest_s = max(self._longest_s, step_s)
        self._last_s = step_s

    cdef _end_burst(self, long credit):
        self._bursts = min(max(self._bursts + credit, 0), MOST_CREDIT)
        cdef double keep = 1.0 - self._samples / MEMORY if self._bursts > 1 else 0.0
        self._all_samples = keep * self._all_samples + self._samples
        self._all_s = keep * self._all_s + self._span_s
        cdef bint bursting = self._bursts >= (1 if self.period_s else FEWEST_BURSTS)
        self.period_s = self._all_s / self._all_samples if bursting else 0.0
        self._samples, self._span_s, self._longest_s = 0, 0.0, 0.0


@cython.final
cdef class Clock:
    cdef readonly double time, period_s
    cdef readonly bint on_receipt
    cdef double _stamp, _given, _doubted  # NaN where the reference has None.
    cdef long long _steps_taken, _stamp_repeats, _stamp_advances, _repeats
    cdef bint _established
    cdef list _steps
    cdef Bursts _bursts

    def __init__(self):
        self.period_s = _reference._ASSUMED_PERIOD_S
        self._steps = [0.0] * WINDOW
        self._bursts = Bursts()
        self.new_stretch()

    @property
    def rate_hz(self):
        return 1.0 / self.period_s if self._steps_taken else 0.0

    def new_stretch(self):
        self.on_receipt = self._established = False
        self._stamp = self._given = self._doubted = NAN
        self._stamp_repeats = self._stamp_advances = self._repeats = 0

    def peek(self, stamp, receipt):
        if self.on_receipt and plausible(receipt):
            return receipt
        time = stamp if plausible(stamp) else _reference.moment(stamp, receipt)
        return self.time if time is None else float(time)

    def tick(self, double stamp, receipt, double gap_s):
        cdef double time, dt, period = self.period_s
        cdef double given = self._choose_source(stamp, receipt)
        if isnan(self._given):
            return self._restart(given, period)
        cdef double step = given - self._given
        if fabs(step) > WILD_JUMP_S:
            if self._established and not fabs(given - self._doubted) <= WILD_JUMP_S:
                self._doubted = given
                raise Unusable("time", _reference._LEAP.format(self.time, given))
            return self._restart(given, period)
        self._doubted = NAN
        if step <= 0.0:
            if step < -min(GAP_PERIODS * period, gap_s):
                return self._restart(given, period)
            return self._repeat(gap_s)

        cdef bint is_gap = step > gap_s and step > GAP_PERIODS * period
        self._note_step(step / (self._repeats + 1), is_gap)
        if is_gap:
            return self._restart(given, period)
        cdef bint was_even = not self._bursts.period_s
        self._bursts.note(step)
        self.period_s = max(self._bursts.period_s or self.period_s, SHORTEST_PERIOD_S)
        time = max(given, self.time + 0.5 * self.period_s) if self.time > self._given else given
        dt = max(time - self.time, min(0.1 * self.period_s, 1e-3))
        self.time, self._given, self._repeats, self._established = time, given, 0, True
        if self._bursts.period_s:
            return self.period_s, was_even
        return dt, False

    cdef double _choose_source(self, double stamp, receipt) except? -1:
        cdef bint usable = fabs(stamp) < MAX_TIME_S, received = plausible(receipt)
        if not usable and not (self.on_receipt and received):
            if self._established or not received:
                raise Unusable("time", _reference._NO_TIME.format(stamp))
            self.on_receipt, self._given = True, NAN
        if stamp == self._stamp or not usable:
            self._stamp_repeats += 1
            self._stamp_advances = 0
            if received and not self.on_receipt:
                if stamp == 0.0 or self._stamp_repeats >= REPEATS_BEFORE_RECEIPT:
                    self.on_receipt, self._given = True, NAN
        else:
            self._stamp = stamp
            self._stamp_repeats = 0
            self._stamp_advances += 1
        if self.on_receipt:
            if received and self._stamp_advances < ADVANCES_BEFORE_STAMPS:
                return receipt
            self.on_receipt, self._given = False, NAN
        return stamp

    cdef _restart(self, double given, double period):
        self.time = self._given = given
        self._repeats, self._doubted, self._bursts = 0, NAN, Bursts()
        return min(period, 1.0), True

    cdef _repeat(self, double gap_s):
        if self._repeats >= REPEATS_BEFORE_RECEIPT and self._repeats * self.period_s > gap_s:
            raise Unusable("time", _reference._STANDSTILL)
        self._bursts.note(0.0)
        self._repeats += 1
        self.time += self.period_s
        return self.period_s, False

    cdef _note_step(self, double step, bint is_gap):
        self._steps[self._steps_taken % WINDOW] = step
        self._steps_taken += 1
        if is_gap or self._steps_taken < WINDOW or self._steps_taken % WINDOW == 0:
            steps = sorted(self._steps[: min(self._steps_taken, WINDOW)])
            self.period_s = max(<double> steps[(len(steps) - 1) // 2], SHORTEST_PERIOD_S)
