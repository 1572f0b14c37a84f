// Reads the calling thread's frames out of CPython.
//
// The interpreter's own functions for this need the GIL, which bindings release around blocking calls and which cannot
// be taken without risk of deadlock. They also allocate, and so can run destructors that call OpenCL. But while a
// thread is in a C function its own frames do not change, so they can simply be read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "common/formats/record.hpp"

namespace clvet::python {

/// A place is an instruction in a code object. It can be described only while the frame it came from is running.
struct Place {
  const char* code;
  const void* file;  // With these two, a new code object at an old address is unlikely to pass for the old one.
  const void* function;
  ptrdiff_t offset;  // It counts bytes.

  friend bool operator==(const Place&, const Place&) = default;
};

struct Layout;

class Interpreter {
 public:
  /// Returns nothing when the process has no CPython, or one whose layout is not known.
  static std::optional<Interpreter> find();

  /// Writes the innermost place first, and returns how many it wrote.
  size_t running_places(std::span<Place> places) const;
  Frame describe(const Place& place) const;

 private:
  std::string text_of(const void* string) const;

  const Layout* layout_;
  const void* code_type_;
  int (*is_initialized_)();
  const char* (*thread_state_)();
  int (*line_at_)(const void* code, int offset);
  ptrdiff_t (*length_of_)(const void* string);
  uint32_t (*character_of_)(const void* string, ptrdiff_t index);
};

}  // namespace clvet::python
