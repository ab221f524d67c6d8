string name
# active or inactive
string state
string[] required_command_interfaces
