#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <vector>

#include "common/api/names.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/formats/profile.hpp"
#include "common/formats/toml_input.hpp"
#include "common/formats/toml_parser.hpp"

namespace clvet {
namespace {

constexpr size_t kLargestProfile = 1 << 20;

// Every full-profile device of OpenCL 1.2 or later has this much. The limits of images hold if it has images at all.
constexpr std::string_view kMinimumProfile = R"(
clvet_profile = 1
name = "minimum"
opencl_version = "1.2"
opencl_c_versions = ["1.0", "1.1", "1.2"]
max_work_item_sizes = [1, 1, 1]
max_work_group_size = 1
local_mem_size = 32768
max_constant_buffer_size = 65536
max_constant_args = 8
max_parameter_size = 1024
max_mem_alloc_size = 33554432
max_read_image_args = 128
max_write_image_args = 8
image2d_max_width = 8192
image2d_max_height = 8192
image3d_max_width = 2048
image3d_max_height = 2048
image3d_max_depth = 2048
image_max_buffer_size = 65536
image_max_array_size = 2048
image_support = false
non_uniform_work_group_support = false
svm_capabilities = []
extensions = ["cl_khr_byte_addressable_store", "cl_khr_global_int32_base_atomics",
  "cl_khr_global_int32_extended_atomics", "cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics"]
[image_formats]
CL_RGBA = ["CL_UNORM_INT8", "CL_UNORM_INT16", "CL_SIGNED_INT8", "CL_SIGNED_INT16", "CL_SIGNED_INT32",
  "CL_UNSIGNED_INT8", "CL_UNSIGNED_INT16", "CL_UNSIGNED_INT32", "CL_HALF_FLOAT", "CL_FLOAT"]
CL_BGRA = ["CL_UNORM_INT8"]
)";

class ProfileReader {
 public:
  explicit ProfileReader(const std::string& path) : path_(path) {}

  DeviceProfile read(std::string_view text) {
    toml::table file;
    try {
      file = toml::parse(to_toml_input(text));
    } catch (const toml::parse_error& error) {
      refuse(error.source(), from_toml_input(error.description()));
    }
    check_version(file);
    profile_.name = base_name(path_);
    for (const auto& [key, value] : file) {
      key_ = lower_case(from_toml_input(key.str()));
      if (!seen_.insert(key_).second) refuse(value, "is given twice");
      read_setting(value);
    }
    return std::move(profile_);
  }

 private:
  [[noreturn]] void refuse(const toml::source_region& where, std::string_view why) const {
    throw BadProfile(printable(fmt::format("{}:{}: {}", path_, std::max<size_t>(where.begin.line, 1), why)));
  }
  [[noreturn]] void refuse(const toml::node& value, std::string_view why) const {
    refuse(value.source(), fmt::format("'{}' {}", clipped(key_, kLongestWord), why));
  }

  /// This comes first, because a later version may have keys that this one does not know.
  void check_version(const toml::table& file) {
    key_ = "clvet_profile";
    const auto found = std::ranges::find_if(file, [&](const auto& each) { return lower_case(each.first) == key_; });
    if (found == file.end()) refuse(file.source(), "it is no profile: it lacks the line 'clvet_profile = 1'");
    if (const uint64_t version = number(found->second); version != kProfileVersion) {
      refuse(found->second, fmt::format("is {}, and this clvet reads only version {}", version, kProfileVersion));
    }
  }

  void read_setting(const toml::node& value) {
    std::vector<std::string_view> keys;
    const auto is = [&](std::string_view key) { return keys.emplace_back(key) == key_; };
    for (const ProfileLimit& limit : kProfileLimits) {
      if (!is(limit.key)) continue;
      profile_.*limit.member = number(value);
      return;
    }
    if (is("name")) {
      profile_.name = clipped(text(value), kLongestWord);
    } else if (is("opencl_version")) {
      profile_.version = version(value);
    } else if (is("opencl_c_versions")) {
      for (const toml::node& each : list(value)) profile_.opencl_c_versions.push_back(version(each));
      if (profile_.opencl_c_versions.empty()) refuse(value, "needs at least one version");
    } else if (is("max_work_item_sizes")) {
      for (const toml::node& each : list(value)) profile_.max_work_item_sizes.push_back(number(each));
      if (profile_.max_work_item_sizes.size() < 3) refuse(value, "needs a size for each of three dimensions");
    } else if (is("image_support")) {
      profile_.image_support = flag(value);
    } else if (is("non_uniform_work_group_support")) {
      profile_.non_uniform_work_group_support = flag(value);
    } else if (is("svm_capabilities")) {
      profile_.svm_capabilities = svm_bits(value);
    } else if (is("extensions")) {
      profile_.extensions = names(value);
    } else if (is("opencl_c_features")) {
      profile_.opencl_c_features = names(value);
    } else if (is("image_formats")) {
      read_formats(value);
    } else if (!is("clvet_profile")) {
      refuse(value, "is no key of a profile" + did_you_mean(key_, keys));
    }
  }

