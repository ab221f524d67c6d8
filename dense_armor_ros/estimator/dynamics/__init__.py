"""The effort of free motion: its models, their noise, and what they may learn from."""
