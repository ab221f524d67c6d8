"""What the effort of a free arm is, and how sure that is."""
