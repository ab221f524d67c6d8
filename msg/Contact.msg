# Where the arm is being touched, and how hard. Sent during an alarm, when a URDF is in use.
# Not a safety-rated signal.

# The input's stamp, and the URDF's root link as the frame.
std_msgs/Header header

# The touched link's name in the URDF. Empty when the efforts do not tell it.
string link
# The probability of the likeliest link, also when it is too low for the link to be named.
float64 link_probability

# The likeliest point of contact, in metres. It lies on the link's centre line, not on its skin.
geometry_msgs/Point point

# The force on the robot, in newtons. A component is NaN where the pose, friction or an unknown
# gain hides it. All are while the force is too sudden for the filters, as a blow is.
geometry_msgs/Vector3 force
# The standard deviation of each component, in newtons.
geometry_msgs/Vector3 force_std
# The size of the force. Where a component is hidden, the force is at least this large.
float64 newtons
