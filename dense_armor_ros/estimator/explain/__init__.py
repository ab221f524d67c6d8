"""What else could give this residual: one test, and one file for each cause."""
