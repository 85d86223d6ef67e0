#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace pinch::test {

/// A file in this project, such as "problems/tiger.pomdp".
std::filesystem::path project_file(const std::string& relative);

/// A public model, such as "classic/hallway.pomdp". Tests skip themselves where it is missing.
std::filesystem::path public_model(const std::string& relative);

std::filesystem::path built_program(const std::string& name);

std::string read_text(const std::filesystem::path& path);

/// The rows of a tab-separated file, by column name. Throws if there are none, unless the file is
/// among the public models and those are missing altogether.
using Row = std::map<std::string, std::string>;
std::vector<Row> read_table(const std::filesystem::path& path);

/// A fresh folder, removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  std::filesystem::path write(const std::string& name, const std::string& text) const;

 private:
  std::filesystem::path path_;
};

}  // namespace pinch::test
