// A report's page, and the files beside it that hold its figures and tables.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "io/reports/page.hpp"

namespace pinch::app {

class ReportFile {
 public:
  /// Refuses, now and later, to overwrite one of the inputs.
  ReportFile(std::filesystem::path path, std::string_view title,
             std::vector<std::filesystem::path> inputs);

  HtmlPage& page() { return page_; }

  void add(const Section& section);
  /// Has Graphviz draw it, if that is installed.
  void add_graph(const std::string& dot);

  /// The page's path with this for its suffix; a name that is asked for again gets a number.
  std::filesystem::path beside(const std::string& name, const std::string& suffix);
  void save(const std::filesystem::path& path, std::string_view text) const;
  void save_page() const { save(path_, page_.html()); }

 private:
  std::filesystem::path path_;
  std::vector<std::filesystem::path> inputs_;
  HtmlPage page_;
  std::set<std::string> names_;
};

}  // namespace pinch::app
