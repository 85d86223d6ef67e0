#include "io/models/pomdp/reader.hpp"

#include <array>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include "io/models/pomdp/expand.hpp"
#include "io/models/pomdp/start.hpp"
#include "io/models/pomdp/step_lines.hpp"
#include "io/models/pomdp/table_statement.hpp"
#include "model/forbidden.hpp"

namespace pinch::pomdp {
namespace {

constexpr std::size_t kRowsPerByte = 4;
constexpr std::size_t kEntriesPerByte = 32;

/// Formats that are mistaken for this one, each with a word that gives it away.
struct ForeignFormat {
  std::string_view mark;
  std::string_view name;
  std::string_view advice = "a model must be in the .pomdp, POMDPX or DRN format";
};
constexpr std::array<ForeignFormat, 5> kForeignFormats{
    {{"endmodule", "the PRISM language",
      "export it with 'prism MODEL.prism -exportmodel MODEL.drn', and give Pinch that file and a "
      "`property`"},
     {"@nr_states", "the DRN format", "only // comments may stand before its '@type'"},
     {"pvariables", "RDDL"},
     {"(define", "PDDL"},
     {"\":", "JSON"}}};

/// Makes an MDP into a POMDP whose observation is the state reached.
void reveal_states(ModelData& data) {
  const Index states = data.states.size();
  data.observations = data.states;
  data.visible_values = states;
  data.emissions.reserve(data.transitions.rows(), data.transitions.rows());
  for (std::size_t row = 0; row < data.transitions.rows(); ++row) {
    const Entry seen{static_cast<Index>(row % states), 1};
    data.emissions.add_row({&seen, 1});
  }
}

/// The T, O and R statements that hold from some step on.
struct Section {
  Index step = 0;
  Table transitions;
  Table emissions;
  Table rewards;
};

class PomdpReader {
 public:
  explicit PomdpReader(Diagnostics& diagnostics)
      : diagnostics_(diagnostics),
        source_(diagnostics.source()),
        limits_(size_limits(source_.text().size(), kRowsPerByte, kEntriesPerByte)),
        preamble_(diagnostics, limits_),
        step_lines_(diagnostics) {}

  ParsedModel read(const ReadOptions& options) {
    for_each_statement(source_.text(), [&](const Statement& statement) { visit(statement); });
    if (last_head_.empty()) diagnostics_.fail(0, "the file is empty: it holds no model");
    const std::size_t body = source_.offset_of(first_use_.empty() ? last_head_ : first_use_);
    if (preamble_.discount_word.empty() && !options.discount && !diagnostics_.failed()) {
      diagnostics_.error(body,
                         "the discount is missing; add a line such as 'discount: 0.95' "
                         "before this, or give a `discount`");
    }
    preamble_.close(body);
    ParsedModel parsed{expand(options.discount.value_or(preamble_.discount.value_or(1)))};
    if (preamble_.discount) parsed.discount_offset = source_.offset_of(preamble_.discount_word);
    return parsed;
  }

 private:
  void visit(const Statement& statement) {
    const bool known =
        statement.keyword != Keyword::kUnknown && statement.keyword != Keyword::kMissing;
    if (last_head_.empty() && !known) refuse_foreign_format(statement.head);
    last_head_ = statement.head;
    switch (statement.keyword) {
      case Keyword::kTransition:
        return add_to(sections_.back().transitions, statement);
      case Keyword::kEmission:
        return add_to(sections_.back().emissions, statement);
      case Keyword::kReward:
        return add_to(sections_.back().rewards, statement);
      case Keyword::kStart:
      case Keyword::kStartInclude:
      case Keyword::kStartExclude:
        return keep_start(statement);
      case Keyword::kEnd:
        if (statement.words.empty()) diagnostics_.error(statement.head, "expected a state");
        end_states_.insert(end_states_.end(), statement.words.begin(), statement.words.end());
        return;
      case Keyword::kHorizon:
        return step_lines_.declare_horizon(statement);
      case Keyword::kTerminalValues:
        return step_lines_.declare_terminal_values(statement);
      case Keyword::kFromStep:
        return begin_section(statement);
      case Keyword::kUnknown:
        return refuse_keyword(statement.head);
      case Keyword::kMissing:
        return refuse_stray(statement.head);
      default:
        return preamble_.declare(statement);
    }
  }

  /// One message serves better than one for every line.
  void refuse_foreign_format(std::string_view first_word) {
    for (const auto& [mark, name, advice] : kForeignFormats) {
      if (source_.text().find(mark) == std::string_view::npos) continue;
      diagnostics_.fail(source_.offset_of(first_word),
                        fmt::format("the file seems to be written in {}; {}", name, advice));
    }
  }

  void add_to(Table& table, const Statement& statement) {
    if (first_use_.empty()) first_use_ = statement.head;
    preamble_.close(source_.offset_of(statement.head));
    if (statement.keyword == Keyword::kEmission && preamble_.fully_observed()) {
      diagnostics_.fail(source_.offset_of(statement.head),
                        "expected a line 'observations: ...' before the first T, O or R line");
    }
    add_statement(statement, preamble_, table, diagnostics_);
  }

  void begin_section(const Statement& statement) {
    const Index step = step_lines_.from_step(statement).value_or(0);
    if (step <= sections_.back().step) return;
    sections_.push_back(
        {step, Table::of_overrides(), Table::of_overrides(), Table::of_overrides()});
  }

