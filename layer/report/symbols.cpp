#include "layer/report/symbols.hpp"

#include <dlfcn.h>
#include <link.h>
#include <tsl/robin_map.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <string>

#include "common/base/forever.hpp"
#include "common/formats/symbol_protocol.hpp"
#include "layer/runtime/subprocess.hpp"

namespace clvet {
namespace {

constexpr ProcessLimits kSymbolizerLimits{60, uint64_t{16} << 30};

/// An address has several frames where calls were inlined.
using FrameCache = tsl::robin_map<uintptr_t, std::vector<Frame>>;

FrameCache& frame_cache() {
  static Forever<FrameCache> cache;
  return *cache;
}

std::string program_path() {
  char path[PATH_MAX];
  const ssize_t length = readlink("/proc/self/exe", path, sizeof path);
  return length > 0 ? std::string(path, length) : std::string();
}

/// Unlike dladdr, this takes no lock that a thread holds while it runs a library's constructors.
Frame locate(uintptr_t address) {
  Frame frame;
  frame.offset = address;
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* data) {
        Frame& wanted = *static_cast<Frame*>(data);
        for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD || wanted.offset - module->dlpi_addr - segment.p_vaddr >= segment.p_memsz) {
            continue;
          }
          wanted.module = *module->dlpi_name != '\0' ? module->dlpi_name : program_path();
          wanted.offset -= module->dlpi_addr;
          return 1;
        }
        return 0;
      },
      &frame);
  return frame;
}

void look_up_new_addresses(std::span<const StackId> stacks) {
  std::vector<uintptr_t> asked;
  std::string request;
  for (const StackId stack : stacks) {
    for (const uintptr_t address : addresses_of(stack)) {
      if (frame_cache().contains(address)) continue;
      // The byte before a return address belongs to the call.
      const Frame frame = is_interned_frame(address) ? interned_frame(address) : locate(address - 1);
      frame_cache()[address] = {frame};
      if (is_interned_frame(address) || frame.module.empty() || is_opencl_plumbing(frame.module)) continue;
      asked.push_back(address);
      request += symbol_request_line(frame.module, frame.offset);
    }
  }
  if (asked.empty()) return;

  const auto answers = parse_symbol_answers(run_private_program("clvet-symbolize", request, kSymbolizerLimits).output);
  for (size_t index = 0; index < std::min(asked.size(), answers.size()); ++index) {
    if (!answers[index].empty()) frame_cache()[asked[index]] = answers[index];
  }
}

std::vector<Frame> frames_of(StackId stack) {
  std::vector<Frame> native;
  std::vector<Frame> interpreted;
  for (const uintptr_t address : addresses_of(stack)) {
    const std::vector<Frame>& frames = frame_cache().at(address);
    std::ranges::copy(frames, std::back_inserter(is_interned_frame(address) ? interpreted : native));
  }
  return application_stack(std::move(native), interpreted);
}

}  // namespace

void prepare_symbols(std::span<const StackId> stacks) { look_up_new_addresses(stacks); }

std::vector<std::vector<Frame>> symbolize(std::span<const StackId> stacks) {
  look_up_new_addresses(stacks);
  std::vector<std::vector<Frame>> frames;
  for (const StackId stack : stacks) frames.push_back(frames_of(stack));
  return frames;
}

}  // namespace clvet
