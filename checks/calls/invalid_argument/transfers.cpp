// These rules cover commands on buffers and SVM. The check transfer-out-of-bounds covers their bounds.
#include <bit>

#include "checks/calls/common/shared_rules.hpp"
#include "checks/calls/common/transfer_rules.hpp"
#include "checks/calls/common/wording.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::invalid_argument::transfers {
namespace {

constexpr Rule kOldSizeNotZero{"clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueSVMMemcpy",
                               CL_INVALID_VALUE, "before OpenCL 2.1, a transfer's size must not be 0"};
constexpr Rule kMapSizeNotZero{"clEnqueueMapBuffer clEnqueueSVMMap", CL_INVALID_VALUE,
                               "a mapping's size must not be 0"};
constexpr Rule kRectRowPitch{"clEnqueue*BufferRect", CL_INVALID_VALUE,
                             "a row pitch must be 0 or at least region[0], which counts bytes"};
constexpr Rule kRectSlicePitch{"clEnqueue*BufferRect", CL_INVALID_VALUE,
                               "a slice pitch must be 0, or a multiple of the row pitch that holds region[1] rows"};
constexpr Rule kSamePitches{"clEnqueueCopyBufferRect", CL_INVALID_VALUE,
                            "a copy within one buffer must use the same pitches on both sides"};
constexpr Rule kPatternSize{"clEnqueueFillBuffer clEnqueueSVMMemFill", CL_INVALID_VALUE,
                            "pattern_size must be a power of two up to 128"};
constexpr Rule kWholePatterns{"clEnqueueFillBuffer clEnqueueSVMMemFill", CL_INVALID_VALUE,
                              "a fill's start and size must be multiples of pattern_size"};
constexpr Rule kSomethingToMigrate{"clEnqueueMigrateMemObjects clEnqueueSVMMigrateMem", CL_INVALID_VALUE,
                                   "a migration needs a list with at least one entry"};
constexpr Rule kSvmFreeList{"clEnqueueSVMFree", CL_INVALID_VALUE,
                            "svm_pointers must be NULL exactly when num_svm_pointers is 0"};

constexpr size_t kLargestPattern = 128;

template <class Call>
void check_old_size(Findings& out, const State& state, const Call& call) {
  if (call.size != 0) return;
  const Device& device = *state.find<Queue>(call.command_queue)->device;
  if (device.limits.version >= 210) return;
  report(out, kOldSizeNotZero, "size is 0, and {} has {}", describe_device(device), device.limits.version_text);
}

template <class Call>
void check_host_side(Findings& out, const State& state, const Call& call) {
  const Memory* buffer = require_kind(out, state, "buffer", call.buffer, MemoryKind::buffer);
  if (buffer != nullptr)
    check_host_access(out, *buffer, requires { call.blocking_write; } ? CL_MAP_WRITE : CL_MAP_READ);
  require_transfer_pointer(out, "ptr", call.ptr);
}

template <class Call>
void on_read_or_write(const Call& call, const State& state, Findings& out) {
  check_host_side(out, state, call);
  check_old_size(out, state, call);
}

template <class Call>
void check_copied_buffers(Findings& out, const State& state, const Call& call) {
  require_kind(out, state, "src_buffer", call.src_buffer, MemoryKind::buffer);
  require_kind(out, state, "dst_buffer", call.dst_buffer, MemoryKind::buffer);
}

void on_copy(const call::EnqueueCopyBuffer& call, const State& state, Findings& out) {
  check_copied_buffers(out, state, call);
  check_old_size(out, state, call);
}

struct Pitches {
  uint64_t row;
  uint64_t slice;
};

/// Returns the pitches with the defaults filled in. `side` is the prefix of the arguments' names.
Pitches check_pitches(Findings& out, std::string_view side, const size_t* region, Pitches given) {
  const uint64_t row = given.row != 0 ? given.row : region[0];
  const uint64_t slice = saturating_multiply(row, region[1]);
  if (row < region[0]) {
    report(out, kRectRowPitch, "{}_row_pitch is {}, but region[0] is {}", side, row, region[0])
        .advise("a pitch counts bytes, not elements")
        .distinguish(side);
  } else if (given.slice != 0 && (given.slice < slice || given.slice % row != 0)) {
    report(out, kRectSlicePitch, "{}_slice_pitch is {}, and a slice is {} in rows of {}", side, given.slice,
           counted(slice, "byte"), row)
        .advise("0 suits a two-dimensional region")
        .distinguish(side);
  }
  return {row, given.slice != 0 ? given.slice : slice};
}

template <class Call>
void on_rect(const Call& call, const State& state, Findings& out) {
  check_host_side(out, state, call);
  require_transfer_pointer(out, "buffer_origin", call.buffer_origin);
  require_transfer_pointer(out, "host_origin", call.host_origin);
  if (!check_region(out, call.region)) return;
  check_pitches(out, "buffer", call.region, {call.buffer_row_pitch, call.buffer_slice_pitch});
  check_pitches(out, "host", call.region, {call.host_row_pitch, call.host_slice_pitch});
}

void on_copy_rect(const call::EnqueueCopyBufferRect& call, const State& state, Findings& out) {
  check_copied_buffers(out, state, call);
  require_transfer_pointer(out, "src_origin", call.src_origin);
  require_transfer_pointer(out, "dst_origin", call.dst_origin);
  if (!check_region(out, call.region)) return;
  const Pitches source = check_pitches(out, "src", call.region, {call.src_row_pitch, call.src_slice_pitch});
  const Pitches target = check_pitches(out, "dst", call.region, {call.dst_row_pitch, call.dst_slice_pitch});
  // Editions of the specification differ on whether one unequal pair is enough.
  if (call.src_buffer == call.dst_buffer && source.row != target.row && source.slice != target.slice) {
    report(out, kSamePitches, "the row pitches are {} and {}, and the slice pitches {} and {}", source.row, target.row,
           source.slice, target.slice);
  }
}

template <class Call>
void check_fill(Findings& out, const Call& call, std::string_view start_name, uint64_t start) {
  require_transfer_pointer(out, "pattern", call.pattern);
  if (!std::has_single_bit(call.pattern_size) || call.pattern_size > kLargestPattern) {
    report(out, kPatternSize, "pattern_size is {}", call.pattern_size)
        .advise("pattern_size is the size of one value, and size that of all the bytes to fill");
  } else if ((call.size & (call.pattern_size - 1)) != 0) {
    report(out, kWholePatterns, "size is {}, and pattern_size is {}", call.size, call.pattern_size)
        .advise("size counts bytes, not patterns");
  } else if ((start & (call.pattern_size - 1)) != 0) {
    report(out, kWholePatterns, "{} is {}, and pattern_size is {}", start_name, start, call.pattern_size);
  }
}

void on_fill(const call::EnqueueFillBuffer& call, const State& state, Findings& out) {
  require_kind(out, state, "buffer", call.buffer, MemoryKind::buffer);
  check_fill(out, call, "offset", call.offset);
}

void on_map(const call::EnqueueMapBuffer& call, const State& state, Findings& out) {
  const Memory* buffer = require_kind(out, state, "buffer", call.buffer, MemoryKind::buffer);
  if (check_map_flags(out, call.map_flags) && buffer != nullptr) check_host_access(out, *buffer, call.map_flags);
  if (call.size == 0) report(out, kMapSizeNotZero, "size is 0").advise("offset comes before size");
}

void on_migrate(const call::EnqueueMigrateMemObjects& call, const State&, Findings& out) {
  check_required_list(out, kSomethingToMigrate, "mem_objects", call.mem_objects, "num_mem_objects",
                      call.num_mem_objects);
}

void on_svm_copy(const call::EnqueueSVMMemcpy& call, const State& state, Findings& out) {
  require_transfer_pointer(out, "dst_ptr", call.dst_ptr);
  require_transfer_pointer(out, "src_ptr", call.src_ptr);
  check_old_size(out, state, call);
}

void on_svm_fill(const call::EnqueueSVMMemFill& call, const State&, Findings& out) {
  check_fill(out, call, "the address svm_ptr", to_word(call.svm_ptr));
}

void on_usm_copy(const call::EnqueueMemcpyINTEL& call, const State&, Findings& out) {
  if (call.size == 0) return;
  require_transfer_pointer(out, "dst_ptr", call.dst_ptr);
  require_transfer_pointer(out, "src_ptr", call.src_ptr);
}

void on_usm_fill(const call::EnqueueMemFillINTEL& call, const State&, Findings& out) {
  check_fill(out, call, "the address dst_ptr", to_word(call.dst_ptr));
}

void on_svm_map(const call::EnqueueSVMMap& call, const State&, Findings& out) {
  check_map_flags(out, call.flags);
  if (call.size == 0) report(out, kMapSizeNotZero, "size is 0");
}

void on_svm_migrate(const call::EnqueueSVMMigrateMem& call, const State&, Findings& out) {
  check_required_list(out, kSomethingToMigrate, "svm_pointers", call.svm_pointers, "num_svm_pointers",
                      call.num_svm_pointers);
}

void on_svm_free(const call::EnqueueSVMFree& call, const State&, Findings& out) {
  check_optional_list(out, kSvmFreeList, "svm_pointers", call.svm_pointers, "num_svm_pointers", call.num_svm_pointers);
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_read_or_write<call::EnqueueReadBuffer>);
  listener.on(on_read_or_write<call::EnqueueWriteBuffer>);
  listener.on(on_copy);
  listener.on(on_rect<call::EnqueueReadBufferRect>);
  listener.on(on_rect<call::EnqueueWriteBufferRect>);
  listener.on(on_copy_rect);
  listener.on(on_fill);
  listener.on(on_map);
  listener.on(on_migrate);
  listener.on(on_svm_copy);
  listener.on(on_svm_fill);
  listener.on(on_usm_copy);
  listener.on(on_usm_fill);
  listener.on(on_svm_map);
  listener.on(on_svm_migrate);
  listener.on(on_svm_free);
}

}  // namespace clvet::checks::invalid_argument::transfers
