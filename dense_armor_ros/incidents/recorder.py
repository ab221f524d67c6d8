"""All that the node does about alarms, short of ROS: the log's lines and the folder's files."""

import time
from collections.abc import Callable, Iterable
from functools import partial

from ..estimator import StateEstimator
from ..estimator.labels import COLLISION, CONTACT, MAX_LABEL_LENGTH
from ..estimator.parameters import Parameters
from .alarms import Alarms
from .folder import IncidentFolder
from .incident import EXPECTED, Incident
from .storm import Storm
from .surroundings import Excerpt, Surroundings
from .writer import Writer

_LONGEST_STEP_S = 1.0


class Recorder:
    """`log` takes a line and whether it is a warning. `publish` takes every alarm as it ends,
    with the path that its recording is going to have, or "".
    """

    def __init__(
        self, log: Callable[[str, bool], None], publish: Callable[[Incident, str], None]
    ) -> None:
        self.count = 0
        self.writer = Writer()
        self._log = log
        self._publish = publish
        self._alarms = Alarms()
        self._surroundings = Surroundings()
        self._storms = {kind: Storm(kind, 0.0) for kind in (EXPECTED, CONTACT, COLLISION)}
        self._folder: IncidentFolder | None = None
        self._folder_name, self._max_mb = "", 0.0
        self._lasting: tuple[str, bool] = ("", False)
        """The id of the last alarm that was reported before its end, and whether by itself."""
        self._started = time.monotonic()
        self._input_s = self._last_time = 0.0

    @property
    def storming(self) -> bool:
        return self._storms[CONTACT].raging or self._storms[COLLISION].raging

    def update(self, estimator: StateEstimator, payload: str | None, expected: bool) -> None:
        """Take the estimator's latest answer, and what the program had said with its sample."""
        # A longer name is refused, and would be written with every row.
        payload = payload and payload[: MAX_LABEL_LENGTH + 1]
        estimate = estimator.latest
        step_s, self._last_time = estimate.time - self._last_time, estimate.time
        if step_s > 0.0:
            self._input_s += step_s if step_s < _LONGEST_STEP_S else _LONGEST_STEP_S
        if estimate.episode or self._alarms.open:
            for incident in self._alarms.update(estimator, payload):
                self._report(incident)
        if self._folder:
            self._write(self._surroundings.add(estimator, payload, expected))

    def input_stopped(self) -> None:
        """End the alarm that is on, and write what there is, since no more samples are coming."""
        for incident in self._alarms.close():
            self._report(incident)
        self._write(self._surroundings.flush())

    def poll(self, parameters: Parameters) -> None:
        """Call before the first sample, and then every so often."""
        self._max_mb = parameters["incidents.max_mb"]
        if (name := parameters["incidents.folder"]) != self._folder_name:
            self._write(self._surroundings.flush())
            self._folder_name, self._folder = name, IncidentFolder(name) if name else None
            self.writer.submit(self._folder.prepare if self._folder else lambda: None)
        self._summarise(final=False)

    def close(self) -> None:
        self.input_stopped()
        self._summarise(final=True)
        self.writer.close()

    def _report(self, incident: Incident) -> None:
        known, admitted = incident.id == self._lasting[0], self._lasting[1]
        if not known:
            self.count += 1
            storm = self._storms.get(incident.kind, self._storms[CONTACT])
            admitted = storm.admits(incident, self._clock())
        if incident.end is None:
            self._lasting = incident.id, admitted
        folder = self._folder if admitted else None
        if incident.end is not None:
            self._publish(incident, str(folder.recording_of(incident)) if folder else "")
        if admitted:
            self._log(incident.line(), not incident.expected)
        if folder and known:
            self.writer.submit(partial(folder.complete, incident))
        elif folder:
            self._surroundings.await_end_of(incident)

    def _write(self, excerpts: Iterable[Excerpt]) -> None:
        for excerpt in excerpts:
            if self._folder:
                self.writer.add(self._folder, excerpt, self._max_mb)

    def _summarise(self, final: bool) -> None:
        for kind, storm in self._storms.items():
            if line := storm.summary(self._clock(), final):
                self._log(line, kind != EXPECTED)

    def _clock(self) -> float:
        """Goes on without input, and keeps up with a recording that is played fast."""
        return max(time.monotonic() - self._started, self._input_s)
