#pragma once

#include <stdexcept>

namespace lode {

// A fault in the input. The message reaches the user: it names the cause and says what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The job would pass a stated limit. The caller knows the arguments, so it words the advice.
class LimitError : public Error {
 public:
  using Error::Error;
};

// Guards code that reads a stored object in place, since users can alter its vectors.
inline void require_intact(bool intact) {
  if (!intact) throw Error("The object is damaged: its parts do not fit together. Create it anew.");
}

}  // namespace lode
