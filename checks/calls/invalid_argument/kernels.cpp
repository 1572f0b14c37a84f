// These rules cover the making and setting up of kernels.
#include <algorithm>

#include "checks/calls/common/shared_rules.hpp"
#include "checks/calls/common/wording.hpp"
#include "common/base/text.hpp"
#include "layer/model/events/driver_answers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::checks::invalid_argument::kernels {
namespace {

constexpr Rule kNameGiven{"clCreateKernel", CL_INVALID_VALUE, "kernel_name must not be NULL"};
constexpr Rule kRoomForKernels{"clCreateKernelsInProgram", CL_INVALID_VALUE,
                               "kernels must have room for all of the program's kernels"};
constexpr Rule kIndexInRange{"clSetKernelArg* clGetKernelArgInfo", CL_INVALID_ARG_INDEX,
                             "an argument's index must be below the kernel's count of parameters"};
constexpr Rule kArgumentSize{"clSetKernelArg", CL_INVALID_ARG_SIZE,
                             "arg_size must be the size of the value or of the handle, and above 0 for local memory"};
constexpr Rule kArgumentValue{
    "clSetKernelArg", CL_INVALID_ARG_VALUE,
    "arg_value must be NULL for local memory, and otherwise point to what the parameter takes"};
constexpr Rule kImageAccess{"clSetKernelArg", CL_INVALID_ARG_VALUE,
                            "an image's flags must allow the access that its parameter declares"};
constexpr Rule kExecInfo{"clSetKernelExecInfo", CL_INVALID_VALUE,
                         "param_name must be a CL_KERNEL_EXEC_INFO_ name, with a value of its size"};
constexpr Rule kSuggestionDimensions{
    "clGetKernelSuggestedLocalWorkSize", CL_INVALID_WORK_DIMENSION,
    "work_dim is the number of dimensions, from 1 to CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS"};
constexpr Rule kSuggestionRange{"clGetKernelSuggestedLocalWorkSize", CL_INVALID_GLOBAL_WORK_SIZE,
                                "a suggestion needs the global size of the launch"};
constexpr Rule kSuggestionPlace{"clGetKernelSuggestedLocalWorkSize", CL_INVALID_VALUE,
                                "a suggestion needs an array of work_dim sizes to go into"};

void on_suggestion(const call::GetKernelSuggestedLocalWorkSize& call, const State& state, Findings& out) {
  const size_t dimensions = state.find<Queue>(call.command_queue)->device->limits.max_item_sizes.size();
  if (call.work_dim == 0 || call.work_dim > std::max<size_t>(dimensions, 3))
    report(out, kSuggestionDimensions, "work_dim is {}", call.work_dim);
  require_pointer(out, kSuggestionRange, "global_work_size", call.global_work_size);
  require_pointer(out, kSuggestionPlace, "suggested_local_work_size", call.suggested_local_work_size);
}

void on_create(const call::CreateKernel& call, const State&, Findings& out) {
  require_pointer(out, kNameGiven, "kernel_name", call.kernel_name);
}

void on_refused(const driver_queries::KernelsRefused& refused, const State&, Findings& out) {
  const std::optional<NamedArgument> room = find_argument(refused.frame, "num_kernels");
  if (!room || refused.frame.status != CL_INVALID_VALUE || !refused.names || refused.names->size() <= room->value)
    return;
  report(out, kRoomForKernels, "num_kernels is {}, but {} has {}", room->value, refused.program.describe(),
         counted(refused.names->size(), "kernel"))
      .advise("call it first with kernels NULL to learn the count");
}

bool check_index(Findings& out, const Kernel& kernel, cl_uint index) {
  if (index < kernel.parameter_count) return true;
  report(out, kIndexInRange, "the index is {}, but kernel '{}' has {}", index, *kernel.name,
         counted(kernel.parameter_count, "parameter"))
      .advise("indices start at 0")
      .about(kernel);
  return false;
}

void on_argument_info(const call::GetKernelArgInfo& call, const State& state, Findings& out) {
  check_index(out, *state.find<Kernel>(call.kernel), call.arg_indx);
}

template <class Call>
void on_svm_argument(const Call& call, const State& state, Findings& out) {
  check_index(out, *state.find<Kernel>(call.kernel), call.arg_index);
}

Finding& report_argument(Findings& out, const Rule& rule, const Kernel& kernel, uint64_t index, std::string_view what) {
  return report(out, rule, "{} of kernel '{}' {}", kernel.describe_argument(index), *kernel.name, what).about(kernel);
}

void on_argument(const call::SetKernelArg& call, const State& state, Findings& out) {
  const Kernel& kernel = *state.find<Kernel>(call.kernel);
  const cl_uint index = call.arg_index;
  if (!check_index(out, kernel, index) || kernel.qualifiers.empty()) return;
  const cl_kernel_arg_address_qualifier space = kernel.qualifiers[index];
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
    if (call.arg_value != nullptr) {
      report_argument(out, kArgumentValue, kernel, index, "is __local, but arg_value is not NULL")
          .advise("pass the bytes that a work-group needs as arg_size, and NULL");
    } else if (call.arg_size == 0 && kernel.context->devices[0]->platform->limits.version < 310) {
      report_argument(out, kArgumentSize, kernel, index, "is __local, but arg_size is 0");
    }
  } else if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    if (call.arg_value == nullptr) report_argument(out, kArgumentValue, kernel, index, "takes a value, and got NULL");
  } else if (call.arg_size != sizeof(cl_mem)) {
    report_argument(out, kArgumentSize, kernel, index, fmt::format("takes a cl_mem, but arg_size is {}", call.arg_size))
        .advise("pass sizeof(cl_mem) and the address of the handle, not the size of the data");
  }
}

