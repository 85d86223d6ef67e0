// Files as programs really write them, and files that are not models at all.
#include <gtest/gtest.h>

#include "io/models/reading.hpp"
#include "support/paths.hpp"

namespace pinch::test {
namespace {

std::string sample(const std::string& name) { return read_text(project_file("tests/" + name)); }

TEST(OrdinaryInput, AProbabilityRoundedBelowZeroIsZero) {
  const std::string matrix = sample("faults/rounded_below_zero.pomdp");
  EXPECT_TRUE(parsed(matrix) == parsed(replaced_everywhere(matrix, "-1.1e-16", "0")));
  const std::string cells =
      "discount: 0.5 states: 2 actions: 1 start: 1 P T: * uniform T: * : 0 : 0 1 T: * : 0 : 1 P";
  EXPECT_TRUE(parsed(replaced_everywhere(cells, "P", "-1.2e-7")) ==
              parsed(replaced_everywhere(cells, "P", "0")));
  EXPECT_TRUE(holds(refusal(replaced_everywhere(cells, "P", "-0.01")), "from 0 to 1"));

  const std::string tables = sample("fuzz/corpus/pomdpx/tables.pomdpx");
  EXPECT_TRUE(parsed(replaced(tables, "1 0 0 1", "1 -1.1e-16 -1.1e-16 1")) == parsed(tables));
}

TEST(OrdinaryInput, AStateMayBeCalledUniformInAnotherLetterCase) {
  const std::string text = "discount: 0.5 states: Skewed Uniform actions: 1 T: * identity start: ";
  EXPECT_EQ(parsed(text + "Uniform").start, (SparseVector{{1, 1}}));
  EXPECT_EQ(parsed(text + "uniform").start.size(), 2);
}

TEST(OrdinaryInput, AnotherFormatGetsOneMessageThatNamesIt) {
  const std::string prism = sample("faults/prism_language.pomdp");
  for (const auto& [text, name] : std::vector<std::pair<std::string, std::string>>{
           {prism, "PRISM"},
           {"// Author: A. Person\n" + prism, "PRISM"},
           {"Exported\n@type: POMDP\n@parameters\n\n@nr_states\n2\n@model\nstate 0 {0} init\n",
            "DRN"},
           {"{\n\"states\": 2,\n\"actions\": 2\n}", "JSON"}}) {
    const std::string message = refusal(text);
    EXPECT_TRUE(holds(message, name)) << message;
    EXPECT_EQ(message.find("error:"), message.rfind("error:")) << message;
  }
}

TEST(OrdinaryInput, PomdpxThatIsCutAnywhereIsSaidToBeCutShort) {
  EXPECT_TRUE(holds(refusal(sample("faults/cut_short.pomdpx")), "cut short"));
  const std::string whole = sample("fuzz/corpus/pomdpx/tables.pomdpx");
  for (std::size_t size = whole.find("<pomdpx") + 7; size < whole.rfind('>'); size += 7) {
    EXPECT_TRUE(holds(refusal(whole.substr(0, size)), "cut short")) << size;
  }
}

}  // namespace
}  // namespace pinch::test
