#include <algorithm>
#include <functional>

#include "checks/calls/common/foreign_values.hpp"
#include "checks/calls/common/image_request.hpp"
#include "checks/calls/common/shared_rules.hpp"
#include "checks/calls/common/wording.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::checks::unsupported_feature {
namespace {

constexpr Rule kVersion{"*", CL_SUCCESS, "a call must not be newer than its platform's version of OpenCL"};
constexpr Rule kImages{"clCreateImage* clCreateSampler* clEnqueue*Image*", CL_INVALID_OPERATION,
                       "images and samplers need CL_DEVICE_IMAGE_SUPPORT"};
constexpr Rule kImageFromBuffer{"clCreateImage clCreateImageWithProperties", CL_INVALID_OPERATION,
                                "a 2D image made from a buffer needs OpenCL 2.x or cl_khr_image2d_from_buffer"};
constexpr Rule kMipmaps{"clCreateImage clCreateImageWithProperties", CL_INVALID_IMAGE_DESCRIPTOR,
                        "num_mip_levels must be 0 without cl_khr_mipmap_image"};
constexpr Rule kPipes{"clCreatePipe", CL_INVALID_OPERATION, "pipes need OpenCL 2.x or CL_DEVICE_PIPE_SUPPORT"};
constexpr Rule kSvm{"clSVMAlloc clEnqueueSVM* clSetKernelArgSVMPointer clSetKernelExecInfo", CL_INVALID_OPERATION,
                    "shared virtual memory needs the matching bit of CL_DEVICE_SVM_CAPABILITIES"};
constexpr Rule kQueueFlags{"clCreateCommandQueue* clSetCommandQueueProperty", CL_INVALID_QUEUE_PROPERTIES,
                           "a queue's flags must be among the device's CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, or "
                           "CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES"};
constexpr Rule kDefaultQueue{"clSetDefaultDeviceCommandQueue", CL_INVALID_OPERATION,
                             "replacing the default device queue needs CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT"};
constexpr Rule kPartition{"clCreateSubDevices", CL_INVALID_VALUE,
                          "a partition must be among CL_DEVICE_PARTITION_PROPERTIES and "
                          "CL_DEVICE_PARTITION_AFFINITY_DOMAIN"};
constexpr Rule kTimers{"clGetDeviceAndHostTimer clGetHostTimer", CL_INVALID_OPERATION,
                       "timers need a CL_PLATFORM_HOST_TIMER_RESOLUTION above 0"};
constexpr Rule kIntermediate{"clCreateProgramWithIL clSetProgramSpecializationConstant", CL_INVALID_OPERATION,
                             "an intermediate language needs a CL_DEVICE_IL_VERSION"};
constexpr Rule kCompiler{"clBuildProgram clCompileProgram", CL_COMPILER_NOT_AVAILABLE,
                         "compiling needs CL_DEVICE_COMPILER_AVAILABLE"};
constexpr Rule kLinker{"clLinkProgram", CL_LINKER_NOT_AVAILABLE, "linking needs CL_DEVICE_LINKER_AVAILABLE"};
constexpr Rule kSubGroups{"clGetKernelSubGroupInfo", CL_INVALID_OPERATION,
                          "sub-groups need a CL_DEVICE_MAX_NUM_SUB_GROUPS above 0"};
constexpr Rule kNativeKernels{"clEnqueueNativeKernel", CL_INVALID_OPERATION,
                              "native kernels need CL_EXEC_NATIVE_KERNEL in CL_DEVICE_EXECUTION_CAPABILITIES"};
constexpr Rule kGlSharing{"clCreateContext clCreateFromGL*", CL_INVALID_OPERATION,
                          "sharing with OpenGL needs cl_khr_gl_sharing"};
constexpr Rule kExtensionValues{"clCreateContext* clCreateCommandQueue* clCreate*Buffer* clCreateImage*",
                                CL_INVALID_VALUE, "an extension's flags and properties need that extension"};

// Platforms older than this are long gone, so the frequent calls need no look-up.
constexpr uint32_t kOldestVersion = 110;

Finding& report_lack(Findings& out, const Rule& rule, const Device& device, std::string_view feature) {
  return report(out, rule, "{} does not support {}", describe_device(device), feature)
      .detail("its version is {}", device.limits.version_text)
      .advise("ask the device first, and do without where the answer is no");
}

/// One device with the feature is enough for a context.
template <class Has>
void require(Findings& out, const Rule& rule, const Context& context, std::string_view feature, Has has) {
  const auto has_feature = [&](const auto& device) { return std::invoke(has, device->limits); };
  if (std::ranges::none_of(context.devices, has_feature)) report_lack(out, rule, *context.devices[0], feature);
}

const Platform* platform_of(const Object& object) {
  if (object.type == ObjectType::platform) return static_cast<const Platform*>(&object);
  if (object.type == ObjectType::device) return static_cast<const Device&>(object).platform.get();
  const Context& context = object.context ? *object.context : static_cast<const Context&>(object);
  return context.devices[0]->platform.get();
}

void on_handles(const HandlesUsed& used, const State&, Findings& out) {
  const CallInfo& call = info_of(used.frame.id);
  if (call.since <= kOldestVersion || used.handles.empty() || !used.handles[0].sound()) return;
  const PlatformLimits& platform = platform_of(*used.handles[0].object)->limits;
  if (call.since <= platform.version || call.name.ends_with("KHR") || call.name.ends_with("EXT")) return;
  report(out, kVersion, "it is new in OpenCL {}.{}, and platform '{}' has OpenCL {}.{}", call.since / 100,
         call.since / 10 % 10, platform.name, platform.version / 100, platform.version / 10 % 10)
      .detail("the driver may have no such function, and then the call crashes")
      .advise("define CL_TARGET_OPENCL_VERSION as {}, and the compiler will point out each newer call",
              platform.version);
}

bool has_image_from_buffer(const DeviceLimits& limits) {
  return limits.version / 100 == 2 || limits.image.pitch_alignment != 0 ||
         limits.has_extension("cl_khr_image2d_from_buffer");
}

void on_image(const ImageRequest& request, const State& state, Findings& out) {
  const Context& context = *state.find<Context>(request.context);
  require(out, kImages, context, "images", &DeviceLimits::images);
  if (!request.description || is_extended(request.flags, request.properties)) return;
  const cl_image_desc& shape = *request.description;
  const Memory* source = state.find<Memory>(shape.buffer);
  if (shape.image_type == CL_MEM_OBJECT_IMAGE2D && source != nullptr && source->is_buffer()) {
    require(out, kImageFromBuffer, context, "2D images made from buffers", has_image_from_buffer);
  }
  if (shape.num_mip_levels != 0) {
    require(out, kMipmaps, context, fmt::format("mipmaps, and num_mip_levels is {}", shape.num_mip_levels),
            [](const DeviceLimits& limits) { return limits.has_extension("cl_khr_mipmap_image"); });
  }
}

template <class Call>
void on_sampler(const Call& call, const State& state, Findings& out) {
  require(out, kImages, *state.find<Context>(call.context), "samplers", &DeviceLimits::images);
}

void on_pipe(const call::CreatePipe& call, const State& state, Findings& out) {
  require(out, kPipes, *state.find<Context>(call.context), "pipes", &DeviceLimits::pipes);
}

/// Returns false after a finding.
bool require_svm(Findings& out, const Context& context, cl_device_svm_capabilities bits, std::string_view feature) {
  const size_t before = out.list.size();
  require(out, kSvm, context, feature, [&](const DeviceLimits& limits) { return (limits.svm & bits) != 0; });
  return out.list.size() == before;
}

bool require_any_svm(Findings& out, const Context& context) {
  return require_svm(out, context, ~cl_device_svm_capabilities{0}, "shared virtual memory");
}

void on_svm_alloc(const call::SVMAlloc& call, const State& state, Findings& out) {
  const Context& context = *state.find<Context>(call.context);
  if (!require_any_svm(out, context) || (call.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) == 0) return;
  if (!require_svm(out, context, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, "CL_MEM_SVM_FINE_GRAIN_BUFFER")) return;
  if ((call.flags & CL_MEM_SVM_ATOMICS) != 0) require_svm(out, context, CL_DEVICE_SVM_ATOMICS, "CL_MEM_SVM_ATOMICS");
}

void on_svm_argument(const call::SetKernelArgSVMPointer& call, const State& state, Findings& out) {
  require_any_svm(out, *state.find<Kernel>(call.kernel)->context);
}

void on_exec_info(const call::SetKernelExecInfo& call, const State& state, Findings& out) {
  const Context& context = *state.find<Kernel>(call.kernel)->context;
  if (call.param_name == CL_KERNEL_EXEC_INFO_SVM_PTRS) require_any_svm(out, context);
  if (call.param_name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM || call.param_value_size != sizeof(cl_bool)) return;
  if (try_read<cl_bool>(call.param_value).value_or(CL_FALSE) != CL_FALSE) {
    require_svm(out, context, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, "fine-grained system SVM");
  }
}

template <class Call>
void on_svm_command(const Call& call, const State& state, Findings& out) {
  const Device& device = *state.find<Queue>(call.command_queue)->device;
  if (device.limits.svm == 0) report_lack(out, kSvm, device, "shared virtual memory");
}

/// In a context whose devices differ, the queue's own device may lack images.
void on_command(const Command& command, const State&, Findings& out) {
  const Device& device = *command.queue->device;
  if (device.limits.images || command.launch) return;
  const auto is_image = [](const Access& access) { return access.memory->kind == MemoryKind::image; };
  if (std::ranges::any_of(command.accesses, is_image)) report_lack(out, kImages, device, "images");
}

void on_native_kernel(const call::EnqueueNativeKernel& call, const State& state, Findings& out) {
  const Device& device = *state.find<Queue>(call.command_queue)->device;
  if (!device.limits.native_kernels) report_lack(out, kNativeKernels, device, "native kernels");
}

void check_queue_flags(Findings& out, const Device& device, cl_command_queue_properties flags) {
  const bool on_device = (flags & CL_QUEUE_ON_DEVICE) != 0;
  const cl_command_queue_properties supported = on_device ? device.limits.queue.on_device : device.limits.queue.on_host;
  const auto lacking = flags & (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE) & ~supported;
  if (on_device && supported == 0) {
    report_lack(out, kQueueFlags, device, "device queues (CL_QUEUE_ON_DEVICE)");
  } else if (lacking != 0) {
    report_lack(out, kQueueFlags, device, describe_flags("cl_command_queue_properties", lacking));
  }
}

void on_queue(const call::CreateCommandQueue& call, const State& state, Findings& out) {
  if ((call.properties & CL_QUEUE_ON_DEVICE) != 0) return;
  check_queue_flags(out, *state.find<Device>(call.device), call.properties);
}

void on_queue_properties(const call::CreateCommandQueueWithProperties& call, const State& state, Findings& out) {
  const PropertyList list(call.properties);
  // An extension's property may choose a family of queues, which has limits of its own.
  if (std::ranges::any_of(list.properties, may_be_extension_enumerant, &PropertyList::Property::name)) return;
  check_queue_flags(out, *state.find<Device>(call.device), list.find(CL_QUEUE_PROPERTIES).value_or(0));
}

void on_queue_change(const call::SetCommandQueueProperty& call, const State& state, Findings& out) {
  if (call.enable != CL_FALSE) check_queue_flags(out, *state.find<Queue>(call.command_queue)->device, call.properties);
}

void on_default_queue(const call::SetDefaultDeviceCommandQueue& call, const State& state, Findings& out) {
  const Device& device = *state.find<Device>(call.device);
  if (!device.limits.queue.replaceable_default) report_lack(out, kDefaultQueue, device, "a new default device queue");
}

void on_sub_devices(const call::CreateSubDevices& call, const State& state, Findings& out) {
  const Device& device = *state.find<Device>(call.in_device);
  const PartitionLimits& limits = device.limits.partition;
  const auto scheme = try_read<cl_device_partition_property>(call.properties).value_or(0);
  const std::string_view name = constant_name("cl_device_partition_property", scheme);
  if (limits.max_sub_devices == 0) {
    report_lack(out, kPartition, device, "sub-devices");
  } else if (scheme != 0 && !name.empty() && std::ranges::find(limits.schemes, scheme) == limits.schemes.end()) {
    report_lack(out, kPartition, device, name);
  } else if (scheme == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN) {
    const auto domain = try_read<cl_device_affinity_domain>(call.properties + 1).value_or(0);
    if ((domain & limits.affinity_domains) != 0) return;
    report_lack(out, kPartition, device, "the domain " + describe_flags("cl_device_affinity_domain", domain));
  }
}

template <class Call>
void on_timer(const Call& call, const State& state, Findings& out) {
  const Device& device = *state.find<Device>(call.device);
  if (!device.platform->limits.host_timer) report_lack(out, kTimers, device, "a timer shared with the host");
}

void on_il(const call::CreateProgramWithIL& call, const State& state, Findings& out) {
  require(out, kIntermediate, *state.find<Context>(call.context), "SPIR-V", &DeviceLimits::intermediate_language);
}

void on_constant(const call::SetProgramSpecializationConstant& call, const State& state, Findings& out) {
  const Context& context = *state.find<Program>(call.program)->context;
  require(out, kIntermediate, context, "SPIR-V", &DeviceLimits::intermediate_language);
}

template <class Call>
void on_compile(const Call& call, const State& state, Findings& out) {
  const Program& program = *state.find<Program>(call.program);
  if (program.origin != ProgramOrigin::source && program.origin != ProgramOrigin::intermediate) return;
  require(out, kCompiler, *program.context, "compiling at run time", &DeviceLimits::compiler);
}

void on_link(const call::LinkProgram& call, const State& state, Findings& out) {
  require(out, kLinker, *state.find<Context>(call.context), "linking at run time", &DeviceLimits::linker);
}

void on_sub_group(const call::GetKernelSubGroupInfo& call, const State& state, Findings& out) {
  if (const Device* device = state.find<Device>(call.device)) {
    if (!device->limits.sub_groups) report_lack(out, kSubGroups, *device, "sub-groups");
    return;
  }
  require(out, kSubGroups, *state.find<Kernel>(call.kernel)->context, "sub-groups", &DeviceLimits::sub_groups);
}

bool shares_with_gl(const DeviceLimits& limits) { return limits.has_extension("cl_khr_gl_sharing"); }

template <class Call>
void on_gl_object(const Call& call, const State& state, Findings& out) {
  require(out, kGlSharing, *state.find<Context>(call.context), "cl_khr_gl_sharing", shares_with_gl);
}

void on_context(const call::CreateContext& call, const State& state, Findings& out) {
  if (call.devices == nullptr || call.num_devices == 0) return;
  if (PropertyList(call.properties).find(CL_GL_CONTEXT_KHR).value_or(0) == 0) return;
  const Device& device = *state.find<Device>(call.devices[0]);
  if (!shares_with_gl(device.limits)) report_lack(out, kGlSharing, device, "cl_khr_gl_sharing (CL_GL_CONTEXT_KHR)");
}

void on_failed(const CallFailed& failed, const State& state, Findings& out) {
  const std::optional<ForeignValue> foreign = find_refused_value(failed.frame);
  if (failed.frame.explained || !foreign || foreign->extension.empty()) return;
  const auto offers_it = [&](const Object* object) {
    return object->type == ObjectType::device &&
           static_cast<const Device*>(object)->limits.has_extension(foreign->extension);
  };
  if (std::ranges::any_of(state.live_objects(), offers_it)) return;
  report(out, kExtensionValues, "{} holds {}, and the device does not support {}", foreign->argument, foreign->text,
         foreign->extension)
      .advise("look for the extension in CL_DEVICE_EXTENSIONS first");
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_handles);
  listener.on(on_failed);
  listen_to_image_requests<on_image>(listener);
  listener.on(on_sampler<call::CreateSampler>);
  listener.on(on_sampler<call::CreateSamplerWithProperties>);
  listener.on(on_pipe);
  listener.on(on_command);
  listener.on(on_svm_alloc);
  listener.on(on_svm_argument);
  listener.on(on_exec_info);
  listener.on(on_svm_command<call::EnqueueSVMFree>);
  listener.on(on_svm_command<call::EnqueueSVMMemcpy>);
  listener.on(on_svm_command<call::EnqueueSVMMemFill>);
  listener.on(on_svm_command<call::EnqueueSVMMap>);
  listener.on(on_svm_command<call::EnqueueSVMUnmap>);
  listener.on(on_svm_command<call::EnqueueSVMMigrateMem>);
  listener.on(on_native_kernel);
  listener.on(on_queue);
  listener.on(on_queue_properties);
  listener.on(on_queue_change);
  listener.on(on_default_queue);
  listener.on(on_sub_devices);
  listener.on(on_timer<call::GetHostTimer>);
  listener.on(on_timer<call::GetDeviceAndHostTimer>);
  listener.on(on_il);
  listener.on(on_constant);
  listener.on(on_compile<call::BuildProgram>);
  listener.on(on_compile<call::CompileProgram>);
  listener.on(on_link);
  listener.on(on_sub_group);
  listener.on(on_context);
  listener.on(on_gl_object<call::CreateFromGLBuffer>);
  listener.on(on_gl_object<call::CreateFromGLTexture>);
  listener.on(on_gl_object<call::CreateFromGLTexture2D>);
  listener.on(on_gl_object<call::CreateFromGLTexture3D>);
  listener.on(on_gl_object<call::CreateFromGLRenderbuffer>);
}

}  // namespace clvet::checks::unsupported_feature