  void keep_start(const Statement& statement) {
    if (first_use_.empty()) first_use_ = statement.head;
    if (!start_) {
      start_ = statement;
      return;
    }
    diagnostics_.error(statement.head,
                       fmt::format("the start is already given on line {}",
                                   source_.place(source_.offset_of(start_->head)).line));
  }

  /// Names the whole of a keyword of several words, such as `prio 1`.
  void refuse_keyword(std::string_view word) {
    const std::string_view before = source_.text().substr(0, source_.offset_of(word));
    const std::size_t line = before.find_last_of("\r\n") + 1;
    if (before.find(':', line) == std::string_view::npos) {
      const std::size_t first = source_.text().find_first_not_of(" \t", line);
      word = source_.text().substr(first, before.size() + word.size() - first);
    }
    std::vector<std::string_view> known = keyword_spellings();
    known.insert(known.end(), {"start include", "start exclude"});
    const std::string hint = did_you_mean(word, known);
    diagnostics_.error(word, fmt::format("unknown keyword {}{}", quote(word),
                                         hint.empty() ? "; is the file in another dialect of the "
                                                        ".pomdp format?"
                                                      : hint));
    // The statement may have been meant for either table.
    override_rows(sections_.back().transitions, kAll, kAll, Fill::kSpoilt);
    override_rows(sections_.back().emissions, kAll, kAll, Fill::kSpoilt);
  }

  void refuse_stray(std::string_view word) {
    if (keyword_of(word) != Keyword::kUnknown) {
      return diagnostics_.error(word, fmt::format("expected ':' after {}", quote(word)));
    }
    diagnostics_.error(word, fmt::format("expected a statement such as 'states: 2', not {}; a "
                                         "comment starts with '#'",
                                         quote(word)));
  }

  void end_episodes() {
    for (const std::string_view word : end_states_) {
      const Index state = preamble_.states.find(word);
      if (state == kNone) {
        diagnostics_.error(word, preamble_.states.unknown(word));
        continue;
      }
      override_rows(sections_[0].transitions, kAll, state, Fill::kIdentity);
      override_rows(sections_[0].rewards, kAll, state, Fill::kValue);
    }
  }

  ModelData expand(double discount) {
    ModelData shared{.states = preamble_.states.to_names(),
                     .actions = preamble_.actions.to_names(),
                     .observations = preamble_.observations.to_names(),
                     .discount = discount,
                     .objective = preamble_.objective};
    Renormalizer renormalizer;
    shared.start = read_start(start_, preamble_.states, renormalizer, diagnostics_);
    end_episodes();
    require_room_for_sections();
    Expander expander(preamble_, shared.start, limits_, renormalizer, diagnostics_);
    Section& current = sections_[0];
    const Index actions = preamble_.actions.size;
    for (Table* table : {&current.transitions, &current.emissions, &current.rewards}) {
      table->index(actions, preamble_.states.size);
    }
    ModelData data = shared;
    step_lines_.finish(data);
    add_tables(expander, data);
    for (Section& later : std::span(sections_).subspan(1)) {
      current.step = later.step;
      current.transitions.override_with(std::move(later.transitions), actions);
      current.emissions.override_with(std::move(later.emissions), actions);
      current.rewards.override_with(std::move(later.rewards), actions);
      ModelData changed = shared;
      add_tables(expander, changed);
      data.changes.push_back({later.step, std::make_shared<const Model>(std::move(changed))});
    }
    renormalizer.report(diagnostics_);
    return data;
  }

  /// Each change has its own lists of names, which the limit on probabilities does not see.
  void require_room_for_sections() {
    const std::size_t names =
        std::size_t{preamble_.states.size} + preamble_.actions.size + preamble_.observations.size;
    if ((sections_.size() - 1) * names <= limits_.entries) return;
    diagnostics_.fail(0,
                      fmt::format("the model is too large: {} changes of it pass the limit for a "
                                  "file of this size",
                                  sections_.size() - 1));
  }

  /// From the first section, into which the later ones are merged in turn.
  void add_tables(Expander& expander, ModelData& data) {
    Section& current = sections_[0];
    // The last use of a table frees it, which lowers the peak of memory.
    const bool last = current.step == sections_.back().step;
    expander.begin_step(current.step);
    const std::vector<bool> forbidden = expander.forbidden_outright(current.rewards);
    data.transitions = expander.distributions(current.transitions, Keyword::kTransition, forbidden);
    if (last) current.transitions = {};
    if (preamble_.fully_observed()) {
      reveal_states(data);
    } else {
      data.emissions = expander.distributions(
          current.emissions, Keyword::kEmission,
          spare_emissions(data.transitions, forbidden, preamble_.states.size));
    }
    diagnostics_.throw_errors();
    expander.add_rewards(last ? std::move(current.rewards) : Table(current.rewards), data);
    mark_forbidden_actions(data);
  }

  Diagnostics& diagnostics_;
  const Source& source_;
  SizeLimits limits_;
  Preamble preamble_;
  StepLines step_lines_;
  std::string_view first_use_;  ///< The head of the first statement after the preamble.
  std::string_view last_head_;
  std::optional<Statement> start_;
  std::vector<std::string_view> end_states_;
  std::vector<Section> sections_{1};
};

}  // namespace

ParsedModel read(Diagnostics& diagnostics, const ReadOptions& options) {
  return PomdpReader(diagnostics).read(options);
}

}  // namespace pinch::pomdp
