"""Samples through an estimator and the recorder of incidents, as in the node."""

from dataclasses import replace

from dense_armor_ros.incidents.folder import IncidentFolder
from dense_armor_ros.incidents.recorder import Recorder


def announced(run, *spans):
    """The samples of a stretch, with a contact expected from each start to each end."""
    return [
        (replace(sample, expect_contact=any(a <= sample.time < b for a, b in spans)), label)
        for sample, label in run
    ]


class Recorded:
    """The log's `lines`, the `published` incidents and each sample's estimate."""

    def __init__(self, estimator, samples, folder=""):
        self.lines, self.published, self.estimates = [], [], []
        self.folder = IncidentFolder(folder)
        estimator.set_parameters({"incidents.folder": folder})
        self.recorder = recorder = Recorder(
            lambda line, _: self.lines.append(line), lambda one, _: self.published.append(one)
        )
        for sample, _ in samples:
            recorder.poll(estimator.parameters)
            self.estimates.append(estimator.update(sample))
            recorder.update(estimator, sample.payload, bool(sample.expect_contact))
        recorder.close()

    def kept(self):
        warnings = []
        incidents = self.folder.read(warnings)
        assert not warnings
        return incidents
