#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "common/api/names.hpp"
#include "common/formats/profile.hpp"
#include "common/formats/toml_parser.hpp"

namespace clvet {
namespace {

/// A long list gets a line for each entry, so that one is easy to take out.
template <class Texts>
std::string list_setting(std::string_view key, const Texts& texts) {
  constexpr size_t kMostOnALine = 4;
  std::vector<std::string> quoted;
  std::ranges::transform(texts, std::back_inserter(quoted), toml_string);
  if (quoted.size() <= kMostOnALine) return fmt::format("{} = [{}]\n", key, fmt::join(quoted, ", "));
  return fmt::format("{} = [\n  {},\n]\n", key, fmt::join(quoted, ",\n  "));
}

std::string versions_and_limits(const DeviceProfile& profile) {
  std::string text;
  if (profile.version) text += fmt::format("opencl_version = {}\n", toml_string(dotted_version(*profile.version)));
  std::vector<std::string> languages;
  std::ranges::transform(profile.opencl_c_versions, std::back_inserter(languages), dotted_version);
  if (!languages.empty()) text += list_setting("opencl_c_versions", languages);
  if (!profile.max_work_item_sizes.empty()) {
    text += fmt::format("max_work_item_sizes = [{}]\n", fmt::join(profile.max_work_item_sizes, ", "));
  }
  for (const ProfileLimit& limit : kProfileLimits) {
    // The integers of TOML are signed.
    if (const auto& value = profile.*limit.member)
      text += fmt::format("{} = {}\n", limit.key, std::min<uint64_t>(*value, INT64_MAX));
  }
  return text;
}

std::string optional_features(const DeviceProfile& profile) {
  std::string text;
  if (profile.image_support) text += fmt::format("image_support = {}\n", *profile.image_support);
  if (profile.non_uniform_work_group_support) {
    text += fmt::format("non_uniform_work_group_support = {}\n", *profile.non_uniform_work_group_support);
  }
  if (profile.svm_capabilities) {
    std::vector<std::string> names;
    for (size_t bit = 0; bit < kSvmCapabilityNames.size(); ++bit) {
      if ((*profile.svm_capabilities >> bit & 1) != 0) names.emplace_back(kSvmCapabilityNames[bit]);
    }
    text += list_setting("svm_capabilities", names);
  }
  if (!profile.extensions) return text;
  return text + list_setting("extensions", *profile.extensions) +
         list_setting("opencl_c_features", profile.opencl_c_features);
}

std::string table_of_formats(const DeviceProfile& profile) {
  if (!profile.image_formats) return {};
  std::string text = "\n[image_formats]\n";
  for (const auto& [order, types] : *profile.image_formats) {
    std::vector<std::string> names;
    names.reserve(types.size());
    for (const uint32_t type : types) names.push_back(describe_constant("cl_channel_type", type));
    text += list_setting(describe_constant("cl_channel_order", order), names);
  }
  return text;
}

}  // namespace

std::string to_toml(const DeviceProfile& profile) {
  return fmt::format(
      "# A device for 'clvet run --target FILE'. Sizes are in bytes, or pixels. What is left out is not checked.\n"
      "clvet_profile = {}\nname = {}\n{}{}{}",
      kProfileVersion, toml_string(profile.name), versions_and_limits(profile), optional_features(profile),
      table_of_formats(profile));
}

}  // namespace clvet
