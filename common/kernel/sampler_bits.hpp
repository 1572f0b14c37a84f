// These are the values of OpenCL C's CLK_ constants, in which summaries, verdicts and twins hold a sampler.
#pragma once

#include <cstdint>

namespace clvet::sampler_bits {

inline constexpr uint32_t kNormalizedCoordinates = 0x1;

inline constexpr uint32_t kAddressMask = 0xe;
inline constexpr uint32_t kAddressNone = 0x0;
inline constexpr uint32_t kAddressClampToEdge = 0x2;
inline constexpr uint32_t kAddressClamp = 0x4;
inline constexpr uint32_t kAddressRepeat = 0x6;
inline constexpr uint32_t kAddressMirroredRepeat = 0x8;

inline constexpr uint32_t kFilterNearest = 0x10;
inline constexpr uint32_t kFilterLinear = 0x20;

}  // namespace clvet::sampler_bits
