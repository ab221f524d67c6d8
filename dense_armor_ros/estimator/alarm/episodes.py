"""Alarms as episodes with a start, a peak and an end."""

from dataclasses import replace

from ..labels import COLLISION, CONTACT
from ..sample import Array, Contact, Episode


class Episodes:
    """Follows the label from sample to sample."""

    def __init__(self) -> None:
        self.current: Episode | None = None
        self._struck = False

    def extend(
        self, time: float, label: str, score: float, joints: tuple[str, ...], position: Array | None
    ) -> Episode:
        """Take a sample that alarms."""
        episode = self.current
        self._struck = label == COLLISION or (self._struck and episode is not None)
        label = COLLISION if self._struck and label == CONTACT else label
        if episode is None:
            pose = () if position is None else tuple(position.tolist())
            episode = Episode(time, label, time, score, joints, pose)
        elif score > episode.peak_score:
            episode = Episode(episode.start, label, time, score, joints, episode.position)
        elif label != episode.label:
            episode = replace(episode, label=label)
        self.current = episode
        return episode

    def locate(self, time: float, contact: Contact) -> Episode | None:
        """Take the contact of the sample that has just extended the episode."""
        episode = self.current
        if episode and (episode.peak_time == time or episode.contact is None):
            self.current = replace(episode, contact=contact)
        return self.current

    def close(self, time: float) -> Episode | None:
        """Take a sample that does not alarm. Returns the episode that it ends."""
        episode, self.current = self.current, None
        return episode and replace(episode, end=time)
