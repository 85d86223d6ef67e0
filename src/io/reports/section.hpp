#pragma once

#include <string>
#include <vector>

#include "io/reports/chart.hpp"
#include "io/reports/table.hpp"

namespace pinch {

struct Figure {
  std::string name;  ///< For its file.
  Chart chart;
};

/// A part of a page, or without its figures, of what a terminal shows.
struct Section {
  std::string heading;
  std::vector<std::string> sentences;
  std::vector<Figure> figures;
  std::vector<Table> tables;
};

}  // namespace pinch
