# The estimator's answer to one joint state. Not a safety-rated signal.

# Built-in labels. A taught class may have any other name.
string FREE="free"
string CONTACT="contact"
string COLLISION="collision"
string UNKNOWN="unknown"

string OK="ok"
string WARMING_UP="warming_up"
string UNFAMILIAR="unfamiliar"
string ADAPTING="adapting"
string NO_DATA="no_data"

# The input's stamp. While input has stopped, the time on the node's clock.
std_msgs/Header header

string label
string status
# Why the label is unknown, and what to do about it. Otherwise empty.
string reason

# The classes only ever grow at the end. Probabilities are uniform while the label is unknown.
string[] classes
float64[] probabilities

# Distance to the nearest familiar motion. Above 1 is unfamiliar.
float64 novelty

# The two arrays follow joints, in the driver's effort unit. They are empty when not known.
string[] joints
# Effort that free motion does not explain.
float64[] residual
# The residual at which this joint alone would now raise an alarm.
float64[] alarm_level
