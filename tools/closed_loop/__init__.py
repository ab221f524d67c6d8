"""The simulated arm, the estimator and the guard in a closed loop over DDS. Needs MuJoCo."""
