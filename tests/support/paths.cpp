#include "support/paths.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace pinch::test {

namespace fs = std::filesystem;

fs::path project_file(const std::string& relative) { return fs::path(PINCH_SOURCE_DIR) / relative; }

fs::path public_model(const std::string& relative) { return fs::path(PINCH_MODELS_DIR) / relative; }

fs::path built_program(const std::string& name) { return fs::path(PINCH_BIN_DIR) / name; }

std::string read_text(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::vector<Row> read_table(const fs::path& path) {
  if (path.string().starts_with(PINCH_MODELS_DIR) && !fs::exists(PINCH_MODELS_DIR)) return {};
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  std::istringstream header(line);
  std::vector<std::string> columns;
  for (std::string name; std::getline(header, name, '\t');) columns.push_back(name);

  std::vector<Row> rows;
  while (std::getline(file, line)) {
    std::istringstream cells(line);
    Row& row = rows.emplace_back();
    for (const std::string& name : columns) std::getline(cells, row[name], '\t');
  }
  if (rows.empty()) throw std::runtime_error(path.string() + " is missing or has no rows");
  return rows;
}

TempFolder::TempFolder() {
  std::string pattern = fs::temp_directory_path() / "pinch-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempFolder::write(const std::string& name, const std::string& text) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << text;
  return path_ / name;
}

}  // namespace pinch::test
