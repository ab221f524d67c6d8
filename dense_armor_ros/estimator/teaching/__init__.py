"""Labels: what they are attached to, what is taught from them, and what that adds to the rule."""
