#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "common/api/calls.hpp"
#include "common/api/names.hpp"
#include "common/base/numbers.hpp"
#include "common/formats/recorder_format.hpp"

namespace clvet::recorder {
namespace {

// These bound what a damaged file can make the reader allocate.
constexpr size_t kLongestNoteText = 512;
constexpr size_t kMaxFrames = 96;

CallId call_id(uint32_t number) { return static_cast<CallId>(static_cast<uint16_t>(number)); }

std::string address_text(uint64_t address) { return address == 0 ? "NULL" : fmt::format("{:#x}", address); }

bool is_flag_type(std::string_view type) {
  return type.ends_with("_flags") || type == "cl_command_queue_properties" || type == "cl_device_type";
}

std::string value_text(const ArgumentInfo& argument, uint64_t word) {
  const std::string_view type = argument.type;
  if (type.ends_with('*') || type == "callback" || argument.role != ArgumentRole::other) return address_text(word);
  if (type == "cl_bool") return word != 0 ? "CL_TRUE" : "CL_FALSE";
  if (type == "cl_int") return std::to_string(static_cast<int32_t>(word));
  if (is_flag_type(type)) return describe_flags(type == "cl_svm_mem_flags" ? "cl_mem_flags" : type, word);
  const std::string_view name = constant_name(type, static_cast<int64_t>(word));
  return name.empty() ? std::to_string(word) : std::string(name);
}

std::string result_text(const CallEntry& entry) {
  if (entry.status != 0) return describe_error(entry.status);
  const std::string_view type = info_of(call_id(entry.call)).result_type;
  if (call_id(entry.call) == CallId::extension) return fmt::format("{:#x}", entry.result);
  if (type == "void") return "void";
  return type == "cl_int" ? "CL_SUCCESS" : address_text(entry.result);
}

/// Returns the value that clSetKernelArg was given, or nothing if the entry does not hold it.
std::string kernel_argument_text(const CallEntry& entry) {
  std::vector<uint64_t> words;
  uint32_t type = 0;
  for (const Pointee& pointee :
       std::span(entry.pointees).first(std::min<size_t>(entry.pointee_count, entry.pointees.size()))) {
    if ((pointee.argument & kValueBytes) == 0) continue;
    words.push_back(pointee.value);
    type = pointee.argument;
  }
  if (words.empty()) return {};
  const auto bytes = std::as_bytes(std::span(words));
  const uint64_t size = entry.words[2];
  const auto kind = static_cast<NumberKind>(type & 3);
  return numbers_text(kind, type >> 8 & 0xff, bytes.first(std::min(size, bytes.size()))) +
         (size > bytes.size() ? "..." : "");
}

const std::string& name_object(RecordedCall& call, std::string label) {
  const auto known = std::ranges::find(call.objects, label);
  return known != call.objects.end() ? *known : call.objects.emplace_back(std::move(label));
}

}  // namespace

std::string_view Decoder::note(Note offset) {
  if (offset == 0) return {};
  uint32_t length = 0;
  if (uint64_t{offset} + sizeof length <= notes_.size()) {
    std::memcpy(&length, notes_.data() + offset, sizeof length);
    if (length <= notes_.size() - offset - sizeof length) return notes_.substr(offset + sizeof length, length);
  }
  met_damage_ = true;
  return {};
}

std::string Decoder::text(Note offset) { return std::string(note(offset).substr(0, kLongestNoteText)); }

std::string Decoder::label(ObjectWord word) {
  const std::string noun = text(word >> 32);
  return fmt::format("{} #{}", noun.empty() ? "object" : noun, static_cast<uint32_t>(word));
}

std::vector<Frame> Decoder::stack(Note offset) {
  std::vector<Frame> frames;
  std::string_view bytes = note(offset);
  while (bytes.size() >= sizeof(FrameEntry) && frames.size() < kMaxFrames) {
    FrameEntry entry{};
    std::memcpy(&entry, bytes.data(), sizeof entry);
    bytes.remove_prefix(sizeof entry);
    frames.push_back({text(entry.function), text(entry.file), entry.line, text(entry.module), entry.offset});
  }
  return frames;
}

uint64_t Decoder::nanoseconds(uint64_t ticks) const {
  const double time = static_cast<double>(ticks) * tick_length_;
  return time >= 0 && time < 1e18 ? static_cast<uint64_t>(time) : 0;
}

std::string Decoder::pointees(const CallEntry& entry, size_t argument, RecordedCall& call) {
  std::vector<std::string> values;
  const size_t count = std::min<size_t>(entry.pointee_count, entry.pointees.size());
  for (const Pointee& pointee : std::span(entry.pointees).first(count)) {
    if (pointee.argument != argument) continue;
    values.push_back(pointee.is_object != 0 ? name_object(call, label(pointee.value)) : std::to_string(pointee.value));
  }
  if (values.empty()) return {};
  const bool is_list = info_of(call_id(entry.call)).arguments[argument].role == ArgumentRole::handle_list;
  if (is_list && argument > 0 && entry.words[argument - 1] > values.size()) values.emplace_back("...");
  return fmt::format("{{{}}}", fmt::join(values, ", "));
}

void Decoder::add_arguments(const CallEntry& entry, RecordedCall& call) {
  const auto arguments = info_of(call_id(entry.call)).arguments;
  for (size_t index = 0; index < std::min(arguments.size(), entry.words.size()); ++index) {
    const ArgumentInfo& argument = arguments[index];
    std::string value = pointees(entry, index, call);
    if ((entry.object_arguments >> index & 1) != 0) {
      value = name_object(call, label(entry.words[index]));
      if (argument.object == ObjectType::queue) call.queue = value;
    }
    if (value.empty() && argument.name == "arg_value") value = kernel_argument_text(entry);
    if (value.empty()) value = value_text(argument, entry.words[index]);
    call.arguments.push_back({std::string(argument.name), std::move(value)});
  }
}

RecordedCall Decoder::call(const CallEntry& entry) {
  RecordedCall call;
  call.sequence = entry.sequence;
  call.thread = entry.thread;
  call.entered = nanoseconds(entry.entered);
  call.name = name_of(call_id(entry.call));
  (call_id(entry.call) == CallId::extension ? call.name : call.kernel) = text(entry.name);
  if (call.name.empty()) call.name = "an unknown call";
  call.stack = stack(entry.stack);
  add_arguments(entry, call);
  if (entry.left == 0) return call;

  call.left = std::max(call.entered, nanoseconds(entry.left));
  call.failed = entry.status != 0;
  call.result = result_text(entry);
  if (entry.made == 0) return call;
  const std::string made = name_object(call, label(entry.made));
  const std::string_view type = info_of(call_id(entry.call)).result_type;
  call.result = type == "cl_int" || type == "void*" ? fmt::format("{} ({})", call.result, made) : made;
  return call;
}

RecordedCommand Decoder::command(const CommandEntry& entry) {
  return {entry.sequence,
          entry.thread,
          nanoseconds(entry.enqueued),
          std::string(name_of(call_id(entry.call))),
          label(entry.queue),
          text(entry.kernel),
          stack(entry.stack),
          entry.progress <= static_cast<uint64_t>(Progress::waiting) ? static_cast<Progress>(entry.progress)
                                                                     : Progress::unknown,
          entry.running_for};
}

RecordedObject Decoder::object(const ObjectEntry& entry) {
  return {label(entry.object), text(entry.kernel), entry.size, std::string(name_of(call_id(entry.call))),
          stack(entry.stack)};
}

RecordedMapping Decoder::mapping(const ObjectEntry& entry) {
  return {label(entry.object),
          entry.address,
          entry.size,
          describe_flags("cl_map_flags", entry.map_flags),
          std::string(name_of(call_id(entry.call))),
          stack(entry.stack)};
}

}  // namespace clvet::recorder
