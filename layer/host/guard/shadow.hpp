// The copy of a mapping that the application gets in place of the driver's pointer. It has pages of its own, with more
// on both sides, so that it can be protected exactly and stay protected after the unmap.
#pragma once

#include <memory>

#include "layer/model/events.hpp"

namespace clvet::guard {

class Shadow {
 public:
  /// A copy of the mapping as the driver has filled it. Null when there is no room.
  static std::shared_ptr<Shadow> make(const Mapping& mapping, const Memory& memory);

  Shadow(ByteRange pages, ByteRange bytes, const Mapping& mapping);
  ~Shadow();
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;

  void copy_back() const;

  /// Gives back the memory of a large one, and keeps its addresses.
  void drop_contents();

  const ByteRange pages;
  const ByteRange bytes;
  void* const of_driver;

 private:
  void copy_rows(uintptr_t to, uintptr_t from) const;

  Region rows_;
  bool has_contents_ = true;
};

/// Makes an unmap wait until the shadow is copied back, which happens when all that the unmap waits for is complete.
class LateCopy {
 public:
  /// Changes the call's wait list; false when the driver refuses.
  bool arrange(call::EnqueueUnmapMemObject& call, cl_context context, std::shared_ptr<Shadow> shadow);

  /// After the call.
  void finish();

 private:
  cl_event copied_ = nullptr;
};

}  // namespace clvet::guard
