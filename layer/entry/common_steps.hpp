// These steps of the wrapper are the same for every call. They are not templates, so they are compiled once.
#pragma once

#include <array>
#include <cstddef>
#include <memory_resource>
#include <optional>
#include <span>
#include <vector>

#include "layer/track/tracker.hpp"

namespace clvet {

class CommonSteps {
  // These come first, because the lists of the call and of its command lie in them.
  std::array<std::byte, 2560> arena_bytes_;
  std::pmr::monotonic_buffer_resource arena_{arena_bytes_.data(), arena_bytes_.size()};

 public:
  /// It raises CallEntered, and the destructor raises CallLeft.
  CommonSteps(CallFrame& call_frame, bool needs_whole_stack);
  ~CommonSteps();

  /// Looks up the call's handles, and says whether all are sound. It lets go of the lock while it asks the driver
  /// about an unknown one.
  bool resolve_handles(std::optional<LockedState>& lock);

  /// Takes the lock again after work without it, and says whether the handles are still sound.
  bool relock(std::optional<LockedState>& lock);

  /// Records an object that an extension may have made, if the driver knows it. It lets go of the lock meanwhile.
  bool adopt(const HandleUse& use, ObjectType type, std::optional<LockedState>& lock);

  /// Refuses the call if a handle is dead or garbage, and tells the checks and observers of its handles.
  void check_handles(const State& state);
  void check_argument_handle(const ArgumentHandle& argument, const State& state);

  /// Keeps the call from the driver if there is a status. The first one counts.
  void refuse(std::optional<cl_int> status);

  /// Runs the last checks, and says whether the call goes on to the driver.
  bool finish_checks(const State& state);

  /// Reports what the checks found. The lock must be released.
  void report_findings();

  void note_failure();

  /// Marks what the call waited for as complete, if its status says that it did wait.
  void note_waited();

  std::pmr::memory_resource* arena() { return &arena_; }
  bool has_sound_handles() const { return sound_; }

  /// Says whether the driver gets the call and the state follows it.
  bool is_tracked() const { return sound_ && !frame.refused; }

  CallFrame& frame;
  track::Aftermath aftermath;
  std::pmr::vector<Position> awaited{&arena_};  // by a call that blocks

 private:
  void classify_handles(const State& state);

  std::pmr::vector<HandleUse> handles_{&arena_};
  uint64_t handle_epoch_ = 0;  // the state's, when `handles_` was filled
  bool sound_ = false;
};

}  // namespace clvet
