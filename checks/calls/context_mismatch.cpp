#include <algorithm>

#include "checks/calls/common/image_request.hpp"
#include "checks/calls/common/rule.hpp"
#include "checks/calls/common/wording.hpp"

namespace clvet::checks::context_mismatch {
namespace {

constexpr Rule kOneContext{
    "clEnqueue* clWaitForEvents clSetKernelArg clCompileProgram clLinkProgram clCreateImage "
    "clCreateImageWithProperties clSetDefaultDeviceCommandQueue",
    CL_INVALID_CONTEXT, "all objects in one call must belong to the same context"};
constexpr Rule kDeviceInContext{
    "clCreateCommandQueue* clCreateProgramWithB* cl*Program clGetProgramBuildInfo "
    "clGetKernel*GroupInfo clSetDefaultDeviceCommandQueue",
    CL_INVALID_DEVICE, "a device must be one that the context, and the program, was made for"};

const Context* context_of(const Object& object) {
  return object.type == ObjectType::context ? static_cast<const Context*>(&object) : object.context.get();
}

/// `role` says how the call names `stranger`.
void report_mismatch(Findings& out, const Object& stranger, std::string_view role, const Object& anchor) {
  const Context& own = *context_of(stranger);
  const Context& expected = *context_of(anchor);
  const std::string against = &anchor == &expected
                                  ? "the call is for " + expected.describe()
                                  : fmt::format("{} belongs to {}", anchor.describe(), expected.describe());
  report(out, kOneContext, "{} ({}) belongs to {}, but {}", stranger.describe(), role, own.describe(), against)
      .advise("{}", stranger.type == ObjectType::event
                        ? "wait for the event on the host, or use one context for both"
                        : "use one context for both; two contexts share nothing, even on the same device")
      .about(stranger)
      .about(anchor)
      .about(own)
      .about(expected);
}

const Program* program_of(const Object& object) {
  if (object.type == ObjectType::kernel) return &static_cast<const Kernel&>(object).program();
  return object.type == ObjectType::program ? static_cast<const Program*>(&object) : nullptr;
}

/// Returns false after a finding.
bool check_device(Findings& out, const HandleUse& use, const Object& anchor) {
  const auto& device = static_cast<const Device&>(*use.object);
  const Context& context = *context_of(anchor);
  const Program* program = program_of(anchor);
  // A sub-device belongs to a context only if it was named, whether or not its parent does.
  const bool in_context =
      std::ranges::find(context.devices, &device, &std::shared_ptr<const Device>::get) != context.devices.end();
  if (in_context && (program == nullptr || program->build_for(device) != nullptr)) return true;
  const Object& owner = in_context ? static_cast<const Object&>(*program) : context;
  Finding& finding = report(out, kDeviceInContext, "{} is {}, which {} does not have", use.argument_name(),
                            describe_device(device), owner.describe());
  finding.about(owner);
  if (&owner != &context) return false;
  std::vector<std::string> devices;
  devices.reserve(context.devices.size());
  for (const auto& own : context.devices) devices.push_back(describe_device(*own));
  finding.detail("its devices: {}", describe_list(devices, 8));
  return false;
}

/// The first object with a context sets the one that the others must have.
void on_handles(const HandlesUsed& used, const State&, Findings& out) {
  const Object* anchor = nullptr;
  for (const HandleUse& use : used.handles) {
    if (!use.sound()) continue;
    const Context* context = context_of(*use.object);
    if (anchor == nullptr) {
      if (context != nullptr) anchor = use.object;
    } else if (use.object->type == ObjectType::device) {
      if (!check_device(out, use, *anchor)) return;
    } else if (context != nullptr && context != context_of(*anchor)) {
      return report_mismatch(out, *use.object, use.argument_name(), *anchor);
    }
  }
}

void on_argument(const ArgumentHandle& given, const State&, Findings& out) {
  if (!given.use.sound() || given.use.object->context == given.kernel.context) return;
  const std::string role = fmt::format("{} of '{}'", given.kernel.describe_argument(given.index), *given.kernel.name);
  report_mismatch(out, *given.use.object, role, given.kernel);
}

void on_image(const ImageRequest& request, const State& state, Findings& out) {
  const Memory* source = request.description ? state.find<Memory>(request.description->buffer) : nullptr;
  const Context& context = *state.find<Context>(request.context);
  if (source != nullptr && source->context.get() != &context) report_mismatch(out, *source, "mem_object", context);
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_handles);
  listener.on(on_argument);
  listen_to_image_requests<on_image>(listener);
}

}  // namespace clvet::checks::context_mismatch
