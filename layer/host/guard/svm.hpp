// Coarse-grained SVM gets pages of its own, and whatever part of it is not mapped is watched.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::guard {

void observe_svm();

/// After a map or an unmap of this memory, which need not be SVM. The caller holds the state's lock, as for the next.
void watch_unmapped_svm(const Memory& memory, const State& state);

/// These bytes, with the padding after them if they end an allocation. Empty unless clvet has padded it.
ByteRange own_pages_in_svm(ByteRange bytes, const State& state);

}  // namespace clvet::guard
