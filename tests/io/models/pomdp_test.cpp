#include <array>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <zlib.h>

#include "io/models/reading.hpp"
#include "pinch/random.hpp"
#include "support/paths.hpp"

namespace pinch::test {
namespace {

const std::string kClean = R"(discount: 0.9
values: reward
states: left right
actions: stay go
observations: dim bright
start: 0.5 0.5
T: stay identity
T: go : left : right 1.0
T: go : right
0.5 0.5
O: stay
1 0
0 1
O: go uniform
R: stay : * : * : * -0.1
R: go : left : * : * 2
)";

SparseVector copy(SparseView row) { return {row.begin(), row.end()}; }

TEST(PomdpReader, ReadsAModel) {
  const ModelFile file = parse_model(kClean, "m");
  const Model& model = file.model;
  EXPECT_EQ(model.data().actions[1], "go");
  EXPECT_EQ(copy(model.transitions(0, 1)), (SparseVector{{1, 1}}));
  EXPECT_EQ(copy(model.transitions(1, 0)), (SparseVector{{1, 1}}));
  EXPECT_EQ(copy(model.emissions(1, 1)), (SparseVector{{0, 0.5}, {1, 0.5}}));
  EXPECT_EQ(model.data().rewards, (std::vector{-0.1, -0.1, 2.0, 0.0}));
  EXPECT_TRUE(file.warnings.empty());
  EXPECT_EQ(file.at_discount("no"), "m:1:11: error: no\n  discount: 0.9\n            ^");
}

TEST(PomdpReader, OtherSpellingsGiveTheSameModel) {
  const std::vector<std::pair<std::string, std::string>> edits{
      {"discount",
       "\xEF\xBB\xBF"
       "discount"},
      {"\n", "\r\n"},
      {"\n", " # T: 1\r"},
      {"\n", " "},
      {" ", "\t"},
      {" ", "\u00A0"},
      {" : ", ":"},
      {": ", " :\n"},
      {"T:", "t:"},
      {"states", "STATES"},
      {"uniform", "Uniform"},
      {"reward", "rewards"},
      {"values: reward", ""},
      {"right 1.0", "right : 1.0"},
      {"* 2", "* : 2"},
      {"go uniform", "go : uniform"},
      {"0.5", ".5"},
      {"0.5", "+5E-1"},
      {"1.0", "1."},
      {"-0.1", "-.1"},
      {"-0.1", "- 0.1"},
      {"* -0.1", "*-0.1"},
      {"1 0\n0 1", "identity"},
      {"left : * : * 2", "left 2"},
      {"go : left : right", "1 : 0 : 1"},
      {"start: 0.5 0.5", ""},
      {"start: 0.5 0.5", "start: uniform"},
      {"start: 0.5 0.5", "start: right left"},
      {"start: 0.5 0.5", "Start Include: 0 right"},
      {"right\n0.5 0.5", "right reset"}};
  for (const auto& [from, to] : edits) {
    ASSERT_TRUE(holds(kClean, from)) << from;
    const std::string text = replaced_everywhere(kClean, from, to);
    ASSERT_EQ(refusal(text), "accepted") << to;
    EXPECT_TRUE(parsed(text) == parsed(kClean)) << to;
  }
}

TEST(PomdpReader, NoNameIsReserved) {
  for (const std::string name :
       {"reset", "uniform", "T", "E", "start", "states", "3rd", "a.b", "été", "7"}) {
    for (const std::string old : {"go", "right"}) {
      ModelData data =
          parsed(replaced_everywhere(replaced_everywhere(kClean, "bright", "lit"), old, name));
      EXPECT_EQ((old == "go" ? data.actions : data.states)[1], name);
      EXPECT_TRUE(data.transitions == parsed(kClean).transitions) << name;
    }
  }
}

TEST(PomdpReader, DeclaredNameWinsOverIndex) {
  const ModelData data = parsed("discount: 0 states: 1 0 2 actions: 1 start: 0 T: * : * : 1 1");
  EXPECT_EQ(data.start, (SparseVector{{1, 1}}));
  EXPECT_EQ(copy(data.transitions.row(2)), (SparseVector{{0, 1}}));
}

TEST(PomdpReader, StartForms) {
  const auto start = [](const std::string& line) {
    return parsed(replaced(kClean, "start: 0.5 0.5", line)).start;
  };
  for (const std::string line :
       {"start: 1", "start: right", "start: 0 1", "start include: 1", "start exclude: left"}) {
    EXPECT_EQ(start(line), (SparseVector{{1, 1}})) << line;
  }
  EXPECT_EQ(parsed("discount: 0 states: 1 actions: 1 start: 1 T: 0 1").start,
            (SparseVector{{0, 1}}));
  EXPECT_EQ(parsed("discount: 0 states: 0 1 actions: 1 start: 1 0 T: 0 identity").start,
            (SparseVector{{0, 1}}));
}

TEST(PomdpReader, CostsAreNegativeRewardsAndLargeIntegersSurvive) {
  const ModelData data =
      parsed(replaced(replaced(kClean, "reward", "cost"), "* 2", "* 5000000001"));
  EXPECT_EQ(data.objective, Objective::kCost);
  EXPECT_EQ(data.rewards, (std::vector{0.1, 0.1, -5000000001.0, 0.0}));
}

TEST(PomdpReader, NumbersAreCorrectlyRounded) {
  EXPECT_EQ(parsed(replaced(kClean, "* 2", "* 9007199254740993.0000000001")).rewards[2],
            9007199254740994.0);
}

TEST(PomdpReader, EndStatesAreAbsorbingAndFree) {
  const Model model(parsed(replaced(kClean, "T: stay", "E: left\nT: stay")));
  EXPECT_TRUE(model.terminal(0));
  EXPECT_FALSE(model.absorbing(1));
}

TEST(PomdpReader, AnMdpRevealsItsState) {
  const Model model = read_model(project_file("tests/fuzz/corpus/pomdp/fully-observed.mdp")).model;
  EXPECT_EQ(model.data().visible_values, 2);
  EXPECT_EQ(copy(model.emissions(1, 1)), (SparseVector{{1, 1}}));
  EXPECT_EQ(model.data().rewards, (std::vector{1.5, 3.5, 5.0, 7.0}));
}

TEST(PomdpReader, TheDiscountMayComeFromOutside) {
  const std::string text = replaced(kClean, "discount: 0.9", "");
  EXPECT_EQ(parse_model(text, "m", {.discount = 0.5}).model.discount(), 0.5);
  EXPECT_EQ(parse_model(kClean, "m", {.discount = 0.5}).at_discount("no"), "m: error: no");
  EXPECT_THROW(parse_model(kClean, "m", {.discount = 2}), InputError);
}

TEST(PomdpReader, RenormalisesAndSaysSoOnce) {
  const ModelFile rough = parse_model(replaced_everywhere(kClean, "0.5 0.5", "0.499 0.499"), "m");
  EXPECT_TRUE(rough.model.data() == parsed(kClean));
  ASSERT_EQ(rough.warnings.size(), 1);
  EXPECT_TRUE(holds(rough.warnings[0], "m:6: renormalised 2 rows")) << rough.warnings[0];
  const ModelFile fine = parse_model(replaced(kClean, "0.5 0.5", "0.499999 0.499999"), "m");
  EXPECT_TRUE(fine.model.data() == parsed(kClean));
  EXPECT_TRUE(fine.warnings.empty());
}

TEST(PomdpReader, RefusesWithPlaceAndCause) {
  const std::vector<Fault> faults{
      {"0.9", "0,9", "1:11", "decimal comma"},
      {"0.9", "95%", "1:11", "as decimals"},
      {"0.9", "-0.1", "1:11", "from 0 to 1"},
      {"discount: 0.9", "", "6:1", "discount is missing"},
      {"discount:", "discount", "1:1", "expected ':' after 'discount'"},
      {"discount", "My model\ndiscount", "1:1", "a comment starts with '#'"},
      {"reward", "profit", "2:9", "'reward' or 'cost'"},
      {"reward", "reward values: cost", "2:24", "both rewards and costs"},
      {"states: left right", "", "7:1", "'states: ...'"},
      {"left right", "left, right", "3:9", "may not hold ','"},
      {"left right", "2 left right", "3:9", "either the number"},
      {"left right", "2.5", "3:9", "whole number"},
      {"left right", "left r\xE9", "3:14", "UTF-8"},
      {"actions:", "actions", "4:1", "expected ':' after 'actions'"},
      {"left right\nactions:", "3\nactions", "4:1", "expected ':' after 'actions'"},
      {"observations", "obersvations", "5:1", "did you mean 'observations'?"},
      {"observations: dim bright", "", "11:1", "'observations: ...'"},
      {"start: 0.5 0.5", "start uniform", "6:1", "expected ':' after 'start'"},
      {"start: 0.5 0.5", "start: 0.5 0.25 0.25", "6:1", "has 3 numbers, but needs 2"},
      {"start: 0.5 0.5", "start: 2", "6:8", "numbered from 0 to 1"},
      {"start: 0.5 0.5", "start: lft", "6:8", "did you mean 'left'?"},
      {"start: 0.5 0.5", "start exclude: 0 1", "6:1", "excludes every state"},
      {"start: 0.5 0.5", "start: left start: left", "6:13", "already given on line 6"},
      {"start: 0.5 0.5", "states: 2", "6:1", "already declared on line 3"},
      {"start: 0.5 0.5", "prio 1: left", "6:1", "unknown keyword 'prio 1'"},
      {"start: 0.5 0.5", "E: up", "6:4", "unknown state 'up'"},
      {"identity", "identiy", "7:9", "did you mean 'identity'?"},
      {"identity", "identity 1", "7:18", "unexpected '1'"},
      {"T: go : left : right 1.0", "", "4:15", "action 'go' from state 'left'"},
      {"right 1.0", "right 0.997", "8:22",
       "action 'go' from state 'left', last set here, sums to 0.997"},
      {"right 1.0", "right", "8:1", "too few numbers"},
      {"right 1.0", "right 1.0 0", "8:26", "too many numbers"},
      {"right 1.0", "right uniform", "8:22", "whole rows"},
      {"right 1.0", "right : dim 1.0", "8:24", "too many colons"},
      {"left : right", "left right", "8:14", "expected ':' before 'right'"},
      {"T: go : right", "T go : right", "9:1", "expected ':' after 'T'"},
      {"0 1\n", "-0.5 1.5\n", "13:1", "from 0 to 1, not -0.5"},
      {"go uniform", "go reset", "14:7", "T only"},
      {"* 2", "* inf", "16:22", "-inf forbids"},
      {"* 2", "* 1e101", "16:22", "limit"},
      {"* 2", "* \u22122", "16:22", "ASCII '-'"},
      {"* : * 2", "* 2", "16:1", "add ': *'"},
      {"go : left : * : * 2", "go 2", "16:1", "expected a state"},
      {"discount", "\xFF\xFE", "1:1", "UTF-16"},
      {"values", std::string("v\0", 2), "2:2", "binary"}};
  for (const Fault& fault : faults) EXPECT_EQ(shortfall(kClean, fault), "");
}

TEST(PomdpReader, ReportsSeveralErrorsButNoEchoesAndNotTooMany) {
  const std::string two =
      refusal(replaced(replaced(kClean, "right 1.0", "rigth 1.0"), "0 1\n", "0 0.9\n"));
  EXPECT_EQ(std::ranges::count(two, '^'), 2) << two;
  std::string text = kClean;
  for (int line = 0; line < 50; ++line) text += "R: fly : * 1\n";
  EXPECT_TRUE(refusal(text).ends_with("stopping after 10 errors"));
}

TEST(PomdpReader, ShowsOnlyPartOfALongLineAndNoControlCharacters) {
  const std::string message =
      refusal(replaced(kClean, "* 2", "*" + std::string(5000, ' ') + "\x1B[2J"));
  EXPECT_LT(message.size(), 300);
  EXPECT_FALSE(holds(message, "\x1B"));
}

TEST(PomdpReader, RefusesAFewBytesThatDeclareAVastModel) {
  std::string columns;
  for (int state = 0; state < 200; ++state) columns += fmt::format("T: * : * : {} 0.005\n", state);
  for (const std::string& text : std::vector<std::string>{
           "states: 2000000 actions: 1 observations: 1 T: * uniform",
           "states: 2 actions: 100000 observations: 1 T: * identity",
           "states: 1000 actions: 1000 observations: 1 T: * identity",
           "states: 2 actions: 1 observations: 4000000000 T: * identity",
           "states: 20000 actions: 1 observations: 1 T: * uniform",
           "states: 20000 actions: 1 observations: 1 T: * : * reset",
           "states: 10000 actions: 1 observations: 9000 T: * identity O: * uniform",
           "states: 200000 actions: 1 observations: 1 " + columns}) {
    EXPECT_TRUE(holds(refusal("discount: 0.5 " + text), "limit")) << text.substr(0, 80);
  }
}

std::string gzipped(const std::string& text) {
  const TempFolder folder;
  gzFile file = gzopen((folder / "packed").c_str(), "wb");
  gzfwrite(text.data(), 1, text.size(), file);
  gzclose(file);
  return read_text(folder / "packed");
}

TEST(PomdpReader, ReadsGzipAndRefusesWhatItCannotRead) {
  const TempFolder folder;
  const std::string packed = gzipped(kClean);
  EXPECT_TRUE(read_model(folder.write("a", packed)).model.data() == parsed(kClean));
  EXPECT_TRUE(
      read_model(folder.write("b", gzipped(kClean.substr(0, 99)) + gzipped(kClean.substr(99))))
          .model.data() == parsed(kClean));
  for (const std::size_t zeros : {1, 3, 512, 100'000}) {
    EXPECT_TRUE(read_model(folder.write("padded", packed + std::string(zeros, 0))).model.data() ==
                parsed(kClean));
  }
  EXPECT_THROW(read_model(folder.write("junk", packed + std::string(9, 0) + "x")), InputError);
  for (const std::size_t kept : {std::size_t{2}, packed.size() / 2, packed.size() - 1}) {
    EXPECT_THROW(read_model(folder.write("c", packed.substr(0, kept))), InputError) << kept;
  }
  EXPECT_THROW(read_model(folder / "missing"), InputError);
  EXPECT_THROW(read_model(folder.path()), InputError);
}

/// Writes random statements of every form, and applies each to a dense table in the obvious way.
template <std::size_t kRank>
class DenseTable {
 public:
  static constexpr Index kSize = 3;
  using At = std::array<Index, kRank>;

  DenseTable(char keyword, Random& random, std::string& text)
      : keyword_(keyword), random_(random), text_(text) {}

  double operator[](const At& at) const { return cells_[flat(at)]; }

  void add_random_statement() {
    At at;
    at.fill(kNone);
    const std::size_t named = kRank - random_.below(3);
    for (std::size_t axis = 0; axis < named; ++axis) {
      if (random_.below(3) > 0) at[axis] = random_.below(kSize);
    }
    std::vector<double> numbers(named == kRank ? 1 : (named + 1 == kRank ? kSize : kSize * kSize));
    for (double& number : numbers) number = random_.below(2) * random_.below(5) / 16.0;
    add(at, named, numbers);
  }

  /// Sets one entry of each row so that the row sums to one.
  void complete_rows() {
    for (Index row = 0; row < kSize * kSize; ++row) {
      const At at{row / kSize, row % kSize, random_.below(kSize)};
      const double total = cells_[row * kSize] + cells_[row * kSize + 1] + cells_[row * kSize + 2];
      add(at, kRank, {1 - total + (*this)[at]});
    }
  }

 private:
  static std::size_t flat(const At& at) {
    std::size_t index = 0;
    for (const Index each : at) index = index * kSize + each;
    return index;
  }

  void add(const At& at, std::size_t named, const std::vector<double>& numbers) {
    text_ += keyword_;
    for (std::size_t axis = 0; axis < named; ++axis) {
      text_ += at[axis] == kNone ? ": *" : fmt::format(": {}", at[axis]);
    }
    for (const double number : numbers) text_ += fmt::format(" {}", number);
    text_ += '\n';
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
      bool covered = true;
      for (std::size_t axis = kRank, rest = cell; axis-- > 0; rest /= kSize) {
        covered = covered && (at[axis] == kNone || at[axis] == rest % kSize);
      }
      if (covered) cells_[cell] = numbers[cell % numbers.size()];
    }
  }

  char keyword_;
  Random& random_;
  std::string& text_;
  std::array<double, kRank == 3 ? 27 : 81> cells_{};
};

TEST(PomdpReader, TheLastStatementWinsAsInADenseTable) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    std::string text = "discount: 0.5 states: 3 actions: 3 observations: 3\n";
    DenseTable<3> transitions('T', random, text);
    DenseTable<3> emissions('O', random, text);
    DenseTable<4> rewards('R', random, text);
    for (Index left = 1 + random.below(15); left > 0; --left) {
      transitions.add_random_statement();
      emissions.add_random_statement();
      rewards.add_random_statement();
    }
    transitions.complete_rows();
    emissions.complete_rows();
    const Model model(parsed(text));
    for (Index row = 0; row < 9; ++row) {
      const Index action = row / 3;
      const Index state = row % 3;
      double reward = 0;
      for (Index next = 0; next < 3; ++next) {
        const double chance = transitions[{action, state, next}];
        ASSERT_EQ(value_at(model.transitions(action, state), next), chance) << text;
        ASSERT_EQ(value_at(model.emissions(action, state), next),
                  (emissions[{action, state, next}]))
            << text;
        for (Index seen = 0; seen < 3; ++seen) {
          reward += chance * emissions[{action, next, seen}] * rewards[{action, state, next, seen}];
        }
      }
      ASSERT_EQ(model.reward(action, state), reward) << text;
    }
  }
}

}  // namespace
}  // namespace pinch::test
