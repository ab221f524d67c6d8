"""When an alarm begins, holds and ends, and how far an answer can be relied on."""
