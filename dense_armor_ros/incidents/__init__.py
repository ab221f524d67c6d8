"""What is kept of each alarm: written by the node, and read by the offline commands."""
