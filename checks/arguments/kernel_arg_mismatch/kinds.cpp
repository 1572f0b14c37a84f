#include <cstring>

#include "checks/arguments/kernel_arg_mismatch/mismatch.hpp"
#include "checks/wording.hpp"
#include "common/base/text.hpp"
#include "layer/model/causes.hpp"
#include "layer/model/handle_errors.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::checks::kernel_arg_mismatch::kinds {
namespace {

enum class Takes : uint8_t { unknown, value, local, buffer, other_object };

Takes what_it_takes(const Kernel& kernel, cl_uint index) {
  if (const Parameter* parameter = kernel.parameter(index)) {
    if (parameter->kind == ParameterKind::value) return Takes::value;
    if (parameter->kind != ParameterKind::pointer) return Takes::other_object;
    return parameter->space == AddressSpace::local ? Takes::local : Takes::buffer;
  }
  if (kernel.qualifiers.empty() || kernel.qualifiers[index] == CL_KERNEL_ARG_ADDRESS_PRIVATE) return Takes::unknown;
  return kernel.qualifiers[index] == CL_KERNEL_ARG_ADDRESS_LOCAL ? Takes::local : Takes::buffer;
}

const char* wanted_noun(const Kernel& kernel, cl_uint index) {
  const Parameter* parameter = kernel.parameter(index);
  if (parameter == nullptr) return "a memory object";
  constexpr const char* kNouns[] = {"a value", "a buffer", "an image", "a sampler", "a pipe", "a device queue"};
  return kNouns[static_cast<size_t>(parameter->kind)];
}

/// Returns false when the index is out of range.
bool check_index(const Kernel& kernel, cl_uint index, Findings& out) {
  if (index < kernel.parameter_count) return true;
  out.add("kernel '{}' has no argument {}", *kernel.name, index)
      .in_kernel(kernel)
      .detail("it has {}", counted(kernel.parameter_count, "parameter"))
      .detail("the specification's code for this is {}", describe_error(CL_INVALID_ARG_INDEX))
      .advise("indices count from 0; compare the calls with the kernel's parameter list");
  return false;
}

void check_value(const call::SetKernelArg& call, const Kernel& kernel, const State& state, Findings& out) {
  const TypeInfo& type = kernel.parameter(call.arg_index)->type;
  if (call.arg_value == nullptr) {
    report_mismatch(kernel, call.arg_index, "takes a value, but arg_value is NULL", out)
        .advise("pass the address of a variable, also for 0; NULL is for __local parameters");
    return;
  }
  if (call.arg_size == type.size) return;
  Finding& finding = report_mismatch(
      kernel, call.arg_index,
      fmt::format("takes {} of {}, but is given {}", counted(type.size, "byte"), type.name, call.arg_size), out);
  finding.detail("the specification's code for this is {}", describe_error(CL_INVALID_ARG_SIZE));
  const bool handle_sized = call.arg_size == sizeof(void*);
  if (const Object* object =
          handle_sized ? state.find_object(try_read<void*>(call.arg_value).value_or(nullptr)) : nullptr) {
    finding.about(*object).advise("the value is {}: check the order of the arguments", object->describe());
  } else if (type.number == NumberKind::other) {
    const StructLayout& layout = kernel.parameter(call.arg_index)->layout;
    if (!layout.members.empty()) finding.detail("its layout:\n{}", side_by_side(layout, nullptr, nullptr));
    finding.follows_from(cause::garbled_argument(kernel))
        .advise("give the host's struct the same members and padding, using cl_ types; a 3-vector takes the room of 4");
  } else {
    finding.advise("nothing is converted: pass the address and size of a variable of {}", counted(type.size, "byte"));
  }
}

void check_local(const call::SetKernelArg& call, const Kernel& kernel, Findings& out) {
  if (call.arg_value != nullptr) {
    report_mismatch(kernel, call.arg_index, "is a __local pointer, but is given a value", out)
        .detail("the specification's code for this is {}", describe_error(CL_INVALID_ARG_VALUE))
        .advise("the host cannot fill local memory: pass its size in bytes and NULL");
  } else if (call.arg_size == 0 && kernel.context->devices.front()->platform->limits.version < 310) {
    report_mismatch(kernel, call.arg_index, "is a __local pointer, but is given a size of 0", out)
        .detail("the specification's code for this is {}", describe_error(CL_INVALID_ARG_SIZE))
        .advise("pass the number of bytes that one work-group needs");
  }
}

void check_handle_size(const call::SetKernelArg& call, const Kernel& kernel, Takes takes, Findings& out) {
  const char* wanted = wanted_noun(kernel, call.arg_index);
  if (call.arg_value == nullptr && takes == Takes::other_object) {
    const bool is_sampler = kernel.parameter(call.arg_index)->kind == ParameterKind::sampler;
    report_mismatch(kernel, call.arg_index, fmt::format("takes {}, but arg_value is NULL", wanted), out)
        .refuses_call(is_sampler ? CL_INVALID_SAMPLER : CL_INVALID_ARG_VALUE);
    return;
  }
  if (call.arg_size == sizeof(cl_mem)) return;
  // Drivers take NULL with a size of 0 for a NULL buffer.
  if (call.arg_value == nullptr && call.arg_size == 0) return;
  Finding& finding = report_mismatch(
      kernel, call.arg_index,
      fmt::format("takes {}, whose handle has {} bytes, but is given {}", wanted, sizeof(cl_mem), call.arg_size), out);
  finding.detail("the specification's code for this is {}", describe_error(CL_INVALID_ARG_SIZE));
  if (call.arg_value == nullptr) {
    finding.advise("a size with NULL is for a __local parameter, which this is not");
    // Some drivers accept a larger size, and clear that many bytes where they keep the handle.
    if (call.arg_size > sizeof(cl_mem)) finding.refuses_call(CL_INVALID_ARG_SIZE);
  } else {
    finding.advise("pass the address and size of the handle, not of the data or of a number");
    finding.refuses_call(CL_INVALID_ARG_SIZE);
  }
}

void on_set(const call::SetKernelArg& call, const State& state, Findings& out) {
  const Kernel& kernel = *state.find<Kernel>(call.kernel);
  if (!check_index(kernel, call.arg_index, out)) return;
  const Takes takes = what_it_takes(kernel, call.arg_index);
  if (takes == Takes::value) check_value(call, kernel, state, out);
  if (takes == Takes::local) check_local(call, kernel, out);
  if (takes == Takes::buffer || takes == Takes::other_object) check_handle_size(call, kernel, takes, out);
}

template <class Call>
void on_set_svm(const Call& call, const State& state, Findings& out) {
  const Kernel& kernel = *state.find<Kernel>(call.kernel);
  if (!check_index(kernel, call.arg_index, out)) return;
  const Takes takes = what_it_takes(kernel, call.arg_index);
  if (takes == Takes::buffer || takes == Takes::unknown) return;
  const char* given = Call::kId == CallId::SetKernelArgSVMPointer ? "an SVM pointer" : "an address";
  report_mismatch(kernel, call.arg_index, fmt::format("is given {}, but is no __global or __constant pointer", given),
                  out)
      .advise("check the order of the arguments, and set this one with clSetKernelArg")
      .refuses_call(CL_INVALID_ARG_VALUE);
}

void report_no_handle(const ArgumentHandle& argument, const State& state, Findings& out) {
  const void* value = argument.use.handle;
  Finding& finding = report_mismatch(argument.kernel, argument.index,
                                     fmt::format("takes {}, but is given something that is no OpenCL object",
                                                 wanted_noun(argument.kernel, argument.index)),
                                     out);
  finding.detail("the value is {}", value);
  const std::optional<const void*> pointee = try_read<const void*>(value);
  const Memory* allocation = state.find_svm(value).get();
  if (allocation != nullptr && allocation->is_usm()) {
    finding.advise("this is a USM pointer: set it with clSetKernelArgMemPointerINTEL");
  } else if (allocation != nullptr) {
    finding.advise("this is an SVM pointer: set it with clSetKernelArgSVMPointer");
  } else if (state.find_object(argument.place) != nullptr) {
    finding.advise("arg_value is the handle itself: pass its address, as in &buffer");
  } else if (pointee && state.find_object(*pointee) != nullptr) {
    finding.advise("arg_value points to a pointer to the handle: pass one & less");
  } else if (pointee) {
    finding.advise("this is a host pointer: put the data in a buffer, and pass the address of its cl_mem");
  } else {
    finding.advise("pass the address of a handle that has been set, and check the order of the arguments");
  }
}

ImageType image_type_of(cl_mem_object_type type) {
  switch (type) {
    case CL_MEM_OBJECT_IMAGE1D:
      return ImageType::d1;
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      return ImageType::d1_buffer;
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return ImageType::d1_array;
    case CL_MEM_OBJECT_IMAGE2D:
      return ImageType::d2;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return ImageType::d2_array;
    case CL_MEM_OBJECT_IMAGE3D:
      return ImageType::d3;
    default:
      return ImageType::other;
  }
}

void check_image(const ArgumentHandle& argument, const Parameter& parameter, const Memory& image, Findings& out) {
  const ImageType type = image_type_of(image.image.type);
  if (type != parameter.image && type != ImageType::other && parameter.image != ImageType::other) {
    const std::string what = fmt::format("is given {}, which is a {}", image.describe(),
                                         describe_constant("cl_mem_object_type", image.image.type));
    report_mismatch(argument.kernel, argument.index, what, out).about(image).refuses_call(CL_INVALID_MEM_OBJECT);
  }
}

bool fits(const Object& object, const Parameter& parameter) {
  if (object.type != ObjectType::memory) return true;
  const auto& memory = static_cast<const Memory&>(object);
  if (parameter.kind == ParameterKind::pointer) return memory.is_buffer();
  return memory.kind == (parameter.kind == ParameterKind::image ? MemoryKind::image : MemoryKind::pipe);
}

void on_handle(const ArgumentHandle& argument, const State& state, Findings& out) {
  const Parameter* parameter = argument.kernel.parameter(argument.index);
  const HandleUse& use = argument.use;
  if (parameter == nullptr || use.status == HandleUse::Status::null) return;
  if (use.object == nullptr) {
    if (use.tombstone != nullptr && use.tombstone->type == argument.expected) return;
    report_no_handle(argument, state, out);
  } else if (!use.sound() || !fits(*use.object, *parameter)) {
    const std::string what =
        fmt::format("takes {}, but is given {}", wanted_noun(argument.kernel, argument.index), use.object->describe());
    report_mismatch(argument.kernel, argument.index, what, out)
        .about(*use.object)
        .refuses_call(invalid_object_code(argument));
  } else if (parameter->kind == ParameterKind::image) {
    check_image(argument, *parameter, static_cast<const Memory&>(*use.object), out);
  }
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_set);
  listener.on(on_set_svm<call::SetKernelArgSVMPointer>);
  listener.on(on_set_svm<call::SetKernelArgMemPointerINTEL>);
  listener.on(on_set_svm<call::SetKernelArgDevicePointerEXT>);
  listener.on(on_handle);
}

}  // namespace clvet::checks::kernel_arg_mismatch::kinds
