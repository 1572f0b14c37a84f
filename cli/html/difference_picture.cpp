#include "cli/html/difference_picture.hpp"

#include <fmt/format.h>

#include <array>
#include <string_view>

#include "cli/formats/markup.hpp"

namespace clvet::cli {
namespace {

struct CellLook {
  DifferenceMap::Cell state;
  std::string_view style;
  std::string_view caption;
};

constexpr std::array<CellLook, 3> kCellLooks{{
    {DifferenceMap::Cell::differs, "differs", "values differ"},
    {DifferenceMap::Cell::suspect, "suspect", "outside the sample, in a part that differs"},
    {DifferenceMap::Cell::agrees, "agrees", "values agree"},
}};

std::string outline_of(const DifferenceMap& map, DifferenceMap::Cell state) {
  std::string path;
  for (uint64_t cell = 0; cell < map.cells.size(); ++cell) {
    if (map.cells[cell] == state)
      path += fmt::format("M{} {}h9v9h-9z", cell % map.columns * 10, cell / map.columns * 10);
  }
  return path;
}

}  // namespace

std::string difference_picture(const DifferenceMap& map) {
  std::string shapes;
  std::string legend;
  for (const CellLook& look : kCellLooks) {
    const std::string outline = outline_of(map, look.state);
    if (outline.empty()) continue;
    shapes += fmt::format(R"(<path class="{}" d="{}"/>)", look.style, outline);
    legend += fmt::format(R"(<i class="{}"></i>{} )", look.style, look.caption);
  }
  const std::string layout =
      map.is_image ? fmt::format("{} x {} pixels", map.width, map.count / map.width)
                   : fmt::format("elements {} to {}, {} in a row", map.first, map.first + map.count - 1, map.width);
  return fmt::format(
      R"(<figure class="buffer differences"><figcaption>{0}: {1}</figcaption>)"
      R"(<svg role="img" aria-label="where the values differ" width="{2}" viewBox="0 0 {2} {3}">{4}</svg>)"
      R"(<p class="faint">{5}</p></figure>)",
      escaped(map.object), layout, map.columns * 10, map.rows * 10, shapes, legend);
}

}  // namespace clvet::cli
