import pickle

import numpy as np
import pytest

import pinch_pomdp as pinch
from conftest import PROBLEMS


@pytest.fixture(scope="module")
def trace(tiger):
    return pinch.simulate(tiger, pinch.baseline(tiger), episodes=200, steps=50, trace=True).trace


def test_fit_recovers_the_tiger_from_a_trace(trace):
    result = pinch.fit(trace, states=2, guesses=2, discount=0.9, tolerance=1e-6)
    arrays = result.model.to_arrays()
    assert arrays["discount"] == 0.9
    assert arrays["observations"][0].max(axis=1) == pytest.approx([0.85, 0.85], abs=0.04)
    assert (np.diff(result.trace) > 0).all()
    assert (result.fitted.episodes, result.held_out.episodes) == (180, 20)
    assert pickle.loads(pickle.dumps(result.model)).to_arrays()["discount"] == 0.9


def test_a_table_and_its_file_score_alike(tiger, tmp_path):
    table = {"Episode": ["a", "a"], "action": ["listen", "listen"], "observation": [0, 0]}
    path = tmp_path / "log.csv"
    path.write_text("episode;action;observation\n1;listen;hear-left\n1;0;0\n")
    expected = np.log((0.85 ** 2 + 0.15 ** 2) / 2)
    assert pinch.log_likelihood(table, tiger) == pytest.approx(expected)
    assert pinch.log_likelihood(path, tiger) == pytest.approx(expected)
    result = pinch.fit(table, tiger, hold=["transitions", "observations"], prior=10)
    assert result.thin_rows == [("start", None, None, 1)]


@pytest.mark.parametrize("log, cause", [
    ({"episode": [1, 1], "action": [0, "lissen"], "observation": [0, 0]}, "<table>:3.*'listen'"),
    ({"episode": [1], "action": [0], "observation": [np.nan]}, "no observation"),
    ({"episode": [1], "action": [0, 0], "observation": [0]}, "one length"),
    ([1, 2], "named columns"),
])
def test_a_bad_log_is_refused(tiger, log, cause):
    with pytest.raises(pinch.InputError, match=cause):
        pinch.fit(log, tiger)


@pytest.mark.parametrize("memory", ["suffix", "nodes:8"])
def test_a_learned_policy_solves_the_maze(memory):
    maze = pinch.Model.read(PROBLEMS / "t-maze.pomdp")
    learned = pinch.learn(maze, memory)
    assert len(learned.returns) == 10_000
    assert pinch.simulate(maze, learned.policy, episodes=50).mean > 2
