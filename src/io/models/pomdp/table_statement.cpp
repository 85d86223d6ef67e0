#include "io/models/pomdp/table_statement.hpp"

#include <array>
#include <limits>

#include <fmt/format.h>

#include "io/models/values.hpp"

namespace pinch::pomdp {
namespace {

/// A statement names the first few axes of its table, and its numbers run over the others.
class TableStatement {
 public:
  TableStatement(const Statement& statement, const Preamble& preamble, Table& table,
                 Diagnostics& diagnostics)
      : statement_(statement),
        table_(table),
        diagnostics_(diagnostics),
        axes_{&preamble.actions, &preamble.states,
              statement.keyword == Keyword::kEmission ? &preamble.observations : &preamble.states,
              &preamble.observations},
        rank_(is_reward() && !preamble.fully_observed() ? 4 : 3),
        named_(statement.fields.size()) {}

  void add() {
    if (!(split_fields() && resolve_fields() && add_body())) {
      override_rows(table_, at_[0], at_[1], Fill::kSpoilt);
    }
  }

 private:
  bool is_reward() const { return statement_.keyword == Keyword::kReward; }
  bool has_body() const { return statement_.numbers > 0 || !statement_.words.empty(); }

  /// Decides which fields name axes, since some writers put a colon before the value as well.
  bool split_fields() {
    const auto& fields = statement_.fields;
    if (fields.empty()) return refuse(statement_.head, "expected an action or '*' after the colon");
    if (named_ > 1 && !has_body() && (named_ > rank_ || is_fill_word(fields.back()))) {
      value_field_ = fields[--named_];
    }
    if (is_reward() && rank_ == 3 && named_ == 4 && fields[3] == "*") --named_;
    if (named_ <= rank_) return true;
    if (is_reward() && rank_ == 3) {
      return refuse(fields[3], "the model declares no observations, so expected '*' or a value");
    }
    return refuse(fields[rank_], fmt::format("too many colons; the longest form is '{}'", form()));
  }

  bool is_fill_word(std::string_view word) const {
    return !is_reward() && axes_[named_ - 1]->find(word) == kNone &&
           (is_keyword(word, "uniform") || is_keyword(word, "identity") ||
            is_keyword(word, "reset"));
  }

  std::string_view form() const {
    if (statement_.keyword == Keyword::kTransition) {
      return "T: action : state : next-state probability";
    }
    return is_reward() ? "R: action : state : next-state : observation value"
                       : "O: action : next-state : observation probability";
  }

  bool resolve_fields() {
    bool known = true;
    for (std::size_t axis = 0; axis < named_; ++axis) {
      const std::string_view word = statement_.fields[axis];
      if (word == "*") continue;
      at_[axis] = axes_[axis]->find(word);
      if (at_[axis] == kNone) known = refuse(word, axes_[axis]->unknown(word));
    }
    return known;
  }

  bool add_body() {
    const auto& words = statement_.words;
    if (!value_field_.empty()) {
      std::optional<double> value = to_number(value_field_);
      if (!value && is_reward()) value = to_infinity(value_field_);
      return value ? add_value(value_field_, *value) : add_fill(value_field_);
    }
    if (words.empty()) {
      const bool takes_one = named_ == rank_ || (is_reward() && named_ == 2);
      if (statement_.numbers != 1 || !takes_one) return add_numbers();
      const auto& nonzeros = statement_.nonzeros;
      return add_value(statement_.body, nonzeros.empty() ? 0 : nonzeros[0].value);
    }
    if (words[0].data() != statement_.body.data()) return refuse_word(words[0]);
    if (!add_fill(words[0])) return false;
    if (words.size() == 1 && statement_.numbers == 0) return true;
    const std::string_view extra = item_at(statement_, 1);
    return refuse(extra, fmt::format("unexpected {} after {}", quote(extra), quote(words[0])));
  }

  bool refuse_word(std::string_view word) {
    if (keyword_of(word) != Keyword::kUnknown) {
      return refuse(word, fmt::format("expected ':' after {}", quote(word)));
    }
    if (named_ < rank_ && word.data() == statement_.body.data() &&
        (word == "*" || axes_[named_]->find(word) != kNone)) {
      return refuse(word, fmt::format("expected ':' before {}", quote(word)));
    }
    return refuse(word,
                  why_not_a_number(word) +
                      (is_reward() ? "" : did_you_mean(word, {"uniform", "identity", "reset"})));
  }

