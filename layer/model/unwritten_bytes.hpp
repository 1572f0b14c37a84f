// This is the only record of which bytes of a storage nothing has written. Where it is unsure a byte counts as written,
// which can hide a read of unwritten bytes but never causes a false finding.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/base/range_set.hpp"
#include "layer/model/region.hpp"
#include "layer/runtime/call_stack.hpp"

namespace clvet {

class UnwrittenBytes {
 public:
  /// Describes a call that brought the storage bytes which the host had never written.
  struct HostOrigin {
    CallStack call_stack;
    bool by_mapping = false;
  };

  UnwrittenBytes() = default;
  explicit UnwrittenBytes(uint64_t size) { ranges_.add({0, size}); }

  void note_written(const Region& region) {
    if (!ranges_.empty()) remove(region);
  }

  /// Anything may have written any byte, which outdates the shadows on the device too.
  void forget();

  /// A plain copy leaves unwritten in its target what was unwritten in its source, which may be this same storage.
  void note_copied(const UnwrittenBytes& source, ByteRange from, uint64_t to);

  /// The ranges are in ascending order.
  void note_unwritten_by_host(std::span<const ByteRange> ranges, HostOrigin origin);

  bool empty() const { return ranges_.empty(); }
  std::optional<ByteRange> first_within(ByteRange range) const { return ranges_.first_within(range); }
  std::vector<ByteRange> all_within(ByteRange range) const;

  /// Returns the latest call that brought such bytes, if it accounts for this range.
  const HostOrigin* host_origin_of(ByteRange range) const;

  /// The generation changes when the host makes bytes unwritten again, which outdates older shadows on the device.
  uint32_t generation() const { return generation_; }

 private:
  void remove(const Region& region);

  RangeSet ranges_;
  ByteRange from_host_;  // from the first byte that `host_origin_` brought to the last
  HostOrigin host_origin_;
  uint32_t generation_ = 0;
};

}  // namespace clvet
