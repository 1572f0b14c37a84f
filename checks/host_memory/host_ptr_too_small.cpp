#include "checks/host_memory/host_range.hpp"
#include "common/base/text.hpp"
#include "layer/host/address_space/heap_blocks.hpp"
#include "layer/host/address_space/pages.hpp"
#include "layer/host/address_space/stack.hpp"

namespace clvet::checks::host_ptr_too_small {
namespace {

/// `object` is what the pointer lies in, and `name` says what that is.
void report_overrun(const HostRange& range, ByteRange object, const std::string& name, Findings& out) {
  const uint64_t offset = range.address() - object.begin;
  const uint64_t room = object.end - range.address();
  Finding& finding = out.add("{} {} {} of host memory where there are only {}", range.call, range.verb(),
                             counted(range.size, "byte"), room);
  if (offset == 0) {
    finding.detail("the pointer is the start of {}", name);
  } else {
    finding.detail("the pointer lies {} into {}", counted(offset, "byte"), name);
  }
  finding.detail("it ends {} too late", counted(range.size - room, "byte"))
      .rule("the host pointer must point to at least as many bytes as the call is given");
  finding.extent = Extent{name, object.size(), static_cast<int64_t>(offset),
                          static_cast<int64_t>(std::min<uint64_t>(saturating_add(offset, range.size), INT64_MAX))};
  const uint64_t factor = room != 0 && range.size % room == 0 ? range.size / room : 0;
  if (factor == 2 || factor == 4 || factor == 8 || factor == 16) {
    finding.advise("the size is exactly {} times the room: check the element type, and that both sizes are in bytes",
                   factor);
  }
}

void check_local_variables(const HostRange& range, Findings& out) {
  const auto frame = host::find_stack_place(range.address()).frame;
  if (!frame || range.bytes().end <= frame->slot) return;
  out.add("{} {} {} of host memory where there are at most {}", range.call, range.verb(), counted(range.size, "byte"),
          frame->slot - range.address())
      .detail("the pointer is to a local variable, and the range runs past the end of its function's stack frame")
      .rule("the host pointer must point to at least as many bytes as the call is given");
}

void check_pages(const HostRange& range, Findings& out) {
  // A pointer just past a heap block belongs to nothing else, unless a mapping can start there.
  const auto before = host::find_heap_block(range.address() - 1);
  if (before && range.address() % host::page_size() != 0 && host::allocator_confirms(*before)) {
    return report_overrun(range, *before, host::Block{host::Block::Kind::heap, *before}.describe(), out);
  }
  if (host::pages_around(range.bytes()).size() == host::page_size()) return;

  ByteRange pages = host::find_mapped_run(range.address()).value_or(range.bytes());
  pages.end = range.address() + host::accessible_length(range.bytes().intersect(pages));
  if (pages.end >= range.bytes().end || host::is_inaccessible(range.address())) return;
  report_overrun(range, pages, fmt::format("{} of mapped pages", counted(pages.size(), "byte")), out);
}

void check_size(const HostRange& range, const State&, Findings& out) {
  const auto block = host::find_block(range.pointer);
  if (!block) return check_pages(range, out);
  if (block->kind == host::Block::Kind::stack) return check_local_variables(range, out);
  if (range.size <= block->room_after(range.pointer)) return;
  if (block->kind == host::Block::Kind::heap && !host::allocator_confirms(block->bytes)) return;
  report_overrun(range, block->bytes, block->describe(), out);
}

}  // namespace

void listen(Listener& listener) { listen_to_host_ranges<check_size>(listener); }

}  // namespace clvet::checks::host_ptr_too_small
