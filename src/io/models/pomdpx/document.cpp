#include "io/models/pomdpx/document.hpp"

#include <algorithm>
#include <new>

#include <fmt/format.h>

namespace pinch::pomdpx {
namespace {

/// Factored tables rightly describe far more per byte than a `.pomdp` file does.
constexpr std::size_t kGrowthPerByte = 1000;

std::string tag(Element element) { return fmt::format("<{}>", printable(element.name())); }

}  // namespace

Document::Document(Diagnostics& diagnostics)
    : diagnostics_(&diagnostics),
      limits_(size_limits(diagnostics.source().text().size(), kGrowthPerByte, kGrowthPerByte)),
      buffer_(diagnostics.source().text()) {
  // Parsing in place, with no change of encoding or line ends, keeps each word at its offset.
  const pugi::xml_parse_result result = tree_.load_buffer_inplace(
      buffer_.data(), buffer_.size(), pugi::parse_cdata | pugi::parse_escapes, pugi::encoding_utf8);
  if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (!result) {
    const std::string_view text = diagnostics.source().text();
    if (text.find("<pomdpx") != std::string_view::npos &&
        text.find("</pomdpx>") == std::string_view::npos) {
      diagnostics.fail(text.find_last_not_of(" \t\r\n"),
                       "the file ends here, without </pomdpx>; was it cut short?");
    }
    diagnostics.fail(static_cast<std::size_t>(result.offset),
                     fmt::format("broken XML: {}", result.description()));
  }
  if (std::string_view(root().name()) != "pomdpx") {
    fail(root(),
         fmt::format("expected a model, which in XML has the root <pomdpx>, not {}", tag(root())));
  }
  for (Element next = root().next_sibling(); next; next = next.next_sibling()) {
    if (next.type() == pugi::node_element) fail(next, tag(next) + " stands after </pomdpx>");
  }
}

void Document::allow_children(Element parent, const std::vector<std::string_view>& names) const {
  for (const Element child : parent.children()) {
    if (child.type() != pugi::node_element) {
      const std::string_view text = trimmed(child.value());
      if (names.empty() || text.empty()) continue;
      fail(text, fmt::format("unexpected text {} in {}", quote(text), tag(parent)));
    }
    if (std::ranges::find(names, child.name()) != names.end()) continue;
    fail(child, fmt::format("unexpected element {} in {}{}", tag(child), tag(parent),
                            did_you_mean(child.name(), names)));
  }
}

Element Document::optional_child(Element parent, const char* name) const {
  const Element first = parent.child(name);
  if (const Element second = first.next_sibling(name)) {
    fail(second, fmt::format("{} may hold only one <{}>", tag(parent), name));
  }
  return first;
}

Element Document::child(Element parent, const char* name) const {
  const Element only = optional_child(parent, name);
  if (!only) fail(parent, fmt::format("{} has no <{}>", tag(parent), name));
  return only;
}

std::string_view Document::attribute(Element element, const char* name) const {
  const std::string_view value = trimmed(element.attribute(name).value());
  if (value.empty()) fail(element, fmt::format("{} needs the attribute '{}'", tag(element), name));
  return value;
}

std::vector<std::string_view> Document::words(Element element) const {
  std::vector<std::string_view> found;
  for_each_word(element, [&](std::string_view word) { found.push_back(word); });
  return found;
}

double Document::number(Element element) const {
  const std::vector<std::string_view> found = words(element);
  if (found.size() != 1) fail(element, tag(element) + " must hold one number");
  const std::optional<double> value = to_number(found[0]);
  if (!value) fail(found[0], why_not_a_number(found[0]));
  return *value;
}

void Document::spend(double amount, std::size_t offset) {
  spent_ += amount;
  if (spent_ <= static_cast<double>(limits_.entries)) return;
  diagnostics_->fail(offset, fmt::format("the model is too large: expanded, it passes the limit of "
                                         "{} entries for a file of this size",
                                         limits_.entries));
}

}  // namespace pinch::pomdpx
