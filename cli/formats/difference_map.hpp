// Says where in a buffer or an image two runs differ, on a grid that is coarse enough to draw.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clvet::cli {

class DifferenceMap {
 public:
  /// A cell shows the last of these that holds for one of its elements.
  enum class Cell : uint8_t { unknown, agrees, suspect, differs };

  DifferenceMap() = default;
  /// `width` is that of an image, or 0 for a buffer, which is folded into rows.
  DifferenceMap(uint64_t first, uint64_t count, uint64_t width);

  void mark(uint64_t element, Cell state);
  /// Gives a state to the cells of these elements, unless the sample has given them one.
  void fill_gaps(uint64_t begin, uint64_t end, Cell state);

  std::string object;
  uint64_t first = 0;
  uint64_t count = 0;
  uint64_t width = 1;  // elements in a row
  bool is_image = false;
  uint64_t columns = 0;
  uint64_t rows = 0;
  std::vector<Cell> cells;

 private:
  uint64_t first_element_of(uint64_t cell) const;

  uint64_t cell_width_ = 1;
  uint64_t cell_height_ = 1;
};

}  // namespace clvet::cli
