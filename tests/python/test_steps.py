"""Forbidden actions, and models that change with the step."""

import pickle

import numpy as np
import pytest
import scipy.sparse as sparse
from conftest import random_arrays
from numpy.testing import assert_allclose

import pinch_pomdp as pinch

FORBIDDEN = np.array([[0, 0, 0], [1, 0, 0]], bool)
PHASES = [random_arrays(seed, states=3, observations=2) for seed in range(3)]
CHANGES = {3: {"rewards": PHASES[2]["rewards"], "observations": PHASES[2]["observations"]},
           1: {"transitions": [sparse.csr_array(each) for each in PHASES[1]["transitions"]]},
           2: {"forbidden": np.zeros((2, 3))}}
TERMINAL = np.array([3, -1, 0.5])


@pytest.fixture(scope="module")
def model():
    return pinch.Model(**PHASES[0], forbidden=FORBIDDEN, horizon=5, terminal_values=TERMINAL,
                       changes=CHANGES)


def arrays_at(step):
    late = PHASES[2 * (step >= 3)]
    return PHASES[step >= 1]["transitions"], late["observations"], late["rewards"]


def test_the_arrays_come_back(model):
    assert repr(model).endswith("horizon 5, 3 changes>")
    assert model.rewards[1, 0] == -np.inf
    assert set(model.to_arrays()["changes"][3]) == {"rewards", "observations"}
    assert pinch.Model(**model.to_arrays(sparse=True)) == pickle.loads(pickle.dumps(model)) == model


def test_beliefs_follow_the_step(model):
    for step in range(5):
        transitions, observations, _ = arrays_at(step)
        joint = model.start @ transitions[0] * observations[0, :, 1]
        assert_allclose(model.update(model.start, 0, 1, step), joint / joint.sum())
        assert model.allowed_actions(model.start, step).tolist() == [True, step >= 2]
    assert model.allowed_actions([0, 0.5, 0.5], 0).all()
    with pytest.raises(pinch.InputError, match="give `step`"):
        model.update(model.start, 0, 1)


def brute_force(mass, step):
    """The optimal value of a belief that is scaled by its probability."""
    if step == 5:
        return mass @ TERMINAL
    transitions, observations, rewards = arrays_at(step)
    return max(mass @ rewards[action] + 0.9 * sum(
        brute_force(mass @ transitions[action] * seen, step + 1) for seen in observations[action].T)
        for action in range(2) if step >= 2 or not mass @ FORBIDDEN[action])


def test_solving_and_playing_match_brute_force(model):
    result = pinch.solve(model, gap=1e-7)
    best = brute_force(model.start, 0)
    assert (result.lower, result.upper) == pytest.approx((best, best), abs=1e-6)
    policy = pickle.loads(pickle.dumps(result.policy))
    assert policy.value([model.start] * 9) == pytest.approx([best] * 9, abs=1e-6)
    assert policy.action_values(model.start) == pytest.approx([best, -np.inf], abs=1e-6)
    agent = pinch.Agent(policy)
    for step in range(5):
        action = agent.action()
        assert action == policy.action(agent.belief, step)
        expected = model.update(agent.belief, action, 1, step)
        agent.observe(action, 1)
        agent = pickle.loads(pickle.dumps(agent))
        assert_allclose(agent.belief, expected)
    score = pinch.simulate(model, policy, 300)
    assert score.mean == pytest.approx(best, abs=1e-6 + 4 * score.standard_error)


@pytest.mark.parametrize("change, message", [
    ({"changes": {7: {"rewards": np.zeros((3, 2))}}}, r"changes\[7\].rewards has shape \(3, 2\)"),
    ({"changes": {7: {"observations": np.ones((2, 3, 2))}}},
     r"changes\[7\].observations\[0\]\[0\] sums to 2"),
    ({"changes": {0: {}}}, "steps from 1"),
    ({"changes": {1: {"reward": 0}}}, "a dict of transitions, observations, rewards, forbidden"),
    ({"forbidden": [(1, 0, 2), (0, 1, 2)]}, "only True and False"),
    ({"terminal_values": [1, 2]}, r"terminal_values has shape \(2,\)"),
    ({"transitions": np.zeros((2, 3, 3))}, "an impossible action be `forbidden`"),
])
def test_a_fault_is_named(change, message):
    with pytest.raises(pinch.InputError, match=message):
        pinch.Model(**PHASES[0] | change)
