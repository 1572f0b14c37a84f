// These events happen during a call, in this order. Checks hear of the first group, and observers of the second.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "layer/model/command.hpp"
#include "layer/model/state.hpp"
#include "layer/runtime/call_frame.hpp"

namespace clvet {

// ---- Checks hear of these. They also hear of each call::X, and then of its Command, when all its handles are sound.

struct HandleUse {
  enum class Status : uint8_t {
    usable,
    null,
    released,  // by the application, while other objects keep it alive
    destroyed,
    wrong_type,
    garbage,
  };

  /// Says whether the driver has an object of the right type behind it.
  bool sound() const { return status == Status::usable || status == Status::released; }

  /// Returns text such as "event_wait_list[2]".
  std::string argument_name() const;

  const ArgumentInfo* argument = nullptr;
  int index = -1;  // within a list
  const void* handle = nullptr;
  Status status = Status::usable;
  const Object* object = nullptr;        // unless null, destroyed or garbage
  const Tombstone* tombstone = nullptr;  // when destroyed
};

/// Lists every handle among a call's arguments, except a NULL that is allowed. It is raised for every call.
struct HandlesUsed {
  const CallFrame& frame;
  std::span<const HandleUse> handles;
};

/// Holds the handle that clSetKernelArg gets for a parameter that takes one. It is raised before call::SetKernelArg.
struct ArgumentHandle {
  const Kernel& kernel;
  uint32_t index;
  ObjectType expected;
  HandleUse use;      // with no `argument`
  const void* place;  // the call's arg_value
};

/// Holds the value of clSetKernelArg. It is raised after call::SetKernelArg, for checks that look at the very bytes.
struct ArgumentValue {
  const Kernel& kernel;
  const call::SetKernelArg& call;
};

/// The application makes its last release of an object, or frees an SVM allocation. The state does not show it yet.
struct LastRelease {
  const Object& object;
};

/// A queue is gone, and no event, callback or other queue is left through which to wait for its download.
struct AbandonedDownload {
  const Download& download;
  const Object& queue;
};

/// A call repeats an earlier one, and so raises no HandlesUsed. Checks hear of it once a command has used stack memory.
struct CallRepeated {};

/// A call blocks until the command is complete.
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

/// clvet has to leave something unchecked.
struct Skipped {
  std::string what;
  std::string why;
  std::string help;
  std::optional<CallStack> call_stack;  // the current call's when not given
  const std::string* kernel = nullptr;
};

/// The process is exiting, and its static destructors have run. No driver call is safe.
struct ProcessExit {};

// ---- Observers hear of these. No lock is held unless the event carries the state. Observers also hear of HandlesUsed
// and ArgumentHandle, with the lock held. Of a repeated call they hear only Enqueued or EnqueuedAgain, so a subsystem
// that must see each launch or argument calls forbid_repeats().

constinit inline bool are_repeats_forbidden = false;

inline void forbid_repeats() { are_repeats_forbidden = true; }

struct CallEntered {
  CallFrame& frame;
};

/// The driver has taken an argument of clSetKernelArg that is no repeat. The lock is held.
struct ArgumentStored {
  const Kernel& kernel;
  const KernelArgument& argument;
};

/// This is raised before the checks. Nothing is known to be valid.
template <class Call>
struct Entering {
  const Call& call;
  CallFrame& frame;
};

/// This is raised after the checks, unless they refused the call. Changes to `call` reach the driver.
template <class Call>
struct Forwarding {
  Call& call;
  CallFrame& frame;
  const Command* command;  // for an enqueue
};

/// This is raised after Forwarding, for every command.
struct Submitting {
  const Command& command;
};

/// This is raised after Submitting, for a call that is about to block.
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

/// The driver has taken the command, and the state shows it. After a repeated launch the lock may be shared, and then
/// covers only the command's queue and storages.
struct Enqueued {
  const Command& command;
  const State& state;
};

/// This replaces Enqueued for a launch that has done to its storages just what it did the last time.
struct EnqueuedAgain : Enqueued {};

/// The application is about to learn that commands are complete, or have failed; State::order shows which. It is
/// raised on a driver's thread too, just before a callback, where nothing may block.
struct Completed {
  bool in_callback = false;
};

/// This is raised after the state has been updated. Changes to `result` reach the application; `call` is as the driver
/// got it.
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

/// This is raised before the release that destroys the object is forwarded. Commands that use it may still be running.
struct ObjectDestroyed {
  const Object& object;
};

/// This is raised after the ProcessExit checks, before the summary.
struct Exiting {};

/// This is raised in the child of a fork, before its first OpenCL call goes on.
struct Forked {};

}  // namespace clvet
