#include "checks/check.hpp"
#include "layer/model/reference_calls.hpp"

namespace clvet::checks::use_after_release {
namespace {

using Status = HandleUse::Status;

/// Holds the facts that a live object and a tombstone have in common.
struct History {
  template <class Record>
  explicit History(const Record& record) : label(record.label), made(record.made), released(record.released) {}

  const Label& label;
  CallStack made;
  CallStack released;
};

std::optional<History> history_if_released(const HandleUse& use, ObjectType expected) {
  if (use.status == Status::released) return History(*use.object);
  if (use.status == Status::destroyed && use.tombstone->type == expected) return History(*use.tombstone);
  return std::nullopt;
}

Finding& with_history(Finding& finding, const History& history) {
  return finding.see("last released", history.released).about(history.label, history.made);
}

void report_extra_release(CallId call, const History& history, Findings& out) {
  with_history(out.add("{} releases {}, which has no reference left", name_of(call), history.label.text()), history)
      .rule("an object is released once for its creation and once for each retain")
      .advise("remove one of the releases, or retain the object where a second owner stores its handle");
}

void report_use(CallId call, const std::string& name, const History& history, bool alive, Findings& out) {
  Finding& finding = out.add("{} uses {} after its last release", name_of(call), history.label.text());
  with_history(finding, history).detail("it is given as {}", name).distinguish(name.substr(0, name.find('[')));
  if (alive) finding.detail("it exists only while other objects hold it");
  finding.advise("release it after this call, or retain it for this use");
}

void on_handles(const HandlesUsed& used, const State&, Findings& out) {
  const CallId call = used.frame.id;
  for (const HandleUse& use : used.handles) {
    std::optional<History> history = history_if_released(use, use.argument->object);
    if (is_release(call)) {
      const bool only_lent = use.status == Status::usable && use.object->references == 0 && !use.object->adopted;
      if (only_lent) history.emplace(*use.object);
      if (history) report_extra_release(call, *history, out);
    } else if (history) {
      report_use(call, use.argument_name(), *history, use.sound(), out);
    }
  }
}

void on_argument(const ArgumentHandle& argument, const State&, Findings& out) {
  const std::optional<History> history = history_if_released(argument.use, argument.expected);
  if (!history) return;
  const std::string name =
      fmt::format("{} of kernel '{}'", argument.kernel.describe_argument(argument.index), *argument.kernel.name);
  report_use(CallId::SetKernelArg, name, *history, argument.use.sound(), out);
}

void on_command(const Command& command, const State&, Findings& out) {
  if (!command.launch || command.is_recorded) return;
  const Kernel& kernel = *command.launch->kernel;
  for (size_t index = 0; index < kernel.parameter_count; ++index) {
    const KernelArgument& argument = command.launch->arguments()[index];
    if (argument.kind != KernelArgument::Kind::object || argument.object->usable() || argument.object->adopted)
      continue;
    Finding& finding = out.add("kernel '{}' is launched with {} as {}, after its last release", *kernel.name,
                               argument.object->describe(), kernel.describe_argument(index));
    with_history(finding.see("argument set", argument.call_stack), History(*argument.object))
        .in_kernel(kernel)
        .distinguish(std::to_string(index))
        .rule("a kernel object does not keep its arguments alive")
        .advise("release it after the enqueue, or set the argument again");
  }
}

template <class Call>
void on_create_image(const Call& call, const State& state, Findings& out) {
  const Tombstone* dead = call.image_desc != nullptr ? state.find_tombstone(call.image_desc->buffer) : nullptr;
  if (dead == nullptr || dead->type != ObjectType::memory || dead->extension_calls != state.unmodelled.calls) return;
  report_use(Call::kId, "image_desc->buffer", History(*dead), false, out);
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_handles);
  listener.on(on_argument);
  listener.on(on_command);
  listener.on(on_create_image<call::CreateImage>);
  listener.on(on_create_image<call::CreateImageWithProperties>);
}

}  // namespace clvet::checks::use_after_release
