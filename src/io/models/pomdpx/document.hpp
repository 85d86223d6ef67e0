// A POMDPX file as an XML tree whose nodes and words know where they stand in the source.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <pugixml.hpp>

#include "io/text/limits.hpp"
#include "io/text/source.hpp"
#include "io/text/words.hpp"

namespace pinch::pomdpx {

using Element = pugi::xml_node;

/// Every `std::string_view` that is passed in or out, other than names and messages, lies in the
/// document's own copy of the text.
class Document {
 public:
  /// Throws unless the text is well-formed XML with the root `<pomdpx>`.
  explicit Document(Diagnostics& diagnostics);

  Element root() const { return tree_.document_element(); }
  Diagnostics& diagnostics() const { return *diagnostics_; }
  const SizeLimits& limits() const { return limits_; }

  std::size_t offset(std::string_view word) const {
    return static_cast<std::size_t>(word.data() - buffer_.data());
  }
  static std::size_t offset(Element element) {
    return static_cast<std::size_t>(element.offset_debug()) - 1;
  }

  template <typename Where>
  void error(Where where, std::string_view message) const {
    diagnostics_->error(offset(where), message);
  }
  template <typename Where>
  [[noreturn]] void fail(Where where, std::string_view message) const {
    diagnostics_->fail(offset(where), message);
  }

  /// Throws if the element holds text, or an element by another name: a misspelt one would
  /// otherwise drop part of the model.
  void allow_children(Element parent, const std::vector<std::string_view>& names) const;

  /// Throws if there are several such children; the first also if there is none.
  Element child(Element parent, const char* name) const;
  Element optional_child(Element parent, const char* name) const;

  /// Without surrounding space. Throws if it is missing or blank.
  std::string_view attribute(Element element, const char* name) const;

  /// Calls `visit` on each word of the element's text.
  template <typename Visit>
  void for_each_word(Element element, const Visit& visit) const;
  std::vector<std::string_view> words(Element element) const;
  /// The element's only word, as a number.
  double number(Element element) const;

  /// Counts work or memory against the limit on entries, and throws once that is passed.
  void spend(double amount, std::size_t offset);

 private:
  Diagnostics* diagnostics_;
  SizeLimits limits_;
  double spent_ = 0;
  std::string buffer_;
  pugi::xml_document tree_;
};

template <typename Visit>
void Document::for_each_word(Element element, const Visit& visit) const {
  for (const Element part : element.children()) {  // Comments split the text into parts.
    if (part.type() == pugi::node_element) allow_children(element, {});
    for (const char* next = part.value(); *next != '\0';) {
      const char* begin = next;
      while (*next != '\0' && !is_space(*next)) ++next;
      if (next == begin) {
        ++next;
      } else {
        visit(std::string_view(begin, next));
      }
    }
  }
}

}  // namespace pinch::pomdpx
