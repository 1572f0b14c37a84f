// Kernels and their arguments.
#pragma once

#include <memory>

#include "layer/log/finding.hpp"
#include "layer/state/events.hpp"

namespace clvet::track {

/// Waits for the analysis of its program.
std::shared_ptr<Kernel> read_kernel(cl_kernel handle);

void succeeded(const call::CreateKernel& call, cl_kernel kernel);
void succeeded(const call::CreateKernelsInProgram& call, cl_int);
void succeeded(const call::CloneKernel& call, cl_kernel kernel);
void succeeded(const call::SetKernelExecInfo& call, cl_int);

/// The handle among the arguments of clSetKernelArg, if the parameter takes one. Where its kind is not known, it does
/// when the bytes are those of a known memory object or sampler.
std::optional<ArgumentHandle> handle_in_argument(const State& state, const call::SetKernelArg& call);

void begin(call::SetKernelArg& call, State& state, Findings& found);
void begin(call::SetKernelArgSVMPointer& call, State& state, Findings& found);
void ended(const call::SetKernelArg& call, const CallFrame& frame);
void ended(const call::SetKernelArgSVMPointer& call, const CallFrame& frame);

/// An extension has set this argument to something that clvet cannot see.
void set_opaque_argument(State& state, const void* kernel, uint32_t index);

}  // namespace clvet::track
