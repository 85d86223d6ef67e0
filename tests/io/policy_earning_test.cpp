// A policy file earns its lower bound however it is played, or is refused.
#include <algorithm>
#include <filesystem>
#include <string>

#include <gmock/gmock.h>

#include "agents/models.hpp"
#include "controllers/policy_value.hpp"
#include "io/policies/policy_file.hpp"
#include "io/policy_playing.hpp"
#include "pinch/agent.hpp"
#include "pinch/errors.hpp"

namespace pinch::test {
namespace {

using enum PolicyFormat;
using testing::HasSubstr;
using testing::ThrowsMessage;

Model at_discount(const Model& model, double discount) {
  ModelData data = model.data();
  data.discount = discount;
  return Model(std::move(data));
}

/// Files that stand together in a folder. The first is the one named.
using FileSet = std::vector<PolicyFormat>;

std::string save(const TempFolder& folder, const FileSet& formats, const Policy& policy,
                 const Model& model, bool discount_overridden = false) {
  for (const PolicyFormat format : formats) {
    write_policy(policy_path(folder / "p", format), format, policy, model, "m",
                 discount_overridden);
  }
  return policy_path(folder / "p", formats[0]);
}

void expect_every_play_earns(const Model& model, const Policy& policy, const Bounds& bounds) {
  for (const Play play : {Play::kVector, Play::kLookahead, Play::kController}) {
    if (play == Play::kController && !is_controller(policy)) continue;
    const auto [value, error] = play_every_history(model, policy_player(model, policy, play));
    EXPECT_LT(error, 0.01);
    EXPECT_GE(value + error + 1e-9, bounds.lower) << static_cast<int>(play);
    EXPECT_LE(value - error - 1e-9, bounds.upper) << static_cast<int>(play);
  }
}

class AnyPolicyFile : public testing::TestWithParam<std::uint64_t> {};

TEST_P(AnyPolicyFile, EarnsItsLowerBoundOrIsRefused) {
  const std::uint64_t seed = GetParam();
  const Model stated = random_model(seed, {.states = 2 + static_cast<Index>(seed / 12),
                                           .discount = 0.2,
                                           .visible_values = 1 + static_cast<Index>(seed % 2)});
  const auto horizon = std::array<std::optional<Index>, 3>{{{}, 1, 4}}[seed / 2 % 3];
  const bool overridden = seed / 6 % 2 == 1;
  const Model model = overridden ? at_discount(stated, horizon ? 1 : 0.1) : stated;
  const Result result = solved(model, horizon);

  for (const FileSet& formats :
       {FileSet{kAlpha, kGraph}, {kGraph, kAlpha}, {kAlpha, kJson}, {kGraph}, {kAppl}, {kJson}}) {
    const TempFolder folder;
    const std::string path = save(folder, formats, result.policy, model, overridden);
    SCOPED_TRACE(path + " of " + std::to_string(formats.size()));
    EXPECT_NO_THROW(read_policy_file(path, stated, PolicyUse::kInspect));
    if (horizon > Index{1} && (formats == FileSet{kAlpha, kJson} || formats == FileSet{kAppl})) {
      EXPECT_THAT([&] { read_policy(path, model); },
                  ThrowsMessage<InputError>(HasSubstr("first decision of a policy for 4 steps")));
      continue;
    }
    const PolicyFile file = read_policy_file(path, model);
    EXPECT_THAT(file.warnings, testing::IsEmpty());
    EXPECT_EQ(policy_player(model, file.policy).horizon, horizon);
    expect_every_play_earns(model, file.policy, result.bounds);
    if (!overridden || std::ranges::count(formats, kGraph) > 0) continue;
    EXPECT_THROW(read_policy(path, stated), DiscountError);
    const PolicyFile chosen = read_policy_file(path, stated, PolicyUse::kPlayAtChosenDiscount);
    EXPECT_THAT(chosen.warnings, testing::ElementsAre(HasSubstr("was made for discount")));
    EXPECT_EQ(policy_player(stated, chosen.policy).horizon, horizon);
  }
}

/// Vectors that are constant outside one visible value, with links that take no notice of that.
Policy controller_that_looks_divided(const Model& model, Random& random) {
  std::vector<Node> nodes(5);
  for (Node& node : nodes) {
    node.action = random.below(model.actions());
    const Index visible = random.below(model.data().visible_values);
    for (Index state = 0; state < model.states(); ++state) {
      node.values.push_back(model.visible_part(state) == visible ? random.uniform() - 3 : -3);
    }
    for (Index observation = 0; observation < model.observations(); ++observation) {
      node.links.push_back({observation, random.below(5)});
    }
  }
  return stationary_policy(model.states(), std::move(nodes));
}

TEST_P(AnyPolicyFile, IsWorthWhatItsLinksEarnWhateverItsVectorsSuggest) {
  const Model model = random_model(GetParam(), {.states = 2, .discount = 0.2, .visible_values = 2});
  Random random(GetParam());
  const Policy written = controller_that_looks_divided(model, random);
  const TempFolder folder;
  const auto [value, error] =
      play_every_history(model, policy_player(model, written, Play::kController));
  const Policy read = read_policy(save(folder, {kAlpha, kGraph}, written, model), model);
  EXPECT_NEAR(exact_return(model, read), value, error + 1e-9);
}

INSTANTIATE_TEST_SUITE_P(Seeds, AnyPolicyFile, testing::Range<std::uint64_t>(0, 24));

TEST(PolicyFaults, ARealLowestValueIsNoFiller) {
  const Model model = read_model(project_file("tests/faults/exact-eval.pomdp")).model;
  const TempFolder folder;
  folder.write("p.alpha", "0\n10 20\n");
  EXPECT_NEAR(exact_return(model, read_policy(folder.write("p.pg", "0 0  0\n"), model)), 10, 1e-6);
}

TEST(PolicyFaults, AnUnrolledGraphIsRefusedAtADiscountAtWhichItEarnsLess) {
  const Model tiger = problem("tiger");
  const Model undiscounted = at_discount(tiger, 1);
  const TempFolder folder;
  save(folder, {kAlpha, kGraph}, solved(undiscounted, 3).policy, undiscounted);
  for (const char* name : {"p.alpha", "p.pg"}) {
    EXPECT_THAT([&] { read_policy(folder / name, tiger); },
                ThrowsMessage<DiscountError>(HasSubstr("3 steps, which would not earn")));
    const PolicyFile chosen =
        read_policy_file(folder / name, tiger, PolicyUse::kPlayAtChosenDiscount);
    EXPECT_THAT(chosen.warnings, testing::SizeIs(1));
    EXPECT_EQ(policy_player(tiger, chosen.policy).horizon, 3);
    const Player player = policy_player(undiscounted, read_policy(folder / name, undiscounted));
    EXPECT_NEAR(play_every_history(undiscounted, player).value, 2.72, 1e-9);
  }
}

TEST(PolicyFaults, AStationaryGraphIsRefusedAtADiscountAtWhichItEarnsLess) {
  const Model tiger = problem("tiger");
  const Model patient = at_discount(tiger, 0.99);
  const TempFolder folder;
  const std::string path =
      save(folder, {kAlpha, kGraph}, solved(patient, {}).policy, patient, true);
  EXPECT_THAT([&] { read_policy(path, tiger); },
              ThrowsMessage<DiscountError>(HasSubstr("a discount of about 0.99,")));
  EXPECT_THAT(read_policy_file(path, patient).warnings, testing::IsEmpty());
}

TEST(PolicyFaults, VectorsAndGraphsHoldOnlyNumbersAndIgnoreAnotherPolicysJson) {
  const Model tiger = problem("tiger");
  const TempFolder folder;
  const Policy policy = solved(tiger, 3).policy;
  for (const PolicyFormat format : {kGraph, kAlpha}) {
    const std::string text = read_text(save(folder, {format}, policy, tiger, true));
    EXPECT_EQ(text.find_first_not_of("0123456789.- \n"), std::string::npos);
  }
  std::filesystem::remove(folder / "p.pg");
  save(folder, {kJson}, solved(tiger, 2).policy, tiger);
  EXPECT_FALSE(read_policy_file(folder / "p.alpha", tiger).criterion.horizon);
}

TEST(PolicyFaults, AStatedHorizonOrDiscountMustMakeSense) {
  const TempFolder folder;
  for (const std::string words : {"horizon='0'", "horizon='2.5'", "discount='2'", "discount=''"}) {
    const std::string path =
        folder.write("p", "<Policy " + words +
                              "><AlphaVector vectorLength='2' numObsValue='1'>"
                              "<Vector action='0'>1 1</Vector></AlphaVector></Policy>");
    EXPECT_THAT([&] { read_policy(path, problem("tiger")); },
                ThrowsMessage<LocatedError>(HasSubstr("expected a " + words.substr(0, 7))));
  }
}

TEST(PolicyFaults, ApplsValuesWithoutActionsArePlayedByLookingAhead) {
  const Model tiger = problem("tiger");
  const TempFolder folder;
  const auto read = [&](const std::string& vectors) {
    return read_policy_file(
        folder.write("p", "<Policy><AlphaVector vectorLength='2' numObsValue='1'>" + vectors +
                              "</AlphaVector></Policy>"),
        tiger);
  };
  const std::string values = "<Vector action='-1' obsValue='0'>200 200 </Vector>";
  const PolicyFile file = read(values);
  EXPECT_TRUE(file.looked_ahead);
  EXPECT_EQ(file.policy,
            stationary_policy(
                2, {{0, kWhole, {189, 189}}, {1, kWhole, {90, 200}}, {2, kWhole, {200, 90}}}));
  EXPECT_THROW(read(values + values), LocatedError);
  EXPECT_THROW(read("<Vector action='0'>1 1</Vector>" + values), LocatedError);
}

TEST(PolicyFaults, ZmdpsFormatIsNamed) {
  const Model coin = read_model(project_file("tests/faults/coin.pomdp")).model;
  EXPECT_THAT([&] { read_policy(project_file("tests/faults/coin_zmdp.policy"), coin); },
              ThrowsMessage<InputError>(HasSubstr("ZMDP's format")));
}

}  // namespace
}  // namespace pinch::test