/// Without the source, only the driver knows a parameter's type.
void on_argument_failed(const CallFailed& failed, const State& state, Findings& out) {
  const CallFrame& frame = failed.frame;
  if (frame.id != CallId::SetKernelArg || frame.explained) return;
  const Kernel* kernel = state.find<Kernel>(reinterpret_cast<const void*>(find_argument(frame, "kernel")->value));
  if (kernel == nullptr) return;
  const uint64_t index = find_argument(frame, "arg_index")->value;
  const cl_int status = frame.status;
  if (status == CL_INVALID_ARG_SIZE) {
    report_argument(out, kArgumentSize, *kernel, index,
                    fmt::format("does not take {}", counted(find_argument(frame, "arg_size")->value, "byte")));
  } else if (status == CL_INVALID_ARG_VALUE || status == CL_INVALID_MEM_OBJECT || status == CL_INVALID_SAMPLER ||
             status == CL_INVALID_DEVICE_QUEUE) {
    report_argument(out, kArgumentValue, *kernel, index,
                    "does not take this value: the driver answered " + describe_error(status));
  } else {
    return;
  }
  if (settings().mode == Mode::api) {
    out.list.back().advise("the default mode reads the kernel's source, and names the type that it takes");
  }
}

void on_argument_handle(const ArgumentHandle& given, const State&, Findings& out) {
  const Parameter* parameter = given.kernel.parameter(given.index);
  if (parameter == nullptr || parameter->kind != ParameterKind::image || !given.use.sound()) return;
  const auto& image = static_cast<const Memory&>(*given.use.object);
  const cl_mem_flags forbidden = (parameter->access != ImageAccess::write_only ? CL_MEM_WRITE_ONLY : 0) |
                                 (parameter->access != ImageAccess::read_only ? CL_MEM_READ_ONLY : 0);
  if (image.kind != MemoryKind::image || (image.flags & forbidden) == 0) return;
  report_argument(out, kImageAccess, given.kernel, given.index,
                  fmt::format("is declared as '{}', but {} was made with {}", parameter->declaration, image.describe(),
                              describe_memory_flags(image.flags & forbidden)))
      .advise("the flag says what kernels do with the image, not what the host does")
      .about(image);
}

void on_exec_info(const call::SetKernelExecInfo& call, const State&, Findings& out) {
  const size_t size = call.param_value_size;
  if (call.param_value == nullptr && size != 0) {
    report(out, kExecInfo, "param_value is NULL, but param_value_size is {}", size);
  } else if (names_pointer_list(call.param_name)) {
    if (size % sizeof(void*) == 0) return;
    report(out, kExecInfo, "param_value_size is {}, which is no whole number of pointers", size)
        .advise("it counts bytes, not pointers");
  } else if (call.param_name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM) {
    if (size != sizeof(cl_bool)) report(out, kExecInfo, "param_value_size is {}, and a cl_bool has 4 bytes", size);
  } else if (!may_be_extension_enumerant(call.param_name)) {
    report(out, kExecInfo, "param_name is {:#x}", call.param_name);
  }
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_suggestion);
  listener.on(on_create);
  listener.on(on_refused);
  listener.on(on_argument_info);
  listener.on(on_argument_handle);
  listener.on(on_exec_info);
  listener.on(on_argument_failed);
  if (is_enabled(CheckId::kernel_arg_mismatch)) return;
  listener.on(on_argument);
  listener.on(on_svm_argument<call::SetKernelArgSVMPointer>);
  listener.on(on_svm_argument<call::SetKernelArgMemPointerINTEL>);
  listener.on(on_svm_argument<call::SetKernelArgDevicePointerEXT>);
}

}  // namespace clvet::checks::invalid_argument::kernels
