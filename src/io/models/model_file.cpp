#include "io/models/model_file.hpp"

#include <utility>

#include <fmt/format.h>

#include "io/models/pomdp/reader.hpp"
#include "io/models/pomdpx/reader.hpp"
#include "io/models/values.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

ModelFile interpret(const Source& source, const ReadOptions& options) {
  if (const std::string fault = discount_fault(options.discount.value_or(1)); !fault.empty()) {
    throw InputError(fault);
  }
  Diagnostics diagnostics(source);
  ParsedModel parsed = trimmed(source.text()).starts_with('<') ? pomdpx::read(diagnostics, options)
                                                               : pomdp::read(diagnostics, options);
  ModelFile file{Model(std::move(parsed.data)), diagnostics.warnings()};
  if (options.discount) {
    file.at_discount = [name = source.name()](const std::string& message) {
      return fmt::format("{}: error: {}", name, message);
    };
  } else {
    file.at_discount = [place = source.place(parsed.discount_offset)](const std::string& message) {
      return place.error(message);
    };
  }
  return file;
}

}  // namespace

ModelFile read_model(const std::string& path, const ReadOptions& options) {
  return interpret(read_source(path), options);
}

ModelFile parse_model(std::string text, const std::string& name, const ReadOptions& options) {
  return interpret(Source(std::move(text), name), options);
}

}  // namespace pinch
