// Models buffers, images, pipes and SVM allocations, and the storage that several of them can share.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "layer/model/mapping.hpp"
#include "layer/model/object.hpp"
#include "layer/model/region.hpp"
#include "layer/model/unwritten_bytes.hpp"
#include "layer/model/write_history.hpp"
#include "layer/runtime/spin_lock.hpp"
#include "prover/prover.hpp"

namespace clvet {

struct Memory;
struct Storage;
using Certainty = proof::Footprint::Certainty;

enum class MemoryKind : uint8_t { buffer, sub_buffer, image, pipe, svm };

/// Unified shared memory (USM) is SVM to the checks. The host reaches all but device allocations, with no mapping.
enum class UsmKind : uint8_t { none, host, device, shared };

struct ImageShape {
  cl_mem_object_type type = 0;
  cl_image_format format{};
  uint64_t element_size = 0;
  std::array<uint64_t, 3> extent{1, 1, 1};  // in the order of a region, so array layers follow the last dimension
  uint64_t row_pitch = 0;                   // between steps of the second coordinate in its storage
  uint64_t slice_pitch = 0;                 // ... and of the third
  bool mipmapped = false;

  /// Returns the bytes of a box of pixels. The region is empty when either pointer is null.
  Region region(const size_t* origin, const size_t* pixels) const;

  /// Returns the bytes that a box of pixels takes in host memory, given a transfer's pitches.
  Region host_region(const size_t* pixels, uint64_t host_row_pitch, uint64_t host_slice_pitch) const;
};

/// Records a memory object or an SVM allocation. The latter is no OpenCL object, and its `handle` is its address.
struct Memory : Object {
  static constexpr ObjectType kType = ObjectType::memory;
  Memory() : Object(kType) {}

  cl_mem id() const { return static_cast<cl_mem>(handle); }
  bool is_buffer() const { return kind == MemoryKind::buffer || kind == MemoryKind::sub_buffer; }
  bool is_usm() const { return usm != UsmKind::none; }
  bool is_fine_grained() const {
    if (is_usm()) return usm != UsmKind::device;
    return kind == MemoryKind::svm && (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  }
  bool is_coarse_grained() const { return kind == MemoryKind::svm && !is_usm() && !is_fine_grained(); }

  /// Returns the address at which kernels see its first byte, or 0 if the application cannot know one.
  uint64_t address() const { return kind == MemoryKind::svm ? reinterpret_cast<uintptr_t>(handle) : device_address; }

  /// Says whether the host or another API may write its bytes without a command.
  bool has_unseen_writers() const { return host_pointer != nullptr || shared_outside; }

  /// Says whether clvet can tell which of its bytes nothing has written.
  bool tracks_unwritten() const {
    const bool uses_host_memory = (flags & CL_MEM_USE_HOST_PTR) != 0;
    return !uses_host_memory && !shared_outside && !is_fine_grained() && !image.mipmapped && kind != MemoryKind::pipe;
  }

  /// Returns the buffer, image or SVM allocation that it was made from.
  const Memory* source() const { return static_cast<const Memory*>(parent.get()); }

  /// Returns its own open mapping that returned this pointer, if there is one.
  std::shared_ptr<const Mapping> find_open_mapping(const void* pointer) const;

  /// Returns its place in `storage`.
  ByteRange bytes() const { return ByteRange::sized(offset, size); }

  MemoryKind kind = MemoryKind::buffer;
  UsmKind usm = UsmKind::none;
  bool shared_outside = false;  // with GL or another API, whose reads and writes clvet does not see
  cl_mem_flags flags = 0;       // with what it inherits
  uint64_t size = 0;
  uint64_t offset = 0;
  void* host_pointer = nullptr;  // its first byte, under CL_MEM_USE_HOST_PTR and for SVM
  uint64_t device_address = 0;   // of a buffer, by cl_ext_buffer_device_address
  uint64_t free_number = 0;      // of a freed allocation: its place among all frees, from 1
  ImageShape image;
  std::shared_ptr<const Storage> storage;
};

/// Describes a command's reads, or its writes, of one memory object.
struct Access {
  std::shared_ptr<const Memory> memory;
  Region region;  // within the storage
  bool writes = false;
  Certainty certainty = Certainty::all;
  int parameter = -1;           // for a launch
  bool as_host_memory = false;  // SVM that is the host side of a transfer, and so may be mapped
  bool atomic = false;          // by atomic functions alone
  Region core;                  // a part of an uncertain region of which all is touched; may be empty

  const Storage& storage() const { return *memory->storage; }
};

/// Returns bytes that both accesses certainly touch or, when that cannot be told, a range that holds one such byte.
std::optional<ByteRange> certain_overlap(const Region& a, Certainty of_a, const Region& b, Certainty of_b);

/// Describes an access by a command that may not be complete.
struct Use {
  Position position;
  Region region;
  bool writes = false;
  bool by_mapping = false;  // a map or an unmap
  Certainty certainty = Certainty::all;
  uint32_t queue_number = 0;
  uint64_t memory_serial = 0;
  CallStack call_stack;
  const std::string* kernel = nullptr;  // its name, for a launch
  bool atomic = false;
  bool assumed = false;  // as in Command::has_assumed_accesses
  Region core;
};

/// Does the same, and uses the accesses' cores too.
std::optional<ByteRange> certain_overlap(const Access& a, const Access& b);
std::optional<ByteRange> certain_overlap(const Use& a, const Access& b);

/// A storage is the bytes behind a buffer with its sub-buffers and images, or behind an SVM allocation.
struct Storage {
  uint64_t size = 0;
  std::vector<Use> uses;         // oldest first; some may be complete
  std::unique_ptr<Use> dropped;  // stands for those that `uses` had no room for
  bool single_lane = true;       // all of `uses` lie in one
  bool only_read = true;         // none of `uses` writes
  MappingTable mappings;
  CallStack last_unmap;
  const void* last_unmapped_pointer = nullptr;
  UnwrittenBytes unwritten;
  WriteHistory writes;
  Attachments attached;
  mutable SpinLock lock;  // for those who share the state's lock

  /// Counts the changes that can alter what a check says of a launch, apart from those to `uses` and `mappings`.
  /// Whoever changes an attachment that such a check reads must count it too.
  mutable uint64_t changes = 0;
  uint64_t accesses_recorded = 0;

  void remember(Use use, const Order& order);
};

}  // namespace clvet
