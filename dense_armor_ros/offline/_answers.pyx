cimport cython
from libc.string cimport memcpy

from dense_armor_ros._buffers cimport const_doubles, doubles

from numpy import full, nan

from . import answers as _reference


@cython.final
cdef class Answers:
    cdef readonly Py_ssize_t room
    cdef Py_ssize_t _joints
    cdef list _times, _truths, _labels, _statuses, _shares, _held_scores
    cdef object _efforts
    cdef double* _next_row

    def __cinit__(self, Py_ssize_t size, Py_ssize_t joints):
        self.room, self._joints = size, joints
        self._times, self._truths, self._labels, self._statuses, self._shares = [], [], [], [], []
        self._efforts, self._held_scores = full((size, joints), nan), []
        self._next_row = doubles(self._efforts, size * joints)

    def add(self, truth, estimate):
        if self.room <= 0:
            raise IndexError("there is no room for another answer")
        effort, probabilities = estimate.effort, estimate.probabilities
        if effort is not None:
            memcpy(self._next_row, const_doubles(effort, self._joints), 8 * self._joints)
        self._times.append(estimate.time)
        self._truths.append(truth)
        self._labels.append(estimate.label)
        self._statuses.append(estimate.status)
        share = 0.0 if truth is None else (<dict?> probabilities).get(truth)
        if not (share or truth is None):
            share = _reference.share_of(truth, probabilities)
        self._shares.append(share)
        self._held_scores.append(estimate.held_score)
        self._next_row += self._joints
        self.room -= 1

    def columns(self):
        lists = self._times, self._truths, self._labels, self._statuses, self._shares
        return _reference.Columns(*lists, self._efforts[: len(self._times)], self._held_scores)
