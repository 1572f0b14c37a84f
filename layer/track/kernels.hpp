// Tracks kernel objects.
#pragma once

#include <cstring>
#include <memory>
#include <utility>

#include "layer/model/events.hpp"

namespace clvet::track {

/// Waits for the analysis of its program.
std::shared_ptr<Kernel> read_kernel(cl_kernel handle);

void record(const call::CreateKernel& call, cl_kernel kernel);
void record(const call::CreateKernelsInProgram& call, cl_int);
void record(const call::CloneKernel& call, cl_kernel kernel);
void record(const call::SetKernelExecInfo& call, cl_int);

/// A program that probes for this function finds clvet's even where the loader lacks it. The KHR form then answers.
cl_int forward(call::GetKernelSuggestedLocalWorkSize call, const Dispatch& next);

/// Changes the bindings as a call that the driver has taken does.
void apply_exec_info(const call::SetKernelExecInfo& call, KernelDeclarations& declarations);

}  // namespace clvet::track
