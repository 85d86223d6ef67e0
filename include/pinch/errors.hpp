// What Pinch throws. Each message is complete and ready to show. A setting that would mend the
// fault stands in backquotes, as in "give a `horizon`", so that a program can name its own control.
#pragma once

#include <stdexcept>

namespace pinch {

/// The base of them all. Only `std::bad_alloc` and what a callback throws are not among them.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file, option or request cannot be used as given.
class InputError : public Error {
 public:
  using Error::Error;
};

/// An input error whose message already reads `FILE:LINE:COLUMN: error: ...`.
class LocatedError : public InputError {
 public:
  using InputError::InputError;
};

/// The discount rules out the request, so the message belongs on the line that set it.
class DiscountError : public InputError {
 public:
  using InputError::InputError;
};

/// A result could not be written.
class OutputError : public Error {
 public:
  using Error::Error;
};

/// A certificate does not prove what it claims; the message says where.
class Refuted : public Error {
 public:
  using Error::Error;
};

/// A check of Pinch's own work failed, which is a bug in Pinch.
class InternalError : public Error {
 public:
  using Error::Error;
};

}  // namespace pinch
