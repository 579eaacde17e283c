import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.monitor.deciding import Decider
from cellwarden.monitor.following import Following
from cellwarden.monitor.inputs import LATE, STOPPED, Input
from cellwarden.monitor.messages import Arrived, Finding, Report, Reset, Trigger
from cellwarden.monitor.pacing import Sample
from cellwarden.monitor.watching import Watcher
from cellwarden.verdicts import Judge, Verdict


class Bench:
    """A decider with a clock that only frames move."""

    def __init__(self, sources=1, **how):
        self.inputs = [Input(f"camera {n}", late_s=0.5) for n in range(sources)]
        self.happened = []
        self.decider = Decider(self.inputs, self.happened.append, **how)
        self.now = 0.0

    def frame(self, source=0, fault="", triggers=0, resets=0, **found):
        self.now += 0.03
        found = Finding("run", 1.0, reason="A person", **found)
        self.inputs[source].arrived(Arrived(self.now, self.now + 0.18))
        report = Report(0, self.now, self.now, self.now, (found,), fault, triggers, resets)
        self.inputs[source].reported(report, self.now)
        return self.seen()

    def person(self, source=0, **how):
        return self.frame(source, unsafe=True, alarm=True, **how)

    def seen(self, after=0.0):
        self.now += after
        self.decision = self.decider.decide(self.now)
        return self.decision.state, self.decision.stop

    def reset(self):
        return self.decider.reset("Ada", self.now)

    @property
    def kinds(self):
        return [happening.kind for happening in self.happened]


def test_it_starts_as_a_fault_and_permits_once_every_source_is_clear():
    bench = Bench(sources=2)
    assert bench.seen() == ("fault", True)
    assert bench.frame(0) == ("fault", True)
    assert bench.frame(1) == ("safe", False)
    assert bench.happened == []


def test_one_unsafe_frame_keeps_a_line_from_starting_but_does_not_stop_one():
    assert Bench().frame(unsafe=True) == ("unsafe", True)
    running = Bench()
    running.frame()
    assert running.frame(unsafe=True) == ("safe", False)


def test_a_stop_holds_until_the_view_is_clear_and_someone_resets():
    bench = Bench()
    bench.frame()
    assert bench.person() == ("unsafe", True)
    assert bench.reset() == "A person"
    assert bench.frame(unsafe=True) == ("unsafe", True)
    assert bench.frame() == ("safe", True)
    assert bench.reset() == ""
    assert bench.seen() == ("safe", False)
    assert [(h.kind, h.by) for h in bench.happened] == [
        ("stop", ""),
        ("reset refused", "Ada"),
        ("reset", "Ada"),
    ]


def test_any_source_makes_the_whole_unsafe_and_is_named():
    bench = Bench(sources=2)
    bench.frame(0), bench.frame(1)
    assert bench.person(1) == ("unsafe", True)
    assert bench.frame(0) == ("unsafe", True)
    assert bench.decision.reason == "camera 1: A person"


def test_frames_that_stop_are_a_fault_until_a_new_one_has_its_verdict():
    bench = Bench()
    bench.frame()
    assert bench.seen(after=0.17) == ("safe", False)
    assert bench.seen(after=0.02) == ("fault", True)
    bench.inputs[0].arrived(Arrived(bench.now, bench.now + 0.18))
    assert (bench.seen(), bench.decision.reason) == (("fault", True), STOPPED)
    assert bench.reset() == STOPPED
    assert bench.frame() == ("safe", True)


def test_a_hung_model_is_a_fault_though_frames_keep_coming():
    bench = Bench()
    bench.frame()
    states = []
    for _ in range(7):
        bench.inputs[0].arrived(Arrived(bench.now, bench.now + 0.18))
        states.append(bench.seen(after=0.09)[0])
    assert states == ["safe"] * 5 + ["fault"] * 2
    assert bench.decision.reason == LATE
    assert bench.decision.fresh_until < bench.now


def test_a_verdict_that_comes_late_is_not_safe():
    bench = Bench()
    bench.inputs[0].arrived(Arrived(0.0, 3.0))
    bench.inputs[0].reported(Report(0, 0.0, 0.0, 0.0, (Finding("run", 0.0),)), 0.6)
    assert bench.seen(after=0.6) == ("fault", True)


def test_a_fault_that_flickers_is_recorded_once_a_minute():
    bench = Bench()
    for _ in range(50):
        bench.frame(), bench.frame(fault="Covered")
    assert [(h.kind, h.stopped) for h in bench.happened] == [("fault", True)]


