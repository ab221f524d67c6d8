# The true label of something that already happened.

# On the clock of the joint states' stamps, or on the node's clock if those are unusable.
builtin_interfaces/Time start
builtin_interfaces/Time end

# At most 256 characters, without a comma.
string label
