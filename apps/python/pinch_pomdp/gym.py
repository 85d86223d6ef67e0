"""Any model as a Gymnasium environment, so that other agents can be scored against its bounds."""

from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ._core import Model, World
from .errors import InputError


class Environment(gymnasium.Env[Any, Any]):
    """Also made by `gymnasium.make("pinch_pomdp.gym:Pinch-v0", model=model)`.

    Costs become negative rewards. `info` holds the hidden `state`. Where actions can be forbidden
    it holds the next `action_mask` too, and the first allowed action replaces a forbidden one.

    Args:
        observe: 'observation' gives its index. An episode begins with `model.num_observations`,
            plus the visible part of the first state if there is one. 'belief' gives the exact
            belief instead.
        steps: Truncates an episode after so many; by default, so many that more would not matter.
    """

    def __init__(self, model: Model, observe: Literal["observation", "belief"] = "observation",
                 steps: int | None = None) -> None:
        if observe not in ("observation", "belief"):
            raise InputError(f"`observe` must be one of observation, belief, not {observe!r}")
        if steps is not None and not steps >= 1:
            raise InputError(f"`steps` must be at least 1, not {steps}")
        self.model = model
        self._world = World(model)
        self.steps = steps or model.horizon or self._world.default_steps
        self.action_space = spaces.Discrete(model.num_actions)
        self.observation_space = (
            spaces.Box(0, 1, (model.num_states,), np.float32) if observe == "belief"
            else spaces.Discrete(model.num_observations + self._world.visible_values))
        self._shows_belief = observe == "belief"
        self._forbids = self._world.forbids
        self._belief = model.start
        self._state = self._time = 0
        self._over = True

    def reset(self, *, seed: int | None = None,
              options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._state, seen, self._belief = self._world.start(self.np_random.random())
        self._time = 0
        self._over = False
        return self._shown(self.model.num_observations + seen), self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise gymnasium.error.ResetNeeded("call `reset` to begin an episode")
        if self._forbids and action in self.action_space:
            allowed = self.action_masks()
            action = action if allowed[action] else allowed.argmax()
        luck = self.np_random.random
        state, observation, reward, terminated = self._world.step(
            self._time, self._state, action, luck(), luck())
        if self._shows_belief or self._forbids:
            self._belief = self.model.update(self._belief, action, observation, self._time)
        self._state = state
        self._time += 1
        self._over = terminated
        truncated = self._time >= self.steps and not terminated
        return self._shown(observation), reward, terminated, truncated, self._info()

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are allowed now."""
        return self.model.allowed_actions(self._belief, self._time)

    def _shown(self, observation: int) -> Any:
        return self._belief.astype(np.float32) if self._shows_belief else observation

    def _info(self) -> dict[str, Any]:
        info: dict[str, Any] = {"state": self._state}
        if self._forbids:
            info["action_mask"] = self.action_masks().astype(np.int8)
        return info


gymnasium.register("Pinch-v0", "pinch_pomdp.gym:Environment")
