#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <string_view>

#include "common/base/text.hpp"
#include "common/kernel/build_options.hpp"
#include "common/kernel/portability.hpp"

namespace clvet::portability {
namespace {

constexpr const char* kDoubles = "cl_khr_fp64";
constexpr const char* kHalves = "cl_khr_fp16";

/// Returns the version that the last -cl-std names. C++ for OpenCL has none.
std::optional<uint32_t> named_language(const std::string& options) {
  std::optional<uint32_t> language;
  for (const BuildOption& option : parse_options(options)) {
    if (!option.text.starts_with("-cl-std=")) continue;
    const std::string name = lower_case(option.value);
    const bool is_version = name.size() == 5 && name.starts_with("cl") && std::isdigit(name[2]) != 0 &&
                            name[3] == '.' && std::isdigit(name[4]) != 0;
    language = is_version ? std::optional<uint32_t>(100 * (name[2] - '0') + 10 * (name[4] - '0')) : std::nullopt;
  }
  return language;
}

/// Clang refuses features that disagree with their extensions, so the extensions decide.
DeviceFacts facts_of(const DeviceProfile& target) {
  const bool has_images = target.image_support.value_or(true);
  std::set<std::string> features = target.opencl_c_features;
  std::set<std::string> extensions = *target.extensions;
  const auto set_feature = [&](const char* feature, bool is_present) {
    features.erase(feature);
    if (is_present) features.insert(feature);
  };
  if (!has_images) {
    extensions.erase("cl_khr_3d_image_writes");
    features.erase("__opencl_c_read_write_images");
  }
  set_feature("__opencl_c_images", has_images);
  set_feature("__opencl_c_fp64", extensions.contains(kDoubles));
  set_feature("__opencl_c_3d_image_writes", extensions.contains("cl_khr_3d_image_writes"));
  DeviceFacts facts{.opencl_version = target.version.value_or(300),
                    .extensions = {extensions.begin(), extensions.end()},
                    .features = {features.begin(), features.end()},
                    .image_support = has_images,
                    .languages = target.opencl_c_versions};
  if (facts.languages.empty()) facts.languages = {120, 200, 300};
  return facts;
}

/// Returns the extension that an error shows to be missing, where that is plain.
std::string extension_behind(const SourceRemark& error, const DeviceProfile& target) {
  const auto mentions = [&](std::string_view word) { return error.text.find(word) != std::string::npos; };
  if ((mentions("'double") || mentions(kDoubles)) && !target.extensions->contains(kDoubles)) return kDoubles;
  if ((mentions("'half") || mentions(" half") || mentions(kHalves)) && !target.extensions->contains(kHalves))
    return kHalves;
  return {};
}

Breach lack_of(const std::string& extension, const SourceSpan& span, std::string_view how,
               const DeviceProfile& target) {
  const Topic topic = extension == kDoubles ? Topic::doubles : extension == kHalves ? Topic::halves : Topic::extension;
  const std::string_view use = topic == Topic::doubles ? " for double" : topic == Topic::halves ? " for half" : "";
  return {topic, fmt::format("the source {} {}{}, which {} lacks", how, extension, use, describe(target)),
          fmt::format("put that code under '#ifdef {}', with another way for devices that lack it", extension), span};
}

/// Leaves out the errors that Clang makes for any device, as it does at a vendor's own built-in.
std::vector<SourceRemark> errors_of_target_alone(std::vector<SourceRemark> errors, const ReadUnit& read) {
  if (errors.empty()) return errors;
  for (const UnitReading& reading : read(facts_of_any_device()).readings) {
    std::erase_if(errors, [&](const SourceRemark& error) {
      return std::ranges::any_of(reading.errors, [&](const SourceRemark& anywhere) {
        return anywhere.span.file == error.span.file && anywhere.span.line == error.span.line;
      });
    });
  }
  return errors;
}

std::vector<Breach> breaches_in(const UnitReading& reading, const DeviceProfile& target, const ReadUnit& read) {
  std::vector<Breach> breaches;
  std::set<std::string> reported;
  for (const SourceRemark& enabled : reading.enabled_extensions) {
    if (!target.extensions->contains(enabled.text) && reported.insert(enabled.text).second)
      breaches.push_back(lack_of(enabled.text, enabled.span, "enables", target));
  }
  for (const SourceRemark& error : errors_of_target_alone(reading.errors, read)) {
    const std::string extension = extension_behind(error, target);
    if (!extension.empty()) {
      if (reported.insert(extension).second) breaches.push_back(lack_of(extension, error.span, "needs", target));
    } else if (breaches.empty()) {
      // Later errors most likely follow from the first.
      breaches.push_back(
          {Topic::extension, fmt::format("{} cannot compile the source: {}", describe(target), error.text),
           "this needs an extension, a feature or a version of OpenCL C; test for its macro with #if", error.span});
    }
  }
  return breaches;
}

std::optional<Breach> image_parameter_in(const ProgramInfo& program, const DeviceProfile& target) {
  for (const KernelInfo& kernel : program.kernels) {
    const auto image = std::ranges::find(kernel.parameters, ParameterKind::image, &Parameter::kind);
    if (image == kernel.parameters.end()) continue;
    return Breach{Topic::images,
                  fmt::format("kernel '{}' takes an image, and {} has no images", kernel.name, describe(target)),
                  "ask for CL_DEVICE_IMAGE_SUPPORT, and put the kernel under '#ifdef __IMAGE_SUPPORT__'", image->span};
  }
  return std::nullopt;
}

}  // namespace

DeviceFacts facts_of_any_device() {
  return {.opencl_version = 300, .extensions = {kDoubles}, .features = {"__opencl_c_generic_address_space"}};
}

SourceVerdict judge_source(const std::string& options, const DeviceProfile& target, const ReadUnit& read) {
  const std::vector<uint32_t>& languages = target.opencl_c_versions;
  const std::optional<uint32_t> language = named_language(options);
  if (language && !languages.empty() && std::ranges::count(languages, *language) == 0) {
    return {{{Topic::language,
              fmt::format("-cl-std=CL{0} asks for OpenCL C {0}, which {1} lacks", dotted_version(*language),
                          describe(target)),
              "ask for the lowest version that the source needs, or choose by CL_DEVICE_OPENCL_C_VERSION"}}};
  }
  if (!target.extensions) return {};
  const HelperResponse response = read(facts_of(target));
  const bool has_errors = !response.readings.empty() && !response.readings.front().errors.empty();
  if (response.outcome != HelperResponse::Outcome::done && !has_errors) return {.failure = response.failure};

  SourceVerdict verdict{breaches_in(response.readings.front(), target, read)};
  if (verdict.breaches.empty()) verdict.failure = response.failure;
  const std::optional<Breach> image = image_parameter_in(response.program, target);
  if (image && !target.image_support.value_or(true)) verdict.breaches.push_back(*image);
  return verdict;
}

}  // namespace clvet::portability
