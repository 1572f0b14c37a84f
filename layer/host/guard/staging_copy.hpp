// The application gets a staging copy of a mapping in place of the driver's pointer. The copy has pages of its own,
// with more on both sides, so that it can be protected exactly and stay protected after the unmap.
#pragma once

#include <memory>

#include "layer/model/events.hpp"

namespace clvet::guard {

class StagingCopy {
 public:
  /// Copies the mapping as the driver has filled it. Returns null when there is no room.
  static std::shared_ptr<StagingCopy> make(const Mapping& mapping, const Memory& memory);

  StagingCopy(ByteRange pages, ByteRange bytes, const Mapping& mapping);
  ~StagingCopy();
  StagingCopy(const StagingCopy&) = delete;
  StagingCopy& operator=(const StagingCopy&) = delete;

  void copy_back() const;

  /// Gives back the memory of a large copy. Its addresses stay reserved, so that a late access still faults.
  void drop_contents();

  const ByteRange pages;
  const ByteRange bytes;
  void* const driver_pointer;

 private:
  void copy_rows(uintptr_t to, uintptr_t from) const;

  Region rows_;
  bool has_contents_ = true;
};

/// Makes an unmap wait for the copy back, which happens once all that the unmap waits for is complete.
class DeferredCopyBack {
 public:
  /// Changes the call's wait list. Returns false when the driver refuses.
  bool arrange(call::EnqueueUnmapMemObject& call, cl_context context, std::shared_ptr<StagingCopy> staging);

  /// Call this after the unmap has returned, because its wait list points into this object.
  void finish();

 private:
  cl_event copied_ = nullptr;
};

}  // namespace clvet::guard
