// Holds what the layer knows about the calling thread.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <utility>

#include "common/api/calls.hpp"
#include "generated/dispatch.hpp"
#include "layer/runtime/ranked_mutex.hpp"

namespace clvet {

class CallFrame;

struct ThreadState {
  bool inside = false;  // in clvet or the driver: OpenCL calls made now are not the application's
  bool in_event_callback = false;
  bool works_for_driver = false;    // It is a driver's own thread, and is not in a callback.
  uint32_t number = 0;              // from 1, in the order of first calls
  uint32_t escaped_exceptions = 0;  // thrown out of the application's callbacks
  const Dispatch* next = nullptr;   // where the current call goes on to
  CallFrame* frame = nullptr;       // the innermost call in progress
};

// The TLS model is initial-exec, so that a read never allocates. The allocator and signal hooks read this.
extern constinit thread_local ThreadState this_thread __attribute__((tls_model("initial-exec")));

/// Says whether this process has made its first OpenCL call. It is false again in the child of a fork.
constinit inline std::atomic<bool> process_started{false};

/// Says that the process has started, still checks its calls, and has no subsystem that forbids repeats.
constinit inline std::atomic<bool> takes_repeats{false};

uint32_t number_new_thread();

inline uint32_t thread_number() { return this_thread.number != 0 ? this_thread.number : number_new_thread(); }

/// Returns the table for clvet's own OpenCL calls. Use it only while Inside, and never with a lock held.
const Dispatch& driver();
void set_fallback_driver(const Dispatch& table);

/// Marks clvet's own work. Inside(false) lifts the mark while a callback of the application runs.
class Inside {
 public:
  explicit Inside(bool inside = true) : outer_(this_thread.inside) {
    if (!inside) assert_no_lock_held();
    this_thread.inside = inside;
  }
  ~Inside() { this_thread.inside = outer_; }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;

 private:
  bool outer_;
};

/// Runs a callback of the application. What it throws is the application's, and passes through clvet untouched.
template <class Function, class... Arguments>
void call_application(Function function, Arguments... arguments) {
  struct Callback {
    ~Callback() {
      this_thread.escaped_exceptions += returned ? 0 : 1;
      this_thread.works_for_driver = worked_for_driver;
    }
    bool worked_for_driver = std::exchange(this_thread.works_for_driver, false);
    bool returned = false;
  };
  const Inside application(false);
  Callback callback;
  function(arguments...);
  callback.returned = true;
}

/// Lets an exception or a cancellation that the process's own C++ runtime has raised run clvet's destructors.
void prepare_for_foreign_unwinding();

/// Every thread of clvet's own has this name.
inline constexpr const char* kOwnThreadName = "clvet";

/// Runs `work` on a detached thread that takes no signals. Returns false when no thread can be made.
bool start_own_thread(std::function<void()> work);

}  // namespace clvet
