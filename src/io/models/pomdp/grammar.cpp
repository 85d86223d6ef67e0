#include "io/models/pomdp/grammar.hpp"

#include <array>
#include <utility>

#include <boost/spirit/home/x3.hpp>

#include "io/models/values.hpp"
#include "io/text/words.hpp"

namespace pinch::pomdp {
namespace {

namespace x3 = boost::spirit::x3;

struct Spelling {
  std::string_view usual;
  std::string_view lower_case;
  Keyword keyword;
};

constexpr std::array<Spelling, 13> kSpellings{{
    {"T", "t", Keyword::kTransition},
    {"O", "o", Keyword::kEmission},
    {"R", "r", Keyword::kReward},
    {"E", "e", Keyword::kEnd},
    {"discount", "discount", Keyword::kDiscount},
    {"values", "values", Keyword::kValues},
    {"states", "states", Keyword::kStates},
    {"actions", "actions", Keyword::kActions},
    {"observations", "observations", Keyword::kObservations},
    {"start", "start", Keyword::kStart},
    {"horizon", "horizon", Keyword::kHorizon},
    {"from-step", "from-step", Keyword::kFromStep},
    {"terminal-values", "terminal-values", Keyword::kTerminalValues},
}};

/// One byte of a class. X3's own classes follow the locale and reject bytes beyond ASCII.
template <typename Test>
struct Byte : x3::char_parser<Byte<Test>> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  template <typename Context>
  bool test(char byte, const Context& /*context*/) const {
    return Test{}(byte);
  }
};

template <typename Test>
constexpr Byte<Test> byte_if(Test /*test*/) {
  return {};
}

/// A finite number. X3's `double_` does not round correctly.
struct Real : x3::parser<Real> {
  using attribute_type = double;
  static constexpr bool has_attribute = true;

