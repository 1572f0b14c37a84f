#include "checks/kernels/launch_wording.hpp"
#include "common/kernel/sampler_bits.hpp"

namespace clvet::checks::image_access_mismatch {
namespace {

/// Returns the suffix of the built-ins for a channel type, or an empty string for a type from an extension.
std::string_view suffix_for(cl_channel_type type) {
  if (type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32) return "i";
  if (type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32) return "ui";
  return type >= CL_SNORM_INT8 && type <= CL_UNORM_INT_101010_2 ? "f" : "";
}

struct Mismatch {
  std::string problem;
  const char* rule;
  std::string help;
};

std::optional<Mismatch> channel_mismatch(std::string_view builtin, cl_channel_type type) {
  const size_t stem = builtin.find("image") + std::string_view("image").size();
  const std::string_view used = builtin.substr(stem);
  const std::string_view fitting = suffix_for(type);
  const bool half_fits = used == "h" && fitting == "f" && (type != CL_FLOAT || builtin.starts_with("write"));
  if (fitting.empty() || used == fitting || half_fits) return std::nullopt;
  return Mismatch{
      "although its channels are " + describe_constant("cl_channel_type", type),
      "the built-in must match the channel type: 'f' for normalized and floating types, 'i' for signed and "
      "'ui' for unsigned integers",
      fmt::format("call {}{}, or make the image with another channel type", builtin.substr(0, stem), fitting)};
}

std::optional<Mismatch> sampler_mismatch(const AccessSite& access, uint32_t sampler, bool float_coordinates) {
  const uint32_t addressing = sampler & sampler_bits::kAddressMask;
  const bool repeats = addressing == sampler_bits::kAddressRepeat || addressing == sampler_bits::kAddressMirroredRepeat;
  const char* repeat_name =
      addressing == sampler_bits::kAddressRepeat ? "CLK_ADDRESS_REPEAT" : "CLK_ADDRESS_MIRRORED_REPEAT";
  const bool linear = (sampler & sampler_bits::kFilterLinear) != 0;
  const bool normalized = (sampler & sampler_bits::kNormalizedCoordinates) != 0;
  if (linear && access.type.number != NumberKind::floating) {
    return Mismatch{"with CLK_FILTER_LINEAR", "integer channels can only be read with CLK_FILTER_NEAREST",
                    "use CLK_FILTER_NEAREST, or a normalized channel type with read_imagef"};
  }
  if (!float_coordinates && (linear || normalized || repeats)) {
    const char* culprit = linear ? "CLK_FILTER_LINEAR" : normalized ? "CLK_NORMALIZED_COORDS_TRUE" : repeat_name;
    return Mismatch{fmt::format("with integer coordinates and {}", culprit),
                    "integer coordinates need CLK_FILTER_NEAREST, CLK_NORMALIZED_COORDS_FALSE and an addressing mode "
                    "that does not repeat",
                    "pass float coordinates, or change the sampler"};
  }
  if (!repeats || normalized) return std::nullopt;
  return Mismatch{fmt::format("with {} and CLK_NORMALIZED_COORDS_FALSE", repeat_name),
                  "an addressing mode that repeats needs normalized coordinates",
                  "use CLK_NORMALIZED_COORDS_TRUE and divide the coordinates by the image's size"};
}

std::optional<Mismatch> mismatch_of(const Launch& launch, const proof::ImageUse& use) {
  const AccessSite& access = launch.access(use.site);
  std::optional<Mismatch> mismatch;
  if (const Memory* image = launch.arguments()[use.parameter].memory()) {
    mismatch = channel_mismatch(access.builtin, image->image.format.image_channel_data_type);
  }
  return mismatch || !use.sampler ? mismatch : sampler_mismatch(access, *use.sampler, use.float_coordinates);
}

/// A kernel may choose by its data among calls for several formats, of which one fits.
bool has_fitting_call(const Launch& launch, uint32_t parameter) {
  return std::ranges::any_of(launch.verdict->image_uses, [&](const proof::ImageUse& use) {
    return use.parameter == parameter && !mismatch_of(launch, use);
  });
}

void on_command(const Command& command, const State&, Findings& found) {
  if (!has_verdict(command)) return;
  for (const proof::ImageUse& use : command.launch->verdict->image_uses) {
    const Launch& launch = *command.launch;
    const std::optional<Mismatch> mismatch = mismatch_of(launch, use);
    if (!mismatch || (!use.certain && has_fitting_call(launch, use.parameter))) continue;

    const AccessSite& access = launch.access(use.site);
    const ObjectRef object{ObjectRef::Kind::parameter, use.parameter};
    Finding& finding = found.add("kernel '{}' calls {} on '{}' {}", *launch.kernel->name, access.builtin,
                                 object_name(launch, object), mismatch->problem);
    locate(finding, launch, access.span, "the result is undefined");
    describe_object(finding, launch, object);
    if (!use.certain) {
      finding.as(Severity::warning)
          .detail("the data decide whether this call is reached, but no other call fits either");
    }
    finding.rule("{}", mismatch->rule).advise("{}", mismatch->help);
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_command); }

}  // namespace clvet::checks::image_access_mismatch
