#include "layer/launch/twin/substitute.hpp"

namespace clvet::twin {
namespace {

cl_int set_given(cl_kernel kernel, cl_uint index, const KernelArgument& given) {
  using Kind = KernelArgument::Kind;
  if (given.kind == Kind::svm) return driver().clSetKernelArgSVMPointer(kernel, index, given.svm_pointer);
  if (given.kind == Kind::null) return driver().clSetKernelArg(kernel, index, sizeof(cl_mem), nullptr);
  return driver().clSetKernelArg(kernel, index, given.size, given.kind == Kind::local ? nullptr : given.bytes.data());
}

cl_int set_declarations(cl_kernel kernel, const KernelBindings& bindings) {
  const auto set_info = driver().clSetKernelExecInfo;
  if (bindings.declared_system_svm) {
    const cl_bool system = CL_TRUE;
    set_info(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof system, &system);
  }
  const std::vector<const void*>& declared = bindings.declared_svm;
  if (declared.empty()) return CL_SUCCESS;
  return set_info(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, declared.size() * sizeof(void*), declared.data());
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
  Owned copy(driver().clCreateKernel(launch.kernel->program().id(), launch.kernel->name->c_str(), nullptr));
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
