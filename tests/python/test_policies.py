import pickle

import numpy as np
import pytest
from conftest import PROBLEMS, random_arrays
from numpy.testing import assert_allclose, assert_array_equal

import pinch_pomdp as pinch


def random_beliefs(states, count, spread=0.5):
    return np.random.default_rng(0).dirichlet(np.full(states, spread), count)


@pytest.mark.parametrize("name", ["tiger", "pump-maintenance", "t-maze", "heaven-and-hell"])
def test_answers_are_those_of_the_vectors(name):
    model = pinch.Model.read(PROBLEMS / f"{name}.pomdp")
    policy = pinch.solve(model).policy
    beliefs = np.vstack([random_beliefs(model.num_states, 200), np.eye(model.num_states)])
    worth = beliefs @ policy.vectors.T
    best = worth.min(axis=1) if model.objective == "cost" else worth.max(axis=1)
    assert_allclose(policy.value(beliefs), best, atol=1e-9)
    assert policy.action(beliefs).tolist() == [policy.action(belief) for belief in beliefs]
    assert policy.value(beliefs).tolist() == [policy.value(belief) for belief in beliefs]
    assert policy.action(beliefs[:0]).shape == (0,)


def test_your_own_vectors():
    model = pinch.Model(**random_arrays(actions=50, states=7))
    vectors = np.random.default_rng(1).normal(size=(50, 7))
    policy = pinch.Policy(model, vectors, range(50))
    beliefs = random_beliefs(7, 3001)
    assert_array_equal(policy.action(beliefs), np.argmax(beliefs @ vectors.T, axis=1))
    assert_array_equal(policy.action(beliefs.astype(np.float32)), policy.action(beliefs))
    assert np.all(policy.links == -1)
    with pytest.raises(pinch.InputError, match="`actions` must be from 0 to 49"):
        pinch.Policy(model, vectors, range(1, 51))
    with pytest.raises(pinch.InputError, match="axes seem to be swapped"):
        policy.action(beliefs.T)
    beliefs[2000] *= 2
    with pytest.raises(pinch.InputError, match=r"beliefs\[2000\] sums to 2"):
        policy.action(beliefs)


def test_action_values_look_one_step_ahead(tiger, tiger_policy):
    beliefs = random_beliefs(2, 5)
    joint = np.einsum("bs,ast,ato->baot", beliefs, tiger.transitions, tiger.observations)
    future = (joint @ tiger_policy.vectors.T).max(axis=3).sum(axis=2)
    expected = beliefs @ tiger.rewards.T + tiger.discount * future
    assert_allclose(tiger_policy.action_values(beliefs), expected)
    assert_allclose(tiger_policy.action_values(beliefs[0]), expected[0])


def test_links_make_a_controller(tiger, tiger_policy):
    vectors, actions, links = tiger_policy.stage(0)
    for vector, action, successors in zip(vectors, actions, links):
        future = (tiger.observations[action] * vectors[successors].T).sum(axis=1)
        earned = tiger.rewards[action] + tiger.discount * tiger.transitions[action] @ future
        assert np.all(vector <= earned + 1e-9)


def test_a_horizon(tiger):
    policy = pinch.solve(tiger, "incprune", horizon=3).policy
    assert repr(policy).endswith("for 2 states, horizon 3>")
    assert policy.value([1, 0], step=2) == 10
    assert_array_equal(policy.action_values([1, 0], step=2), [-1, -100, 10])
    assert len(policy.stage(2).vectors) == 3
    with pytest.raises(pinch.InputError, match="below the horizon of 3"):
        policy.action([1, 0], step=3)


def test_other_forms(tiger):
    bound = pinch.solve(tiger, "sawtooth").policy
    assert bound.action([[0.5, 0.5], [1, 0]]).tolist() == [0, 2]
    assert bound.value([0.5, 0.5]) == max(bound.action_values([0.5, 0.5]))
    with pytest.raises(pinch.InputError, match="no alpha vectors"):
        bound.vectors
    result = pinch.solve(tiger, "bpi", max_iterations=3)
    assert result.policy.value(tiger.start) == pytest.approx(result.lower)
    with pytest.raises(pinch.InputError, match="its own memory"):
        result.policy.action(tiger.start)


@pytest.mark.parametrize("suffix", ["json", "alpha", "pg", "policy"])
def test_files(tiger, tiger_policy, tmp_path, suffix):
    path = tmp_path / f"tiger.{suffix}"
    tiger_policy.write(path)
    read = pinch.Policy.read(path, tiger)
    assert_allclose(read.vectors, tiger_policy.vectors, atol=1e-4)
    with pytest.raises(pinch.InputError):
        pinch.Policy.read(path, pinch.Model(**random_arrays()))


def test_a_pickle_brings_its_model(tiger, tiger_policy):
    assert tiger_policy.model is tiger
    again = pickle.loads(pickle.dumps(tiger_policy))
    assert (again, again.model) == (tiger_policy, tiger)
