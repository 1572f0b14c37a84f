#include "layer/host/guard/staging_copy.hpp"

#include <cstring>
#include <utility>

#include "layer/host/address_space/pages.hpp"
#include "layer/runtime/next_libc.hpp"
#include "layer/runtime/quirks.hpp"

namespace clvet::guard {
namespace {

constexpr uint64_t kWidestType = 128;
constexpr uint64_t kLargestPitchAlignment = 512;
constexpr uint64_t kLargestKeptContents = 1 << 20;

// A size in elements where bytes are wanted makes the host run on for several times the mapping's length.
constexpr uint64_t kMarginFactor = 8;
constexpr uint64_t kLeastMargin = 64 << 10;
constexpr uint64_t kLargestMargin = 64 << 20;

uint64_t margin_for(uint64_t size) {
  return host::pages_around({0, std::clamp(size, kLeastMargin, kLargestMargin)}).end;
}

/// Programs copy whole pitches, the last row's padding included.
uint64_t room_for(const Mapping& mapping, const Memory& memory) {
  const Region& box = mapping.host_region;
  if (memory.is_buffer()) return box.width;
  const uint64_t size = std::max({box.hull().end, box.rows * box.row_pitch, box.slices * box.slice_pitch});
  return (size + kLargestPitchAlignment - 1) / kLargestPitchAlignment * kLargestPitchAlignment;
}

struct CopyBackJob {
  std::shared_ptr<StagingCopy> staging;
  cl_event copied;
  const Dispatch& driver;
};

void CL_CALLBACK copy_when_ready(cl_event /*marker*/, cl_int status, void* data) {
  const Inside inside;
  const std::unique_ptr<CopyBackJob> job(static_cast<CopyBackJob*>(data));
  if (status == CL_COMPLETE) job->staging->copy_back();
  job->driver.clSetUserEventStatus(job->copied, status);
  job->driver.clReleaseEvent(job->copied);
}

}  // namespace

std::shared_ptr<StagingCopy> StagingCopy::make(const Mapping& mapping, const Memory& memory) {
  const uint64_t size = room_for(mapping, memory);
  const uint64_t before = margin_for(mapping.region.offset);
  const uint64_t own = host::pages_around({0, size + kWidestType}).end;
  const uint64_t total = before + own + margin_for(std::max(kMarginFactor * size, memory.size));
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void* mapped = host::next_libc().mmap(nullptr, total, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;

  // It ends as near to a page's end as the alignment that the application may count on allows.
  const uint64_t phase = memory.is_buffer() ? mapping.region.offset : to_word(mapping.pointer);
  const uintptr_t latest = to_word(mapped) + before + own - size;
  const ByteRange bytes = ByteRange::sized(latest - (latest - phase) % kWidestType, size);
  auto staging = std::make_shared<StagingCopy>(ByteRange::sized(to_word(mapped), total), bytes, mapping);
  staging->copy_rows(staging->bytes.begin, to_word(mapping.pointer));
  return staging;
}

StagingCopy::StagingCopy(ByteRange pages, ByteRange bytes, const Mapping& mapping)
    : pages(pages), bytes(bytes), driver_pointer(mapping.pointer), rows_(mapping.host_region) {}

StagingCopy::~StagingCopy() { host::next_libc().munmap(reinterpret_cast<void*>(pages.begin), pages.size()); }

void StagingCopy::copy_rows(uintptr_t to, uintptr_t from) const {
  rows_.for_each_row([&](ByteRange row) {
    std::memcpy(reinterpret_cast<void*>(to + row.begin), reinterpret_cast<const void*>(from + row.begin), row.size());
    return true;
  });
}

void StagingCopy::copy_back() const { copy_rows(to_word(driver_pointer), bytes.begin); }

void StagingCopy::drop_contents() {
  if (bytes.size() <= kLargestKeptContents || !std::exchange(has_contents_, false)) return;
  madvise(reinterpret_cast<void*>(pages.begin), pages.size(), MADV_DONTNEED);
}

bool DeferredCopyBack::arrange(call::EnqueueUnmapMemObject& call, cl_context context,
                               std::shared_ptr<StagingCopy> staging) {
  cl_event ready = nullptr;
  if (driver().clEnqueueMarkerWithWaitList(call.command_queue, call.num_events_in_wait_list, call.event_wait_list,
                                           &ready) != CL_SUCCESS) {
    return false;
  }
  if (quirks::kRunsCallbacksAfterBatch) driver().clFlush(call.command_queue);
  copied_ = driver().clCreateUserEvent(context, nullptr);
  if (copied_ != nullptr) {
    driver().clRetainEvent(copied_);
    auto* job = new CopyBackJob{std::move(staging), copied_, driver()};
    if (driver().clSetEventCallback(ready, CL_COMPLETE, copy_when_ready, job) != CL_SUCCESS) {
      copy_when_ready(ready, CL_COMPLETE, job);
    }
    call.num_events_in_wait_list = 1;
    call.event_wait_list = &copied_;
  }
  driver().clReleaseEvent(ready);
  return copied_ != nullptr;
}

void DeferredCopyBack::finish() {
  if (copied_ != nullptr) driver().clReleaseEvent(std::exchange(copied_, nullptr));
}

}  // namespace clvet::guard
