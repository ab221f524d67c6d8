# The rows of `FreeEffort.parts`.

cdef enum:
    LOAD, INERTIAL, DRY, VISCOUS, TOTAL, STUCK, STUCK_DRY, STUCK_BAND
    PARTS
