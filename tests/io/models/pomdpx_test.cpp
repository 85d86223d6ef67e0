#include <array>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "io/models/reading.hpp"
#include "pinch/random.hpp"
#include "support/paths.hpp"

namespace pinch::test {
namespace {

std::string sample(const std::string& name) {
  return read_text(project_file("tests/fuzz/corpus/pomdpx/" + name + ".pomdpx"));
}

std::vector<double> dense(SparseView row) { return to_dense(row, 4); }

TEST(PomdpxReader, MultipliesFactorsOutWithTheVisiblePartFirst) {
  const Model model(parsed(sample("tables")));
  EXPECT_EQ(model.data().visible_values, 2);
  EXPECT_EQ(model.data().states, Names({"s0_open", "s0_shut", "s1_open", "s1_shut"}));
  EXPECT_EQ(model.data().observations, Names({"s0_no", "s0_yes", "s1_no", "s1_yes"}));
  EXPECT_EQ(dense(model.start()), (std::vector{0.5, 0.5, 0.0, 0.0}));
  EXPECT_EQ(dense(model.transitions(1, 0)), (std::vector{0.25, 0.0, 0.375, 0.375}));
  EXPECT_EQ(dense(model.emissions(0, 3)), (std::vector{0.0, 0.0, 0.25, 0.75}));
  // Rewards add up, and those on the next state or the observation are averaged.
  EXPECT_EQ(model.data().rewards, (std::vector<double>{-1, -3, -2, -3, 6, 0, 0, 0}));
}

TEST(PomdpxReader, DiagramsGiveTheSameModelAsTables) {
  EXPECT_TRUE(parsed(sample("diagrams")) == parsed(sample("tables")));
}

TEST(PomdpxReader, AnMdpNeedsNoObservationsOrStart) {
  const Model model(parsed(sample("fully-observed")));
  EXPECT_EQ(model.hidden_values(), 1);
  EXPECT_EQ(model.observations(), 3);
  EXPECT_EQ(model.roots().size(), 3);
}

TEST(PomdpxReader, OtherSpellingsGiveTheSameModel) {
  const std::vector<std::pair<std::string, std::string>> edits{
      {"<?xml", "\xEF\xBB\xBF\n <?xml"},
      {"\n", "\r\n"},
      {"\"", "'"},
      {"=\"", " = \""},
      {"<pomdpx ", "<pomdpx xmlns:='x' "},
      {"ValueTable", "ProbTable"},
      {"\"true\"", "\"True\""},
      {"0.25 0.75", "0.25 <!-- and --> 0.75"},
      {"<Var>", "<Var>\n "},
      {"gain", "net gain"},
      {">8<", "><![CDATA[8]]><"},
      {"<Parent>null</Parent>", "<Parent/>"},
      {"<RewardVar vname=\"noise", "<ObsVar vname=\"unused\"/><RewardVar vname=\"noise"}};
  const std::string clean = sample("tables");
  for (const auto& [from, to] : edits) {
    ASSERT_TRUE(holds(clean, from)) << from;
    const std::string text = replaced_everywhere(clean, from, to);
    ASSERT_EQ(refusal(text), "accepted") << to;
    EXPECT_TRUE(parsed(text) == parsed(clean)) << to;
  }
}

TEST(PomdpxReader, NamesAreUtf8AndJoinedUnambiguously) {
  const auto name = [](const std::string& shut) {
    return parsed(replaced_everywhere(sample("tables"), "shut", shut)).states[1];
  };
  EXPECT_EQ(name("ferm\xE9"), "s0_fermé");
  EXPECT_EQ(name("fermé"), "s0_fermé");
  EXPECT_EQ(name("a&amp;b"), "s0_a&b");
  EXPECT_EQ(name("not_open"), "s0-not_open");
}

TEST(PomdpxReader, RowsThatCannotOccurMayBeMissing) {
  const std::string text =
      replaced(sample("tables"), "<Parent>null</Parent><Parameter>\n<Entry><Instance>-</Instance>",
               "<Parent>room_0</Parent><Parameter>\n<Entry><Instance>s0 -</Instance>");
  EXPECT_TRUE(parsed(text) == parsed(sample("tables")));
}

TEST(PomdpxReader, RefusesWithLineAndVariable) {
  const std::vector<Fault> faults{
      {"</Discount>", "</Discount", "5", "broken XML"},
      {"0.9", "1.9", "4", "from 0 to 1"},
      {"<Discount>0.9</Discount>", "", "2", "discount is missing"},
      {"open shut", "open open", "6", "'lock_0' has the value 'open' twice"},
      {"<ValueEnum>open shut</ValueEnum>", "", "13", "'lock_0' has no values"},
      {"fullyObs", "fullyobs", "7", "did you mean 'fullyObs'?"},
      {"\"true\"", "\"yes\"", "7", "'true' or 'false'"},
      {">2<", ">4294967298<", "7", "limit"},
      {">2<", ">2000000<", "5", "too large"},
      {"<ValueEnum>listen push</ValueEnum>", "<NumValues>99999</NumValues>", "5",
       "too many actions"},
      {"vname=\"act\"", "vname=\"click\"", "9", "declared twice"},
      {"<Var>lock_0", "<Var>lock_1", "13", "must name a vnamePrev"},
      {"<Instance>s0<", "<Instance>0<", "17", "its values are s0 to s1"},
      {"room_1 lock_0", "room_1 lok_0", "21", "did you mean 'lock_0'?"},
      {"room_1 lock_0", "room_1 click", "21", "'click' cannot be a parent"},
      {"act room_0 lock_0", "act room_0 lock_1", "25", "circle"},
      {"* - -", "- - -", "22", "'identity' needs"},
      {"s1 open *", "s1 opn *", "23", "'lock_1': 'opn' is not a value of 'lock_0'"},
      {"s1 open *", "open *", "23", "has 2 values, but needs 3"},
      {"1 0 0 1", "1 0 0", "26", "'room_1': wrong length: it has 3 numbers, but needs 4"},
      {"0.25 0.75<", "0,25 0,75<", "27", "decimal comma"},
      {"0.25 0.75<", "-0.25 1.25<", "27", "from 0 to 1"},
      {"0.25 0.75<", "0.25 0.7<", "27",
       "act = 'push', room_0 = 's0', lock_0 = 'open', last set here, sums to 0.95"},
      {"* * no", "push open no", "31",
       "'click' has no probabilities given act = 'push', lock_1 = 'shut'"},
      {"<ObsVar", "<ObsVar vname='hum'><NumValues>2</NumValues></ObsVar><ObsVar", "8",
       "'hum' has no table"},
      {"<Entry><Instance>s0 s1</Instance><ValueTable>8</ValueTable></Entry>", "<Entyr/>", "38",
       "did you mean 'Entry'?"},
      {">8<", ">Inf<", "38", "-inf forbids"}};
  for (const Fault& fault : faults) EXPECT_EQ(shortfall(sample("tables"), fault), "");
  EXPECT_TRUE(holds(refusal("<Policy/>"), "root <pomdpx>"));
}

TEST(PomdpxReader, RefusesFaultyDiagrams) {
  const std::vector<Fault> faults{
      {"<Edge val=\"s0\"><SubDAG type=\"persistent\" var=\"lock_1\"/></Edge>", "", "20",
       "no edge for 's0'"},
      {"val=\"shut\"", "val=\"open\"", "22", "two edges"},
      {"<Node var=\"room_1\">", "<Node var=\"act\">", "20", "'act' is not among the parents"},
      {"idref=\"stay\"", "idref=\"go\"", "25", "no template"},
      {"<SubDAG type=\"persistent\" var=\"room_1\"/>", "<SubDAG type=\"template\" idref=\"stay\"/>",
       "31", "uses itself"},
      {"deterministic", "certain", "28", "the type must be"}};
  for (const Fault& fault : faults) EXPECT_EQ(shortfall(sample("diagrams"), fault), "");
}

TEST(PomdpxReader, RefusesAVastProductOfProbabilities) {
  const std::string text =
      replaced(replaced(replaced(sample("fully-observed"), ">3<", ">100000<"), "1 0 0", ""),
               "0 .5 .5", "uniform");
  EXPECT_TRUE(holds(refusal(text), "too large")) << refusal(text);
}

/// A random entry for three variables of three values each, which is also applied to `cells`.
std::string random_entry(Random& random, std::array<double, 27>& cells) {
  constexpr Index kEvery = 3;
  constexpr Index kEach = 4;
  const std::array pattern{random.below(5), random.below(5), random.below(5)};
  std::string entry = "<Entry><Instance>";
  std::size_t count = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    entry += std::array{"u ", "v ", "w ", "* ", "- "}[pattern[axis]];
    if (pattern[axis] == kEach) count *= 3;
  }
  entry += "</Instance><ProbTable>";
  std::vector<double> numbers(count);
  for (double& number : numbers) {
    number = random.below(2) * random.below(5) / 16.0;
    entry += fmt::format("{} ", number);
  }
  for (Index cell = 0; cell < cells.size(); ++cell) {
    const std::array at{cell / 9, cell / 3 % 3, cell % 3};
    bool covered = true;
    std::size_t step = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      covered = covered && (pattern[axis] >= kEvery || pattern[axis] == at[axis]);
      if (pattern[axis] == kEach) step = step * 3 + at[axis];
    }
    if (covered) cells[cell] = numbers[step];
  }
  return entry + "</ProbTable></Entry>\n";
}

