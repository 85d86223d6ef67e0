import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import pinch_pomdp as pinch

ROOT = Path(__file__).parents[2]
PROBLEMS = ROOT / "problems"
TIGER_VALUE = 19.371368  # From problems/tiger.pomdp.

# `--hypothesis-profile long` searches afresh, and for longer.
common = dict(deadline=None, database=None, suppress_health_check=list(HealthCheck))
settings.register_profile("quick", max_examples=40, derandomize=True, **common)
settings.register_profile("long", max_examples=3000, **common)
settings.load_profile("quick")


def tiger_arrays():
    reset = np.full((2, 2), 0.5)
    return dict(transitions=np.array([np.eye(2), reset, reset]),
                observations=np.array([[[0.85, 0.15], [0.15, 0.85]], reset, reset]),
                rewards=np.array([[-1.0, -1], [-100, 10], [10, -100]]),
                discount=0.95)


def random_arrays(seed=0, actions=2, states=5, observations=3):
    random = np.random.default_rng(seed)
    return dict(transitions=random.dirichlet(np.full(states, 0.3), (actions, states)),
                observations=random.dirichlet(np.full(observations, 0.5), (actions, states)),
                rewards=random.normal(size=(actions, states)),
                discount=0.9)


def run_python(source):
    """Runs a script in a process of its own, and returns what it printed."""
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(source)], cwd=ROOT,
                          capture_output=True, text=True, timeout=120,
                          env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)})
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(scope="session")
def tiger():
    return pinch.Model(**tiger_arrays(), state_names=["left", "right"],
                       action_names=["listen", "open-left", "open-right"],
                       observation_names=["hear-left", "hear-right"])


@pytest.fixture(scope="session")
def tiger_policy(tiger):
    return pinch.solve(tiger, gap=1e-6).policy


@pytest.fixture(scope="session")
def costly_tiger():
    arrays = tiger_arrays()
    return pinch.Model(**arrays | {"rewards": -arrays["rewards"]}, objective="cost")


@pytest.fixture(scope="session")
def hard():
    """A model that no test has the time to solve."""
    return pinch.Model(**random_arrays(1, 5, 40, 12) | {"discount": 0.99})


@pytest.fixture(scope="session")
def program():
    """The `pinch` of the build tree, or else the installed one."""
    built = Path(pinch._core.__file__).parents[2] / "bin/pinch"
    return built if built.exists() else shutil.which("pinch")
