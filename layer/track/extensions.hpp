// Extension functions whose effects clvet does not model. Each is noted as not checked, and the state gives up what it
// knows about the queue and the objects that the call names, so that the call leads to no false finding.
#pragma once

#include "layer/model/events.hpp"
#include "layer/track/unmodelled.hpp"

namespace clvet::track {

/// Forwards a function that does nothing but make an object.
template <class Call>
typename Call::Result forward_unmodelled(Call call, const Dispatch& next) {
  note_unmodelled_call(name_of(Call::kId));
  const auto result = call.forward(next);
  count_unmodelled_call();
  return result;
}

/// Only the function's name tells what kind of thing it may do, and whether it made an object.
uintptr_t forward(call::UnknownExtension call, const Dispatch& next);
void record(const call::UnknownExtension& call, uintptr_t result);

/// The application has a function that clvet cannot wrap, so anything may happen unseen from now on.
void note_unwrapped_function(const char* name);

}  // namespace clvet::track