  bool add_fill(std::string_view word) {
    const bool identity = is_keyword(word, "identity");
    const bool reset = is_keyword(word, "reset");
    if (!identity && !reset && !is_keyword(word, "uniform")) return refuse_word(word);
    if (is_reward() || named_ == rank_) {
      return refuse(
          word, fmt::format("expected a number; {} stands for whole rows of T or O", quote(word)));
    }
    if (reset && statement_.keyword != Keyword::kTransition) {
      return refuse(word, "'reset' returns to the start, so it belongs in T only");
    }
    if (identity && axes_[2]->size != axes_[1]->size) {
      return refuse(word, "'identity' needs as many observations as states");
    }
    const Fill fill = identity ? Fill::kIdentity : reset ? Fill::kReset : Fill::kValue;
    add_cell(at_, offset(word), 1.0 / axes_[2]->size, fill);
    return true;
  }

  bool add_value(std::string_view word, double value) {
    if (!check_value(offset(word), value)) return false;
    add_cell(at_, offset(word), value);
    return true;
  }

  bool add_numbers() {
    const std::size_t count = statement_.numbers;
    if (named_ + 2 < rank_) {
      return refuse(statement_.head,
                    fmt::format("expected a state after the action, as in '{}'", form()));
    }
    const std::size_t columns = named_ < rank_ ? axes_[rank_ - 1]->size : 1;
    const std::size_t rows = named_ + 2 == rank_ ? axes_[named_]->size : 1;
    if (count != rows * columns) return refuse_count(count, rows, columns);
    add_cell(at_, offset(statement_.head), 0);
    for (const Number& number : statement_.nonzeros) {
      if (!check_value(number.offset, number.value)) return false;
      std::array<Index, 4> at = at_;
      at[rank_ - 1] = static_cast<Index>(number.position % columns);
      if (named_ + 2 == rank_) at[named_] = static_cast<Index>(number.position / columns);
      add_cell(at, number.offset, number.value);
    }
    return true;
  }

  bool refuse_count(std::size_t count, std::size_t rows, std::size_t columns) {
    std::string shape;
    if (named_ + 2 == rank_) {
      shape = fmt::format(" ({} by {})", counted(rows, axes_[named_]->noun),
                          counted(columns, axes_[rank_ - 1]->noun));
    } else if (named_ < rank_) {
      shape = fmt::format(" (one for each {}){}", axes_[named_]->noun,
                          count == 1 ? "; to give them all one value, add ': *'" : "");
    }
    const bool excess = count > rows * columns;
    return refuse(excess ? item_at(statement_, rows * columns) : statement_.head,
                  fmt::format("too {} numbers: {} has {}, but needs {}{}", excess ? "many" : "few",
                              written_head(), count, rows * columns, shape));
  }

  std::string written_head() const {
    std::string head(statement_.head);
    for (std::size_t axis = 0; axis < named_; ++axis) {
      (head += axis == 0 ? ": " : " : ") += statement_.fields[axis];
    }
    return quote(head);
  }

  bool check_value(std::uint32_t where, double value) {
    if (std::isinf(value)) return true;  // Its sign is judged once `values:` is known.
    const std::string fault = is_reward() ? reward_fault(value) : probability_fault(value);
    if (!fault.empty()) diagnostics_.error(where, fault);
    return fault.empty();
  }

  void add_cell(const std::array<Index, 4>& at, std::uint32_t where, double value,
                Fill fill = Fill::kValue) {
    table_.add(at[0], at[1],
               {at[2], at[3], where, fill, is_reward() ? value : as_probability(value)});
  }

  std::uint32_t offset(std::string_view word) const {
    return static_cast<std::uint32_t>(diagnostics_.source().offset_of(word));
  }

  bool refuse(std::string_view word, std::string_view message) {
    diagnostics_.error(word, message);
    return false;
  }

  const Statement& statement_;
  Table& table_;
  Diagnostics& diagnostics_;
  std::array<const Items*, 4> axes_;
  std::size_t rank_;
  std::size_t named_;
  std::string_view value_field_;
  std::array<Index, 4> at_{kAll, kAll, kAll, kAll};
};

}  // namespace

void add_statement(const Statement& statement, const Preamble& preamble, Table& table,
                   Diagnostics& diagnostics) {
  TableStatement(statement, preamble, table, diagnostics).add();
}

void override_rows(Table& table, Index action, Index state, Fill fill) {
  table.add(action, state, {.offset = std::numeric_limits<std::uint32_t>::max(), .fill = fill});
}

}  // namespace pinch::pomdp
