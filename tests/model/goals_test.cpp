// Whether a total at discount 1 is finite.
#include "model/goals.hpp"

#include <string>

#include <gmock/gmock.h>

#include "model/end_components.hpp"
#include "model/twin_actions.hpp"
#include "pinch/errors.hpp"
#include "pinch/model_file.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

using testing::HasSubstr;

/// Whether the moves that stay within the set are enough to get from each of its states to each.
bool is_end_component(const Model& model, unsigned set) {
  std::vector<unsigned> reach(model.states());
  for (Index state = 0; state < model.states(); ++state) {
    for (Index action = 0; action < model.actions(); ++action) {
      unsigned next = 0;
      for (const Entry& entry : model.transitions(action, state)) next |= 1U << entry.index;
      if (model.reward(action, state) >= 0 && (next & ~set) == 0) reach[state] |= next;
    }
  }
  for (Index via = 0; via < model.states(); ++via) {
    for (unsigned& each : reach) each |= (each >> via & 1) != 0 ? reach[via] : 0;
  }
  for (Index state = 0; state < model.states(); ++state) {
    if ((set >> state & 1) != 0 && reach[state] != set) return false;
  }
  return true;
}

TEST(EndComponents, MatchATrialOfEverySet) {
  int shared = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = test::random_model(seed, {.states = 6, .density = 0.1});
    const EndComponents found = end_components(model, [](double reward) { return reward >= 0; });
    for (Index first = 0; first < 6; ++first) {
      for (Index second = 0; second < first; ++second) {
        const unsigned both = 1U << first | 1U << second;
        bool together = false;
        for (unsigned set = 1; set < 64; ++set) {
          together = together || ((set & both) == both && is_end_component(model, set));
        }
        EXPECT_EQ(found.component[first] == found.component[second], together);
        shared += static_cast<int>(together);
      }
    }
  }
  EXPECT_GT(shared, 20);
}

/// A round trip with these two rewards, which the agent may leave at any time.
Model round_trip(const std::string& out, const std::string& back, const std::string& more = "") {
  return parse_model(
             "discount: 1 values: reward states: home away done actions: go stop idle "
             "observations: 1\nstart: home\nT: go\n0 1 0\n1 0 0\n0 0 1\nT: stop : * : done 1\n"
             "T: idle identity\nO: * uniform\nR: go : home : * : * " +
                 out + "\nR: go : away : * : * " + back + "\n" + more,
             "trip")
      .model;
}

std::string refusal(const Model& model) {
  try {
    require_finite_total(model);
  } catch (const DiscountError& error) {
    return error.what();
  }
  return "";
}

TEST(FiniteTotal, ACycleMayPayOnlyIfItCostsMore) {
  EXPECT_EQ(refusal(round_trip("1", "-1.001")), "");
  EXPECT_EQ(refusal(round_trip("1", "-1e12")), "");
  EXPECT_THAT(refusal(round_trip("1", "0")),
              HasSubstr("mounting up along the cycle home (go) -> away (go) -> home"));
  EXPECT_THAT(refusal(round_trip("2", "-1")), HasSubstr("home (go) -> away (go) -> home"));
  EXPECT_THAT(refusal(round_trip("1", "-1")), HasSubstr("grows or swings"));
}

TEST(FiniteTotal, CostsNeedAWayToStop) {
  const std::string no_exit = "T: stop identity\nR: stop : * : * : * -1\nR: * : done : * : * 0\n";
  EXPECT_EQ(refusal(round_trip("-1", "-1", no_exit)), "");  // Idling is free.
  EXPECT_THAT(refusal(round_trip("-1", "-1",
                                 no_exit + "R: idle : home : * : * -1\nR: idle : away : * : * -1")),
              HasSubstr("costs keep mounting up along the cycle home"));
}

TEST(TwinActions, AreTheSameThroughoutABlock) {
  const Model model = round_trip("1", "-2");
  // All states together, then each alone; in the last, every action stays put for nothing.
  EXPECT_EQ(first_twins(model, Blocks(std::vector<Index>{0, 1, 2})),
            (std::vector<Index>{0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 0, 0}));
}

}  // namespace
}  // namespace pinch
