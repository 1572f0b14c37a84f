#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "common/base/files.hpp"
#include "common/formats/recorder_format.hpp"

namespace clvet {
namespace {

using recorder::CallEntry;
using recorder::CommandEntry;
using recorder::Header;
using recorder::ObjectEntry;
using recorder::Table;

constexpr off_t kLargestRecording = 64 << 20;
constexpr uint32_t kMaxEntries = 16384;

template <size_t Size>
std::string_view text_in(const std::array<char, Size>& field) {
  return {field.data(), strnlen(field.data(), Size)};
}

/// Returns as much of the table as the file holds.
std::string_view bytes_of(const Table& table, std::string_view file, std::string_view name, Recording& recording) {
  const uint64_t size = uint64_t{table.entry_size} * table.count;
  const std::string_view bytes = file.substr(std::min<uint64_t>(table.offset, file.size()), size);
  if (bytes.size() < size || size == 0) {
    recording.problems.push_back(fmt::format("The recording is cut short or damaged: {} are missing.", name));
  }
  return bytes;
}

/// Returns the entries in use, ordered by `key`.
template <class Entry>
std::vector<Entry> entries_of(const Table& table, std::string_view bytes, uint64_t Entry::* key) {
  std::vector<Entry> entries;
  if (table.entry_size < sizeof(uint64_t)) return entries;
  while (bytes.size() >= table.entry_size && entries.size() < kMaxEntries) {
    Entry entry{};
    std::memcpy(&entry, bytes.data(), std::min<size_t>(sizeof entry, table.entry_size));
    bytes.remove_prefix(table.entry_size);
    if (entry.*key != 0) entries.push_back(entry);
  }
  std::ranges::sort(entries, {}, key);
  return entries;
}

void read_calls(const Header& header, std::string_view file, recorder::Decoder& decoder, Recording& recording) {
  const Table& table = header.tables[recorder::kCalls];
  auto entries = entries_of(table, bytes_of(table, file, "calls", recording), &CallEntry::sequence);
  // A live process may have gone on since its header was read, but not that far.
  const size_t impossible = std::erase_if(entries, [&](const CallEntry& entry) {
    return entry.thread == 0 || (entry.sequence > header.last_sequence && entry.sequence >> 48 != 0);
  });
  if (impossible > 0) recording.problems.push_back(fmt::format("{} of the recorded calls are damaged.", impossible));
  for (size_t index = 0; index < entries.size(); ++index) {
    const bool is_recent = entries.size() - index <= recorder::kCallsShown;
    if (is_recent || entries[index].left == 0) recording.calls.push_back(decoder.call(entries[index]));
  }
}

void read_tables(const Header& header, std::string_view file, Recording& recording) {
  recorder::Decoder decoder(bytes_of(header.tables[recorder::kNotes], file, "names and stacks", recording),
                            header.tick_length);
  read_calls(header, file, decoder, recording);

  const Table& commands = header.tables[recorder::kCommands];
  for (const auto& entry :
       entries_of(commands, bytes_of(commands, file, "commands", recording), &CommandEntry::sequence)) {
    recording.in_flight.push_back(decoder.command(entry));
  }
  const Table& objects = header.tables[recorder::kObjects];
  for (const auto& entry : entries_of(objects, bytes_of(objects, file, "objects", recording), &ObjectEntry::key)) {
    if (entry.address != 0) {
      recording.mappings.push_back(decoder.mapping(entry));
    } else {
      recording.objects.push_back(decoder.object(entry));
    }
  }
  if (decoder.met_damage()) recording.problems.emplace_back("Some of the recording's names and stacks are damaged.");
  if (header.notes_full != 0) recording.problems.emplace_back("The recording had no room for the latest stacks.");
}

Recording::End end_of(const Header& header) {
  if (header.signal != 0) return Recording::End::signalled;
  std::array<char, 64> host{};
  gethostname(host.data(), host.size() - 1);
  if (text_in(host) != text_in(header.host) || text_in(header.identity).empty()) return Recording::End::unknown;
  const bool alive = recorder::process_identity(header.pid) == text_in(header.identity);
  return alive ? Recording::End::running : Recording::End::vanished;
}

Recording unreadable(std::string problem) {
  Recording recording;
  recording.problems.push_back(std::move(problem));
  return recording;
}

}  // namespace

std::string recorder::process_identity(int pid) {
  constexpr int kFieldsFromStateToStart = 19;
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), status, '\0');
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  std::string field;
  if (!(fields >> field) || field == "Z" || field == "X") return {};
  for (int skipped = 0; skipped < kFieldsFromStateToStart; ++skipped) fields >> field;
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  return boot + " " + field;
}

Recording parse_recording(std::string_view bytes) {
  Header header{};
  if (bytes.size() < sizeof header) return unreadable("The recording is empty or cut short within its header.");
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.magic != recorder::kMagic) return unreadable("The file is not a clvet recording.");

  Recording recording;
  if (header.version != recorder::kVersion) {
    recording.problems.push_back(
        fmt::format("The recording has format {} and this clvet knows format {}, so what it shows may be wrong.",
                    header.version, recorder::kVersion));
  }
  recording.end = end_of(header);
  if (header.signal != 0) recording.signal = {header.signal, header.fault_address, header.signal_thread};
  recording.pid = header.pid;
  recording.started = header.started;
  recording.total_calls = header.last_sequence - std::min(header.last_sequence, header.sequences_skipped);
  recording.objects_left_out = header.objects_left_out;
  read_tables(header, bytes, recording);
  return recording;
}

Recording read_recording(const std::string& path) {
  const auto failure = [&](std::string_view why) {
    return unreadable(fmt::format("The recording {} cannot be read: {}.", path, why));
  };
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return failure(std::strerror(errno));
  if (!S_ISREG(status.st_mode)) return failure("it is not a regular file");
  const std::optional<std::string> bytes = read_whole_file(path, kLargestRecording);
  if (!bytes) return failure(std::strerror(errno));
  return parse_recording(std::string_view(*bytes).substr(0, kLargestRecording));
}

}  // namespace clvet
