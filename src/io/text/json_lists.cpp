#include "io/text/json_lists.hpp"

#include <cstring>

#include <fmt/core.h>

#include "io/text/words.hpp"

namespace pinch {
namespace {

/// Needs no check for the end of the text, as a NUL follows it.
class ListScanner {
 public:
  ListScanner(const Source& source, std::size_t offset)
      : source_(source), at_(source.text().data() + offset) {}

  std::size_t next_offset() {
    while (is_space(*at_)) ++at_;
    return at_ - source_.text().data();
  }

  template <typename ReadItem>
  void list(std::string_view shape, const ReadItem& read_item) {
    if (!take('[')) source_.fail(next_offset(), fmt::format("expected {}", shape));
    if (take(']')) return;
    do {
      read_item();
    } while (take(','));
    if (!take(']')) source_.fail(next_offset(), "expected ',' or ']'");
  }

  JsonNumber number() {
    JsonNumber number{&source_, next_offset()};
    const char* begin = std::exchange(at_, scan_number(at_, source_.text().end(), number.value));
    if (at_ == begin) source_.fail(number.offset, "expected a number");
    return number;
  }

 private:
  bool take(char mark) {
    next_offset();
    if (*at_ != mark) return false;
    ++at_;
    return true;
  }

  const Source& source_;
  const char* at_;
};

}  // namespace

std::string without_long_lists(const Source& source) {
  const std::string_view text = source.text();
  std::string rest;
  std::size_t copied = 0;
  // Such a list fills all that lies between its key and the next key or the end of its object.
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = begin + std::strcspn(text.data() + begin, "\"{}");
    const std::string_view before = text.substr(0, begin);
    if (!before.ends_with(R"("values")") && !before.ends_with(R"("links")")) continue;
    const std::string_view member = text.substr(begin, end - begin);
    const std::size_t open = member.find('[');
    const std::size_t close = member.rfind(']');
    if (trimmed(member.substr(0, open)) != ":" || open > close || close == std::string_view::npos) {
      continue;
    }
    rest += text.substr(copied, begin + open - copied);
    rest += fmt::format(R"({{"{}":{}}})", kListOffset, begin + open);
    copied = begin + close + 1;
  }
  return rest += text.substr(copied);
}

std::vector<double> scan_numbers(const Source& source, std::size_t offset) {
  ListScanner scanner(source, offset);
  std::vector<double> numbers;
  scanner.list("a list", [&] { numbers.push_back(scanner.number().value); });
  numbers.shrink_to_fit();
  return numbers;
}

std::vector<JsonNumber> scan_tuples(const Source& source, std::size_t offset, std::size_t width,
                                    std::string_view shape) {
  ListScanner scanner(source, offset);
  std::vector<JsonNumber> numbers;
  scanner.list("a list", [&] {
    const std::size_t start = scanner.next_offset();
    const std::size_t full = numbers.size() + width;
    scanner.list(shape, [&] { numbers.push_back(scanner.number()); });
    if (numbers.size() != full) source.fail(start, fmt::format("expected {}", shape));
  });
  return numbers;
}

}  // namespace pinch
