#pragma once

#include "layer/model/state.hpp"

namespace clvet {

/// For checks: a queue is gone, and no event, callback or other queue is left through which to wait for its download.
struct AbandonedDownload {
  const Download& download;
  const Object& queue;
};

}  // namespace clvet
