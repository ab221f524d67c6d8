# cython: cdivision=True
from libc.math cimport pow

from ..labels import COLLISION, CONTACT, FREE
from . import rule

cdef double STEEPNESS = rule._STEEPNESS, CERTAIN = rule._CERTAIN


def rule_probabilities(
    double contact_score, double collision_score, double contact_threshold, double collision_threshold
):
    cdef double pushed = _probability(contact_score / contact_threshold)
    cdef double struck = _probability(collision_score / collision_threshold)
    cdef double touch = max(pushed, struck)
    cdef double collision = touch * struck / (struck + pushed * (1.0 - struck)) if struck else 0.0
    return {FREE: 1.0 - touch, CONTACT: max(touch - collision, 0.0), COLLISION: collision}


cdef double _probability(double ratio):
    cdef double odds = pow(ratio, STEEPNESS)
    return 1.0 if ratio > CERTAIN else odds / (1.0 + odds)
