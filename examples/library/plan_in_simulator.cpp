// Plans in a simulator with continuous states and observations: Light-Dark in one dimension. The
// agent must stop within 1 of the origin, but sees its position well only near a light at 5.
#include <array>
#include <cmath>
#include <iostream>
#include <numbers>

#include <pinch/pinch.hpp>

namespace {

struct Place {
  double position;
  bool stopped;
};

enum Action : pinch::Index { kLeft, kRight, kStop };

double normal(pinch::Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

double noise_at(double position) { return std::abs(position - 5) + 0.3; }

class LightDark final : public pinch::Simulator<Place, double> {
 public:
  LightDark()
      : Simulator({.actions = pinch::Names({"left", "right", "stop"}),
                   .discount = 0.95,
                   .min_reward = -10,
                   .max_reward = 10,
                   .continuous_observations = true}) {}

  Place start(pinch::Random& random) const override { return {2 + 2 * normal(random), false}; }

  Step next(const Place& place, pinch::Index action, pinch::Random& random) const override {
    if (action == kStop)
      return {{place.position, true}, 0, std::abs(place.position) < 1 ? 10. : -10.};
    const double position = place.position + (action == kLeft ? -1 : 1);
    return {{position, false}, position + noise_at(position) * normal(random), 0};
  }

  bool ends(const Place& place) const override { return place.stopped; }

  std::optional<double> weigh(pinch::Index, const Place& place, const double& seen) const override {
    const double noise = noise_at(place.position);
    return std::exp(-std::pow((seen - place.position) / noise, 2) / 2) / noise;
  }

  /// Rollouts head for the origin.
  std::optional<pinch::Index> suggest(const Place& place) const override {
    if (std::abs(place.position) < 1) return kStop;
    return place.position > 0 ? kLeft : kRight;
  }
};

}  // namespace

int main() try {
  const LightDark model;
  pinch::GenerativePlanners planners(model, {.simulations = 2000, .depth = 30});
  const std::array players{planners.player("pomcpow"), pinch::baseline_player(model, kStop)};
  const pinch::Simulation result = pinch::simulate(model, players, {.episodes = 40, .steps = 60});
  std::cout << "planning earns " << result.means[0].estimate().mean << ", and stopping at once "
            << result.means[1].estimate().mean << '\n';
} catch (const pinch::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
