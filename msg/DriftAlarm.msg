# The robot has changed, or a model has been replaced because it did.

# The classifier's error on taught labels rose.
string LOSS="loss"
# Free-motion effort no longer fits, as after a change of payload.
string DYNAMICS="dynamics"
# The robot keeps moving in ways that it has not before.
string NOVELTY="novelty"

# The stamp of the input at which it happened.
std_msgs/Header header

string cause
# The joints that changed, where that is known.
string[] joints
# False for the alarm, true for the model swap that ends it.
bool swapped
