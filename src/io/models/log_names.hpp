// Turns the words of a log's column into the numbers of actions or observations.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/csv_reader.hpp"
#include "io/text/words.hpp"

namespace pinch {

/// Numbers words in the order in which they first come, and keeps a copy of each.
class Vocabulary {
 public:
  Index number(std::string_view word);
  const std::vector<std::string_view>& words() const { return index_.list(); }
  Index find(std::string_view word) const { return index_.find(word); }

 private:
  std::deque<std::string> copies_;
  NameIndex index_;
};

class LogNames {
 public:
  /// Without `declared` names, any word is taken. All that it is given must outlive it.
  LogNames(const CsvReader& table, const char* noun, const Names* declared);

  /// Of the word in the table's current row. It is provisional until `finish`.
  Index read();

  struct Finished {
    Names names;
    std::vector<Index> numbers;  ///< The final number for each provisional one.
  };
  /// Words that nobody declared are sorted, and respelt where a `.pomdp` file could not hold them.
  Finished finish(std::vector<std::string>& warnings) const;

 private:
  Index find_declared(std::string_view word) const;

  const CsvReader* table_;
  const char* noun_;
  Index column_;
  const Names* declared_;
  Vocabulary declared_words_;
  Vocabulary seen_;
  std::vector<Index> numbers_;  ///< Among the declared, for each word seen.
};

}  // namespace pinch
