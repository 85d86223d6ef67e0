#include "io/reports/table.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "io/text/escape.hpp"
#include "io/text/words.hpp"

namespace pinch {

std::string table_text(const Table& table) {
  std::vector<std::size_t> widths(table.alignment.size());
  for (const auto& row : table.rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], printable(row[column]).size());
    }
  }
  std::string text;
  for (const auto& row : table.rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string cell = printable(row[column]);
      text += table.alignment[column] == 'r' ? fmt::format("{:>{}}  ", cell, widths[column])
                                             : fmt::format("{:<{}}  ", cell, widths[column]);
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string table_csv(const Table& table) {
  std::string text;
  for (const auto& row : table.rows) text += joined(row, ",", csv_cell) + '\n';
  return text;
}

std::string table_latex(const Table& table) {
  std::string text = fmt::format(R"(\begin{{table}}
\centering
\caption{{{}}}
\smallskip
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{}}}
\toprule
)",
                                 latex_text(table.caption), table.alignment);
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    for (std::size_t column = 0; column < table.rows[row].size(); ++column) {
      std::string cell = latex_text(table.rows[row][column]);
      if (table.alignment[column] == 'r' && table.rows[row][column].starts_with('-'))
        cell.replace(0, 1, "$-$");
      if (table.bold.contains({row, column}))
        cell = fmt::format("{{\\bfseries\\boldmath {}}}", cell);
      (text += column > 0 ? " & " : "") += cell;
    }
    text += row == 0 ? " \\\\\n\\midrule\n" : " \\\\\n";
  }
  return text + "\\bottomrule\n\\end{tabular}}\n\\end{table}\n";
}

std::string significant(double number, int digits) {
  if (number == 0) return "0";
  // Rounding may carry into another digit, so the size is that of the rounded number.
  std::string scientific = fmt::format("{:.{}e}", number, digits - 1);
  const double size = std::abs(to_number(scientific).value_or(0));
  if (size < 1e-4 || size >= 1e9) return scientific;
  const int before_point = static_cast<int>(std::floor(std::log10(size))) + 1;
  return fmt::format("{:.{}f}", number, std::max(0, digits - before_point));
}

std::string chance_text(double chance, int digits_missing) {
  const double missing = 1 - chance;
  if (missing < 1e-8) return "1";
  const int digits = std::max(3, digits_missing - static_cast<int>(std::ceil(std::log10(missing))));
  return fmt::format("{:.{}g}", chance, digits);
}

}  // namespace pinch
