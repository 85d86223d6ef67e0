"""The base of a simulator of your own, for `SimulatorPlanner`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from ._core import Random

Numbers = Sequence[float]


class Simulator(ABC):
    """A problem that can only be sampled. Its rewards are maximised.

    A state is a fixed number of floats, and so is an observation; they come back as tuples. Draw
    only from `random`, so that a seed fixes the result. Set the attributes, and define `start` and
    `step`. The other methods are optional.
    """

    actions: Sequence[str]
    discount: float = 0.95
    reward_range: tuple[float, float]
    """The least and the greatest reward of one step."""
    continuous: bool = False
    """Whether no observation is made twice; `likelihood` is then a density, and is required."""

    @abstractmethod
    def start(self, random: Random) -> Numbers:
        """Draws a first state."""

    @abstractmethod
    def step(self, state: Numbers, action: int, random: Random) -> tuple[Numbers, Numbers, float]:
        """Draws the next state, the observation and the reward."""

    def likelihood(self, action: int, reached: Numbers, observation: Numbers) -> float | None:
        """The observation's chance. Without it, a particle must draw the very same one."""
        return None

    def over(self, state: Numbers) -> bool:
        """Whether the episode has ended."""
        return False

    def allowed(self, state: Numbers, action: int) -> bool:
        """A planner takes an action only if all its particles allow it."""
        return True

    def upper_bound(self, state: Numbers) -> float | None:
        """At least what can be earned from the state."""
        return None

    def lower_bound(self, state: Numbers) -> float | None:
        """What a simple policy earns from the state. It takes the place of rollouts."""
        return None

    def default_action(self, state: Numbers) -> int | None:
        """What rollouts do. By default they repeat the best single action."""
        return None
