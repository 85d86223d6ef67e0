import pickle

import numpy as np
import pytest
from conftest import PROBLEMS, TIGER_VALUE

import pinch_pomdp as pinch


def test_explain_gives_tigers_thresholds_outcomes_and_information(tiger, tiger_policy):
    found = pinch.explain(tiger, tiger_policy, depth=3)
    assert [each.action for each in found.thresholds] == ["open-left", "listen", "open-right"]
    assert found.thresholds[2].low == pytest.approx(0.96035, abs=1e-4)
    information = found.information
    assert (information.perfect, information.none) == pytest.approx((200, -20), abs=1e-3)
    assert found.outcomes.exact and found.outcomes.mean == pytest.approx(TIGER_VALUE)
    twice_left = found.tree[0].branches[0].branches[0]
    assert (twice_left.action, twice_left.probability) == ("open-right", pytest.approx(0.3725))
    assert "probability of left is above 0.96" in str(found) and "<svg" in found.html
    assert pickle.loads(pickle.dumps(found)) == found

    sampled = pinch.explain(tiger, tiger_policy, play="vector", episodes=10, information=False)
    assert (sampled.outcomes.episodes, sampled.information) == (10, None)


def test_a_controller_becomes_a_graph_and_a_header(tiger, tiger_policy):
    assert r'label="hear-left\n0.745"' in pinch.policy_graph(tiger, tiger_policy)
    assert "DOOR_ACTION_OPEN_LEFT = 1" in pinch.c_header(tiger, tiger_policy, "door")


def test_a_policy_for_another_model_is_refused(hard, tiger_policy):
    for call in pinch.explain, pinch.policy_graph, lambda *both: pinch.c_header(*both, "x"):
        with pytest.raises(pinch.InputError, match="not made for"):
            call(hard, tiger_policy)


def test_an_agent_can_skip_an_observation_or_trust_it_over_its_past(tiger_policy):
    agent = pinch.Agent(tiger_policy, [0.9, 0.1])
    agent.observe_nothing("listen")
    assert np.allclose(agent.belief, [0.9, 0.1])
    agent.observe_afresh("listen", "hear-right")
    assert np.allclose(agent.belief, [0.15, 0.85]) and agent.step == 2


def test_an_experiment_is_run_and_reported(tmp_path):
    rows = pinch.batch(PROBLEMS / "tiger.pomdp", tmp_path / "runs", methods=["perseus"],
                       vary={"points": [3, 9]}, seeds=range(2), max_iterations=3)
    assert [(row["settings"], row["seed"]) for row in rows] == [
        ("points=3", 0), ("points=3", 1), ("points=9", 0), ("points=9", 1)]
    files = pinch.report(tmp_path / "runs", output=tmp_path / "page.html", title="-x")
    assert files[-1] == tmp_path / "page.html" and "<h1>-x</h1>" in files[-1].read_text()
    assert "perseus points=9" in (tmp_path / "page.table.tex").read_text()
    with pytest.raises(pinch.InputError, match="cannot vary 'colour'"):
        pinch.batch(PROBLEMS, tmp_path / "more", vary={"colour": ["red"]})
