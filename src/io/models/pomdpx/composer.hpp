// Prints the elements of a POMDPX file. Names must already be escaped for XML.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "io/text/text_sink.hpp"
#include "pinch/names.hpp"

namespace pinch::pomdpx {

/// Call in the order of the file: the variables, then each section with its tables and entries.
class Composer {
 public:
  Composer(TextSink& sink, std::string_view description, double discount);

  /// It is `NAME_0` before a step and `NAME_1` after it.
  void state_variable(std::string_view name, const Names& values, bool visible);
  void action_variable(std::string_view name, const Names& values);
  void observation_variable(std::string_view name, const Names& values);

  /// Besides `reward_agent`, which every file has.
  void reward_variable(std::string_view name);

  void start_section() { open_section("InitialStateBelief"); }
  void transition_section() { open_section("StateTransitionFunction"); }
  void observation_section() { open_section("ObsFunction"); }
  /// Also opens the table of `reward_agent`.
  void reward_section(std::string_view parents);

  void table(std::string_view variable, std::string_view parents);
  void entry(std::string_view instance, std::span<const double> numbers);
  void entry(std::string_view instance, std::initializer_list<double> numbers) {
    entry(instance, std::span(numbers.begin(), numbers.size()));
  }
  /// For tables of many entries: see `write_records`, whose `append` is to call `append_entry`.
  void entries(std::size_t count, std::size_t numbers, const RecordPrinter& append);
  void append_entry(std::string& out, std::string_view instance,
                    std::span<const double> numbers) const;

  void finish();

 private:
  void list_values(const Names& names);
  void open_section(std::string_view name);
  void close_table();
  bool in_rewards() const { return section_ == "RewardFunction"; }

  TextSink* sink_;
  std::string_view section_ = "Variable";
  bool in_table_ = false;
};

}  // namespace pinch::pomdpx
