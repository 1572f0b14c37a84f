// What the state gives up when an extension may have done something behind its back. The summary lists each check that
// this weakens, with the function that did it. Call these with no lock held.
#pragma once

#include <string_view>

namespace clvet::track {

/// Call it both before and after a function, since what dies meanwhile may make room for what it creates.
void count_unmodelled_call();

/// Counts the call, and notes it as not checked.
void note_unmodelled_call(std::string_view function);

/// Kernels may be given addresses that lie in no allocation that clvet knows.
void allow_for_unknown_pointers(std::string_view function);

/// Commands may be ordered by means that clvet does not see, from now on.
void allow_for_unknown_ordering(std::string_view function);

/// Any memory object may be written unseen, from now on.
void allow_for_unknown_writes(std::string_view function);

/// Any command so far, on any queue, may have been waited for.
void allow_for_unknown_wait(std::string_view function);

/// The driver is about to use memory in a command that deep mode's guards cannot follow.
void allow_for_unguarded_command(std::string_view function);

}  // namespace clvet::track
