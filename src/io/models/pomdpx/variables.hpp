// The variables of a POMDPX model, and how their values combine into flat indices.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/models/pomdpx/document.hpp"
#include "io/text/words.hpp"

namespace pinch::pomdpx {

/// Each state variable is two variables: one before a step and one after it.
enum class Role { kPrevious, kCurrent, kAction, kObservation, kReward };

struct Variable {
  std::string_view name;
  Role role;
  Index size = 0;  ///< Zero if it declares no values.
  NameIndex values;
  char prefix = 's';  ///< Names the values of a `NumValues`.
  bool visible = false;
  Index stride = 0;  ///< Of its value in the flat index of its role, if that fits.

  /// Gives `kNone` for a word that is no value.
  Index find(std::string_view word) const;
  std::string unknown(std::string_view word) const;
  std::string value_name(Index value) const;
};

/// Variables by number, the slowest first.
using VariableGroup = std::vector<Index>;

class Variables {
 public:
  Variables(const Document& document, Element section);

  /// Throws if the flat model would be past the limits.
  void check_flat_size() const;

  const Variable& operator[](Index number) const { return all_[number]; }
  Index count() const { return static_cast<Index>(all_.size()); }

  /// Throws unless the word names a variable that can be used.
  Index find(std::string_view word) const;
  /// The same state variable before the step.
  static Index previous(Index current) { return current - 1; }

  /// Visible state variables come before hidden ones; otherwise the order is as declared.
  VariableGroup group(Role role) const;
  VariableGroup visible() const;
  /// Those, and then the observation variables.
  VariableGroup seen() const;
  double combinations(const VariableGroup& group) const;
  /// A mark that is in none of the values' names.
  std::optional<char> separator(const VariableGroup& group) const;
  /// Joins the values' names, where that is unambiguous and of a reasonable size.
  Names names(const VariableGroup& group) const;

 private:
  void declare(Element element, const char* attribute, Role role);
  void read_values(Element element, Variable& variable) const;
  bool read_visible(Element element) const;
  void check_actions() const;

  const Document* document_;
  Element section_;
  std::vector<Variable> all_;
  NameIndex numbers_;
};

}  // namespace pinch::pomdpx
