#include "layer/launch/twin/scratch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "layer/launch/twin/report.hpp"
#include "layer/launch/twin/workspace.hpp"

namespace clvet::twin {
namespace {

namespace abi = twin_abi;

constexpr uint64_t kScratchAlignment = 128;
constexpr uint64_t kShareOfDeviceMemory = 4;  // a quarter

struct IdleScratch {
  Buffer buffer;
};

/// The arguments that lie in one storage share its stamps, so that a race through two parameters is seen.
struct SharedStamps {
  const Storage* storage = nullptr;
  std::vector<size_t> parameters;
  ByteRange written;  // within the storage; what nobody writes cannot be raced for
  uint64_t granule = UINT64_MAX;
};

const Memory* buffer_of(const KernelArgument& argument) {
  const Memory* memory = argument.memory();
  return memory != nullptr && (memory->is_buffer() || memory->kind == MemoryKind::svm) ? memory : nullptr;
}

std::vector<SharedStamps> contested_storages(std::span<const KernelArgument> given, const proof::Verdict& verdict) {
  std::vector<SharedStamps> storages;
  for (size_t i = 0; i < given.size(); ++i) {
    const Memory* memory = buffer_of(given[i]);
    if (memory == nullptr) continue;
    auto shared = std::ranges::find(storages, memory->storage.get(), &SharedStamps::storage);
    if (shared == storages.end()) shared = storages.insert(shared, {.storage = memory->storage.get()});
    shared->parameters.push_back(i);
    shared->written =
        shared->written.hull(verdict.uses[i].written.bytes.intersect({0, memory->size}).shifted(memory->offset));
  }
  std::erase_if(storages, [&](const SharedStamps& shared) {
    const ObjectRef first{ObjectRef::Kind::parameter, static_cast<uint32_t>(shared.parameters[0])};
    return shared.written.empty() || (shared.parameters.size() == 1 && !verdict.contested.contains(first));
  });
  return storages;
}

bool has_local_object(const Launch& launch, const proof::OpenObjects& open) {
  const auto may_be_local = [&](uint32_t site) {
    const AddressSpace space = launch.access(site).space;
    return space == AddressSpace::local || space == AddressSpace::generic;
  };
  const auto is_local = [&](ObjectRef object) {
    return object.kind == ObjectRef::Kind::variable || launch.parameter(object.index).space == AddressSpace::local;
  };
  return open.all ? std::ranges::any_of(launch.info().sites, may_be_local) : std::ranges::any_of(open.listed, is_local);
}

uint64_t stamp_bytes_for(const Launch& launch) {
  const bool has_atomics =
      std::ranges::any_of(launch.info().sites, [&](uint32_t site) { return launch.access(site).atomic; });
  return abi::kStampBytes + (has_atomics ? abi::kAtomicStampBytes : 0);
}

class ScratchLayout {
 public:
  ScratchLayout(const Launch& launch, const TwinSource& twin, bool buffers_have_shadows,
                std::vector<ObjectWords>& objects)
      : launch_(launch),
        twin_(twin),
        buffers_have_shadows_(buffers_have_shadows),
        objects_(objects),
        stamp_bytes_(stamp_bytes_for(launch)) {
    for (size_t i = 0; i < twin.objects.size(); ++i) place_if_local(i);
    if (!twin.tracks_races) return;
    for (SharedStamps& shared : contested_storages(launch.arguments(), *launch.verdict)) place_global(shared);
  }

  uint64_t size() const { return size_; }

 private:
  uint64_t reserve(uint64_t count, uint64_t each) {
    const uint64_t offset = size_;
    size_ = saturating_add(size_, saturating_add(saturating_multiply(count, each), kScratchAlignment - 1)) &
            ~(kScratchAlignment - 1);
    return offset;
  }

  uint64_t max_groups() const {
    const proof::NDRange& range = launch_.range;
    uint64_t groups = 1;
    for (size_t axis = 0; axis < 3; ++axis)
      groups = saturating_multiply(groups, (range.global[axis] - 1) / range.local[axis] + 1);
    return groups;
  }

  void place_if_local(size_t object) {
    const uint64_t granule = twin_.objects[object].granule;
    const bool is_parameter = object < launch_.arguments().size();
    if (granule == 0 || (is_parameter && launch_.arguments()[object].kind != KernelArgument::Kind::local)) return;
    const uint64_t bytes = is_parameter ? launch_.arguments()[object].size
                                        : launch_.program_info().variables[twin_.objects[object].index].size;
    ObjectWords& words = objects_[object];
    const bool starts_unwritten = !launch_.kernel->context->zeroes_local_memory;
    const ObjectRef name{is_parameter ? ObjectRef::Kind::parameter : ObjectRef::Kind::variable,
                         twin_.objects[object].index};
    // A copy from a buffer brings its unwritten bytes along, which the proof knows nothing of.
    const bool needs_marks = buffers_have_shadows_ || launch_.verdict->read_before_written.contains(name);
    if (twin_.tracks_written && starts_unwritten && needs_marks) words[abi::kWritten] = reserve(max_groups(), bytes);
    if (!twin_.tracks_races || !launch_.verdict->contested.contains(name)) return;
    const uint64_t granules = saturating_multiply(max_groups(), (bytes + granule - 1) / granule);
    words[abi::kWindowSize] = bytes;
    words[abi::kGranuleShift] = std::countr_zero(granule);
    words[abi::kStamps] = reserve(granules, stamp_bytes_);
    words[abi::kReaders] = reserve(granules, abi::kReaderBytes);
  }

