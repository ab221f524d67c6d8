string name
# active or inactive
string state
