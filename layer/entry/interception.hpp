// The steps of a call that are the same for every entry point.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "layer/model/events.hpp"
#include "layer/model/finding.hpp"

namespace clvet {

/// What differs between entry points, each part run with the state locked and all handles sound.
class CallSteps {
 public:
  /// The handle within clSetKernelArg's value.
  virtual std::optional<ArgumentHandle> argument_handle(const State& state) const = 0;
  virtual void inspect_call(State& state, Findings& found) = 0;
  /// Changes that must be in the state before the driver sees the call.
  virtual void begin_call(State& state, Findings& found) = 0;

 protected:
  ~CallSteps() = default;
};

class Interception {
  std::array<std::byte, 512> arena_bytes_;
  std::pmr::monotonic_buffer_resource arena_{arena_bytes_.data(), arena_bytes_.size()};

 public:
  Interception(CallId id, std::span<const uint64_t> words, const Dispatch& next, const Caller& caller,
               bool needs_whole_stack, const char* extension_name = nullptr);
  ~Interception();

  /// Runs the checks and reports what they find. Afterwards `frame.refused` and `sound` are settled.
  void check(CallSteps& steps);

  /// After the driver has returned an error.
  void note_failure();

  /// Marks what the call waited for as complete, if its status says that it did wait.
  void note_waited();

  CallFrame frame;
  bool sound = false;                           // all handles were, so the call is tracked
  std::pmr::vector<Position> awaited{&arena_};  // by a call that blocks

 private:
  bool adopt_foreign_handles(std::optional<LockedState>& state, const std::optional<ArgumentHandle>& argument);
  void check_locked(CallSteps& steps, Findings& found, std::vector<std::shared_ptr<Object>>& destroyed);

  std::pmr::vector<HandleUse> handles_{&arena_};
};

}  // namespace clvet
