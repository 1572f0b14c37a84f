// These rules cover the format of a new image.
#include <algorithm>

#include "checks/calls/common/image_request.hpp"
#include "checks/calls/common/shared_rules.hpp"
#include "checks/calls/common/wording.hpp"
#include "layer/model/events/driver_answers.hpp"

namespace clvet::checks::invalid_argument::image_formats {
namespace {

constexpr Rule kFormatGiven{"clCreateImage*", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                            "image_format must hold a channel order and then a channel type"};
constexpr Rule kOrderFitsType{"clCreateImage*", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                              "a packed channel type needs the order that it packs: CL_RGB or CL_RGBx, or CL_RGBA for "
                              "CL_UNORM_INT_101010_2"};
constexpr Rule kFormatSupported{"clCreateImage*", CL_IMAGE_FORMAT_NOT_SUPPORTED,
                                "the format must be one that clGetSupportedImageFormats lists"};
constexpr Rule kListedType{"clGetSupportedImageFormats", CL_INVALID_VALUE, "image_type must be a type of image"};

constexpr size_t kAlternativesShown = 8;

bool is_order(cl_uint value) { return !constant_name("cl_channel_order", value).empty(); }
bool is_channel_type(cl_uint value) { return !constant_name("cl_channel_type", value).empty(); }

bool order_fits_type(cl_image_format format) {
  switch (format.image_channel_data_type) {
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
    case CL_UNORM_INT_101010:
      return format.image_channel_order == CL_RGB || format.image_channel_order == CL_RGBx;
    case CL_UNORM_INT_101010_2:
      return format.image_channel_order == CL_RGBA;
    default:
      return true;
  }
}

std::span<const cl_image_format> supported_formats(const State& state, const ImageRequest& request) {
  const auto* known = state.find<Context>(request.context)->attached.find<driver_queries::ImageFormats>();
  if (known == nullptr || !request.description) return {};
  const auto found = known->by_type.find(request.description->image_type);
  return found == known->by_type.end() ? std::span<const cl_image_format>() : found->second;
}

void report_unsupported(Findings& out, const ImageRequest& request, std::span<const cl_image_format> supported) {
  const cl_image_format format = *request.format;
  std::vector<std::string> orders;
  for (const cl_image_format& other : supported) {
    if (other.image_channel_data_type != format.image_channel_data_type) continue;
    std::string order = describe_constant("cl_channel_order", other.image_channel_order);
    if (std::ranges::find(orders, order) == orders.end()) orders.push_back(std::move(order));
  }
  Finding& finding = report(out, kFormatSupported, "no device of the context supports {} for a {} image",
                            describe_format(format), describe_image_type(request.description->image_type));
  // Programs find out which formats there are by trying them.
  finding.as(Severity::note);
  if (!orders.empty()) finding.detail("orders for this channel type: {}", describe_list(orders, kAlternativesShown));
  if (format.image_channel_order == CL_RGB) finding.advise("pad each pixel to four channels, and use CL_RGBA");
}

void on_image(const ImageRequest& request, const State& state, Findings& out) {
  if (!request.format) {
    // An imported image may bring its own format.
    if (is_extended(request.flags, request.properties)) return;
    report(out, kFormatGiven, "image_format is NULL or cannot be read");
    return;
  }
  const auto [order, type] = *request.format;
  const std::span<const cl_image_format> supported = supported_formats(state, request);
  const auto is_asked = [&](const cl_image_format& format) {
    return format.image_channel_order == request.format->image_channel_order &&
           format.image_channel_data_type == request.format->image_channel_data_type;
  };
  if (std::ranges::any_of(supported, is_asked)) return;

  if (is_order(type) && is_channel_type(order)) {
    report(out, kFormatGiven, "image_format is {{{}, {}}}", core_enumerant(order), core_enumerant(type))
        .advise("the two are swapped");
  } else if ((!is_order(order) && !may_be_extension_enumerant(order)) ||
             (!is_channel_type(type) && !may_be_extension_enumerant(type))) {
    report(out, kFormatGiven, "image_format is {}", describe_format(*request.format));
  } else if (!is_order(order) || !is_channel_type(type)) {
    return;
  } else if (!order_fits_type(*request.format)) {
    report(out, kOrderFitsType, "image_format is {}", describe_format(*request.format));
  } else if (!supported.empty() && !is_extended(request.flags, request.properties)) {
    report_unsupported(out, request, supported);
  }
}

void on_listing(const call::GetSupportedImageFormats& call, const State&, Findings& out) {
  check_memory_flags(out, call.flags);
  if (is_image_type(call.image_type) || may_be_extension_enumerant(call.image_type)) return;
  report(out, kListedType, "image_type is {}", describe_constant("cl_mem_object_type", call.image_type));
}

}  // namespace

void listen(Listener& listener) {
  listen_to_image_requests<on_image>(listener);
  listener.on(on_listing);
}

}  // namespace clvet::checks::invalid_argument::image_formats
