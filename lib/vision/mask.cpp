#include "vision/mask.h"

#include <algorithm>

namespace keel {

void Mask::set(const Image& mask) {
  for (int row = 0; row < rows_; ++row) {
    for (int column = 0; column < columns_; ++column) {
      const int left = std::max(column - 1, 0) * kBlock;
      const int right = std::min((column + 2) * kBlock, mask.width);
      bool open = true;
      for (int y = std::max(row - 1, 0) * kBlock; y < std::min((row + 2) * kBlock, mask.height);
           ++y) {
        open = open && std::all_of(mask.row(y) + left, mask.row(y) + right,
                                   [](std::uint8_t pixel) { return pixel != 0; });
      }
      open_[row * columns_ + column] = open;
    }
  }
  set_ = true;
}

}  // namespace keel
