#include "pinch/workflow/report_file.hpp"

#include <utility>

#include <fmt/format.h>

#include "common/program.hpp"
#include "io/text/atomic_file.hpp"
#include "pinch/workflow/child_process.hpp"

namespace pinch::app {

namespace fs = std::filesystem;

ReportFile::ReportFile(fs::path path, std::string_view title, std::vector<fs::path> inputs)
    : path_(std::move(path)), inputs_(std::move(inputs)), page_(title) {
  require_distinct({path_}, inputs_);
  require_writable(path_);
}

void ReportFile::add(const Section& section) {
  page_.section(section);
  for (const auto& [name, chart] : section.figures) save(beside(name, ".svg"), to_svg(chart));
}

void ReportFile::add_graph(const std::string& dot) {
  const fs::path source = beside("graph", ".dot");
  save(source, dot);
  if (const auto svg = output_of("dot -Tsvg", source)) {
    page_.picture(*svg);
    save(beside("graph", ".svg"), *svg);
  } else {
    note("the policy graph is shown as text; install Graphviz to have it drawn");
    page_.preformatted(dot);
  }
}

fs::path ReportFile::beside(const std::string& name, const std::string& suffix) {
  std::string unused = name + suffix;
  for (int number = 2; !names_.insert(unused).second; ++number) {
    unused = fmt::format("{}{}{}", name, number, suffix);
  }
  return fs::path(path_).replace_extension(unused);
}

void ReportFile::save(const fs::path& path, std::string_view text) const {
  require_distinct({path}, inputs_);
  write_file(path, text);
  fmt::print("wrote    {}\n", path.string());
}

}  // namespace pinch::app
