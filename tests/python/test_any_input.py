"""No input crashes the interpreter: each call works, or raises an error that blames the input."""

import pickle
import warnings
from contextlib import contextmanager, suppress

import numpy as np
import pytest
import scipy.sparse as sparse
from conftest import PROBLEMS, random_arrays
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import pinch_pomdp as pinch
from pinch_pomdp.gym import Environment

SHAPES = arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=3)
NUMBERS = st.integers(-2, 4) | st.integers() | st.floats() | st.booleans()
ANY_ARRAY = arrays.arrays(arrays.scalar_dtypes(), SHAPES)
SPARSE = arrays.arrays(float, st.tuples(st.integers(1, 4), st.integers(1, 3))).map(sparse.csr_array)
ANYTHING = st.recursive(
    st.none() | NUMBERS | st.text(max_size=3) | st.binary(max_size=16) | ANY_ARRAY | SPARSE,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(
        st.integers(0, 2) | st.sampled_from(["rewards", "transitions", "points"]), inner,
        max_size=2),
    max_leaves=5)
ARRAY_NAMES = ["transitions", "observations", "rewards", "discount", "start", "objective",
               "forbidden", "horizon", "terminal_values", "changes", "state_names"]
SOLVE_NAMES = ["gap", "relative_gap", "memory_limit", "horizon", "terminal_values", "beliefs",
               "max_nodes", "options", "certify", "resume", "seed", "threads", "stop"]
PLANNER_NAMES = ["depth", "particles", "setup", "leaf", "rollout", "exploration", "widening",
                 "scenarios", "regularization"]


@contextmanager
def refusals():
    with warnings.catch_warnings(), suppress(pinch.InputError, TypeError):
        warnings.simplefilter("ignore")
        yield


def settings_among(names):
    return st.dictionaries(st.sampled_from(names), NUMBERS | ANYTHING, min_size=1, max_size=2)


@st.composite
def models(draw):
    """Valid, but with zeros, extreme numbers and odd sizes."""
    actions, states, observations = (draw(st.integers(1, 3)) for _ in range(3))

    def distributions(*shape):
        weights = draw(arrays.arrays(float, shape, elements=st.sampled_from([0, 1e-200, 0.3, 1])))
        weights[..., 0] += weights.sum(axis=-1) == 0
        return weights / weights.sum(axis=-1, keepdims=True)

    scale = draw(st.sampled_from([1, 1e-30, 1e90]))
    rewards = draw(arrays.arrays(float, (actions, states), elements=st.integers(-3, 3)))
    extras = draw(st.fixed_dictionaries({}, optional={
        "forbidden": st.just(np.tril(rewards < 0, -1)),
        "horizon": st.just(3),
        "changes": st.just({1: {"transitions": distributions(actions, states, states)}})}))
    return pinch.Model(distributions(actions, states, states),
                       distributions(actions, states, observations), scale * rewards,
                       draw(st.sampled_from([0, 0.5, 0.95])), start=distributions(states),
                       objective=draw(st.sampled_from(["reward", "cost"])), **extras)


@given(settings_among(ARRAY_NAMES))
def test_any_arrays(changes):
    with refusals():
        model = pinch.Model(**random_arrays(0, 2, 2, 2) | changes)
        assert pickle.loads(pickle.dumps(model)) == model


@given(st.integers(0, 2000), st.integers(0, 20), st.text(max_size=5))
def test_any_text(place, length, insert):
    text = (PROBLEMS / "tiger.pomdp").read_text()
    place %= len(text)
    with refusals():
        assert pinch.Model.parse(text[:place] + insert + text[place + length:]).num_states > 0


@pytest.mark.parametrize("suffix", ["pomdp", "pomdpx"])
@given(names=st.lists(st.text("ab1 -*:#<&\"\n\0é", min_size=1, max_size=3), min_size=2, max_size=2,
                      unique=True))
@example(names=["a b", "c"])
@example(names=["*", "c"])
def test_any_names_give_a_file_that_reads_back(tmp_path, suffix, names):
    model = pinch.Model(**random_arrays(0, 2, 2, 2), state_names=names, action_names=names,
                        observation_names=names)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pinch.InputWarning)
        model.write(tmp_path / "model", suffix)
        read = pinch.Model.read(tmp_path / "model")
    np.testing.assert_allclose(read.transitions, model.transitions)
    np.testing.assert_allclose(read.rewards, model.rewards)


@given(models(), st.sampled_from(list(pinch.methods())), st.none() | st.integers(1, 3))
def test_any_model_and_method(model, method, horizon):
    with refusals():
        result = pinch.solve(model, method, horizon=horizon, max_iterations=5)
        assert result.gap is None or result.gap >= 0
        policy = pickle.loads(pickle.dumps(result.policy))
        assert np.isfinite(pinch.simulate(model, policy, 2, steps=horizon or 3).mean)
        assert not np.isnan(policy.value([model.start] * 70)).any()


@given(settings=settings_among(SOLVE_NAMES), method=st.sampled_from(["auto", "pbvi", "incprune"]))
def test_any_settings_of_solve(tiger, settings, method):
    with refusals(), suppress(ValueError if "stop" in settings or "options" in settings else ()):
        assert pinch.solve(tiger, method, max_iterations=2, time_limit=0.05, **settings).policy


@given(settings=settings_among(PLANNER_NAMES),
       name=st.sampled_from(["pomcp", "pomcpow", "despot", "aems"]))
def test_any_settings_of_a_planner(tiger, settings, name):
    with refusals():
        assert pinch.Agent(pinch.planner(tiger, name, simulations=3, **settings)).action() < 3


@given(belief=ANYTHING | arrays.arrays(float, st.sampled_from([(2,), (70, 2)])),
       first=NUMBERS | ANYTHING, second=NUMBERS)
def test_any_queries(tiger, tiger_policy, belief, first, second):
    agent, environment = pinch.Agent(tiger_policy), Environment(tiger)
    environment.reset()
    for call in [lambda: tiger.update(belief, first, second),
                 lambda: tiger.update(tiger.start, first, second),
                 lambda: tiger.allowed_actions(belief, second),
                 lambda: tiger_policy.action(belief),
                 lambda: tiger_policy.value(belief, first),
                 lambda: tiger_policy.action_values(belief),
                 lambda: tiger_policy.stage(first),
                 lambda: pinch.Policy(tiger, belief, first).action(tiger.start),
                 lambda: pinch.simulate(tiger, first),
                 lambda: pinch.compare(tiger, first),
                 lambda: pinch.simulate(tiger, tiger_policy, 2, steps=2, width=first, seed=second),
                 lambda: environment.step(first),
                 lambda: agent.observe(first, second),
                 lambda: agent.reset(belief),
                 lambda: setattr(agent, "state", first),
                 lambda: setattr(agent, "state", agent.state | {"history": first}),
                 lambda: setattr(agent, "state", agent.state | {"step": second})]:
        with refusals():
            call()
    assert agent.action() == tiger_policy.action(agent.belief)


@pytest.mark.parametrize("kind", [pinch.Model, pinch.Policy, pinch.Player, pinch.Agent,
                                  pinch.Certificate])
def test_an_object_that_was_never_made(kind):
    with warnings.catch_warnings(), pytest.raises(TypeError):
        warnings.simplefilter("ignore")
        repr(kind.__new__(kind))
