#include "checks/calls/common/shared_rules.hpp"

namespace clvet::checks::invalid_argument::samplers {
namespace {

constexpr Rule kSamplerValues{"clCreateSampler*", CL_INVALID_VALUE,
                              "a sampler takes a cl_bool, a CL_ADDRESS_ mode and a CL_FILTER_ mode"};
constexpr Rule kRepeatIsNormalized{"clCreateSampler*", CL_INVALID_VALUE,
                                   "the repeating addressing modes need normalised coordinates"};
constexpr Rule kSamplerProperties{"clCreateSamplerWithProperties", CL_INVALID_VALUE,
                                  "sampler_properties must be a list of distinct sampler properties"};

void check_mode(Findings& out, std::string_view group, std::string_view name, uint64_t mode) {
  if (!constant_name(group, static_cast<int64_t>(mode)).empty() || may_be_extension_enumerant(mode)) return;
  const std::string_view other = core_enumerant(mode);
  Finding& finding =
      report(out, kSamplerValues, "the {} is {}", name, other.empty() ? fmt::format("{:#x}", mode) : other);
  finding.distinguish(name);
  if (other.empty()) finding.advise("the host's CL_ constants differ from a kernel's CLK_ ones");
}

void check_sampler(Findings& out, uint64_t normalized, uint64_t addressing, uint64_t filter) {
  check_mode(out, "cl_addressing_mode", "addressing mode", addressing);
  check_mode(out, "cl_filter_mode", "filter mode", filter);
  // Some drivers make such a sampler, and then only its use is undefined.
  if (normalized == CL_FALSE && (addressing == CL_ADDRESS_REPEAT || addressing == CL_ADDRESS_MIRRORED_REPEAT)) {
    report(out, kRepeatIsNormalized, "the addressing mode is {}, but coordinates are not normalised",
           core_enumerant(addressing))
        .as(Severity::warning);
  }
}

void on_sampler(const call::CreateSampler& call, const State&, Findings& out) {
  check_sampler(out, call.normalized_coords, call.addressing_mode, call.filter_mode);
}

void on_sampler_properties(const call::CreateSamplerWithProperties& call, const State&, Findings& out) {
  const PropertyList list(call.sampler_properties);
  if (!check_property_names(out, kSamplerProperties, list,
                            {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE,
                             CL_SAMPLER_MIP_FILTER_MODE, CL_SAMPLER_LOD_MIN, CL_SAMPLER_LOD_MAX})) {
    return;
  }
  check_sampler(out, list.find(CL_SAMPLER_NORMALIZED_COORDS).value_or(CL_TRUE),
                list.find(CL_SAMPLER_ADDRESSING_MODE).value_or(CL_ADDRESS_CLAMP),
                list.find(CL_SAMPLER_FILTER_MODE).value_or(CL_FILTER_NEAREST));
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_sampler);
  listener.on(on_sampler_properties);
}

}  // namespace clvet::checks::invalid_argument::samplers
