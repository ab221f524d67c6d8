"""Faults of a driver that are worked around, and that the user should hear of once."""


class Notices:
    """One text for each cause, in the order in which the causes came up."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self._places: dict[str, int] = {}

    def give(self, cause: str, text: str) -> None:
        """A longer text for the same cause names more joints, and takes the first one's place."""
        place = self._places.setdefault(cause, len(self.texts))
        if place == len(self.texts):
            self.texts.append(text)
        elif len(text) > len(self.texts[place]):
            self.texts[place] = text
