// What happens during a call, in order. Checks hear of the first group, and observers of the second.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "layer/model/command.hpp"
#include "layer/model/state.hpp"
#include "layer/runtime/call_frame.hpp"

namespace clvet {

// ---- For checks. They also hear of each call::X, and then of its Command, when all its handles are sound.

struct HandleUse {
  enum class Status : uint8_t {
    usable,
    null,
    released,  // by the application, while other objects keep it alive
    destroyed,
    wrong_type,
    garbage,
  };

  /// Whether the driver has an object of the right type behind it.
  bool sound() const { return status == Status::usable || status == Status::released; }

  /// Such as "event_wait_list[2]".
  std::string argument_name() const;

  const ArgumentInfo* argument = nullptr;
  int index = -1;  // within a list
  const void* handle = nullptr;
  Status status = Status::usable;
  const Object* object = nullptr;        // unless null, destroyed or garbage
  const Tombstone* tombstone = nullptr;  // when destroyed
};

/// Every handle among a call's arguments, but for a NULL that is allowed. Raised for every call.
struct HandlesUsed {
  const CallFrame& frame;
  std::span<const HandleUse> handles;
};

/// The handle that clSetKernelArg is given for a parameter that takes one. Raised before call::SetKernelArg.
struct ArgumentHandle {
  const Kernel& kernel;
  uint32_t index;
  ObjectType expected;
  HandleUse use;      // with no `argument`
  const void* place;  // the call's arg_value
};

/// The application's last release of an object, or its free of an SVM allocation, before the state shows it.
struct LastRelease {
  const Object& object;
};

/// A queue is gone, and no event, callback or other queue is left through which to wait for its download.
struct AbandonedDownload {
  const Download& download;
  const Object& queue;
};

/// A call that blocks until the command is complete.
struct Wait {
  const CallFrame& frame;
  std::span<const Position> positions;
};

/// The driver returned an error. For clSVMAlloc, which has no code, the status is CL_SUCCESS.
struct CallFailed {
  const CallFrame& frame;
};

/// The application learnt that a command ended in an error.
struct CommandFailed {
  const Event& event;
  cl_int status;
};

/// A build, compile or link has failed on a device, or failed with no device to blame.
struct BuildFailed {
  const Program* program;  // null when a link returned none
  const Device* device;
  CallStack call_stack;
  cl_int status;
  std::string options;
  std::string log;
  bool explained;  // by a check of the call itself
};

/// Something that clvet has to leave unchecked.
struct Skipped {
  std::string what;
  std::string why;
  std::string help;
  std::optional<CallStack> call_stack;  // the current call's when not given
  const std::string* kernel = nullptr;
};

/// The process is exiting, and its static destructors have run. No driver call is safe.
struct ProcessExit {};

// ---- For observers. No lock is held unless the event carries the state. They also hear of HandlesUsed and
// ArgumentHandle, with the lock held.

struct CallEntered {
  CallFrame& frame;
};

/// With the lock held, in place of CallEntered, HandlesUsed and ArgumentHandle when clSetKernelArg takes its short way.
struct ArgumentSetAgain {
  CallFrame& frame;
  const Kernel& kernel;
  const Object* object;  // that the value is the handle of
};

/// Before the checks. Nothing is known to be valid.
template <class Call>
struct Entering {
  const Call& call;
  CallFrame& frame;
};

/// After the checks, unless they refused the call. Changes to `call` reach the driver.
template <class Call>
struct Forwarding {
  Call& call;
  CallFrame& frame;
  const Command* command;  // for an enqueue
};

/// After Forwarding, for every command.
struct Submitting {
  const Command& command;
};

/// After Submitting, for a call that is about to block.
struct Waiting {
  std::span<const Position> positions;
};

template <class Call>
using ResultOf = std::conditional_t<std::is_void_v<typename Call::Result>, std::nullptr_t, typename Call::Result>;

/// The driver has returned. The state will record `call` and `result` as observers leave them.
template <class Call>
struct Forwarded {
  Call& call;
  ResultOf<Call>& result;
};

/// The driver has taken the command, and the state shows it.
struct Enqueued {
  const Command& command;
  const State& state;
};

/// The application is about to learn that commands are complete, or have failed; State::order shows which. It is
/// raised on a driver's thread too, just before a callback, where nothing may block.
struct Completed {
  bool in_callback = false;
};

/// After the state has been updated. Changes to `result` reach the application; `call` is as the driver got it.
template <class Call>
struct Returned {
  const Call& call;
  CallFrame& frame;
  ResultOf<Call>& result;
  const Command* command;  // for an enqueue that was forwarded
};

struct CallLeft {
  CallFrame& frame;
};

struct ObjectCreated {
  const Object& object;
  const State& state;
};

/// Before the release that destroys it is forwarded. Commands that use it may still be running.
struct ObjectDestroyed {
  const Object& object;
};

/// After the ProcessExit checks, before the summary.
struct Exiting {};

/// In the child of a fork, before its first OpenCL call goes on.
struct Forked {};

}  // namespace clvet
