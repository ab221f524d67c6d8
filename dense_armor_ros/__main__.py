"""`python -m dense_armor_ros` is `dense-armor-ros`."""

import sys

from .cli import main

if __name__ == "__main__":
    sys.exit(main())
