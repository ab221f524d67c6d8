"""Publish a recording on joint_states, and on the node's ~/payload and ~/expect_contact.

Samples keep their stamps. Playing starts once something subscribes.
To publish elsewhere, add --ros-args -r joint_states:=TOPIC
"""

import argparse
from collections.abc import Mapping

from ..estimator import Estimate, InputError
from ..estimator.labels import NO_DATA, UNKNOWN
from ..estimator.parameters.files import NODE_NAME
from ..offline.progress import progress
from ..offline.scoring import Scorer, summarise
from ..offline.tables import printable
from ..offline.wording import brief_table, counted
from ..recordings import open_recording
from ..ros.session import ros_session
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", metavar="REC", help="a bag or a CSV file")
    parser.add_argument("--topic", help="the JointState topic to read, when a bag has several")
    options.add_columns_option(parser)
    parser.add_argument(
        "--rate",
        type=options.number_between(0.001, 1000.0),
        default=1.0,
        metavar="X",
        help="speed, as a multiple of real time (default: 1)",
    )
    parser.add_argument("--clock", action="store_true", help="publish /clock, for use_sim_time")
    parser.add_argument(
        "--wait",
        type=options.number_between(0.0),
        default=30.0,
        metavar="SECONDS",
        help="how long to wait for a subscriber; 0 plays at once (default: 30)",
    )
    parser.add_argument("--node", default=NODE_NAME, help="the node's name (default: %(default)s)")
    parser.add_argument(
        "--watch",
        action="store_true",
        help="show the node's state as it changes, then samples lost, step times and the score",
    )
    parser.add_argument("--label-topic", metavar="TOPIC", help="true labels in the bag, to score")
    parser.add_argument("--labels", metavar="FILE", help="a CSV of start,end,label, to score")


def run(args: argparse.Namespace) -> int:
    recording = open_recording(
        args.recording, args.topic, args.label_topic, args.labels, columns=args.columns
    )
    with ros_session(args.ros_args) as session:
        from ..ros.player import Playback, Player
        from ..ros.watcher import Watcher

        player = Player(session, Playback(args.rate, args.clock, args.wait, args.node))
        if args.watch:
            commentary = Commentary()
            watcher = Watcher(
                player, args.node, commentary.add, commentary.add_unanswered, commentary.add_force
            )
            if not watcher.wait_for_node(args.wait) and args.wait and not session.stopping:
                raise InputError(f"found no node {args.node}; start it, or name it with --node")
            player.wait_for_subscriber()
            player.play(recording, watcher.expect)
            watcher.finish()
            commentary.conclude(player.published, watcher.answered, watcher.diagnostics)
        else:
            player.wait_for_subscriber()
            player.play(progress(recording, "Playing"))
            player.finish()
            print(f"Played {counted(player.published, 'sample')}.")
    options.warn(recording.warnings)
    if player.unstampable:
        options.warn([f"left out {counted(player.unstampable, 'sample')} without a usable time"])
    return 0


class Commentary:
    """Prints the node's answers when they change, and scores them."""

    def __init__(self) -> None:
        self._scorer = Scorer()
        self._last = ("", "")

    def add(self, estimate: Estimate, truth: str | None) -> None:
        label, status = estimate.label, estimate.status
        self._scorer.add(estimate.time, truth, label, status, estimate.probabilities)
        if (label, status) != self._last:
            self._last = label, status
            note = estimate.reason or (f"true label: {truth}" if truth else "")
            line = f"{self._scorer.elapsed:8.2f} s  {label:<10} {status:<11} {note}"
            print(printable(line.rstrip()), flush=True)

    def add_force(self, words: str) -> None:
        print(printable(f"{'':12}  the last alarm was {words}"), flush=True)

    def add_unanswered(self, time: float, truth: str | None) -> None:
        """The answer before it stands, as it would on the robot, so a touch here is missed."""
        label, status = self._last
        self._scorer.add(time, truth, label or UNKNOWN, status or NO_DATA)

    def conclude(self, played: int, answered: int, report: Mapping[str, str]) -> None:
        print(f"\nPlayed {counted(played, 'sample')}; {played - answered:,} got no answer.")
        if report:
            print(
                f"Since the node started: {report['dropped samples']} dropped, "
                f"{report['skipped samples']} skipped, {report['budget overruns']} over budget.\n"
                f"Step time: mean {report['mean step (ms)']} ms, "
                f"p99.9 {report['p99.9 step (ms)']} ms, longest {report['longest step (ms)']} ms."
            )
        scores = summarise([self._scorer])
        if scores["labelled_samples"]:
            print(f"\n{brief_table('', [('Live', scores)])}")