TEST(PomdpxReader, TheLastEntryWinsAsInADenseTable) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    std::array<double, 27> cells{};
    std::string entries;
    for (Index left = random.below(10); left > 0; --left) entries += random_entry(random, cells);
    for (Index row = 0; row < 9; ++row) {
      const Index column = random.below(3);
      cells[3 * row + column] += 1 - cells[3 * row] - cells[3 * row + 1] - cells[3 * row + 2];
      entries +=
          fmt::format("<Entry><Instance>{} {} {}</Instance><ProbTable>{}</ProbTable></Entry>",
                      "uvw"[row / 3], "uvw"[row % 3], "uvw"[column], cells[3 * row + column]);
    }
    const ModelData data = parsed(fmt::format(
        "<pomdpx><Discount>0</Discount><Variable><ActionVar vname='a'>{0}</ActionVar>"
        "<StateVar vnamePrev='x' vnameCurr='y' fullyObs='true'>{0}</StateVar></Variable>"
        "<StateTransitionFunction><CondProb><Var>y</Var><Parent>a x</Parent>"
        "<Parameter>{1}</Parameter></CondProb></StateTransitionFunction></pomdpx>",
        "<ValueEnum>u v w</ValueEnum>", entries));
    for (Index cell = 0; cell < cells.size(); ++cell) {
      ASSERT_EQ(value_at(data.transitions.row(cell / 3), cell % 3), cells[cell]) << entries;
    }
  }
}

}  // namespace
}  // namespace pinch::test
