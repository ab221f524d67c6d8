"""Virtual pushes along a recorded path, to find the least force that the detector feels."""
