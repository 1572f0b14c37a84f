#include "cli/formats/difference_map.hpp"

#include <algorithm>

namespace clvet::cli {
namespace {

constexpr uint64_t kMostCellsAcross = 64;
constexpr uint64_t kMostRowsOfBuffer = 16;

uint64_t divided_up(uint64_t number, uint64_t by) { return std::max<uint64_t>(1, (number + by - 1) / by); }

}  // namespace

DifferenceMap::DifferenceMap(uint64_t first_element, uint64_t elements, uint64_t image_width)
    : first(first_element), count(elements), is_image(image_width != 0) {
  width = is_image ? image_width : kMostCellsAcross * divided_up(count, kMostCellsAcross * kMostRowsOfBuffer);
  cell_width_ = divided_up(width, kMostCellsAcross);
  cell_height_ = divided_up(divided_up(count, width), kMostCellsAcross);
  columns = divided_up(std::min(width, count), cell_width_);
  rows = divided_up(divided_up(count, width), cell_height_);
  cells.resize(columns * rows);
}

void DifferenceMap::mark(uint64_t element, Cell state) {
  const uint64_t index = element - first;
  Cell& cell = cells[index / width / cell_height_ * columns + index % width / cell_width_];
  cell = std::max(cell, state);
}

uint64_t DifferenceMap::first_element_of(uint64_t cell) const {
  return first + cell / columns * cell_height_ * width + cell % columns * cell_width_;
}

void DifferenceMap::fill_gaps(uint64_t begin, uint64_t end, Cell state) {
  for (uint64_t cell = 0; cell < cells.size(); ++cell) {
    const uint64_t element = first_element_of(cell);
    if (cells[cell] == Cell::unknown && element >= begin && element < std::min(end, first + count)) cells[cell] = state;
  }
}

}  // namespace clvet::cli
