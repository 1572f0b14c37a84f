// A watched range enforces one restriction by the best means that each part of its memory allows: guard pages,
// watchpoints on the end words, and a comparison of what is left.
#pragma once

#include "common/formats/catalog.hpp"
#include "layer/host/guard/byte_snapshot.hpp"
#include "layer/host/guard/trapped_accesses.hpp"
#include "layer/model/region.hpp"

namespace clvet::guard {

Forbidden forbidden_by(Reason reason);
CheckId check_of(Reason reason);

class WatchedRange {
 public:
  struct Target {
    Restriction restriction;
    Region addresses;
    ByteRange own_pages;          // This is set where clvet laid the memory out, so that nothing else shares the pages.
    const void* owner = nullptr;  // unwatch_owned_by finds the range by this.
    Position command;             // While a user event holds this back, only a transfer's range is armed.
    bool ends_with_command = false;
    bool is_svm = false;
  };

  WatchedRange(RangeId id, Target target) : id(id), target(std::move(target)) {}

  Forbidden forbidden() const { return forbidden_by(target.restriction.reason); }
  ByteRange reach() const { return target.addresses.hull().hull(target.own_pages); }
  bool is_armed() const { return armed_; }

  void arm();
  void disarm();

  /// Finds a byte that was written while the range was armed. Call it after disarm(); it answers only once.
  std::optional<uintptr_t> take_change();

  RangeId id;
  Target target;
  bool expired = false;  // It has been reported, or can no longer be judged with certainty.

 private:
  ByteRange protect_pages_of(ByteRange row);
  void add_watchpoints(ByteRange row, ByteRange protected_pages) const;

  bool armed_ = false;
  uint64_t protected_bytes_ = 0;
  ByteSnapshot snapshot_;
};

}  // namespace clvet::guard
