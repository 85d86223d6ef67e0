import math

import pytest

import pinch_pomdp as pinch


class NoisyTiger(pinch.Simulator):
    """The tiger is at -1 or 1, and listening gives that plus noise. Opening a door ends it."""

    actions = ("listen", "open-left", "open-right")
    reward_range = (-20, 10)
    continuous = True

    def start(self, random):
        return (2 * random.below(2) - 1,)

    def step(self, state, action, random):
        if action == 0:
            return state, (random.normal(state[0]),), -0.5
        return (0,), (0,), -20 if (action == 1) == (state[0] < 0) else 10

    def likelihood(self, action, reached, observation):
        return math.exp(-((observation[0] - reached[0]) ** 2) / 2)

    def over(self, state):
        return state[0] == 0


def planner(simulator, **options):
    return pinch.SimulatorPlanner(simulator, simulations=300, depth=4, particles=100, **options)


def test_it_opens_the_other_door_once_the_tiger_is_heard():
    agent = planner(NoisyTiger())
    for _ in range(3):
        agent.observe("listen", (-1.5,))
    assert NoisyTiger.actions[agent.action()] == "open-right"
    assert agent.action_values()[2] == pytest.approx(10, abs=1)


def test_a_seed_fixes_the_result():
    first, second = (planner(NoisyTiger(), seed=3).simulate(3, steps=5) for _ in range(2))
    assert first.mean == second.mean


def test_a_forbidden_action_is_never_taken():
    class Locked(NoisyTiger):
        def allowed(self, state, action):
            return action != 2

    agent = planner(Locked())
    agent.observe("listen", (-4,))
    assert agent.action() == 0


def test_faults_of_the_simulator_are_named():
    class Growing(NoisyTiger):
        def step(self, state, action, random):
            return (*state, 0), (0,), 0

    class Failing(NoisyTiger):
        def likelihood(self, action, reached, observation):
            raise KeyError("mine")

    with pytest.raises(pinch.InputError, match="same length"):
        planner(Growing())
    with pytest.raises(KeyError, match="mine"):
        planner(Failing()).observe(0, (0.5,))
    with pytest.raises(pinch.InputError, match="exact beliefs"):
        pinch.SimulatorPlanner(NoisyTiger(), "aems")
