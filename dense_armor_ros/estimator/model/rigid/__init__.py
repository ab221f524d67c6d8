"""The rigid-body model from a URDF. Only `arm` imports Pinocchio, and only when one is built."""
