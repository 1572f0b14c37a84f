#include "layer/results/typed_ranges.hpp"

#include <algorithm>
#include <cstring>

#include "layer/model/state.hpp"
#include "layer/results/readback.hpp"
#include "layer/runtime/call_frame.hpp"

namespace clvet::results {
namespace {

using stored::ElementType;
using stored::LaneKind;

LaneKind lane_kind_of(NumberKind number) {
  if (number == NumberKind::signed_integer) return LaneKind::signed_integer;
  if (number == NumberKind::unsigned_integer) return LaneKind::unsigned_integer;
  return number == NumberKind::floating ? LaneKind::floating : LaneKind::bits;
}

stored::Field field_of(const Member& member) {
  if (member.number == NumberKind::other || member.lane_size == 0) return {member.name, member.offset, member.size};
  const uint64_t lanes = member.size / member.lane_size;
  // The fourth lane of a vector of three is padding.
  const bool is_triple = member.type.ends_with('3') && lanes == 4;
  return {member.name, member.offset, is_triple ? 3 : lanes, member.lane_size, lane_kind_of(member.number)};
}

ElementType element_type_of(const TypeInfo& info, const StructLayout& layout) {
  ElementType type{info.name, info.size, {}};
  for (const Member& member : layout.members) type.members.push_back(field_of(member));
  if (type.members.empty() || type.members.size() >= StructLayout::kMostMembers) {
    type.members = {
        field_of({.type = info.name, .size = info.size, .number = info.number, .lane_size = info.lane_size})};
  }
  return type.is_valid() ? type : ElementType{};
}

stored::Field channel_of(cl_channel_type type) {
  switch (type) {
    case CL_FLOAT:
    case CL_HALF_FLOAT:
      return {.lane_size = type == CL_FLOAT ? 4U : 2U, .kind = LaneKind::floating};
    case CL_SNORM_INT8:
    case CL_SIGNED_INT8:
      return {.lane_size = 1, .kind = LaneKind::signed_integer};
    case CL_SNORM_INT16:
    case CL_SIGNED_INT16:
      return {.lane_size = 2, .kind = LaneKind::signed_integer};
    case CL_SIGNED_INT32:
      return {.lane_size = 4, .kind = LaneKind::signed_integer};
    case CL_UNORM_INT16:
    case CL_UNSIGNED_INT16:
      return {.lane_size = 2, .kind = LaneKind::unsigned_integer};
    case CL_UNSIGNED_INT32:
      return {.lane_size = 4, .kind = LaneKind::unsigned_integer};
    default:
      return {.lane_size = 1, .kind = LaneKind::unsigned_integer};
  }
}

ElementType pixel_type_of(const ImageShape& image) {
  stored::Field channels = channel_of(image.format.image_channel_data_type);
  channels.lanes = image.element_size / channels.lane_size;
  const ElementType type{"pixel", image.element_size, {channels}};
  return type.is_valid() ? type : ElementType{};
}

ElementType pointee_of(const Launch& launch, size_t index) {
  const Parameter* parameter = launch.verdict ? &launch.parameter(index) : launch.kernel->parameter(index);
  if (parameter == nullptr) return {};
  // Generic code takes bytes, and casts them to what they are.
  if (parameter->type.size <= 1 && launch.verdict) {
    const proof::ArgumentUse& use = launch.verdict->uses[index];
    const uint32_t site = use.written.bytes.empty() ? use.read.numeric_site : use.written.numeric_site;
    if (site != kNoSite && launch.access(site).type.number == NumberKind::floating) {
      const uint32_t size = launch.access(site).type.lane_size;
      return element_type_of(
          {.name = "floating-point", .size = size, .number = NumberKind::floating, .lane_size = size}, {});
    }
  }
  return element_type_of(parameter->type, parameter->layout);
}

}  // namespace

TypedRange typed_range(const Launch* launch, const Access& access, ByteRange in_storage) {
  const Memory& memory = *access.memory;
  if (memory.kind == MemoryKind::image) return {{0, packed_size(memory)}, pixel_type_of(memory.image)};
  const ByteRange bytes{in_storage.begin - memory.offset, in_storage.end - memory.offset};
  if (launch == nullptr || access.parameter < 0) return {bytes, {}, bytes.begin};

  ElementType type = pointee_of(*launch, access.parameter);
  const void* pointer = launch->arguments()[access.parameter].svm_pointer;
  uint64_t base = pointer != nullptr && memory.kind == MemoryKind::svm ? to_word(pointer) - to_word(memory.handle) : 0;
  if (bytes.begin < base) base %= type.size;
  const uint64_t first = (std::max(bytes.begin, base) - base) / type.size;
  const uint64_t wanted_end = (std::max(bytes.end, base) - base + type.size - 1) / type.size;
  const uint64_t end = std::min(wanted_end, (memory.size - base) / type.size);
  if (end <= first) return {bytes, {}, bytes.begin};
  return {{base + first * type.size, base + end * type.size}, std::move(type), first};
}

ElementType type_of_value(const Launch& launch, size_t index) {
  const Parameter* parameter = launch.kernel->parameter(index);
  if (parameter == nullptr || parameter->type.size != launch.arguments()[index].bytes.size()) return {};
  return element_type_of(parameter->type, parameter->layout);
}

bool has_atomics(const Launch& launch) {
  if (launch.target == nullptr || launch.target->model() == nullptr) return false;
  return std::ranges::any_of(launch.info().sites, [&](uint32_t site) { return launch.access(site).atomic; });
}

bool replace_svm_pointers(std::span<char> bytes, uint64_t offset) {
  ByteRange addresses;
  {
    const LockedState state;
    const auto& allocations = state->svm_allocations();
    if (allocations.empty()) return false;
    addresses = {allocations.begin()->first, allocations.rbegin()->first + allocations.rbegin()->second->size + 1};
  }
  bool has_found_one = false;
  uint64_t word = 0;
  for (size_t at = -offset % sizeof word; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    if (!addresses.contains(word)) continue;
    const LockedState state;
    const Memory* allocation = state->find_svm_or_its_end(reinterpret_cast<const void*>(word));
    if (allocation == nullptr) continue;
    // The added bit keeps the start of an allocation apart from NULL.
    word = (word - allocation->address()) | uint64_t{1} << 46;
    std::memcpy(&bytes[at], &word, sizeof word);
    has_found_one = true;
  }
  return has_found_one;
}

}  // namespace clvet::results
