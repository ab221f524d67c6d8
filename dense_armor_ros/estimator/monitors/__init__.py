"""Efforts that tell nothing of a touch: frozen, in another unit, or relieved by the brakes."""
