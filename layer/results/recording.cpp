#include "layer/results/recording.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <optional>

#include "common/base/range_set.hpp"
#include "layer/model/state.hpp"
#include "layer/report/launch_record.hpp"
#include "layer/results/local_memory.hpp"
#include "layer/results/new_memory.hpp"

namespace clvet::results {
namespace {

constexpr size_t kInputsRemembered = 16;
constexpr size_t kMostUploadedRanges = 256;

/// From then on an input may be a copy of what atomics have put in some order.
constinit std::atomic<bool> has_seen_atomics{false};

/// This is attached to a storage, under the state's lock.
struct History {
  struct Input {
    TypedRange range;
    uint64_t memory_offset = 0;
    std::weak_ptr<ResultsFile> file;
    uint64_t id = 0;
  };

  uint64_t id = 0;
  RangeSet uploaded;  // by a transfer or at its making, and not written by a launch since
  CallStack origin;
  std::deque<Input> inputs;  // recorded since the latest write
};

History& history_of(const Memory& memory) {
  History& history = memory.storage->attached.get<History>();
  if (history.id != 0) return history;
  const Memory* root = &memory;
  while (root->source() != nullptr && root->source()->storage == memory.storage) root = root->source();
  history.id = root->serial;
  history.origin = root->made;
  if ((root->flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0) history.uploaded.add(root->bytes());
  return history;
}

bool changes_unseen(const Memory& memory) {
  const auto is_fine_grained = [](const Memory* each) { return each != nullptr && each->is_fine_grained(); };
  return memory.shared_outside || is_fine_grained(&memory) || is_fine_grained(memory.source());
}

ByteRange uploaded_part(const Memory& memory, ByteRange bytes) {
  if (changes_unseen(memory)) return bytes;
  ByteRange hull;
  while (const std::optional<ByteRange> next = history_of(memory).uploaded.first_within(bytes)) {
    hull = hull.hull(*next);
    bytes.begin = next->end;
  }
  return hull;
}

void note_write(const Command& command, const Access& access) {
  History& history = history_of(*access.memory);
  history.inputs.clear();
  if (command.launch) {
    history.uploaded.remove(access.region.hull());
  } else {
    history.uploaded.add(access.region.hull());
    history.origin = command.call_stack;
  }
  if (history.uploaded.range_count() > kMostUploadedRanges) history.uploaded.add({0, access.storage().size});
}

/// A transfer of a small tile is not worth reading all that lies around it. A launch that uses it does that.
bool is_worth_reading(const Access& access, const TypedRange& range) {
  const Region& region = access.region;
  return range.bytes.size() / 4 <= region.width * region.rows * region.slices;
}

}  // namespace

std::shared_ptr<Recording> Recording::start(const Command& command, Job& job) {
  const bool writes =
      command.launch ? command.launch->runs : !command.maps && std::ranges::any_of(command.accesses, &Access::writes);
  std::shared_ptr<ResultsFile> file = writes ? ResultsFile::for_region(command.call_stack.region) : nullptr;
  if (!file) return nullptr;
  auto recording = std::make_shared<Recording>();
  recording->file_ = std::move(file);
  if (!command.launch) return recording;
  recording->describe_launch(command);
  for (const Access& access : command.accesses) recording->read_input(command, access, job);
  return recording;
}

void Recording::describe_launch(const Command& command) {
  const Launch& launch = *command.launch;
  step_.kernel = file_->id_of_kernel(launch);
  has_atomics_ = has_atomics(launch);
  if (has_atomics_) has_seen_atomics = true;
  step_.uses_local_memory = local_memory_of(launch) != 0;
  LaunchRecord record;
  {
    const LockedState state;
    record = record_of(launch);
  }
  step_.number = record.number;
  step_.global = std::move(record.global);
  step_.local = std::move(record.local);
  step_.offset = std::move(record.offset);
  for (size_t index = 0; index < record.arguments.size(); ++index) {
    stored::Operand& operand = step_.operands.emplace_back();
    operand.name = std::move(record.arguments[index].name);
    operand.text = std::move(record.arguments[index].value);
    const KernelArgument& argument = launch.arguments()[index];
    if (argument.kind != KernelArgument::Kind::value) continue;
    operand.input = file_->new_id();
    operand.reads_all_input = true;
    operand.origin = file_->id_of(argument.call_stack);
    readings_.push_back({.contents = {operand.input, type_of_value(launch, index)}, .value = argument.bytes});
  }
}

stored::Operand& Recording::operand_of(const Access& access) {
  size_t index = access.parameter;
  // A pointer that is embedded in an argument has no operand yet either.
  if (index >= step_.operands.size() - other_operands_.size()) {
    const auto found = std::ranges::find(other_operands_, access.memory.get());
    index = step_.operands.size() - (other_operands_.end() - found);
    if (found == other_operands_.end()) {
      other_operands_.push_back(access.memory.get());
      step_.operands.emplace_back();
    }
  }
  stored::Operand& operand = step_.operands[index];
  const LockedState state;
  if (operand.text.empty()) operand.text = access.memory->describe();
  operand.storage = history_of(*access.memory).id;
  (access.writes ? operand.writes : operand.reads) = true;
  return operand;
}

void Recording::add_reading(uint64_t id, const TypedRange& range, const Memory& memory, Job& job, bool is_output) {
  stored::Contents contents{id, range.type, range.first};
  if (memory.kind == MemoryKind::image) {
    contents.width = memory.image.extent[0];
    contents.height = memory.image.extent[1];
  }
  readings_.push_back({std::move(contents), &job.read(memory, range.bytes), {}, is_output});
}

// What a launch may leave alone within its output is an input too.
void Recording::read_input(const Command& command, const Access& access, Job& job) {
  stored::Operand& operand = operand_of(access);
  if (operand.input != 0 || (access.writes && access.certainty == Certainty::all)) return;
  const Memory& memory = *access.memory;
  std::optional<LockedState> state(std::in_place);
  const ByteRange uploaded = uploaded_part(memory, access.region.hull());
  if (uploaded.empty()) return;
  History& history = history_of(memory);
  const TypedRange range = typed_range(&*command.launch, access, uploaded);
  const auto known = std::ranges::find_if(history.inputs, [&](const History::Input& input) {
    return input.range == range && input.memory_offset == memory.offset && input.file.lock() == file_;
  });
  const bool is_new = known == history.inputs.end() || changes_unseen(memory);
  operand.input = is_new ? file_->new_id() : known->id;
  operand.reads_all_input = !access.writes && access.certainty == Certainty::all;
  if (is_new) history.inputs.push_back({range, memory.offset, file_, operand.input});
  if (history.inputs.size() > kInputsRemembered) history.inputs.pop_front();
  const CallStack origin = history.origin;
  state.reset();
  operand.origin = file_->id_of(origin);
  if (is_new) add_reading(operand.input, range, memory, job, false);
}

void Recording::read_outputs(const Command& command, Job& job, std::span<const size_t> chosen_local) {
  step_.id = file_->new_id();
  step_.thread = thread_number();
  step_.queue = command.queue->label.number;
  step_.chosen_local.assign(chosen_local.begin(), chosen_local.end());
  for (const Access& access : command.accesses) {
    stored::Operand& operand = operand_of(access);
    if (!access.writes) continue;
    {
      const LockedState state;
      note_write(command, access);
    }
    const TypedRange range = typed_range(command.launch ? &*command.launch : nullptr, access, access.region.hull());
    if (!command.launch && !is_worth_reading(access, range)) continue;
    operand.output = file_->new_id();
    operand.writes_all_output = access.certainty == Certainty::all;
    add_reading(operand.output, range, *access.memory, job, true);
  }
  step_.site = file_->id_of(command.call_stack);
}

void Recording::write(bool command_succeeded) {
  stored::Encoder records;
  const uint64_t budget = ResultsFile::sample_budget();
  for (Reading& reading : readings_) {
    const Readback* readback = reading.readback;
    if (readback != nullptr && !readback->succeeded) continue;
    const std::span<char> values = readback != nullptr ? readback->values() : std::span(reading.value);
    replace_svm_pointers(values, readback != nullptr ? readback->offset : 0);
    if (readback != nullptr) clear_unwritten_lanes(values, reading.contents.type);
    // A launch that uses an upload takes a sample of its own.
    const uint64_t bytes = step_.kernel != 0 ? budget : std::max<uint64_t>(budget / 8, 256);
    summarize(values, {bytes, reading.is_output ? has_atomics_ : has_seen_atomics && readback != nullptr},
              reading.contents);
    records.add_record(reading.contents);
  }
  if (command_succeeded && step_.id != 0) records.add_record(step_);
  if (!records.bytes.empty()) file_->append(records);
}

}  // namespace clvet::results
