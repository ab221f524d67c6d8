"""A dynamics model that needs no description of the arm: sparse regression on its motion."""
