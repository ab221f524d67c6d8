"""What the model of free motion learns, and when it is replaced."""
