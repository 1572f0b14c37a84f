#include "layer/launch/twin/batch.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "layer/launch/twin/report_checks.hpp"
#include "layer/launch/twin/workspace.hpp"
#include "layer/report/count_launch.hpp"

namespace clvet::twin {
namespace {

bool read_start(cl_command_queue queue, const Batch& batch, std::span<std::byte> bytes) {
  return driver().clEnqueueReadBuffer(queue, batch.reports.memory.get(), CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                                      nullptr, nullptr) == CL_SUCCESS;
}

bool clear_start(cl_command_queue queue, const Batch& batch, std::span<std::byte> bytes) {
  std::ranges::fill(bytes, std::byte{});
  const cl_int status = driver().clEnqueueWriteBuffer(queue, batch.reports.memory.get(), CL_TRUE, 0, bytes.size(),
                                                      bytes.data(), 0, nullptr, nullptr);
  // A blocking write may return as soon as the driver has a copy of the bytes.
  return status == CL_SUCCESS && driver().clFinish(queue) == CL_SUCCESS;
}

/// Nearly all reports are blank, which their headers alone show.
bool is_known_blank(cl_command_queue queue, const Batch& batch) {
  std::vector<twin_abi::Header> headers(batch.entries.size());
  const std::array<size_t, 3> origin{};
  const std::array<size_t, 3> region{sizeof(twin_abi::Header), headers.size(), 1};
  const cl_int status =
      driver().clEnqueueReadBufferRect(queue, batch.reports.memory.get(), CL_TRUE, origin.data(), origin.data(),
                                       region.data(), batch.stride, 0, 0, 0, headers.data(), 0, nullptr, nullptr);
  return status == CL_SUCCESS && std::ranges::all_of(headers, &twin_abi::Header::is_blank);
}

void check_reports(Batch& batch, std::span<const std::byte> bytes) {
  for (Batch::Entry& entry : batch.entries) {
    const Report report(bytes.first(batch.stride), entry.twin->slots.size(), entry.launch.range);
    entry.launch.picked_group_size = report.group_size();
    check_report(entry.launch, *entry.twin, report);
    bytes = bytes.subspan(batch.stride);
  }
}

void count_as_read(const Batch& batch) {
  for (const Batch::Entry& entry : batch.entries) {
    if (!entry.twin->has_unchecked_accesses) count_report_read(entry.launch);
  }
}

}  // namespace

void note_unread(const Batch& batch, Unchecked::Cause cause) {
  for (const Batch::Entry& entry : batch.entries) note_unchecked(entry.launch, {cause});
}

void read_batch(Batch& batch) {
  const Context& context = *batch.queue->context;
  cl_command_queue queue = Workspace::reading_queue(context, batch.queue->device->id());
  if (queue == nullptr) return note_unread(batch, Unchecked::Cause::report_unreadable);

  bool is_blank = !batch.padded && is_known_blank(queue, batch);
  if (!is_blank) {
    std::vector<std::byte> bytes(batch.padded ? batch.reports.size : batch.used());
    if (!read_start(queue, batch, bytes)) return note_unread(batch, Unchecked::Cause::report_unreadable);
    if (batch.padded) return check_canaries(*batch.padded, bytes);
    check_reports(batch, bytes);
    is_blank = clear_start(queue, batch, bytes);
  }
  count_as_read(batch);
  if (is_blank) Workspace::return_report_buffer(context, std::move(batch.reports), batch.stride);
}

}  // namespace clvet::twin
