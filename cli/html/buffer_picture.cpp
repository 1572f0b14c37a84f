#include "cli/html/buffer_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "cli/formats/markup.hpp"
#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

/// This is wide enough for a size, for an offset of either sign, and for the distance between them.
__extension__ using Offset = __int128;

struct Stretch {
  Offset bytes;
  std::string_view style;
  std::string_view caption;
};

Stretch stretch_between(Offset from, Offset to, const Extent& extent) {
  const bool inside = from >= 0 && to <= extent.size;
  const bool touched = from >= extent.begin && to <= extent.end;
  if (inside) return touched ? Stretch{to - from, "touched", "touched"} : Stretch{to - from, "untouched", ""};
  if (!touched) return {to - from, "gap", "between"};
  return {to - from, "overrun", from < 0 ? "before the start" : "past the end"};
}

}  // namespace

// Each stretch grows with its size from a minimum width, so four bytes still show beside a gigabyte.
std::string buffer_picture(const Extent& extent) {
  std::array<Offset, 4> edges{0, extent.size, extent.begin, std::max(extent.begin, extent.end)};
  std::ranges::sort(edges);
  std::string stretches;
  for (size_t index = 0; index + 1 < edges.size(); ++index) {
    const Stretch stretch = stretch_between(edges[index], edges[index + 1], extent);
    if (stretch.bytes == 0) continue;
    const auto share = static_cast<int>(1 + 1000 * stretch.bytes / (edges.back() - edges.front()));
    stretches +=
        fmt::format(R"(<div class="{}" style="flex-grow:{}"><b>{}</b><i></i><span>{} {}</span></div>)", stretch.style,
                    share, edges[index], counted(static_cast<uint64_t>(stretch.bytes), "byte"), stretch.caption);
  }
  return fmt::format(
      R"(<figure class="buffer"><figcaption>{}, {}: bytes [{}, {}) are touched</figcaption><div class="bar">{}</div></figure>)",
      escaped(extent.object), counted(extent.size, "byte"), extent.begin, extent.end, stretches);
}

}  // namespace clvet::cli
