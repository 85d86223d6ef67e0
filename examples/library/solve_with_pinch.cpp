// Solves a model to a gap of 0.001, and prints its bounds and first action.
#include <iostream>

#include <pinch/pinch.hpp>

int main(int argc, char** argv) try {
  const pinch::Model model = pinch::read_model(argc > 1 ? argv[1] : "-").model;
  const pinch::Result result =
      pinch::solve(model, pinch::find_method("pinch"), {.limits = {.gap = 1e-3, .seconds = 10}});

  const pinch::Bounds bounds = result.bounds.in_own_units(model);
  const pinch::Stage& stage = result.policy.first_stage();
  const pinch::Best first = pinch::best_node(stage, model.start(), result.policy.blocks);
  std::cout << "value " << *bounds.lower << " to " << *bounds.upper << ", first action "
            << model.data().actions[stage.nodes[first.node].action] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
