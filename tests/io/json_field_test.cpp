#include "io/text/json_field.hpp"

#include <string>

#include <gmock/gmock.h>

#include "io/text/printing.hpp"
#include "io/text/words.hpp"
#include "pinch/random.hpp"

namespace pinch::test {
namespace {

/// Reads every value of a document whose lists are all under "a".
std::string refusal(const std::string& text) {
  const Source source(text, "f");
  try {
    const JsonDocument document(source);
    document.root()["a"].items();
  } catch (const LocatedError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(JsonField, ReadsBackEveryNumberThatIsWritten) {
  std::vector<double> numbers{123456789012345680000.0, 5e-324, 1.7976931348623157e308};
  Random random(1);
  for (int exponent = -300; exponent < 300; ++exponent) {
    numbers.push_back((random.uniform() - 0.5) * std::pow(10, exponent));
  }
  std::string text;
  for (const double number : numbers) append_shortest(text += text.empty() ? '[' : ',', number);
  const Source source(text + ']', "f");
  EXPECT_EQ(JsonDocument(source).root().numbers(), numbers);
}

TEST(JsonField, PointsAtWhatIsBroken) {
  for (const auto& [text, place] : {std::pair{"{\"a\":[],\n\"b\" 1}", "f:2:"},
                                    {"{\"a\":[],\n\"b\":nul}", "f:2:5"},
                                    {"{\"a\":[],\n\"b\":\"x}\n", "f:2:"},
                                    {"{\"a\":[],\n\"b\":\"\xff\"}", "f:2:"},
                                    {"{\"a\":[1,\n2 3]}", "f:2:3"},
                                    {"{\"a\":[1,\n2x]}", "f:2:1"},
                                    {"{\"a\":[]}\n{}", "f:2:1"},
                                    {"{\"a\":\n[1", "f:2:"},
                                    {"{\"a\":\n7}", "f:2:1"},
                                    {"", "f:1:1"}}) {
    EXPECT_THAT(refusal(text), testing::StartsWith(place)) << text;
  }
  EXPECT_THAT(refusal("{\"a\":" + std::string(5000, '[') + "{}" + std::string(5000, ']') + "}"),
              "accepted");
  std::string deep;
  for (int level = 0; level < 5000; ++level) deep += "{\"a\":";
  EXPECT_THAT(refusal(deep + "1" + std::string(5000, '}')), testing::HasSubstr("too deeply"));
}

TEST(JsonField, SurvivesAnyDamage) {
  const std::string whole = R"({"b":{"c":[{"d":null},{"e":"\n"}]},"a":[[1,2],-3.5e1,{"f":true}]})";
  ASSERT_EQ(refusal(whole), "accepted");
  Random random(2);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = whole;
    for (int cut = 0; cut <= trial % 3; ++cut) {
      text[random.below(text.size())] = "{}[],:\"\\ 1"[random.below(10)];
    }
    EXPECT_THAT(refusal(text), testing::AnyOf("accepted", testing::StartsWith("f:1:"))) << text;
  }
}

TEST(Words, TooSmallANumberIsZeroAndTooLargeIsNone) {
  EXPECT_EQ(to_number("1e-400"), 0.0);
  EXPECT_EQ(to_number("1e400"), std::nullopt);
}

}  // namespace
}  // namespace pinch::test
