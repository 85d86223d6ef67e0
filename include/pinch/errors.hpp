// What Pinch throws. Each message is complete and ready to show.
#pragma once

#include <stdexcept>

namespace pinch {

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

/// A check of Pinch's own work failed, which is a bug in Pinch.
class InternalError : public Error {
 public:
  using Error::Error;
};

}  // namespace pinch
