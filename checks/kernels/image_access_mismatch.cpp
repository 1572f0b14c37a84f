#include "checks/kernels/launch_view.hpp"

namespace clvet::checks::image_access_mismatch {
namespace {

// The CLK_ bits of a sampler.
constexpr uint32_t kNormalized = 0x1;
constexpr uint32_t kAddressing = 0xE;
constexpr uint32_t kRepeat = 0x6;
constexpr uint32_t kMirroredRepeat = 0x8;
constexpr uint32_t kLinear = 0x20;

/// The suffix of the built-ins for a channel type; empty for one from an extension.
std::string_view suffix_for(cl_channel_type type) {
  if (type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32) return "i";
  if (type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32) return "ui";
  return type >= CL_SNORM_INT8 && type <= CL_UNORM_INT_101010_2 ? "f" : "";
}

Finding& add(const LaunchView& launch, const proof::ImageUse& use, Findings& found, const std::string& problem) {
  const AccessSite& access = launch.access(use.site);
  const ObjectRef object{ObjectRef::Kind::parameter, use.parameter};
  Finding& finding = found.add("kernel '{}' calls {} on '{}' {}", *launch.kernel.name, access.builtin,
                               launch.name_of(object), problem);
  launch.locate(finding, access.span, "the result is undefined");
  launch.describe(finding, object);
  return finding;
}

void check_channel_type(const LaunchView& launch, const proof::ImageUse& use, const Memory& image, Findings& found) {
  const std::string_view builtin = launch.access(use.site).builtin;
  const size_t stem = builtin.find("image") + std::string_view("image").size();
  const std::string_view used = builtin.substr(stem);
  const cl_channel_type type = image.image.format.image_channel_data_type;
  const std::string_view fitting = suffix_for(type);
  const bool half_fits = used == "h" && fitting == "f" && (type != CL_FLOAT || builtin.starts_with("write"));
  if (fitting.empty() || used == fitting || half_fits) return;
  add(launch, use, found, "although its channels are " + describe_constant("cl_channel_type", type))
      .rule(
          "the built-in must match the channel type: 'f' for normalized and floating types, 'i' for signed and 'ui' "
          "for unsigned integers")
      .advise("call {}{}, or make the image with another channel type", builtin.substr(0, stem), fitting);
}

void check_sampler(const LaunchView& launch, const proof::ImageUse& use, uint32_t sampler, Findings& found) {
  const uint32_t addressing = sampler & kAddressing;
  const bool repeats = addressing == kRepeat || addressing == kMirroredRepeat;
  const char* repeat_name = addressing == kRepeat ? "CLK_ADDRESS_REPEAT" : "CLK_ADDRESS_MIRRORED_REPEAT";
  const bool linear = (sampler & kLinear) != 0;
  const bool normalized = (sampler & kNormalized) != 0;
  if (linear && launch.access(use.site).type.number != NumberKind::floating) {
    add(launch, use, found, "with CLK_FILTER_LINEAR")
        .rule("integer channels can only be read with CLK_FILTER_NEAREST")
        .advise("use CLK_FILTER_NEAREST, or a normalized channel type with read_imagef");
  } else if (!use.float_coordinates && (linear || normalized || repeats)) {
    const char* culprit = linear ? "CLK_FILTER_LINEAR" : normalized ? "CLK_NORMALIZED_COORDS_TRUE" : repeat_name;
    add(launch, use, found, fmt::format("with integer coordinates and {}", culprit))
        .rule(
            "integer coordinates need CLK_FILTER_NEAREST, CLK_NORMALIZED_COORDS_FALSE and an addressing mode that does "
            "not repeat")
        .advise("pass float coordinates, or change the sampler");
  } else if (repeats && !normalized) {
    add(launch, use, found, fmt::format("with {} and CLK_NORMALIZED_COORDS_FALSE", repeat_name))
        .rule("an addressing mode that repeats needs normalized coordinates")
        .advise("use CLK_NORMALIZED_COORDS_TRUE and divide the coordinates by the image's size");
  }
}

void on_command(const Command& command, const State&, Findings& found) {
  if (!has_verdict(command)) return;
  for (const proof::ImageUse& use : command.launch->verdict->image_uses) {
    const LaunchView launch(command);
    if (const Memory* image = launch.given[use.parameter].memory()) check_channel_type(launch, use, *image, found);
    if (use.sampler) check_sampler(launch, use, *use.sampler, found);
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_command); }

}  // namespace clvet::checks::image_access_mismatch
