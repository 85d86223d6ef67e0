// Reading DRN files, and what each property makes of them.
#include <array>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "fuzz/model_target.hpp"
#include "io/models/reading.hpp"
#include "support/paths.hpp"
#include "support/reference.hpp"

namespace pinch::test {
namespace {

using testing::HasSubstr;

constexpr const char* kReach = R"(Pmax=? [ F "goal" ])";
constexpr const char* kLeastCost = R"(Rmin=? [ F "goal" ])";

std::string example(const std::string& name) {
  return read_text(project_file("tests/fuzz/corpus/drn/" + name + ".drn"));
}

ModelFile asked(const std::string& text, const std::string& property,
                std::optional<double> discount = {}) {
  return parse_model(text, "m", {.discount = discount, .property = property});
}

std::string refused(const std::string& text, const std::string& property) {
  try {
    asked(text, property);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

double value(const std::string& text, const std::string& property, Index steps = 4) {
  const Model model = asked(text, property).model;
  require_sound(model);
  return model.in_own_units(brute_force_value(model, steps));
}

TEST(Drn, EachPropertyGetsItsOwnValue) {
  const std::string doors = example("doors");
  EXPECT_NEAR(value(doors, kReach), 0.8, 1e-12);
  EXPECT_NEAR(value(doors, R"(Pmin=? [ F "trap" ])", 2), 0.1, 1e-12);
  EXPECT_NEAR(value(doors, R"(Pmax=? [ "init" U "goal" ])"), 0, 1e-12);
  EXPECT_NEAR(value(doors, R"(R{"steps"}min=? [ F "the end" ])"), 1.4, 1e-12);
  EXPECT_NEAR(value(doors, R"(R{"steps"}max=? [ F "goal" | "trap" ])", 2), 2.6, 1e-12);
  EXPECT_NEAR(value(doors, R"(R{"noise"}min=? [ F "the end" ])"), 0, 1e-12);
}

TEST(Drn, TheInitialStateMaySettleTheAnswer) {
  const std::string doors = example("doors");
  EXPECT_EQ(value(doors, R"(Pmax=? [ false U "init" ])"), 1);
  EXPECT_EQ(value(doors, R"(Pmin=? [ F true ])"), 1);
  EXPECT_EQ(value(doors, R"(Pmax=? [ !"init" U "goal" ])"), 0);
  EXPECT_EQ(value(doors, R"(R{"steps"}max=? [ F "init" ])"), 0);
}

TEST(Drn, NamesThatAreNeverOfferedTogetherShareAnAction) {
  const ModelData data = asked(example("doors"), kReach).model.data();
  EXPECT_EQ(data.actions, Names({"place/listen", "left", "right"}));
  EXPECT_EQ(data.observations, Names({"0", "4", "7", "target", "failure"}));
  const std::string twice = replaced(example("waiting"), "action road", "action shortcut");
  EXPECT_EQ(asked(twice, kReach).model.data().actions, Names({"wait", "shortcut", "shortcut.2"}));
}

TEST(Drn, FilesAndPropertiesAsPeopleWriteThemReadTheSame) {
  const std::string doors = example("doors");
  const std::string property = R"(R{"steps"}min=? [ F "the end" ])";
  const ModelData clean = asked(doors, property).model.data();
  for (const std::string& text :
       {"\xEF\xBB\xBF" + doors, replaced_everywhere(doors, "\n", "\r\n"),
        replaced_everywhere(doors, "\n", "\r"), replaced_everywhere(doors, "\n", " \n\n"),
        doors.substr(0, doors.rfind("\n//")), replaced_everywhere(doors, " : ", ":"),
        replaced(doors, "{4} [0, 1]", "[0,1] {4}\n//[x=1]"), replaced(doors, "{0} [0, 0]", "{0}"),
        replaced(doors, "@parameters\n", "@value_type: double\n"),
        replaced(doors, "noise steps", " steps"),
        replaced(doors, "1 : 0.7\n\t\t2 : 0.2", "2 : 2e-1\n0 : 0\n1 : 0.7")}) {
    EXPECT_TRUE(asked(text, property).model.data() == clean) << text;
  }
  for (const char* typed :
       {R"(R{steps}min=?[F goal|trap])", R"(Rmin{"steps"} =? [F (!!"the end")];)",
        "// Time\r\n\"t\": R{\"steps\"}min=? [ F \"the end\" ]\r\nPmax=? [ F \"goal\" ]"}) {
    EXPECT_TRUE(asked(doors, typed).model.data() == clean) << typed;
  }
}

TEST(Drn, AFaultyFileIsRefusedWithLineAndCause) {
  for (const auto& [from, to, line, cause] :
       std::vector<Fault>{{"@type: POMDP", "@type: CTMC", "2", "type is 'CTMC'"},
                          {"@parameters\n", "@parameters\np q", "4", "has parameters"},
                          {"noise steps", "a b c", "6", "names 3 reward models"},
                          {"\n7\n", "\n4000000000\n", "60", "cut short"},
                          {"\n15\n", "\n14\n", "60", "has 15 choices"},
                          {" init", "", "12", "no state has the label 'init'"},
                          {" trap ", " init ", "57", "'init' too"},
                          {"state 1 {4}", "state 2 {4}", "18", "expected state 1"},
                          {"state 1 {4}", "state 1", "18", "no observation"},
                          {"place [0, 0]", "place [0]", "13", "earlier lines list 2"},
                          {"1 : 2/5", "1 : 0,4", "14", "comma"},
                          {"1 : 2/5", "1 : [0.3, 0.5]", "14", "interval"},
                          {"1 : 2/5", "1 : 1/5", "13", "sum to 0.8"},
                          {"1 : 2/5", "7 : 2/5", "14", "no state 7"},
                          {"1 : 2/5", "2 : 2/5", "13", "state 2 twice"},
                          {"action listen", "action look", "36", "same observation"}}) {
    const std::string message = refused(replaced(example("doors"), from, to), kReach);
    EXPECT_THAT(message, testing::StartsWith("m:" + line + ":"));
    EXPECT_THAT(message, HasSubstr(cause));
  }
  const std::string doors = example("doors");
  for (std::size_t size = doors.find('@') + 1; size < doors.rfind("6 : 1") + 5; ++size) {
    EXPECT_THROW(asked(doors.substr(0, size), kReach), LocatedError) << size;
  }
}

TEST(Drn, AnUnsupportedPropertyIsNamed) {
  for (const auto& [property, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", R"(labels: "init", "goal", "the end", "trap"; reward models: "noise", "steps")"},
           {R"(Pmax=? [ F "gaol" ])", "no state has the label 'gaol'"},
           {R"(Pmax=? [ G "goal" ])", "'always' (G) is not supported"},
           {R"(Pmax=? [ F<=5 "goal" ])", "`horizon`"},
           {R"(Pmax=? [ F x=3 ])", "no variables"},
           {R"(P>=0.5 [ F "goal" ])", "threshold"},
           {R"(P=? [ F "goal" ])", "write min or max"},
           {R"(Pmax=? [ F "goal" ] + 1)", "the end of the property"},
           {R"(Pmax=? [ F "goal ])", "closing quote"},
           {R"(Rmin=? [ F "goal" ])", "name a reward model"},
           {R"(R{"time"}min=? [ F "goal" ])", "no reward model 'time'"},
           {R"(R{"steps"}min=? [ C<=5 ])", "cumulative"},
           {R"(R{"steps"}min=? [ true U "goal" ])", "only for F"},
           {R"(multi(Pmax=? [ F "goal" ]))", "more than one objective"},
           {"Pmax=? [ F " + std::string(100'000, '('), "nested more than"}}) {
    EXPECT_THAT(refused(example("doors"), property), HasSubstr(cause));
  }
  EXPECT_THAT(refused(read_text(project_file("problems/tiger.pomdp")), kReach),
              HasSubstr("is for DRN files"));
  EXPECT_THAT(refusal(read_text(project_file("tests/faults/prism_language.pomdp"))),
              HasSubstr("-exportmodel"));
}

TEST(Drn, MissingTheTargetNeverPassesForCheap) {
  const std::string waiting = example("waiting");
  const Model model = asked(waiting, kLeastCost).model;
  for (const char* name : {"0", "2"}) {
    EXPECT_LT(model.reward(0, model.data().states.find(name).value_or(0)), 0);
  }
  EXPECT_EQ(model.rewards(2)[0], -3);
  EXPECT_EQ(asked(waiting, kLeastCost, 0.9).model.reward(0, 0), 0);

  const std::string cycle =
      replaced(replaced(waiting, "0 : 1", "2 : 1"), "stay [0]\n\t\t2", "back [0]\n0");
  EXPECT_THAT(refused(cycle, kLeastCost), HasSubstr("for ever at no cost"));
  EXPECT_THAT(refused(replaced(waiting, "wait [0]", "wait [-1]"), kLeastCost),
              HasSubstr("negative"));
  EXPECT_THAT(refused(waiting, "Rmin=? [ F false ]"), HasSubstr("reward is infinite"));
  EXPECT_THAT(refused(waiting, R"(Rmax=? [ F "goal" ])"), HasSubstr("infinite reward"));
}

TEST(Drn, TheFuzzersSeedsAreSound) {
  EXPECT_TRUE(try_model(example("doors")));
  EXPECT_TRUE(try_model(example("waiting")));
}

/// Targets and unsafe states look like any others, and go on moving.
class RandomProcess {
 public:
  explicit RandomProcess(std::uint64_t seed) {
    Random random(seed);
    text = fmt::format("@type: POMDP\n@nr_states\n{}\n@model\n", kStates);
    for (Index state = 0; state < kStates; ++state) {
      seen_[state] = random.below(3);
      text += fmt::format("state {} {{{}}} {}\n", state, seen_[state], kLabels[state]);
      const Index offered = seen_[state] + 1;
      const Index first = random.below(offered);
      for (Index listed = 0; listed < offered; ++listed) {
        const Index action = (first + listed) % offered;
        text += fmt::format("action a{}\n", action + seen_[state]);
        next_[state][action] = random_distribution(random, kStates, 0.3);
        for (const auto& [next, chance] : next_[state][action])
          text += fmt::format("{} : {}\n", next, chance);
      }
    }
  }

  /// By trying every history of offered actions, with no news of how the path is decided.
  double probability(double sign, Index steps) const {
    return sign * best({1}, seen_[0], sign, steps);
  }

  std::string text;

 private:
  static constexpr Index kStates = 7;
  static constexpr std::array<std::string_view, kStates> kLabels{"init", "", "goal",    "",
                                                                 "bad",  "", "goal bad"};
  using Masses = std::array<double, kStates>;

  double best(const Masses& masses, Index seen, double sign, Index steps) const {
    if (steps == 0) return 0;
    double most = -kInfinity;
    for (Index action = 0; action <= seen; ++action) {
      double total = 0;
      std::array<Masses, 3> later{};
      for (Index state = 0; state < kStates; ++state) {
        for (const auto& [next, chance] : next_[state][action]) {
          if (kLabels[next].starts_with("goal")) total += sign * masses[state] * chance;
          if (next == 0 || kLabels[next].empty())
            later[seen_[next]][next] += masses[state] * chance;
        }
      }
      for (Index then = 0; then < 3; ++then) total += best(later[then], then, sign, steps - 1);
      most = std::max(most, total);
    }
    return most;
  }

  std::array<Index, kStates> seen_{};
  std::array<std::array<SparseVector, 3>, kStates> next_;
};

TEST(Drn, RandomProcessesMatchTryingEveryHistory) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const RandomProcess process(seed);
    EXPECT_NEAR(value(process.text, R"(Pmax=? [ !"bad" U "goal" ])", 3), process.probability(1, 3),
                1e-12);
    EXPECT_NEAR(value(process.text, R"(Pmin=? [ !"bad" U "goal" ])", 3), process.probability(-1, 3),
                1e-12);
  }
}

}  // namespace
}  // namespace pinch::test
