#pragma once

#include <stdexcept>
#include <string>

namespace colonnade {

// A broken invariant of ours. Errors in a user's query are never raised here: Spark raises them.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

// Bytes from a file or the network that aren't what their format promises.
class CorruptDataError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void ThrowInternalError(const char* invariant,
                                                                      const char* function) {
  throw InternalError(std::string("Colonnade expected that ") + invariant + ", in " + function);
}

[[noreturn, gnu::cold, gnu::noinline]] inline void ThrowCorruptData(const char* problem) {
  throw CorruptDataError(problem);
}

}  // namespace colonnade

#define COLONNADE_CHECK(condition, invariant)  \
  (__builtin_expect(!!(condition), 1) ? void() \
                                      : ::colonnade::ThrowInternalError(invariant, __func__))

#define COLONNADE_CHECK_DATA(condition, problem) \
  (__builtin_expect(!!(condition), 1) ? void() : ::colonnade::ThrowCorruptData(problem))
