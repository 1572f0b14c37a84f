// Remembers the latest commands that wrote a storage, so that a finding can say where bad data came from.
#pragma once

#include <array>
#include <string>

#include "common/base/byte_range.hpp"
#include "layer/runtime/call_stack.hpp"

namespace clvet {

struct Write {
  /// Returns text such as "clEnqueueWriteBuffer" or "launch 3 of kernel 'bin'".
  std::string describe() const;

  ByteRange bytes;  // within the storage; empty in an unused entry
  CallStack call_stack;
  bool is_certain = false;  // It wrote every one of the bytes.
  const std::string* kernel = nullptr;
  uint64_t launch = 0;
};

class WriteHistory {
 public:
  void add(const Write& write) {
    ++count_;
    if (writes_[0].call_stack.id != write.call_stack.id || writes_[0].bytes != write.bytes) make_room(write);
    writes_[0] = write;
  }

  /// A launch has run again. If the latest writes are its own, it has made them anew.
  void renew(const std::string* kernel, uint64_t earlier_launch, uint64_t launch) {
    for (Write& write : writes_) {
      if (write.launch != earlier_launch || write.kernel != kernel) break;
      write.launch = launch;
      ++count_;
    }
  }

  /// Returns the latest write that may have reached these bytes, or null. The creation of a buffer is none.
  const Write* last_of(ByteRange bytes) const;

  /// Returns the certain write that ends nearest before this offset, or null.
  const Write* last_before(uint64_t offset) const;

  /// Says whether no write has been forgotten.
  bool is_complete() const { return !has_forgotten_; }
  uint32_t count() const { return count_; }

 private:
  void make_room(const Write& write);

  std::array<Write, 3> writes_;  // the latest first
  uint32_t count_ = 0;
  bool has_forgotten_ = false;
};

}  // namespace clvet
