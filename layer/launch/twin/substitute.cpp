#include "layer/launch/twin/substitute.hpp"

namespace clvet::twin {
namespace {

cl_int set_address(cl_kernel kernel, cl_uint index, const KernelArgument& given) {
  if (given.setter.call == CallId::SetKernelArgMemPointerINTEL) {
    using Function = decltype(call::SetKernelArgMemPointerINTEL::function);
    return reinterpret_cast<Function>(given.setter.function)(kernel, index, given.svm_pointer);
  }
  if (given.setter.call == CallId::SetKernelArgDevicePointerEXT) {
    using Function = decltype(call::SetKernelArgDevicePointerEXT::function);
    return reinterpret_cast<Function>(given.setter.function)(kernel, index, to_word(given.svm_pointer));
  }
  return driver().clSetKernelArgSVMPointer(kernel, index, given.svm_pointer);
}

cl_int set_given(cl_kernel kernel, cl_uint index, const KernelArgument& given) {
  using Kind = KernelArgument::Kind;
  if (given.kind == Kind::svm) return set_address(kernel, index, given);
  if (given.kind == Kind::null) return driver().clSetKernelArg(kernel, index, sizeof(cl_mem), nullptr);
  return driver().clSetKernelArg(kernel, index, given.size, given.kind == Kind::local ? nullptr : given.bytes.data());
}

cl_int set_declarations(cl_kernel kernel, const KernelBindings& bindings) {
  const auto set_info = driver().clSetKernelExecInfo;
  const cl_bool yes = CL_TRUE;
  if (bindings.declared_system_svm) set_info(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof yes, &yes);
  cl_int status = CL_SUCCESS;
  for (const auto& [kind, name] : kIndirectAccessNames) {
    if (status == CL_SUCCESS && bindings.has_indirect_access(kind)) status = set_info(kernel, name, sizeof yes, &yes);
  }
  for (const auto& [name, pointers] : bindings.declared) {
    if (status != CL_SUCCESS || pointers.empty()) continue;
    status = set_info(kernel, name, pointers.size() * sizeof(void*), pointers.data());
  }
  return status;
}

}  // namespace

cl_int set_bindings(cl_kernel kernel, const KernelBindings& bindings) {
  cl_int status = set_declarations(kernel, bindings);
  for (cl_uint index = 0; index < bindings.arguments.size() && status == CL_SUCCESS; ++index) {
    status = set_given(kernel, index, bindings.arguments[index]);
  }
  return status;
}

Owned<cl_kernel> copy_kernel(const Launch& launch) {
  if (!launch.bindings->can_be_repeated()) return {};
  Owned copy(driver().clCreateKernel(launch.kernel->program().id(), launch.kernel->symbol.c_str(), nullptr));
  if (!copy || set_bindings(copy.get(), *launch.bindings) != CL_SUCCESS) return {};
  return copy;
}

cl_int enqueue_kernel(cl_kernel kernel, call::EnqueueNDRangeKernel call, const Command& command) {
  if (command.call_stack.call == CallId::EnqueueTask) {
    return driver().clEnqueueTask(call.command_queue, kernel, call.num_events_in_wait_list, call.event_wait_list,
                                  call.event);
  }
  call.kernel = kernel;
  return call.forward(driver());
}

}  // namespace clvet::twin
