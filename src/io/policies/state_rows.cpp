// Files with one number for each state, row after row: terminal values, and beliefs.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "io/models/values.hpp"
#include "io/policies/scanner.hpp"
#include "io/text/words.hpp"
#include "pinch/policy_file.hpp"

namespace pinch {
namespace {

/// Reads one number per state, from as many lines as it takes. A line may hold several records, but
/// one that ends a record begun on an earlier line must end with it, or the lengths do not match.
std::vector<double> read_record(Scanner& scanner, const Source& source, const Model& model) {
  std::vector<double> values(model.states());
  scanner.skip_to_word();
  const std::size_t start = scanner.offset();
  const std::size_t on_first_line = scanner.numbers(values);
  for (std::size_t found = on_first_line; found < values.size();) {
    const std::size_t end = scanner.offset();
    const bool more = scanner.skip_to_word();
    const std::string_view gap = source.text().substr(end, scanner.offset() - end);
    if (!more || std::ranges::count(gap, '\n') > 1) {
      source.fail(start, misfit(found, "value", values.size(), "state"));
    }
    found += scanner.numbers(std::span(values).subspan(found));
    if (!scanner.word().empty()) {
      source.fail(start, misfit(on_first_line, "value", values.size(), "state"));
    }
  }
  return values;
}

}  // namespace

std::vector<std::vector<double>> read_terminal_values(const std::string& path, const Model& model) {
  const Source source = read_source(path);
  std::vector<std::vector<double>> vectors;
  for (Scanner scanner(source); scanner.skip_to_word();) {
    const std::size_t start = scanner.offset();
    // The action is not used, and some writers put -1 for none.
    if (const double action = to_number(scanner.word()).value_or(0.5);
        action != std::floor(action)) {
      source.fail(start, fmt::format("expected a whole number, which starts each vector of {}",
                                     counted(model.states(), "value")));
    }
    const bool on_own_line = Scanner(scanner).word().empty();
    vectors.push_back(read_record(scanner, source, model));
    if (const std::size_t extra = on_own_line ? scanner.count_words() : 0; extra > 0) {
      source.fail(start, misfit(model.states() + extra, "value", model.states(), "state"));
    }
  }
  if (vectors.empty()) source.fail(0, "the file holds no vectors");
  return vectors;
}

std::vector<SparseVector> read_beliefs(const std::string& path, const Model& model) {
  const Source source = read_source(path);
  std::vector<SparseVector> beliefs;
  for (Scanner scanner(source); scanner.skip_to_word();) {
    const std::size_t start = scanner.offset();
    const std::vector<double> masses = read_record(scanner, source, model);
    if (std::ranges::min(masses) < 0) source.fail(start, "this belief has a negative probability");
    beliefs.push_back(to_sparse(masses));
    if (!Renormalizer().fix(beliefs.back(), start)) {
      source.fail(start, fmt::format("this belief over {} sums to {:.7g}, not 1",
                                     counted(model.states(), "state"), sum(beliefs.back())));
    }
  }
  if (beliefs.empty()) source.fail(0, "the file holds no beliefs");
  return beliefs;
}

}  // namespace pinch
