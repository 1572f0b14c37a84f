// Keeps the launches whose reports have not been read. Reading a report after every launch would cost more than the
// launch, so reports are read where the application waits anyway.
#pragma once

#include "layer/launch/twin/batch.hpp"

namespace clvet::twin {

/// Returns a batch with room for the command's report at `used()`. It is the caller's alone until it is returned.
Batch take_batch(const Command& command, uint64_t report_size);
void return_batch(Batch batch);

enum class Collect : uint8_t {
  awaited,       // what the application has waited for
  finished,      // also what merely happens to have finished
  all_possible,  // also what will finish by itself, which is waited for
};

/// Reads reports and hands them to the checks. Call it with no lock held, and never from a callback.
void collect_reports(Collect which);

/// Reads the reports of all launches that can end without the application's help, and waits for them if need be.
/// Nothing counts as waited for afterwards. Call it with no lock held; in a callback it does nothing.
void collect_now();

/// Reads what the launches have reported so far, finished or not. Only a process that is about to die may call it.
void collect_before_death();
/// It is async-signal-safe.
bool has_unread_reports();

/// Keeps the number of unread reports bounded when the application never waits.
void limit_backlog();

/// Gives up the reports that belong to a context, or all of them. Each kernel gets a note.
void abandon_reports(const Context* context);
/// Forgets the reports in the child of a fork, which must not release the parent's handles.
void forget_reports();

/// Says whether clvet holds a reference to this event of the application.
bool holds_event(cl_event event);

}  // namespace clvet::twin
