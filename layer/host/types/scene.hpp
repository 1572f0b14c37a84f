// A scene holds the frames of the application at a call, so that its variables can be looked at later.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clvet::host {

class Scene {
 public:
  struct Frame {
    uintptr_t return_address = 0;
    uintptr_t frame_address = 0;
    std::array<std::optional<uintptr_t>, 32> registers;  // by DWARF's numbers; only those that a call preserves
  };

  /// Captures the calling thread, which passes `pointer` to OpenCL.
  explicit Scene(const void* pointer);

  /// Reads the stack as it was, and all other memory as it is now.
  std::optional<uintptr_t> word_at(uintptr_t address) const;

  uintptr_t pointer() const { return pointer_; }
  const std::vector<Frame>& frames() const { return frames_; }

 private:
  uintptr_t pointer_;
  std::vector<Frame> frames_;  // the application's, innermost first
  uintptr_t stack_start_ = 0;
  std::string stack_;
};

}  // namespace clvet::host
