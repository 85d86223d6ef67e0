"""Pinch: a fast POMDP solver with guaranteed bounds.

    import pinch_pomdp as pinch

    # T[action, state, next state], Z[action, next state, observation], R[action, state]
    model = pinch.Model(transitions=T, observations=Z, rewards=R, discount=0.95)
    result = pinch.solve(model, gap=1e-3, time_limit=10)
    action = result.policy.action(model.start)
"""

from ._core import (
    Agent,
    Certificate,
    Model,
    Player,
    Policy,
    Random,
    SimulatorPlanner,
    baseline,
    c_header,
    compare,
    explain,
    fit,
    follow,
    learn,
    log_likelihood,
    methods,
    planner,
    policy_graph,
    simulate,
    solve,
)
from ._core import version as __version__
from ._files import make_functions_picklable
from .errors import (
    Error,
    InputError,
    InputWarning,
    InternalError,
    Interrupted,
    OutputError,
    Refuted,
)
from .experiments import batch, report
from .explanation import Explanation
from .results import (
    Estimate,
    Fit,
    Learned,
    LogLikelihoods,
    Method,
    Progress,
    Result,
    Simulation,
    Stage,
    ThinRow,
)
from .simulators import Simulator

make_functions_picklable()
del make_functions_picklable

__all__ = [
    "Agent",
    "Certificate",
    "Error",
    "Estimate",
    "Explanation",
    "Fit",
    "InputError",
    "InputWarning",
    "InternalError",
    "Interrupted",
    "Learned",
    "LogLikelihoods",
    "Method",
    "Model",
    "OutputError",
    "Player",
    "Policy",
    "Progress",
    "Random",
    "Refuted",
    "Result",
    "Simulation",
    "Simulator",
    "SimulatorPlanner",
    "Stage",
    "ThinRow",
    "__version__",
    "baseline",
    "batch",
    "c_header",
    "compare",
    "explain",
    "fit",
    "follow",
    "learn",
    "log_likelihood",
    "methods",
    "planner",
    "policy_graph",
    "report",
    "simulate",
    "solve",
]
