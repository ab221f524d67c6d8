"""The model file: its declared sections, its container, and the migration from format 1."""
