import pickle

import gymnasium
import numpy as np
import pytest
from conftest import PROBLEMS, tiger_arrays
from gymnasium.utils.env_checker import check_env

import pinch_pomdp as pinch
from pinch_pomdp.gym import Environment

SEEN_AT_ONCE = """
discount: 0.9
values: cost
states: 2
actions: 2
start: uniform
T: * identity
R: 0 : 0 : * 1
R: 1 : 1 : * 1
"""


@pytest.mark.parametrize("observe", ["observation", "belief"])
@pytest.mark.parametrize("path", sorted(PROBLEMS.glob("*.pomdp")), ids=lambda path: path.stem)
def test_gymnasiums_checker(path, observe):
    model = pinch.Model.read(path)
    check_env(gymnasium.make("pinch_pomdp.gym:Pinch-v0", model=model, observe=observe).unwrapped)


def test_a_policy_earns_its_value(costly_tiger):
    model = pinch.Model(**costly_tiger.to_arrays(), horizon=4, terminal_values=[-10, -10])
    result = pinch.solve(model)
    environment = Environment(model, "belief")
    returns = np.zeros(3000)
    for episode in range(len(returns)):
        belief, _ = environment.reset(seed=None if episode else 1)
        for step in range(4):
            belief, reward, over, cut, _ = environment.step(result.policy.action(belief, step))
            returns[episode] += 0.95**step * reward
            assert (over, cut) == (step == 3, False)
    assert returns.mean() == pytest.approx(-result.upper, abs=4 * returns.std() / 3000**0.5)
    with pytest.raises(gymnasium.error.ResetNeeded):
        environment.step(0)


def test_truncation_and_pickling(tiger):
    environment = Environment(tiger, steps=20)
    assert environment.reset(seed=0)[0] == 2
    twin = pickle.loads(pickle.dumps(environment))
    outcomes = [environment.step(0) for _ in range(20)]
    assert outcomes == [twin.step(0) for _ in range(20)]
    assert [outcome[3] for outcome in outcomes] == [False] * 19 + [True]
    with pytest.raises(pinch.InputError, match="no action 3"):
        environment.step(3)


def test_the_first_observation_is_what_the_agent_sees():
    model = pinch.Model.parse(SEEN_AT_ONCE)
    environment = Environment(model)
    starts = [environment.reset(seed=seed) for seed in range(10)]
    assert {(first - model.num_observations, info["state"]) for first, info in starts} == {
        (0, 0), (1, 1)}
    with pytest.warns(pinch.InputWarning, match="arrays cannot say"):
        model.to_arrays()


def test_a_forbidden_action_is_never_taken():
    environment = Environment(pinch.Model(**tiger_arrays(), forbidden=[[0, 0], [1, 0], [0, 0]]))
    assert environment.reset(seed=0)[1]["action_mask"].tolist() == [1, 0, 1]
    assert environment.step(1)[1] == -1
