// Describes a kernel's parameters, as far as its module tells.
#pragma once

#include "compiler/spirv/catalog/debug_info.hpp"
#include "compiler/spirv/module/types.hpp"

namespace clvet::compiler::spirv {

KernelInfo describe_signature(const Module& module, const Types& types, DebugInfo& debug,
                              const Instruction& entry_point, const Function& function);

/// Gives the name that the user knows a variable or a parameter by, or nothing.
std::string shown_name(const DebugInfo& debug, Id id);

/// `image` is an OpTypeImage or an OpTypeSampledImage.
ImageType image_type_of(const Module& module, Id image);
/// Says how many coordinates must lie inside an image. A sampler clamps the layer whatever its addressing mode.
uint32_t checked_coordinates(ImageType type, bool is_sampled);

/// Gives the CLK_ bits of an OpConstantSampler.
uint32_t sampler_bits_of(const Instruction& sampler);

}  // namespace clvet::compiler::spirv
