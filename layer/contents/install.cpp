// Keeps each storage's Contents up to date.
#include <cstring>

#include "layer/contents/contents.hpp"
#include "layer/state/events.hpp"
#include "layer/support/observers.hpp"
#include "layer/support/safe_memory.hpp"
#include "layer/support/settings.hpp"

namespace clvet::contents {
namespace {

constexpr size_t kSampledWords = 32;

/// Only a storage's first upload is looked at, since reading a source that the driver has not read costs a system call.
void sample(Storage& storage, ByteRange bytes, const void* source, bool was_read, Site site) {
  const Contents* known = storage.attached.find<Contents>();
  if ((known != nullptr && known->sampled) || bytes.begin % sizeof(uint32_t) != 0) return;
  std::array<uint32_t, kSampledWords> buffer{};
  const std::span words = std::span(buffer).first(std::min(kSampledWords, bytes.size() / sizeof(uint32_t)));
  if (was_read) {
    std::memcpy(words.data(), source, words.size_bytes());
  } else if (!try_read(words.data(), source, words.size_bytes())) {
    return;
  }
  const Numbers numbers = recognise(words);
  if (numbers == Numbers::unknown && was_read) return;
  storage.attached.get<Contents>() = {numbers, ByteRange::sized(bytes.begin, words.size_bytes()), site, nullptr, true};
}

template <class Call>
void on_buffer_made(Returned<Call>& made) {
  if (made.result == nullptr || (made.call.flags & CL_MEM_COPY_HOST_PTR) == 0 || made.call.host_ptr == nullptr) return;
  const LockedState state;
  if (const Memory* buffer = state->find<Memory>(made.result)) {
    sample(*buffer->storage, buffer->bytes(), made.call.host_ptr, true, buffer->made);
  }
}

void note_upload(const Command& command, const State& state, const Access& access) {
  if (!access.memory->is_buffer() || !access.region.contiguous()) return;
  // The source may still be waiting for its own data.
  const auto is_pending = [&](const Download& download) { return !state.order.is_complete(download.position.tick); };
  if (!command.blocking && (!command.waits.empty() || std::ranges::any_of(state.downloads, is_pending))) return;
  const HostAccess& source = *command.host_source;
  if (!source.region.contiguous()) return;
  const void* first = static_cast<const std::byte*>(source.pointer) + source.region.offset;
  sample(access.storage(), access.region.hull(), first, command.blocking, command.site);
}

void note_results(const Command& command, const Access& access) {
  const Launch& launch = *command.launch;
  if (!launch.verdict || access.parameter < 0 || access.certainty != Certainty::all) return;
  const uint32_t site = launch.verdict->uses[access.parameter].written.numeric_site;
  if (site == kNoSite) return;
  Contents& contents = access.storage().attached.get<Contents>();
  contents = {numbers_of(launch.program_info().sites[site].type), access.region.hull(), command.site,
              launch.kernel->name, contents.sampled};
}

void on_enqueued(Enqueued& enqueued) {
  const Command& command = enqueued.command;
  for (const Access& access : command.accesses) {
    if (!access.writes) continue;
    Contents* contents = access.storage().attached.find<Contents>();
    if (contents != nullptr && contents->bytes.overlaps(access.region.hull())) contents->numbers = Numbers::unknown;
    if (access.memory->host_pointer != nullptr || access.memory->shared_outside) continue;
    if (command.launch) {
      note_results(command, access);
    } else if (command.host_source) {
      note_upload(command, enqueued.state, access);
    }
  }
}

}  // namespace

void install() {
  if (!is_enabled("buffer-type-mismatch")) return;
  observe(on_buffer_made<call::CreateBuffer>);
  observe(on_buffer_made<call::CreateBufferWithProperties>);
  observe(on_enqueued);
}

}  // namespace clvet::contents