  void read_formats(const toml::node& value) {
    if (!value.is_table()) refuse(value, "needs a line [image_formats], and a list for each channel order below it");
    profile_.image_formats.emplace();
    for (const auto& [order, types] : *value.as_table()) {
      key_ = from_toml_input(order.str());
      const uint32_t known = constant("cl_channel_order", key_, types, "; other keys go above [image_formats]");
      for (const toml::node& type : list(types))
        (*profile_.image_formats)[known].insert(constant("cl_channel_type", text(type), type, ""));
    }
  }

  /// A value that the headers have no name for is written in hexadecimal.
  uint32_t constant(std::string_view group, std::string_view name, const toml::node& at, std::string_view hint) const {
    std::vector<std::string_view> known;
    for (const Constant& each : all_constants()) {
      if (each.group == group && lower_case(known.emplace_back(each.name)) == lower_case(name)) return each.value;
    }
    uint32_t value = 0;
    const char* end = name.data() + name.size();
    if (name.starts_with("0x") && std::from_chars(name.data() + 2, end, value, 16).ptr == end && value != 0)
      return value;
    const std::string suggestion = did_you_mean(name, known);
    refuse(at.source(),
           fmt::format("'{}' is no {}{}", clipped(name, kLongestWord), group, suggestion.empty() ? hint : suggestion));
  }

  uint64_t svm_bits(const toml::node& value) const {
    uint64_t bits = 0;
    for (const toml::node& each : list(value)) {
      const auto* name = std::ranges::find(kSvmCapabilityNames, lower_case(text(each)));
      if (name == kSvmCapabilityNames.end())
        refuse(each, fmt::format("takes {}", fmt::join(kSvmCapabilityNames, ", ")));
      bits |= 1U << (name - kSvmCapabilityNames.begin());
    }
    return bits;
  }

  /// These become macros.
  std::set<std::string> names(const toml::node& value) const {
    constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    std::set<std::string> all;
    for (const toml::node& each : list(value)) {
      const std::string name = text(each);
      if (name.find_first_not_of(kLetters) != std::string::npos || name.front() <= '9')
        refuse(each, fmt::format("holds '{}', which is not one name", clipped(name, kLongestWord)));
      all.insert(name);
    }
    return all;
  }

  uint32_t version(const toml::node& value) const {
    const std::string given = value.is_number() ? fmt::format("{:#}", value.value_or(0.0)) : text(value);
    const bool is_version = given.size() == 3 && given[0] >= '1' && given[0] <= '9' && given[1] == '.' &&
                            given[2] >= '0' && given[2] <= '9';
    if (!is_version) refuse(value, "needs a version such as \"1.2\"");
    return 100 * (given[0] - '0') + 10 * (given[2] - '0');
  }

  uint64_t number(const toml::node& value) const {
    const int64_t given = value.value_exact<int64_t>().value_or(-1);
    if (given < 0) refuse(value, "needs a whole number from 0, with no quotes, point or unit");
    return given;
  }

  bool flag(const toml::node& value) const {
    if (!value.is_boolean()) refuse(value, "needs true or false, with no quotes");
    return value.value_or(false);
  }

  std::string text(const toml::node& value) const {
    std::string given = from_toml_input(trimmed(value.value_or(std::string_view())));
    if (given.empty()) refuse(value, "needs some text in quotes");
    return given;
  }

  const toml::array& list(const toml::node& value) const {
    if (!value.is_array()) refuse(value, "needs a list in square brackets");
    return *value.as_array();
  }

  static constexpr size_t kLongestWord = 120;

  const std::string& path_;
  std::string key_;
  std::set<std::string> seen_;
  DeviceProfile profile_;
};

}  // namespace

DeviceProfile load_profile(const std::string& target) {
  if (target == kMinimumTarget) return ProfileReader(target).read(kMinimumProfile);
  const auto unreadable = [&](std::string_view why) {
    return BadProfile(printable(fmt::format("{}: cannot read the profile: {}", target, why)));
  };
  struct stat status{};
  if (stat(target.c_str(), &status) != 0) {
    throw unreadable(fmt::format("{}; give '{}', or a file from 'clvet profile'", strerror(errno), kMinimumTarget));
  }
  if (!S_ISREG(status.st_mode)) throw unreadable("it is no plain file, which each process of a run could read");
  const std::optional<std::string> text = read_whole_file(target, kLargestProfile);
  if (!text) throw unreadable(strerror(errno));
  if (text->size() > kLargestProfile) throw unreadable("the file is larger than 1 MiB");
  if (is_utf16(*text)) throw unreadable("the file is UTF-16; save it as UTF-8");
  return ProfileReader(target).read(*text);
}

}  // namespace clvet
