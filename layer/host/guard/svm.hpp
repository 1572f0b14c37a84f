// Coarse-grained SVM gets pages of its own, and whatever part of it is not mapped is watched.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::guard {

void observe_svm();

/// Call this after any map or unmap; it ignores all but SVM. The caller of this and the next holds the state's lock.
void watch_unmapped_svm(const Memory& memory, const State& state);

/// Extends the bytes over the padding if they end an allocation. The result is empty unless clvet has padded it.
ByteRange own_pages_in_svm(ByteRange bytes, const State& state);

}  // namespace clvet::guard
