# One alarm, sent when it ends. Not a safety-rated signal.

# The stamp is the alarm's end. With a URDF, the frame is that of the force.
std_msgs/Header header

# Its name in the log and in incidents.folder.
string id
# The path of its recording, which is written some seconds later. Empty when none is kept.
string recording

# On the clock of the joint states' stamps, or on the node's clock if those are unusable.
builtin_interfaces/Time start
builtin_interfaces/Time peak_time
builtin_interfaces/Time end

# collision if it ever was one, else the label at the peak.
string label
# ~/expect_contact excused all of it.
bool expected
# An effort was past contact.effort_limits.
bool over_limit

# The highest contact score, as a multiple of contact.threshold.
float64 peak
# The highest collision score, as a multiple of collision.threshold.
float64 impact
# The joints that carried the alarm.
string[] joints

# The two arrays follow joint_names, in the driver's units. They are empty when not known.
string[] joint_names
# Effort that free motion did not explain, at the peak.
float64[] residual
# The pose at the start.
float64[] position
# The name last given on ~/payload.
string payload

# With a URDF: the touched link, and the force on the robot at the peak. Otherwise empty and NaN,
# as is a component that is hidden. The force is then at least newtons.
string link
float64 newtons
geometry_msgs/Vector3 force
