# The forward pass of the recursive Newton-Euler algorithm, and the regressor that follows from it.
# Atkeson, An and Hollerbach (1986), Estimation of inertial parameters of manipulator loads and
# links. Every vector is in its own body's frame, and the parameters are in Pinocchio's order.

from libc.math cimport cos, sin


cdef struct Vector:
    double x, y, z


cdef struct Twist:
    Vector angular, linear


cdef struct Frame:
    Vector x, y, z, origin  # In the parent's frame.


cdef struct Body:
    Frame placement
    Vector axis
    bint slides
    Py_ssize_t parent
    # What `move` sets.
    Frame frame
    Vector spin
    Twist acceleration  # Of its origin, and against gravity.
    Twist inertial  # The part of that which is proportional to the joints' accelerations.


cdef inline Vector vector(double x, double y, double z):
    cdef Vector made
    made.x, made.y, made.z = x, y, z
    return made


cdef inline Vector plus(Vector a, Vector b, double times):
    return vector(a.x + times * b.x, a.y + times * b.y, a.z + times * b.z)


cdef inline double inner(Vector a, Vector b):
    return a.x * b.x + a.y * b.y + a.z * b.z


cdef inline Vector cross(Vector a, Vector b):
    return vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


cdef inline Vector into(const Frame* frame, Vector a):
    return vector(inner(frame.x, a), inner(frame.y, a), inner(frame.z, a))


cdef inline Vector out_of(const Frame* frame, Vector a):
    return plus(plus(plus(vector(0, 0, 0), frame.x, a.x), frame.y, a.y), frame.z, a.z)


cdef inline Vector turned(Vector a, Vector axis, double cosine, double sine):
    """Rodrigues' formula."""
    cdef Vector across = cross(axis, a)
    return plus(plus(a, across, sine), cross(axis, across), 1.0 - cosine)


cdef inline Twist carried(const Body* body, Twist twist, double own):
    """The parent's twist at this body, with `own` of its joint's added."""
    twist.linear = plus(twist.linear, cross(twist.angular, body.frame.origin), 1.0)
    twist.angular = plus(into(&body.frame, twist.angular), body.axis, 0.0 if body.slides else own)
    twist.linear = plus(into(&body.frame, twist.linear), body.axis, own if body.slides else 0.0)
    return twist


cdef inline int move(
    Body* body, const Body* parent, double position, double velocity, double acceleration
):
    cdef Frame* frame = &body.frame
    cdef Vector along = out_of(&body.placement, body.axis), sweep
    cdef Twist given = parent.acceleration
    cdef double cosine, sine
    frame[0] = body.placement
    if body.slides:
        frame.origin = plus(frame.origin, along, position)
    else:
        cosine, sine = cos(position), sin(position)
        frame.x = turned(frame.x, along, cosine, sine)
        frame.y = turned(frame.y, along, cosine, sine)
        frame.z = turned(frame.z, along, cosine, sine)
    given.linear = plus(given.linear, cross(parent.spin, cross(parent.spin, frame.origin)), 1.0)
    body.acceleration = carried(body, given, acceleration)
    body.inertial = carried(body, parent.inertial, acceleration)
    body.spin = into(frame, parent.spin)
    sweep = cross(body.spin, body.axis)
    if body.slides:
        body.acceleration.linear = plus(body.acceleration.linear, sweep, 2.0 * velocity)
    else:
        body.acceleration.angular = plus(body.acceleration.angular, sweep, velocity)
        body.spin = plus(body.spin, body.axis, velocity)
    return 0


cdef inline int set_columns(double* out, Twist joint, Twist acceleration):
    """The effort per unit of each of a body's ten parameters, on a joint that gives it this twist."""
    cdef Vector moment = cross(joint.linear, acceleration.angular)
    moment = plus(moment, cross(acceleration.linear, joint.angular), 1.0)
    out[0] = inner(joint.linear, acceleration.linear)
    out[1], out[2], out[3] = moment.x, moment.y, moment.z
    out[4] = out[5] = out[6] = out[7] = out[8] = out[9] = 0.0
    return add_inertia(out, joint.angular, acceleration.angular)


cdef inline int add_spin(double* out, Twist joint, Vector spin):
    """The centrifugal and gyroscopic parts of those columns."""
    cdef Vector moment = cross(spin, cross(spin, joint.linear))
    out[1], out[2], out[3] = out[1] + moment.x, out[2] + moment.y, out[3] + moment.z
    return add_inertia(out, cross(joint.angular, spin), spin)


cdef inline int add_inertia(double* out, Vector a, Vector b):
    """What each entry of the inertia tensor adds to `a @ tensor @ b`."""
    out[4] += a.x * b.x
    out[5] += a.x * b.y + a.y * b.x
    out[6] += a.y * b.y
    out[7] += a.x * b.z + a.z * b.x
    out[8] += a.y * b.z + a.z * b.y
    out[9] += a.z * b.z
    return 0
