from libc.math cimport pow

from ..labels import COLLISION, CONTACT, FREE
from . import rule as c

cdef double STEEPNESS = c._STEEPNESS, CERTAIN = c._CERTAIN


cpdef double probability(double score, double threshold) except? -1.0:
    cdef double ratio = score / threshold
    if ratio > CERTAIN:
        return 1.0
    cdef double odds = pow(ratio, STEEPNESS)
    return odds / (1.0 + odds)


def rule_probabilities(
    double contact_score, double collision_score, double contact_threshold, double collision_threshold
):
    cdef double pushed = probability(contact_score, contact_threshold)
    cdef double struck = probability(collision_score, collision_threshold)
    cdef double touch = struck if struck > pushed else pushed
    cdef double collision = touch * struck / (struck + pushed * (1.0 - struck)) if struck else 0.0
    cdef double contact = touch - collision if touch > collision else 0.0
    return {FREE: 1.0 - touch, CONTACT: contact, COLLISION: collision}
