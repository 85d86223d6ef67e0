#include <algorithm>
#include <bit>
#include <cstring>
#include <fstream>
#include <type_traits>
#include <utility>

#include <fmt/format.h>
#include <zlib.h>

#include "io/text/atomic_file.hpp"
#include "pinch/certificate.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

static_assert(std::endian::native == std::endian::little, "the body is little-endian");

/// Version 2 adds terminal values. A certificate without any is still written as version 1.
constexpr int kVersion = 2;
constexpr std::size_t kChunkBytes = 1 << 20;

using Checksum = std::uint32_t;

Checksum extended(Checksum checksum, std::string_view bytes) {
  return crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// The layout of the body, for writing and for reading: numbers as they are, lists after their
/// length, and records field by field.
template <typename Stream, typename Item>
void transfer(Stream& stream, Item& item) {
  using Type = std::remove_const_t<Item>;
  const auto fields = [&](auto&... each) { (transfer(stream, each), ...); };
  if constexpr (std::is_arithmetic_v<Type>) {
    stream.number(item);
  } else if constexpr (std::is_same_v<Type, Entry>) {
    fields(item.index, item.value);
  } else if constexpr (std::is_same_v<Type, Link>) {
    fields(item.observation, item.node);
  } else if constexpr (std::is_same_v<Type, Node>) {
    fields(item.action, item.block, item.values, item.links);
  } else if constexpr (std::is_same_v<Type, Stage>) {
    fields(item.outside, item.nodes);
  } else if constexpr (std::is_same_v<Type, Certificate::Point>) {
    fields(item.stage, item.belief, item.origin);
  } else if constexpr (std::is_same_v<Type, Certificate::Branch>) {
    fields(item.observation, item.weights);
  } else if constexpr (std::is_same_v<Type, Certificate::Expansion>) {
    fields(item.belief, item.action, item.value, item.branches);
  } else if constexpr (std::is_same_v<Type, Certificate>) {
    fields(item.policy.stages, item.corners, item.points, item.expansions, item.roots);
  } else {
    stream.length(item);
    for (auto& element : item) transfer(stream, element);
  }
}

/// Passes bytes on in chunks, and keeps their checksum.
class ByteWriter {
 public:
  explicit ByteWriter(Drain write = {}) : write_(std::move(write)) {}

  void text(std::string_view text) {
    for (const char letter : text) number(letter);
  }
  template <typename Number>
  void number(Number value) {
    if (used_ + sizeof value > chunk_.size()) flush();
    std::memcpy(&chunk_[used_], &value, sizeof value);
    used_ += sizeof value;
  }
  template <typename List>
  void length(const List& list) {
    number(static_cast<Index>(list.size()));
  }

  Checksum flush() {
    const std::string_view bytes(chunk_.data(), std::exchange(used_, 0));
    if (write_) write_(bytes);
    return checksum_ = extended(checksum_, bytes);
  }

 private:
  Drain write_;
  std::string chunk_ = std::string(kChunkBytes, 0);
  std::size_t used_ = 0;
  Checksum checksum_ = 0;
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  template <typename Number>
  void number(Number& value) {
    require(sizeof value);
    std::memcpy(&value, rest_.data(), sizeof value);
    rest_.remove_prefix(sizeof value);
  }
  template <typename List>
  void length(List& list) {
    Index count = 0;
    number(count);
    require(count * sizeof(Index));
    list.resize(count);
  }

 private:
  void require(std::size_t bytes) const {
    if (rest_.size() < bytes) throw Refuted("it is malformed: it ends early");
  }

  std::string_view rest_;
};

/// Of the numbers alone, so that renaming, comments and layout do not count as changes.
Checksum model_hash(const Model& model) {
  ByteWriter sink;
  const ModelData& data = model.data();
  for (const Index count :
       {model.states(), model.actions(), model.observations(), data.visible_values}) {
    sink.number(count);
  }
  sink.number(data.discount);
  transfer(sink, data.start);
  transfer(sink, data.rewards);
  for (const SparseMatrix* matrix : {&data.transitions, &data.emissions}) {
    for (std::size_t index = 0; index < matrix->rows(); ++index) {
      const SparseView row = matrix->row(index);
      transfer(sink, row);
    }
  }
  return sink.flush();
}

struct CertificateHeader {
  int version = 0;
  Checksum model = 0;
  double discount = 0;
  bool discount_overridden = false;
  Index horizon = 0;
  double lower = 0;
  double upper = 0;
};

CertificateHeader read_header(std::istream& file, const std::string& path) {
  if (!file) throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  const auto field = [&](std::string_view name, auto& value) {
    std::string word;
    file.width(32);
    if (file >> word >> value && word == name) return;
    throw InputError(fmt::format("{} is not a certificate: its '{}' line is missing", path, name));
  };
  CertificateHeader header;
  field("pinch-certificate", header.version);
  if (header.version < 1 || header.version > kVersion) {
    throw InputError(fmt::format("{} has format version {}, but this Pinch reads up to version {}",
                                 path, header.version, kVersion));
  }
  field("model", header.model);
  field("discount", header.discount);
  field("overridden", header.discount_overridden);
  field("horizon", header.horizon);
  field("lower", header.lower);
  field("upper", header.upper);
  file.ignore();
  if (header.discount < 0 || header.discount > 1) {
    throw InputError(fmt::format("{} is not a certificate: its discount is out of range", path));
  }
  return header;
}

}  // namespace

