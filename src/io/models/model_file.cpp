#include "pinch/model_file.hpp"

#include <utility>

#include <fmt/format.h>

#include "io/models/drn/reader.hpp"
#include "io/models/pomdp/reader.hpp"
#include "io/models/pomdp/writer.hpp"
#include "io/models/pomdpx/reader.hpp"
#include "io/models/pomdpx/writer.hpp"
#include "io/models/values.hpp"
#include "io/text/atomic_file.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

ParsedModel read_any_format(Diagnostics& diagnostics, const ReadOptions& options,
                            const FlattenIf& flatten) {
  const Source& source = diagnostics.source();
  if (drn::recognizes(source.text())) return drn::read(diagnostics, options);
  ParsedModel parsed = trimmed(source.text()).starts_with('<')
                           ? pomdpx::read(diagnostics, options, flatten)
                           : pomdp::read(diagnostics, options);
  if (options.property.empty()) return parsed;
  throw InputError(
      fmt::format("`property` is for DRN files, and {} states its own objective", source.name()));
}

ModelFile flat_file(ParsedModel parsed, const Diagnostics& diagnostics,
                    const ReadOptions& options) {
  const Source& source = diagnostics.source();
  ModelFile file{Model(std::move(parsed.data)), diagnostics.warnings()};
  file.property = std::move(parsed.property);
  for (std::string& warning : parsed.property_warnings) file.warnings.push_back(std::move(warning));
  if (options.discount || !file.property.empty()) {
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

ModelInEitherForm interpret(const Source& source, const ReadOptions& options,
                            const FlattenIf& flatten) {
  if (const std::string fault = discount_fault(options.discount.value_or(1)); !fault.empty()) {
    throw InputError(fault);
  }
  Diagnostics diagnostics(source);
  ParsedModel parsed = read_any_format(diagnostics, options, flatten);
  if (parsed.factored) return {std::nullopt, parsed.factored, diagnostics.warnings()};
  ModelInEitherForm either;
  either.warnings =
      either.flat.emplace(flat_file(std::move(parsed), diagnostics, options)).warnings;
  return either;
}

ModelFile interpret(const Source& source, const ReadOptions& options) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): with no choice offered, it is flat.
  return *interpret(source, options, nullptr).flat;
}

}  // namespace

ModelFile read_model(const std::string& path, const ReadOptions& options) {
  return interpret(read_source(path), options);
}

ModelFile parse_model(std::string text, const std::string& name, const ReadOptions& options) {
  return interpret(Source(std::move(text), name), options);
}

ModelInEitherForm read_either_form(const std::string& path, const FlattenIf& flatten,
                                   const ReadOptions& options) {
  return interpret(read_source(path), options, flatten);
}

std::shared_ptr<const FactoredModel> read_factored_model(const std::string& path,
                                                         const ReadOptions& options) {
  const ModelInEitherForm either = read_either_form(
      path, [](const FlatSize&) { return false; }, options);
  if (!either.factored) throw InputError(path + " is no POMDPX file, so it has no factored form");
  return either.factored;
}

std::vector<std::string> write_model(const Model& model, ModelFormat format, const Drain& drain) {
  TextSink sink(drain);
  std::vector<std::string> notes =
      format == ModelFormat::kPomdp ? pomdp::write(model, sink) : pomdpx::write(model, sink);
  sink.flush();
  return notes;
}

std::vector<std::string> write_model(const std::filesystem::path& path, ModelFormat format,
                                     const Model& model) {
  AtomicFile file(path);
  std::vector<std::string> notes = write_model(model, format, file.drain());
  file.commit();
  return notes;
}

}  // namespace pinch
