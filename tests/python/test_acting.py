import json
import pickle
import signal

import numpy as np
import pytest
from conftest import TIGER_VALUE, random_arrays, tiger_arrays
from numpy.testing import assert_allclose, assert_array_equal

import pinch_pomdp as pinch


def play(agent, observations):
    actions = []
    for observation in observations:
        actions.append(agent.action())
        agent.observe(actions[-1], observation)
    return actions


def test_an_agent_tracks_its_belief(tiger_policy):
    agent = pinch.Agent(tiger_policy)
    assert play(agent, ["hear-left", "hear-left"]) == [0, 0]
    assert_allclose(agent.belief, np.array([0.85**2, 0.15**2]) / (0.85**2 + 0.15**2))
    assert_allclose(agent.action_values(), tiger_policy.action_values(agent.belief))
    assert (agent.action(), repr(agent)) == (2, "<Agent: policy, at step 2>")
    agent.belief = [0, 1]
    assert (agent.action(), agent.step) == (1, 2)
    with pytest.raises(pinch.InputError, match="sums to 2"):
        agent.belief = [1, 1]
    assert agent.belief.tolist() == [0, 1]
    agent.reset()
    assert (agent.belief.tolist(), agent.step) == ([0.5, 0.5], 0)


@pytest.mark.parametrize("make", [
    lambda policy: policy,
    lambda policy: pinch.follow(policy, "lookahead"),
    lambda policy: pinch.follow(policy, "controller"),
    lambda policy: pinch.baseline(policy.model),
    lambda policy: pinch.solve(policy.model, "bpi", max_iterations=5).policy,
    lambda policy: pinch.solve(policy.model, horizon=12).policy,
    lambda policy: pinch.follow(pinch.solve(policy.model, horizon=12).policy, "controller"),
    lambda policy: pinch.planner(policy.model, "aems", simulations=5, leaf=policy),
])
def test_a_restored_agent_goes_on_alike(tiger_policy, make):
    agent = pinch.Agent(make(tiger_policy), seed=3)
    agent.reset()
    play(agent, [0, 1, 1])
    state, pickled = json.dumps(agent.state), pickle.dumps(agent)
    future = [1, 0, 0, 0, 1, 1, 1, 0, 0]
    actions = play(agent, future)
    assert play(pickle.loads(pickled), future) == actions
    agent.state = json.loads(state)
    assert (play(agent, future), agent.step) == (actions, 12)


def test_an_agent_ends_with_its_horizon(tiger):
    agent = pinch.Agent(pinch.solve(tiger, horizon=2).policy)
    play(agent, [0, 0])
    assert pickle.loads(pickle.dumps(agent)).belief[0] == agent.belief[0] > 0.9
    with pytest.raises(pinch.InputError, match="ends after 2 steps"):
        agent.action()


def test_simulation(tiger, tiger_policy, costly_tiger):
    score = pinch.simulate(tiger, tiger_policy, episodes=200)
    assert score.interval[0] - 1e-6 <= TIGER_VALUE <= score.interval[1] + 1e-6
    assert sum(score.actions.values()) == pytest.approx(score.steps)
    assert pinch.simulate(tiger, tiger_policy, episodes=200, threads=1).mean == score.mean
    listening = pinch.simulate(costly_tiger, pinch.baseline(costly_tiger, 0), episodes=2)
    assert listening.exact and listening.mean == pytest.approx(20)


def test_a_trace_has_every_step(tiger, tiger_policy):
    score = pinch.simulate(tiger, tiger_policy, 7, steps=5, trace=True)
    steps = score.trace
    assert_array_equal(steps.episode * 5 + steps.time, range(35))
    assert_array_equal(steps.reward, tiger.rewards[steps.action, steps.state])
    returns = (steps.reward * 0.95**steps.time).reshape(7, 5).sum(axis=1)
    assert score.quantiles[0.5] == pytest.approx(np.median(returns))


def test_players_meet_the_same_luck(tiger, tiger_policy):
    first, same, worse = pinch.compare(tiger, [tiger_policy, tiger_policy, pinch.baseline(tiger)],
                                       episodes=50, steps=10)
    assert first.difference is None and same.difference.mean == 0
    assert worse.difference.interval[1] < 0


def test_vectors_can_be_tried_in_another_model(tiger_policy):
    arrays = tiger_arrays()
    arrays["observations"][0] = [[0.6, 0.4], [0.4, 0.6]]
    deaf = pinch.Model(**arrays)
    assert pinch.simulate(deaf, tiger_policy, 100).mean < 0
    with pytest.raises(pinch.InputError, match="another model"):
        pinch.simulate(deaf, pinch.follow(tiger_policy, "controller"))
    with pytest.raises(pinch.InputError, match="these states and actions"):
        pinch.simulate(pinch.Model(**random_arrays()), tiger_policy)


@pytest.mark.parametrize("name", ["pomcp", "pomcpow", "despot", "aems"])
def test_planners(tiger, name):
    player = pinch.planner(tiger, name, simulations=100)
    assert pinch.Agent(player, [0.001, 0.999]).action() == 1
    means = [pinch.simulate(tiger, each, 4, steps=4).mean
             for each in (player, pickle.loads(pickle.dumps(player)))]
    assert means[0] == means[1] > -4


def test_ctrl_c_ends_a_search_and_a_simulation(tiger, tiger_policy):
    agent = pinch.Agent(pinch.planner(tiger, "pomcp", simulations=10**12,
                                      rollout=pinch.baseline(tiger)))
    earlier = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.03)
            agent.action()
        with pytest.raises(pinch.Interrupted) as caught:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
            pinch.simulate(tiger, tiger_policy, 10**12, steps=3, threads=1)
    finally:
        signal.signal(signal.SIGVTALRM, earlier)
    assert 0 < caught.value.result.episodes < 10**12
