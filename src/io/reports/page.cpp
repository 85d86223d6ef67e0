#include "io/reports/page.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "io/text/escape.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 16px/1.45 sans-serif; color: #222; max-width: 56rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.25rem; margin: 2.2rem 0 .5rem; }
figure, .wide { margin: 1.2rem 0; overflow-x: auto; break-inside: avoid; }
figure > svg { max-width: 100%; height: auto; }
table { border-collapse: collapse; border-block: 2px solid #222; font-size: 14px; }
th { border-bottom: 1px solid #222; vertical-align: bottom; }
th, td { padding: .15rem .6rem; text-align: left; }
td { vertical-align: top; white-space: pre-wrap; overflow-wrap: break-word; }
td:first-child { white-space: pre; }
.r { text-align: right; font-variant-numeric: tabular-nums; }
td.r { white-space: nowrap; }
.caption, summary { font-size: 14px; margin: 0 0 .4rem; }
)";

}  // namespace

HtmlPage::HtmlPage(std::string_view title) : title_(markup_text(title)) {}

void HtmlPage::section(const Section& section) {
  body_ += fmt::format("<h2>{}</h2>\n", markup_text(section.heading));
  if (!section.sentences.empty()) {
    body_ += fmt::format("<p>{}</p>\n", joined(section.sentences, "\n", markup_text));
  }
  for (const Table& each : section.tables) table(each);
  for (const Figure& figure : section.figures) picture(to_svg(figure.chart));
}

void HtmlPage::preformatted(std::string_view text) {
  body_ += "<pre class=\"wide\">";
  for (std::size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
    end = std::min(text.find('\n'), text.size());
    body_ += markup_text(text.substr(0, end)) + '\n';
  }
  body_ += "</pre>\n";
}

void HtmlPage::table(const Table& table) {
  body_ += "<div class=\"wide\">";
  if (!table.caption.empty()) {
    body_ += fmt::format("<p class=\"caption\">{}</p>", markup_text(table.caption));
  }
  body_ += "<table>\n";
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    body_ += "<tr>";
    for (std::size_t column = 0; column < table.rows[row].size(); ++column) {
      std::string cell = markup_text(table.rows[row][column]);
      const bool number = table.alignment[column] == 'r';
      if (number && cell.starts_with('-')) cell.replace(0, 1, "&minus;");
      if (table.bold.contains({row, column})) cell = fmt::format("<strong>{}</strong>", cell);
      body_ += fmt::format("<{0}{1}>{2}</{0}>", row == 0 ? "th" : "td",
                           number ? " class=\"r\"" : "", cell);
    }
    body_ += "</tr>\n";
  }
  body_ += "</table></div>\n";
}

void HtmlPage::folded_table(Table table) {
  body_ +=
      fmt::format("<details><summary>{}</summary>", markup_text(std::exchange(table.caption, "")));
  this->table(table);
  body_ += "</details>\n";
}

void HtmlPage::picture(std::string_view svg) {
  body_ += fmt::format("<figure>{}</figure>\n", svg.substr(std::min(svg.find("<svg"), svg.size())));
}

std::string HtmlPage::html() const {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{0}</title><style>{1}</style></head><body><h1>{0}</h1>
{2}</body></html>
)",
                     title_, kStyle, body_);
}

}  // namespace pinch
