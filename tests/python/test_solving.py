import json
import os
import pickle
import signal
import subprocess
import threading
import time

import numpy as np
import pytest
from conftest import PROBLEMS, TIGER_VALUE

import pinch_pomdp as pinch


@pytest.mark.parametrize("name", pinch.methods())
def test_every_method_bounds_the_tiger(tiger, name):
    method = pinch.methods()[name]
    result = pinch.solve(tiger, name, max_iterations=5)
    assert result.lower <= TIGER_VALUE + 1e-6 if method.lower_bound else result.lower is None
    assert result.upper >= TIGER_VALUE - 1e-6 if method.upper_bound else result.upper is None
    again = pickle.loads(pickle.dumps(result))
    assert again.policy == result.policy
    assert pinch.Agent(again.policy).action() in range(3)


def test_the_command_line_gives_the_same(program):
    path = PROBLEMS / "pump-maintenance.pomdp"
    printed = subprocess.check_output([program, "solve", path, "--json", "--format", "none"])
    result = pinch.solve(pinch.Model.read(path))
    for field in "lower", "upper", "gap", "stop_reason", "iterations", "method":
        assert getattr(result, field) == json.loads(printed)[field]


def test_costs_are_reported_as_costs(costly_tiger):
    result = pinch.solve(costly_tiger, gap=1e-4)
    assert result.lower - 1e-6 <= -TIGER_VALUE <= result.upper + 1e-6
    assert (result.trace.lower[-1], result.trace.upper[-1]) == (result.lower, result.upper)
    assert result.policy.value(costly_tiger.start) == pytest.approx(result.upper)
    last = pinch.solve(costly_tiger, horizon=1, terminal_values=[10, 10])
    assert last.upper == pytest.approx(1 + 0.95 * 10)


def test_limits(hard):
    assert pinch.solve(hard, gap=0, time_limit=0.02).stop_reason == "time_limit"
    assert pinch.solve(hard, gap=0, stop=lambda: True).stop_reason == "interrupted"
    few = pinch.solve(hard, gap=0, max_iterations=3)
    assert (few.stop_reason, few.iterations) == ("iteration_limit", 3)
    assert np.all(np.diff(few.trace.seconds) >= 0)
    loose = pinch.solve(hard, relative_gap=0.5)
    assert loose.stop_reason == "converged" and loose.gap <= 0.5 * loose.upper


def test_the_memory_limit_leaves_out_the_host(tiger, hard):
    ballast = np.ones(10_000_000)
    assert pinch.solve(tiger, memory_limit=20, certify=True).stop_reason == "converged"
    shrunk = pinch.solve(tiger, memory_limit=20, max_nodes=3)
    assert shrunk.lower == pinch.solve(tiger, max_nodes=3).lower
    assert pinch.solve(hard, gap=0, memory_limit=3.5).stop_reason == "memory_limit"
    del ballast


def test_options_beliefs_and_shrinking(tiger):
    assert "points" in pinch.methods()["pbvi"].options
    assert len(pinch.solve(tiger, "pbvi", options={"points": 1}).policy.vectors) <= 3
    given = pinch.solve(tiger, "pbvi", beliefs=[[p, 1 - p] for p in np.linspace(0, 1, 41)])
    assert given.lower == pytest.approx(TIGER_VALUE, abs=0.01)
    assert len(pinch.solve(tiger, max_nodes=3).policy.vectors) <= 3


@pytest.mark.parametrize("settings, message", [
    ({"method": "magic"}, "unknown method 'magic'"),
    ({"gap": -1}, "`gap` must be at least 0"),
    ({"time_limit": np.nan}, "`time_limit`"),
    ({"horizon": 0}, "`horizon` must be from 1"),
    ({"threads": -1}, "`threads`"),
    ({"options": {"pionts": 1}}, "no option `pionts`"),
    ({"max_nodes": 0}, "`max_nodes`"),
    ({"method": "pbvi", "beliefs": [[1, 1]]}, r"beliefs\[0\] sums to 2"),
])
def test_a_wrong_setting_is_named(tiger, settings, message):
    with pytest.raises(pinch.InputError, match=message):
        pinch.solve(tiger, **settings)


def test_ctrl_c_keeps_the_policy(hard):
    with pytest.raises(KeyboardInterrupt) as caught:
        pinch.solve(hard, gap=0, progress=lambda _: os.kill(os.getpid(), signal.SIGINT))
    assert isinstance(caught.value, pinch.Interrupted)
    result = caught.value.result
    assert result.stop_reason == "interrupted"
    assert result.policy.value(hard.start) == pytest.approx(result.lower)


def test_a_failing_hook_keeps_the_policy_too(hard):
    with pytest.raises(ZeroDivisionError) as caught:
        pinch.solve(hard, gap=0, progress=lambda _: 1 / 0)
    assert caught.value.result.lower < caught.value.result.upper


def test_progress(tiger, hard, capsys):
    seen = []
    result = pinch.solve(tiger, progress=seen.append)
    assert (seen[-1].lower, seen[-1].upper) == (result.lower, result.upper)
    assert capsys.readouterr().err == ""
    pinch.solve(hard, gap=0, progress=True, stop=lambda: " s  lower " in capsys.readouterr().err)
    assert capsys.readouterr().err.endswith(" \r")


def test_other_threads_run_meanwhile(hard):
    asked, stop = threading.Event(), threading.Event()

    def wait_then_stop():
        asked.wait()
        time.sleep(0.01)
        stop.set()

    thread = threading.Thread(target=wait_then_stop)
    thread.start()
    result = pinch.solve(hard, gap=0, stop=lambda: asked.set() or stop.is_set())
    thread.join()
    assert result.stop_reason == "interrupted"


def test_certificates(tiger, costly_tiger, program, tmp_path):
    result = pinch.solve(costly_tiger, gap=1, certify=True)
    assert result.certificate.verify() == pytest.approx((result.lower, result.upper))
    assert pickle.loads(pickle.dumps(result.certificate)).verify() == result.certificate.verify()
    assert pinch.solve(costly_tiger, resume=result.certificate, gap=1e-3).gap <= 1e-3
    with pytest.raises(pinch.InputError, match="another horizon"):
        pinch.solve(costly_tiger, resume=result.certificate, horizon=3)

    path, proof = PROBLEMS / "tiger.pomdp", tmp_path / "tiger.certificate"
    model = pinch.Model.read(path, discount=0.8)
    pinch.solve(model, certify=True).certificate.write(proof)
    assert b"verified at discount 0.8" in subprocess.check_output([program, "verify", path, proof])
    with pytest.raises(pinch.Refuted):
        pinch.Certificate.read(proof, tiger)
    with pytest.raises(pinch.Refuted):
        pinch.solve(tiger, resume=pinch.Certificate.read(proof, model))