  void place_global(SharedStamps& shared) {
    std::erase_if(shared.parameters, [&](size_t i) { return twin_.objects[i].granule == 0; });
    if (shared.parameters.empty()) return;
    for (const size_t i : shared.parameters)
      shared.granule = std::min<uint64_t>(shared.granule, twin_.objects[i].granule);
    const uint64_t begin = shared.written.begin & ~(shared.granule - 1);
    const uint64_t granules = (shared.written.end - begin + shared.granule - 1) / shared.granule;
    const uint64_t stamps = reserve(granules, stamp_bytes_);
    const uint64_t readers = reserve(granules, abi::kReaderBytes);
    for (const size_t i : shared.parameters) {
      ObjectWords& words = objects_[i];
      const uint64_t start = launch_.arguments()[i].memory()->offset + launch_.proof_arguments[i].excluded;
      words[abi::kWindowBegin] = begin - start;  // wraps around when it lies below the object
      words[abi::kWindowSize] = shared.written.end - begin;
      words[abi::kGranuleShift] = std::countr_zero(shared.granule);
      words[abi::kStamps] = stamps;
      words[abi::kReaders] = readers;
    }
  }

  const Launch& launch_;
  const TwinSource& twin_;
  const bool buffers_have_shadows_;
  std::vector<ObjectWords>& objects_;
  const uint64_t stamp_bytes_;
  uint64_t size_ = 0;
};

}  // namespace

bool needs_local_shadows(const Launch& launch) { return has_local_object(launch, launch.verdict->read_before_written); }

bool needs_stamps(const Launch& launch) {
  if (has_local_object(launch, launch.verdict->contested)) return true;
  if (launch.range.global == std::array<uint64_t, 3>{1, 1, 1}) return false;
  return !contested_storages(launch.arguments(), *launch.verdict).empty();
}

Scratch::~Scratch() {
  const LockedState state;
  if (buffer_.memory && !queue_.timeline.out_of_order && !queue_.destroyed)
    queue_.attached.get<IdleScratch>().buffer = std::move(buffer_);
}

void Scratch::drop(const Object& queue) {
  if (auto* idle = queue.attached.find<IdleScratch>()) *idle = {};
}

std::optional<std::string> Scratch::prepare(const Launch& launch, const TwinSource& twin, HiddenArguments& hidden) {
  std::vector<ObjectWords> objects = hidden.objects;
  const bool buffers_have_shadows =
      std::ranges::any_of(hidden.written, [](cl_mem shadow) { return shadow != nullptr; });
  const uint64_t size = ScratchLayout(launch, twin, buffers_have_shadows, objects).size();
  if (size == 0) return std::nullopt;
  const DeviceLimits& limits = queue_.device->limits;
  if (item_bits_for(launch.range) > abi::kMaxItemBits) return "it has more work-items than the shadows can number";
  if (limits.version < 120) return "shadow memory needs OpenCL 1.2";
  if (size > std::min(limits.max_allocation, limits.global_memory / kShareOfDeviceMemory) || !clear(size)) {
    return fmt::format("its shadow memory of {} MiB does not fit on the device", size >> 20);
  }
  hidden.objects = std::move(objects);
  hidden.launch_words[abi::kDriverPicksGroups] = launch.range.local_given ? 0 : 1;
  hidden.scratch = buffer_.memory.get();
  return std::nullopt;
}

bool Scratch::clear(uint64_t size) {
  {
    const LockedState state;
    buffer_ = std::exchange(queue_.attached.get<IdleScratch>().buffer, {});
  }
  if (buffer_.size < size) {
    buffer_ = {};
    run_deferred_releases();
    buffer_ = Workspace::make_buffer(*queue_.context, size, nullptr);
  }
  // Some drivers fill one pattern at a time, so the longest is the fastest.
  static constexpr std::array<std::byte, kScratchAlignment> kZeros{};
  cl_event event = nullptr;
  if (!buffer_.memory ||
      driver().clEnqueueFillBuffer(queue_.id(), buffer_.memory.get(), kZeros.data(), kZeros.size(), 0, size, 0, nullptr,
                                   queue_.timeline.out_of_order ? &event : nullptr) != CL_SUCCESS) {
    buffer_ = {};
    return false;
  }
  cleared_ = Owned(event);
  return true;
}

}  // namespace clvet::twin
