cimport cython

from . import observed_time as _reference

cdef double GAP_S = _reference.GAP_S, CLOCK_CHANGE_S = _reference.CLOCK_CHANGE_S


@cython.auto_pickle(True)
cdef class ObservedTime:
    cdef public double elapsed, period
    cdef double _origin
    cdef bint _begun

    def advance(self, times):
        cdef double time, step
        cdef list moments = [], lasted = []
        for time in times:
            if not self._begun:
                self._origin, self._begun = time, True
            step = time - self._origin - self.elapsed
            if not -GAP_S <= step <= CLOCK_CHANGE_S:
                step = self.period
                self._origin = time - self.elapsed - step
            if step > 0.0:
                self.period = step if step <= GAP_S else self.period
                self.elapsed = time - self._origin
            moments.append(self.elapsed)
            lasted.append(self.period if step > 0.0 else 0.0)
        return moments, lasted
