#include "conversions.hpp"

#include <type_traits>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/text/find_name.hpp"
#include "io/text/words.hpp"

namespace pinch::python {
namespace {

/// Python's letter for the type, in a buffer and as a dtype.
template <typename Number>
constexpr const char* kFormat = std::is_floating_point_v<Number> ? "d" : "l";

std::string shape_text(std::span<const Py_ssize_t> shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

/// Looked up once, since a belief update has no time for it.
nb::handle numpy_zeros() {
  // An import may release the GIL, so it must not run under the lock of a static's initialiser.
  static PyObject* zeros = nullptr;
  if (zeros == nullptr) zeros = nb::getattr(nb::module_::import_("numpy"), "zeros").release().ptr();
  return zeros;
}

}  // namespace

nb::object from_package(const char* module, const char* name) {
  return nb::module_::import_(fmt::format("pinch_pomdp.{}", module).c_str()).attr(name);
}

Reduced as_call(const char* function, const nb::tuple& arguments, const nb::dict& keywords) {
  return nb::object(nb::make_tuple(from_package("_files", "call"),
                                   nb::make_tuple(function, arguments, keywords)));
}

template <typename Number>
ArrayView<Number>::ArrayView(nb::handle array, const char* name) {
  if (borrow(array) || borrow(from_package("_arrays", "numbers")(name, array, kFormat<Number>))) {
    return;
  }
  throw InputError(fmt::format("{} cannot be read as an array", name));
}

template <typename Number>
bool ArrayView<Number>::borrow(nb::handle array) {
  if (PyObject_GetBuffer(array.ptr(), &buffer_, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
    PyErr_Clear();
    return false;
  }
  const bool aligned = reinterpret_cast<std::uintptr_t>(buffer_.buf) % alignof(Number) == 0;
  if (aligned && std::string_view(buffer_.format) == kFormat<Number>) return true;
  PyBuffer_Release(&buffer_);
  return false;
}

template <typename Number>
NewArray<Number>::NewArray(std::initializer_list<std::size_t> shape) {
  if (shape.size() == 1 && std::is_floating_point_v<Number>) {
    array = numpy_zeros()(*shape.begin());
  } else {
    nb::list extents;
    for (const std::size_t extent : shape) extents.append(extent);
    array = numpy_zeros()(extents, kFormat<Number>);
  }
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_WRITABLE) != 0) throw nb::python_error();
  values = {static_cast<Number*>(buffer.buf), buffer.len / sizeof(Number)};
  PyBuffer_Release(&buffer);
}

template class ArrayView<double>;
template class ArrayView<std::int64_t>;
template struct NewArray<double>;
template struct NewArray<std::int64_t>;

nb::object frozen(nb::object array) {
  array.attr("setflags")("write"_a = false);
  return array;
}

FloatArray to_array(SparseView sparse, Index size) {
  NewArray<double> dense({size});
  for (const auto& [index, value] : sparse) dense.values[index] = value;
  return std::move(dense.array);
}

StateRows::StateRows(nb::handle array, const Model& model, const char* name)
    : view_(array, name), states_(model.states()) {
  const std::span shape = view_.shape();
  if (!shape.empty() && shape.size() <= 2 && shape.back() == states_) return;
  const bool swapped = shape.size() == 2 && shape[0] == states_;
  throw InputError(fmt::format("{} has shape {}, but needs a last axis of the {} states{}", name,
                               shape_text(shape), states_,
                               swapped            ? "; its axes seem to be swapped"
                               : shape.size() > 2 ? ", and at most one other"
                                                  : ""));
}

Belief to_belief(nb::handle array, const Model& model) {
  const StateRows rows(array, model, "belief");
  if (!rows.single()) throw InputError("belief must be a single one here, with one axis");
  return to_sparse(rows.values());
}

Index to_index(nb::handle name_or_index, const Names& names, const char* noun) {
  if (nb::isinstance<nb::str>(name_or_index)) {
    const nb::bytes name(name_or_index.attr("encode")("utf-8", "replace"));
    return find_name(names, {name.c_str(), name.size()}, noun);
  }
  if (PyIndex_Check(name_or_index.ptr()) == 0) {
    throw nb::type_error(fmt::format("the {} must be an index or a name, not {}", noun,
                                     nb::inst_name(name_or_index).c_str())
                             .c_str());
  }
  const Py_ssize_t index = PyNumber_AsSsize_t(name_or_index.ptr(), nullptr);
  if (index == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  if (index >= 0 && index < names.size()) return static_cast<Index>(index);
  throw InputError(fmt::format("the model has no {} {}; they are numbered from 0 to {}", noun,
                               index, names.size() - 1));
}

std::size_t one_of(std::span<const char* const> choices, std::string_view word,
                   const char* setting) {
  const auto found = std::find(choices.begin(), choices.end(), word);
  if (found != choices.end()) return found - choices.begin();
  throw InputError(fmt::format("`{}` must be one of {}, not {}", setting, fmt::join(choices, ", "),
                               quote(word)));
}

void require_within(double value, const char* setting, double least, double most) {
  if (value >= least && value <= most) return;
  const std::string range = most == kInfinity ? fmt::format("at least {}", least)
                                              : fmt::format("from {} to {}", least, most);
  throw InputError(fmt::format("`{}` must be {}, not {}", setting, range, value));
}

nb::str to_text(std::string_view bytes) {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace");
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

nb::object make_error(const char* type, std::string_view message) {
  return from_package("errors",
                      type)(to_text(message).attr("replace")("`max-nodes`", "`max_nodes`"));
}

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    nb::module_::import_("warnings").attr("warn")(make_error("InputWarning", warning));
  }
}

}  // namespace pinch::python
