from libc.math cimport exp, log

from ..labels import COLLISION, CONTACT, FREE
from . import pooling as c

cdef double PRIOR_LOG_ODDS = c._PRIOR_LOG_ODDS
cdef double SUREST = c._SUREST, SUREST_RULE = c._SUREST_RULE, SUREST_HINT = c._SUREST_HINT


cdef double _log_odds(double p, double surest):
    p = min(max(p, surest), 1.0 - surest)
    return log(p / (1.0 - p))


def pooled_touch(double taught, double by_rule, double weight):
    cdef double opinion = _log_odds(taught, SUREST) + PRIOR_LOG_ODDS
    cdef double pooled = weight * opinion + (1.0 - weight) * _log_odds(by_rule, SUREST_RULE)
    return 1.0 / (1.0 + exp(-pooled))


def share_out(double touch, dict taught not None, dict rule not None):
    cdef double struck = rule[COLLISION]
    cdef double by_rule = <double>rule[CONTACT] + struck
    cdef double sudden = struck / by_rule if by_rule else 0.0
    cdef double share, collision = 0.0, total = 0.0
    if COLLISION not in taught:
        touch = max(touch, struck)
        collision = touch * sudden
    elif len(taught) == 1:
        return {FREE: 1.0 - touch, CONTACT: touch * (1.0 - sudden), COLLISION: touch * sudden}
    else:
        taught[COLLISION] *= exp(_log_odds(sudden, SUREST_HINT))
    cdef dict result = {FREE: 1.0 - touch, CONTACT: 0.0, COLLISION: collision}
    for share in taught.values():
        total += share
    for label, share in taught.items():
        result[label] = (touch - collision) * (share / total if total else 1.0 / len(taught))
    return result
