# The rows of `FreeEffort.parts`.

cdef enum:
    LOAD, DRY, VISCOUS, INERTIAL, STUCK, STUCK_DRY, STUCK_BAND
    PARTS
