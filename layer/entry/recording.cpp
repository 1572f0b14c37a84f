#include "layer/entry/recording.hpp"

#include <algorithm>
#include <utility>

#include "layer/launch/prove.hpp"
#include "layer/launch/snapshot.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/track/effects.hpp"
#include "layer/track/refusals.hpp"
#include "layer/track/unmodelled.hpp"

namespace clvet {
namespace {

template <class Call>
constexpr bool kIsLaunch = std::is_same_v<Call, call::EnqueueNDRangeKernel>;

/// Points the call at copies of its arrays, which the application may change once it has recorded the command.
template <class Call>
void copy_arrays(Call& call, std::list<std::string>& data, const State& state) {
  [[maybe_unused]] const auto keep = [&]<class Element>(const Element*& pointer, size_t size = 3 * sizeof(size_t)) {
    if (pointer == nullptr) return;
    const std::string& copy = data.emplace_back(reinterpret_cast<const char*>(pointer), size);
    pointer = reinterpret_cast<const Element*>(copy.data());
  };
  if constexpr (requires { call.region; }) keep(call.region);
  if constexpr (requires { call.origin; }) keep(call.origin);
  if constexpr (requires { call.src_origin; }) keep(call.src_origin);
  if constexpr (requires { call.dst_origin; }) keep(call.dst_origin);
  if constexpr (requires { call.pattern; }) keep(call.pattern, call.pattern_size);
  if constexpr (requires { call.fill_color; }) {
    const bool is_depth = state.find<Memory>(call.image)->image.format.image_channel_order == CL_DEPTH;
    keep(call.fill_color, is_depth ? sizeof(cl_float) : sizeof(cl_float4));
  }
}

template <class Call>
void list_objects_of_call(const Call& call, StoredCommand& recorded, const State& state) {
  const std::span<const ArgumentInfo> arguments = info_of(Call::kId).arguments;
  const auto words = call.words();
  for (size_t index = 0; index < arguments.size(); ++index) {
    const auto* value = reinterpret_cast<const void*>(words[index]);
    if (arguments[index].role == ArgumentRole::handle) {
      if (const Object* object = state.find_object(value)) recorded.held.push_back(share(*object));
    } else if (arguments[index].name.ends_with("_ptr")) {
      if (const auto& allocation = state.find_svm(value)) recorded.allocations.push_back(allocation);
    }
  }
}

/// The command does not run now, so the checks get it with no accesses that other commands could conflict with.
/// Returns the status with which a check wants it refused.
std::optional<cl_int> explain_refusal(const StoredCommand& recorded) {
  Findings found;
  {
    const LockedState state;
    Command command(std::pmr::get_default_resource());
    command.call_stack = recorded.call_stack;
    command.launch = recorded.launch;
    const auto describe = [&]<class Call>(const Call& call) {
      command.queue = state->share<Queue>(call.command_queue);
      if constexpr (!kIsLaunch<Call>) track::describe(call, *state, command);
    };
    std::visit(describe, recorded.call);
    command.accesses.clear();
    command.host_source = command.host_target = std::nullopt;
    run_checks(command, *state, found);
  }
  const std::optional<cl_int> refusal = found.refusal();
  report(found);
  return refusal;
}

/// PoCL 3.1 crashes where it should refuse to record a launch, so such a launch is explained before it gets there.
bool looks_malformed(const Launch& launch, const track::Recording& recording) {
  if (!launch.runs) return true;
  // An update may still set the arguments of a mutable command.
  const bool lacks_argument =
      std::ranges::count(launch.arguments(), KernelArgument::Kind::unset, &KernelArgument::kind) > 0;
  return lacks_argument && !track::is_mutable(recording.command_buffer);
}

/// Returns the status with which to refuse the command, if the driver would crash on it.
std::optional<cl_int> check_recording(StoredCommand& recorded) {
  Findings found;
  std::optional<cl_int> refusal;
  {
    const LockedState state;
    std::visit([&](const auto& call) { run_checks(call, *state, found); }, recorded.call);
    refusal = found.refusal();
    if (const auto* call = std::get_if<call::EnqueueNDRangeKernel>(&recorded.call)) {
      launch::snapshot_unnumbered(*call, state, recorded.launch.emplace(std::pmr::get_default_resource()));
      if (!refusal) refusal = track::refusal_of_launch(*recorded.launch);
    }
  }
  report(found);
  return refusal;
}

void store(const track::Recording& recording, StoredCommand recorded) {
  if (recorded.launch) launch::prove(*recorded.launch);
  {
    const LockedState state;
    const auto data = std::make_shared<std::list<std::string>>();
    std::visit([&](auto& call) { copy_arrays(call, *data, *state); }, recorded.call);
    recorded.data = data;
    list_objects(recorded, *state);
  }
  track::add_command(recording, std::move(recorded));
}

}  // namespace

cl_int check_and_record(const track::Recording& recording, const CoreCommand& command,
                        const std::function<cl_int()>& forward) {
  StoredCommand recorded{.call = command};
  std::optional<cl_int> refusal;
  catch_exceptions([&] {
    recorded.call_stack = this_thread.frame->call_stack();
    refusal = check_recording(recorded);
    if (!refusal && recorded.launch && looks_malformed(*recorded.launch, recording))
      refusal = explain_refusal(recorded);
  });
  const cl_int status = refusal ? *refusal : forward();
  if (has_given_up()) return status;
  catch_exceptions([&] {
    if (status == CL_SUCCESS) return store(recording, std::move(recorded));
    if (!this_thread.frame->explained) explain_refusal(recorded);
  });
  return status;
}

void note_unfollowed_command(const track::Recording& recording) {
  track::note_unknown_update(recording.command_buffer);
  track::note_unmodelled_call(name_of(this_thread.frame->id));
}

void list_objects(StoredCommand& recorded, const State& state) {
  recorded.held.clear();
  std::visit([&](const auto& call) { list_objects_of_call(call, recorded, state); }, recorded.call);
  if (!recorded.launch) return;
  for (const KernelArgument& argument : recorded.launch->arguments()) {
    if (argument.kind == KernelArgument::Kind::object && !argument.object->destroyed)
      recorded.held.push_back(argument.object);
  }
}

}  // namespace clvet