void write_certificate(const std::filesystem::path& path, const Certificate& certificate,
                       const Model& model, bool discount_overridden) {
  AtomicFile file(path);
  ByteWriter sink(file.drain());
  const Policy& policy = certificate.policy;
  const int version = certificate.terminal_values.empty() ? 1 : kVersion;
  sink.text(
      fmt::format("pinch-certificate {}\nmodel {}\ndiscount {}\noverridden {:d}\nhorizon {}\nlower "
                  "{}\nupper {}\n",
                  version, model_hash(model), model.discount(), discount_overridden,
                  policy.finite ? policy.stages.size() : 0, certificate.lower, certificate.upper));
  for (Index state = 0; state < model.states(); ++state) sink.number(policy.blocks.block_of(state));
  transfer(sink, certificate);
  if (version > 1) transfer(sink, certificate.terminal_values);
  sink.number(sink.flush());
  sink.flush();
  file.commit_durably();
}

std::optional<double> overriding_discount(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const CertificateHeader header = read_header(file, path);
  return header.discount_overridden ? std::optional(header.discount) : std::nullopt;
}

Certificate read_certificate(const std::string& path, const Model& model) {
  std::ifstream file(path, std::ios::binary);
  const CertificateHeader header = read_header(file, path);
  const auto body = static_cast<std::size_t>(file.tellg());
  std::string bytes(std::filesystem::file_size(path), 0);
  file.seekg(0).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));

  const std::string_view content =
      std::string_view(bytes).substr(0, bytes.size() - sizeof(Checksum));
  Checksum checksum = 0;
  ByteReader(std::string_view(bytes).substr(content.size())).number(checksum);
  if (body > content.size() || checksum != extended(0, content)) {
    throw Refuted("it has been changed or cut short since it was written");
  }
  if (header.model != model_hash(model)) throw Refuted("it was made for another model or discount");

  Certificate certificate{.lower = header.lower, .upper = header.upper};
  ByteReader source(content.substr(body));
  std::vector<Index> labels(model.states());
  for (Index& label : labels) source.number(label);
  transfer(source, certificate);
  if (header.version > 1) transfer(source, certificate.terminal_values);
  if (std::ranges::max(labels) > model.states() ||
      certificate.policy.stages.size() != std::max<Index>(1, header.horizon)) {
    throw Refuted("it is malformed: its blocks or stages do not fit");
  }
  certificate.policy.blocks = Blocks(labels);
  certificate.policy.finite = header.horizon > 0;
  return certificate;
}

}  // namespace pinch