  template <typename Context, typename Attribute>
  bool parse(const char*& first, const char* last, const Context& context,
             x3::unused_type /*rule_context*/, Attribute& attribute) const {
    x3::skip_over(first, last, context);
    double value = 0;
    const char* begin = std::exchange(first, scan_number(first, last, value));
    x3::traits::move_to(value, attribute);
    return first != begin;
  }
};

/// What the semantic actions fill in.
struct State {
  const char* text;
  Statement statement;
  double value = 0;
};

/// Calls `action(state, matched text)`; the match fails if that returns false.
template <typename Parser, typename Action>
constexpr auto on(const Parser& parser, Action action) {
  return x3::raw[parser][([action](auto& context) {
    const auto& range = x3::_attr(context);
    const std::string_view match(range.begin(), static_cast<std::size_t>(range.size()));
    State& state = x3::get<State>(context);
    if constexpr (std::is_void_v<decltype(action(state, match))>) {
      action(state, match);
    } else {
      x3::_pass(context) = action(state, match);
    }
  })];
}

// Tokens. Text pasted from web pages and word processors brings no-break spaces.
constexpr auto kNoBreakSpace = x3::lit('\xC2') >> '\xA0';
constexpr auto kRestOfLine = *byte_if([](char byte) { return byte != '\n' && byte != '\r'; });
constexpr auto kSkipped =
    +byte_if([](char byte) { return is_space(byte); }) | ('#' >> kRestOfLine) | kNoBreakSpace;
constexpr auto kLetter = !kNoBreakSpace >> byte_if([](char byte) {
  return !is_space(byte) && byte != ':' && byte != '#' && byte != '*';
});
constexpr auto kWord = x3::lexeme[+kLetter | '*'];

constexpr auto kSetValue = [](auto& context) {
  x3::get<State>(context).value = x3::_attr(context);
};
constexpr auto kNegate = [](auto& context) { x3::get<State>(context).value *= -1; };
constexpr auto kAttachedNumber = x3::lexeme[Real{}[kSetValue] >> !kLetter];
constexpr auto kNumber = kAttachedNumber | ('-' >> !x3::lit('-') >> kAttachedNumber)[kNegate] |
                         ('+' >> !x3::lit('+') >> kAttachedNumber);

// Heads.
constexpr auto kStart =
    on(kWord, [](State&, std::string_view word) { return is_keyword(word, "start"); });
constexpr auto kSubset = on(kWord, [](State&, std::string_view word) {
  return is_keyword(word, "include") || is_keyword(word, "exclude");
});
constexpr auto kSubsetHead = on(kStart >> kSubset, [](State& state, std::string_view head) {
  constexpr std::string_view kInclude = "include";
  const bool include = is_keyword(head.substr(head.size() - kInclude.size()), kInclude);
  state.statement.keyword = include ? Keyword::kStartInclude : Keyword::kStartExclude;
  state.statement.head = head;
});
constexpr auto kHead = on(kWord, [](State& state, std::string_view head) {
  state.statement.keyword = keyword_of(head);
  state.statement.head = head;
});

template <typename Test>
constexpr auto if_keyword(Test test) {
  return x3::eps[([test](auto& context) {
    x3::_pass(context) = test(x3::get<State>(context).statement.keyword);
  })];
}

// Bodies, which run up to the next head.
constexpr auto kPlainWord = !(kWord >> ':') >> !(kStart >> kSubset >> ':') >> kWord;
constexpr auto kListedWord = on(
    kPlainWord, [](State& state, std::string_view word) { state.statement.words.push_back(word); });
constexpr auto kInfiniteReward = on(kPlainWord, [](State& state, std::string_view word) {
  state.value = to_infinity(word).value_or(0);
  return state.value != 0 && state.statement.keyword == Keyword::kReward;
});
constexpr auto kListedNumber =
    on(kNumber | kInfiniteReward, [](State& state, std::string_view number) {
      const std::uint32_t position = state.statement.numbers++;
      const auto offset = static_cast<std::uint32_t>(number.data() - state.text);
      if (state.value != 0) state.statement.nonzeros.push_back({position, offset, state.value});
    });
constexpr auto kField =
    on(kWord, [](State& state, std::string_view word) { state.statement.fields.push_back(word); });
constexpr auto kTableBody =
    on(*(kListedNumber | kListedWord),
       [](State& state, std::string_view body) { state.statement.body = body; });
constexpr auto kSkippedBody = x3::no_skip[kRestOfLine] >> *kPlainWord;

// Statements.
constexpr auto kTable = if_keyword([](Keyword keyword) { return keyword <= Keyword::kReward; }) >>
                        -(kField % ':' >> -x3::lit(':')) >> kTableBody;
constexpr auto kForeign =
    if_keyword([](Keyword keyword) { return keyword == Keyword::kUnknown; }) >> kSkippedBody;
constexpr auto kStray = on(kWord | ':', [](State& state, std::string_view word) {
  state.statement.keyword = Keyword::kMissing;
  state.statement.head = word;
});
constexpr auto kStatement = (kHead >> ':' >> (kTable | kForeign | *kListedWord)) |
                            (kSubsetHead >> ':' >> *kListedWord) | (kStray >> kSkippedBody);

template <typename Parser>
bool parse_next(const char*& next, const char* end, State& state, const Parser& parser) {
  return x3::phrase_parse(next, end, x3::with<State>(state)[parser], kSkipped);
}

}  // namespace

Keyword keyword_of(std::string_view word) {
  for (const Spelling& spelling : kSpellings) {
    if (word.size() == spelling.usual.size() && is_keyword(word, spelling.lower_case)) {
      return spelling.keyword;
    }
  }
  return Keyword::kUnknown;
}

std::vector<std::string_view> keyword_spellings() {
  std::vector<std::string_view> words;
  words.reserve(kSpellings.size());
  for (const Spelling& spelling : kSpellings) words.push_back(spelling.usual);
  return words;
}

void for_each_statement(std::string_view text, const std::function<void(const Statement&)>& visit) {
  State state{text.data()};
  Statement& statement = state.statement;
  const char* next = text.data();
  while (parse_next(next, text.data() + text.size(), state, kStatement)) {
    visit(statement);
    statement.fields.clear();
    statement.words.clear();
    statement.nonzeros.clear();
    statement.numbers = 0;
  }
}

std::string_view item_at(const Statement& statement, std::size_t position) {
  State state{};
  const auto item = on(kNumber | kWord, [](State& own, auto match) { own.statement.head = match; });
  const char* next = statement.body.data();
  const char* end = next + statement.body.size();
  for (std::size_t read = 0; read <= position; ++read) parse_next(next, end, state, item);
  return state.statement.head;
}

}  // namespace pinch::pomdp
