#include "io/reports/page.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "io/text/escape.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 15px/1.45 sans-serif; color: #222; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
figure, .wide { margin: 1rem 0; overflow-x: auto; }
svg { max-width: 100%; height: auto; }
table { border-collapse: collapse; }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #ddd; text-align: left; }
td { overflow-wrap: break-word; max-width: 18rem; }
td.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
)";

}  // namespace

HtmlPage::HtmlPage(std::string_view title) : title_(markup_text(title)) {}

void HtmlPage::heading(std::string_view text) {
  body_ += fmt::format("<h2>{}</h2>\n", markup_text(text));
}

void HtmlPage::preformatted(std::string_view text) {
  body_ += "<pre class=\"wide\">";
  for (std::size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
    end = std::min(text.find('\n'), text.size());
    body_ += markup_text(text.substr(0, end)) + '\n';
  }
  body_ += "</pre>\n";
}

void HtmlPage::table(const std::vector<std::vector<std::string>>& rows) {
  body_ += "<div class=\"wide\"><table>\n";
  for (const std::vector<std::string>& row : rows) {
    body_ += "<tr>";
    for (const std::string& cell : row) {
      body_ += fmt::format("<{0}{1}>{2}</{0}>", &row == rows.data() ? "th" : "td",
                           to_number(cell) ? " class=\"number\"" : "", markup_text(cell));
    }
    body_ += "</tr>\n";
  }
  body_ += "</table></div>\n";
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
