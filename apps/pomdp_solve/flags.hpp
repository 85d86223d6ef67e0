// pomdp-solve's style of command line: `-name value` pairs, which a file can also supply.
#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace pinch::app {

/// The values given for a table of flags, checked as they are read.
class Flags {
 public:
  enum class Type { kString, kInteger, kNumber, kChoice };

  struct Flag {
    std::string name;
    Type type;
    std::vector<std::string> choices;
    double least = 0;
    double most = std::numeric_limits<double>::max();
  };

  struct Group {
    std::string title;
    std::vector<Flag> flags;
  };

  explicit Flags(std::vector<Group> groups) : groups_(std::move(groups)) {}

  /// Reads the arguments, and then the file that `-f` names. Throws an `InputError`.
  void parse(std::span<const std::string> arguments);

  std::string usage() const;

  const std::map<std::string, std::string>& given() const { return given_; }
  bool has(const std::string& name) const { return given_.contains(name); }
  std::string text(const std::string& name, const std::string& otherwise = "") const;
  double number(const std::string& name, double otherwise = 0) const;

 private:
  void check(const std::string& name, const std::string& value) const;
  void parse_file(const std::string& path);

  std::vector<Group> groups_;
  std::map<std::string, std::string> given_;
};

}  // namespace pinch::app
