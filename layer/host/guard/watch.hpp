// Enforces one restriction, by the best means that each part of its memory allows: protected pages, tripwires on the
// end words, and a comparison of what is left.
#pragma once

#include "common/formats/catalog.hpp"
#include "layer/host/guard/snapshot.hpp"
#include "layer/host/guard/trips.hpp"
#include "layer/model/region.hpp"

namespace clvet::guard {

Ban ban_of(Reason reason);
CheckId check_of(Reason reason);

class Watch {
 public:
  struct Target {
    Restriction restriction;
    Region addresses;
    ByteRange own_pages;          // set where clvet has laid the memory out, so that nothing else shares these pages
    const void* owner = nullptr;  // to find it by
    Position command;             // while a user event holds this back, the watch sleeps, but for a transfer's
    bool ends_with_command = false;
    bool is_svm = false;
  };

  Watch(WatchId id, Target target) : id(id), target(std::move(target)) {}

  Ban ban() const { return ban_of(target.restriction.reason); }
  ByteRange reach() const { return target.addresses.hull().hull(target.own_pages); }
  bool is_armed() const { return armed_; }

  void arm();
  void disarm();

  /// After disarm(): a byte that was written meanwhile. It is given only once.
  std::optional<uintptr_t> take_change();

  WatchId id;
  Target target;
  bool spent = false;  // reported, or no longer certain

 private:
  ByteRange protect_pages_of(ByteRange row);
  void add_tripwires(ByteRange row, ByteRange protected_pages) const;

  bool armed_ = false;
  uint64_t protected_bytes_ = 0;
  Snapshot snapshot_;
};

}  // namespace clvet::guard
