// What every binding needs: values on their way into and out of Python, with errors that name them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>

#include "pinch/belief.hpp"

namespace pinch::python {

namespace nb = nanobind;
using namespace nb::literals;

/// Keeps the Python object alive, and turns back into that same object.
using SharedModel = std::shared_ptr<Model>;

template <std::size_t kSize>
struct TypeName {
  constexpr TypeName(const char (&text)[kSize]) { std::copy_n(text, kSize, chars); }
  char chars[kSize];
};

inline bool is_anything(PyObject* /*object*/) { return true; }

/// Any object, which the stubs give this type.
template <TypeName kName>
class Typed : public nb::object {
  NB_OBJECT_DEFAULT(Typed, object, kName.chars, is_anything)
  Typed(nb::object value) : object(std::move(value)) {}
};

using ArrayLike = Typed<"numpy.typing.ArrayLike">;
using FloatArray = Typed<"numpy.typing.NDArray[numpy.float64]">;
using IntegerArray = Typed<"numpy.typing.NDArray[numpy.int64]">;
using NameOrIndex = Typed<"typing.SupportsIndex | str">;
using Reduced = Typed<"tuple[typing.Any, ...]">;  ///< What `__reduce__` returns.

/// Something that the package defines in Python, such as `("results", "Result")`.
nb::object from_package(const char* module, const char* name);

/// Calls Python's `dict`.
template <typename... Arguments>
nb::dict make_dict(Arguments&&... arguments) {
  return nb::borrow<nb::dict>(nb::dict().type()(std::forward<Arguments>(arguments)...));
}

/// Pickles an object as the call of one of the module's functions, such as "Model._parse".
Reduced as_call(const char* function, const nb::tuple& arguments,
                const nb::dict& keywords = nb::dict());

/// The numbers of anything like an array, last axis fastest. A NumPy array that is laid out so
/// already is not copied. They may be read without the GIL.
template <typename Number>
class ArrayView {
 public:
  /// Throws an `InputError`, which calls it by this name, if it is no array of such numbers.
  ArrayView(nb::handle array, const char* name);
  ~ArrayView() { PyBuffer_Release(&buffer_); }
  ArrayView(const ArrayView&) = delete;
  ArrayView& operator=(const ArrayView&) = delete;

  std::span<const Number> values() const {
    return {static_cast<const Number*>(buffer_.buf), buffer_.len / sizeof(Number)};
  }
  std::span<const Py_ssize_t> shape() const {
    return {buffer_.shape, static_cast<std::size_t>(buffer_.ndim)};
  }

 private:
  bool borrow(nb::handle array);

  Py_buffer buffer_{};
};

/// A new NumPy array of zeros, which may be filled without the GIL.
template <typename Number>
struct NewArray {
  explicit NewArray(std::initializer_list<std::size_t> shape);

  nb::object array;
  std::span<Number> values;
};

/// Marks an array as read-only, since it is handed out again and again.
nb::object frozen(nb::object array);

/// A NumPy record array. `Row` has an `int64_t` or a `double` for each field of the named dtype,
/// which `results.py` defines.
template <typename Row>
nb::object to_records(const std::vector<Row>& rows, const char* dtype) {
  const nb::bytes bytes(rows.data(), rows.size() * sizeof(Row));
  return from_package("_arrays", "records")(bytes, from_package("results", dtype));
}

FloatArray to_array(SparseView sparse, Index size);

/// One row with a number for each state, or several. Throws an `InputError` for any other shape.
class StateRows {
 public:
  StateRows(nb::handle array, const Model& model, const char* name);

  bool single() const { return view_.shape().size() == 1; }
  std::size_t size() const { return values().size() / states_; }
  std::span<const double> values() const { return view_.values(); }
  std::span<const double> operator[](std::size_t row) const {
    return values().subspan(row * states_, states_);
  }

 private:
  ArrayView<double> view_;
  Index states_;
};

/// Checks only the shape; the library checks the numbers.
Belief to_belief(nb::handle array, const Model& model);

/// The state, action or observation that `noun` says. Throws an `InputError` if there is none.
Index to_index(nb::handle name_or_index, const Names& names, const char* noun);

/// The place of a word among the choices for a setting, or else an `InputError` that lists them.
std::size_t one_of(std::span<const char* const> choices, std::string_view word,
                   const char* setting);

/// Throws an `InputError` unless the value of a setting is within the range.
void require_within(double value, const char* setting, double least, double most);

/// The value of a setting, once it is checked.
template <typename Wanted, typename Given>
Wanted within(Given value, const char* setting, double least, double most = kInfinity) {
  require_within(static_cast<double>(value), setting, least, most);
  return static_cast<Wanted>(value);
}

template <typename Wanted, typename Given>
std::optional<Wanted> within(std::optional<Given> value, const char* setting, double least,
                             double most = kInfinity) {
  if (!value) return std::nullopt;
  return within<Wanted>(*value, setting, least, most);
}

/// For text from a file, whose bytes need not be UTF-8.
nb::str to_text(std::string_view bytes);

/// An instance of a class in `errors.py`, with a message of the library.
nb::object make_error(const char* type, std::string_view message);

/// Passes each to Python's `warnings`.
void warn(const std::vector<std::string>& warnings);

}  // namespace pinch::python
