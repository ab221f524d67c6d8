"""Parameters that only the ROS node acts on."""

from .parameter import Parameter

NODE = (
    Parameter("model_path", "", "Model file, loaded at start if it exists, and target of ~/save."),
    Parameter(
        "budget_ms", 10.0, "Time allowed per sample; overruns are counted and reported.", 0.001
    ),
)