def test_maintenance_keeps_the_stop_and_ending_it_is_no_reset():
    bench = Bench()
    bench.frame()
    bench.decider.set_maintenance(True, "Ada", "new gripper")
    assert bench.frame() == ("safe", True)
    assert bench.reset() == "Maintenance is on"
    bench.decider.set_maintenance(False, "Ada")
    assert bench.frame() == ("safe", True)
    assert (bench.reset(), bench.seen()) == ("", ("safe", False))
    assert bench.happened[0].reason == "On: new gripper"


def test_a_trigger_is_answered_only_from_a_frame_after_it():
    bench = Bench(triggered=True)
    bench.frame()
    assert bench.person() == ("unsafe", False)
    bench.decider.ask()
    bench.frame()
    assert bench.decision.answer is None
    bench.frame(triggers=1)
    assert bench.decision.answer is True
    bench.decider.withdraw()
    bench.decider.ask()
    assert bench.frame(triggers=2, unsafe=True) == ("unsafe", True)
    bench.frame(triggers=2)
    assert bench.decision.answer is False


def test_a_fault_stops_a_triggered_line_between_triggers():
    bench = Bench(triggered=True)
    bench.frame()
    assert bench.frame(fault="Covered") == ("fault", True)


def test_a_reset_abandons_a_faulty_cycle():
    bench = Bench()
    bench.frame(), bench.person(of_cycle=True)
    assert bench.reset() == ""
    assert bench.person(of_cycle=True) == ("safe", False)
    assert bench.person(of_cycle=True, resets=1) == ("unsafe", True)


@given(st.lists(st.sampled_from(["clear", "person", "covered", "pause", "reset", "on", "off"])))
def test_nothing_but_a_reset_ever_releases_a_stop(steps):
    bench = Bench()
    _, stopped = bench.frame()
    for step in steps:
        {
            "clear": bench.frame,
            "person": bench.person,
            "covered": lambda: bench.frame(fault="Covered"),
            "pause": lambda: bench.seen(after=1),
            "reset": bench.reset,
            "on": lambda: bench.decider.set_maintenance(True, "Ada"),
            "off": lambda: bench.decider.set_maintenance(False, "Ada"),
        }[step]()
        state, stop = bench.seen()
        assert stop or (state == "safe" and not bench.decider.maintenance)
        assert stop or not stopped or step == "reset"
        stopped = stop


class Echo(Judge):
    """A sample is its own score."""

    def __init__(self):
        self.cycles = 0

    def see(self, sample, time_s):
        return Verdict(1 / sample, sample < 1, None, 0.0)

    def end_cycle(self):
        self.cycles += 1


@given(st.lists(st.tuples(st.booleans(), st.floats(0.01, 0.3)), min_size=1, max_size=40))
def test_the_live_rule_is_the_one_that_was_evaluated(frames):
    rule = AlarmRule(threshold=1, k=6, n=9, fps=30)
    unsafe, gaps = map(np.array, zip(*frames, strict=True))
    following = Following("run", Echo(), rule)
    live = [
        following.see(0.5 if u else 2, t).alarm for u, t in zip(unsafe, gaps.cumsum(), strict=True)
    ]
    assert live == rule.stops(unsafe, gaps.cumsum()).tolist()


@pytest.mark.parametrize(("sample", "said"), [(math.nan, "not a number"), (0, "The model failed")])
def test_a_nan_or_a_crash_in_the_model_is_a_fault(sample, said):
    finding = Following("run", Echo(), AlarmRule(threshold=1)).see(sample, 0.0)
    assert said in finding.fault
    assert finding.unsafe
    assert math.isfinite(finding.score)


def test_a_worker_answers_a_trigger_with_its_first_frame_taken_after_it():
    judge, told = Echo(), []
    run = Following("run", judge, AlarmRule(threshold=1), by_cycle=True)
    watcher = Watcher([run], [], None, told.append)
    watcher.obey(Trigger(1, after=10.0))
    for taken in (9.9, 10.1, 10.2):
        watcher.judge(Sample(0, taken, lambda: 0.5, taken=taken))
    assert ([report.triggers for report in told], judge.cycles) == ([0, 1, 1], 1)
    watcher.obey(Reset(1))
    assert not watcher.judge(Sample(0, 11, lambda: 0.5, taken=11))[1].findings[0].unsafe
    watcher.obey(Trigger(2, after=11.5))
    assert watcher.judge(Sample(0, 12, lambda: 0.5, taken=12))[1].findings[0].unsafe
