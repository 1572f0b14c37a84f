#include "checks/check.hpp"
#include "checks/wording.hpp"
#include "layer/model/handle_errors.hpp"
#include "layer/model/reference_calls.hpp"
#include "layer/model/required_features.hpp"
#include "layer/runtime/safe_memory.hpp"
#include "layer/runtime/settings.hpp"

#include <algorithm>

namespace clvet::checks::invalid_handle {
namespace {

using Status = HandleUse::Status;

constexpr std::string_view kPassItsAddress = "arg_value points to the handle: pass its address, as in &buffer";

void explain_null(ObjectType expected, const State& state, Finding& finding) {
  const auto& failed = state.failed_creations[static_cast<size_t>(expected)];
  if (!failed) return;
  const std::string_view call = name_of(failed->call_stack.call);
  finding
      .detail("an earlier {} failed with {}, and so gave no {}", call, describe_error(failed->status),
              name_of(expected))
      .see_failure("failed", failed->call_stack)
      .advise("test the status of {}, and repair that call first", call);
}

void explain_garbage(const void* handle, ObjectType expected, const State& state, Finding& finding) {
  finding.detail("its value is {}, which no OpenCL call returned, or which was released long ago", handle);
  const Object* pointed_to = state.find_object(try_read<const void*>(handle).value_or(nullptr));
  if (pointed_to != nullptr && pointed_to->type == expected) {
    finding.advise("this is the address of a variable that holds {}: pass the handle itself", pointed_to->describe());
    return;
  }
  finding.advise("make sure that the variable is set before this call");
  explain_null(expected, state, finding);
}

void report(std::string_view call, const std::string& name, const HandleUse& use, ObjectType expected, cl_int code,
            const State& state, Findings& out) {
  const std::string wanted = with_article(name_of(expected));
  Finding* finding = nullptr;
  if (use.status == Status::null) {
    finding = &out.add("{} got NULL for {}, where it needs {}", call, name, wanted);
    explain_null(expected, state, *finding);
  } else if (use.status == Status::wrong_type) {
    finding = &out.add("{} got {} for {}, where it needs {}", call, use.object->describe(), name, wanted);
    finding->about(*use.object);
  } else {
    finding = &out.add("{} got something for {} that is not {}", call, name, wanted);
    explain_garbage(use.handle, expected, state, *finding);
  }
  finding->detail("the call returns {}", describe_error(code));
}

bool is_invalid(const HandleUse& use, ObjectType expected) {
  if (use.status == Status::destroyed) return use.tombstone->type != expected;
  return !use.sound();
}

/// The usual cause of garbage in a list is a handle that was passed where its address was wanted.
void explain_list(const HandleUse& use, const CallFrame& frame, const State& state, Finding& finding) {
  const size_t position = use.argument - info_of(frame.id).arguments.data();
  if (const Object* object = state.find_object(reinterpret_cast<const void*>(frame.words[position]))) {
    finding.advise("{} is {} itself: pass the address of the handle", use.argument->name, object->describe());
  } else if (use.index > 0) {
    finding.detail("the list's count is {}; does it have that many entries?", frame.words[position - 1]);
  }
}

void on_handles(const HandlesUsed& used, const State& state, Findings& out) {
  for (const HandleUse& use : used.handles) {
    if (use.status == Status::usable || !is_invalid(use, use.argument->object)) continue;
    const std::optional<cl_int> lack = missing_feature_code(used.frame.id, used.handles);
    report(name_of(used.frame.id), use.argument_name(), use, use.argument->object,
           lack.value_or(invalid_object_code(use)), state, out);
    if (lack) out.list.back().detail("the device lacks the feature that this call needs, which decides the code");
    out.list.back().distinguish(use.argument->name);
    if (use.index >= 0) explain_list(use, used.frame, state, out.list.back());
    if (use.status == Status::null && (lack || is_release(used.frame.id))) out.list.back().as(Severity::note);
  }
}

void on_argument(const ArgumentHandle& argument, const State& state, Findings& out) {
  if (argument.use.status == Status::usable || !is_invalid(argument.use, argument.expected)) return;
  const Parameter* parameter = argument.kernel.parameter(argument.index);
  if (argument.use.status == Status::null) {
    if (parameter == nullptr || parameter->kind == ParameterKind::pointer) return;
  } else if (parameter != nullptr && is_enabled(CheckId::kernel_arg_mismatch)) {
    return;  // which knows more about it
  }
  const std::string name =
      fmt::format("{} of kernel '{}'", argument.kernel.describe_argument(argument.index), *argument.kernel.name);
  report("clSetKernelArg", name, argument.use, argument.expected, invalid_object_code(argument), state, out);
  if (state.find_object(argument.place) != nullptr) out.list.back().advise("{}", kPassItsAddress);
}

/// Whatever the parameter's type, arg_value must point to a value and cannot itself be a handle.
void on_untyped_argument(const ArgumentValue& value, const State& state, Findings& out) {
  const auto& [kernel, call] = value;
  if (call.arg_size != sizeof(cl_mem) || std::ranges::count(out.list, out.check, &Finding::check) > 0) return;
  const Object* object = state.find_object(call.arg_value);
  if (object == nullptr || object->adopted) return;
  if (kernel.signature != nullptr && is_enabled(CheckId::kernel_arg_mismatch)) return;
  out.add("clSetKernelArg got {} itself as arg_value for {} of kernel '{}'", object->describe(),
          kernel.describe_argument(call.arg_index), *kernel.name)
      .about(*object)
      .detail("the call returns {}", describe_error(CL_INVALID_MEM_OBJECT))
      .advise("{}", kPassItsAddress)
      .refuses_call(CL_INVALID_MEM_OBJECT);
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_handles);
  listener.on(on_argument);
  listener.on_every(on_untyped_argument);
}

}  // namespace clvet::checks::invalid_handle
