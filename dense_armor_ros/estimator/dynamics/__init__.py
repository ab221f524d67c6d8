"""What effort the arm needs when nothing touches it, and how well that is known."""
