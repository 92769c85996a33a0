#include "vision/corners.h"

#include <algorithm>
#include <cmath>

#include "math/simd.h"
#include "vision/patch.h"

namespace keel {
namespace {

/// The structure tensor sums kWindow x kWindow gradients, each of a 2 x 2 block of pixels.
constexpr int kCornerWindow = 4;
constexpr int kMaxCellSide = 32;
constexpr int kTopCornerLevel = 3;
constexpr int kCornerRowSize = kMaxCellSide + 2 * 8;

int cell_side_px(int width, int height, int features) {
  constexpr double kCellsPerFeature = 1.5;
  constexpr int kLeastSide_px = 16;
  const double side_px = std::sqrt(width / kCellsPerFeature * height / features);
  return std::clamp(static_cast<int>(side_px) / 8 * 8, kLeastSide_px,
                    kMaxCellSide << kTopCornerLevel);
}

int detection_level(int side_px) {
  constexpr int kSmallCell_px = 24;
  int level = side_px < kSmallCell_px ? 0 : 1;
  while (side_px >> level > kMaxCellSide) {
    ++level;
  }
  return level;
}

struct Corner {
  Vec2f pixel = Vec2f::Zero();
  float score = 0;  ///< The tensor's lesser eigenvalue, as a mean squared gradient.
};

/// The best corner among `columns` x `rows` pixels from (left, top) on. Reads whole vectors, so up
/// to 16 bytes past the last column; the margin of rows below keeps that inside the image.
Corner best_corner(const Image& image, int left, int top, int columns, int rows) {
  using Row = std::array<float, kCornerRowSize>;
  std::array<std::array<Row, 3>, kCornerWindow> products;  // xx, xy, yy of the latest rows
  std::array<Row, 3> sums;
  const int reach = static_cast<int>(round_up(columns, 8)) + 8;
  Row best_score{};
  Row best_row{};
  for (int y = 0; y < rows + kCornerWindow - 1; ++y) {
    const std::uint8_t* upper = image.row(top + y - kCornerWindow / 2) + left - kCornerWindow / 2;
    const std::uint8_t* lower = upper + image.stride;
    auto& newest = products[y % kCornerWindow];
    for (int x = 0; x < reach; x += kFloatLanes) {
      // Diagonal differences: the eigenvalues do not care that the axes are turned.
      const Floats falling = widen(lower + x + 1) - widen(upper + x);
      const Floats rising = widen(upper + x + 1) - widen(lower + x);
      store(falling * falling, &newest[0][x]);
      store(falling * rising, &newest[1][x]);
      store(rising * rising, &newest[2][x]);
    }
    if (y + 1 < kCornerWindow) {
      continue;
    }
    for (int k = 0; k < 3; ++k) {
      for (int x = 0; x < reach; ++x) {
        sums[k][x] =
            (products[0][k][x] + products[1][k][x]) + (products[2][k][x] + products[3][k][x]);
      }
    }
    for (int x = 0; x < columns; x += kFloatLanes) {
      const auto window = [&](int k) {
        const float* from = &sums[k][x];
        return (load<Floats>(from) + load<Floats>(from + 1)) +
               (load<Floats>(from + 2) + load<Floats>(from + 3));
      };
      const Floats xx = window(0);
      const Floats xy = window(1);
      const Floats yy = window(2);
      const Floats score = xx + yy - lane_sqrt((xx - yy) * (xx - yy) + 4.0F * xy * xy);
      const Ints better = score > load<Floats>(&best_score[x]);
      store(better ? score : load<Floats>(&best_score[x]), &best_score[x]);
      store(better ? Floats{} + static_cast<float>(y + 1 - kCornerWindow)
                   : load<Floats>(&best_row[x]),
            &best_row[x]);
    }
  }
  const auto x =
      std::max_element(best_score.begin(), best_score.begin() + columns) - best_score.begin();
  return {Vec2f(static_cast<float>(left + x), static_cast<float>(top) + best_row[x]),
          best_score[x] / (4 * kCornerWindow * kCornerWindow)};
}

}  // namespace

CornerGrid::CornerGrid(Arena& arena, int width, int height, int features)
    : level_(detection_level(cell_side_px(width, height, features))),
      side_px_(cell_side_px(width, height, features)),
      columns_((width + side_px_ - 1) / side_px_),
      rows_((height + side_px_ - 1) / side_px_),
      cells_(arena.take<GridCell>(std::size_t{1} * columns_ * rows_)),
      ranked_(arena, cells_.size()),
      corners_px_(arena, features) {}

void CornerGrid::clear() { cells_.fill({Vec2f::Zero(), Vec2f::Zero(), 0}); }

int CornerGrid::cell_of(const Vec2f& pixel) const {
  return static_cast<int>(pixel.y()) / side_px_ * columns_ + static_cast<int>(pixel.x()) / side_px_;
}

int CornerGrid::occupy(const Vec2f& pixel) {
  GridCell& cell = cells_[cell_of(pixel)];
  cell.feature_px = cell.features == 0 ? pixel : cell.feature_px;
  return cell.features++;
}

bool CornerGrid::crowded(const Vec2f& pixel) const {
  const int row = cell_of(pixel) / columns_;
  const int column = cell_of(pixel) % columns_;
  bool crowded = false;
  for (int r = std::max(row - 1, 0); r <= std::min(row + 1, rows_ - 1); ++r) {
    for (int c = std::max(column - 1, 0); c <= std::min(column + 1, columns_ - 1); ++c) {
      const GridCell& cell = cells_[r * columns_ + c];
      crowded =
          crowded || (cell.features > 0 && (cell.feature_px - pixel).norm() < Patch::kRadius_px);
    }
  }
  return crowded;
}

Span<const Vec2f> CornerGrid::detect(const Pyramid& pyramid, const Mask& mask, int count) {
  // Noise of 3 grey levels reaches about half this in a halved image, and four times that in a
  // whole.
  constexpr float kLeastCornerScore = 6;
  const float least_score = level_ == 0 ? 4 * kLeastCornerScore : kLeastCornerScore;
  const Image image = pyramid.level(level_);
  const int side = side_px_ >> level_;
  const int margin = std::max((static_cast<int>(Patch::kRadius_px) + 3) >> level_, kCornerWindow);
  ranked_.clear();
  corners_px_.clear();
  for (int i = 0; count > 0 && i < static_cast<int>(cells_.size()); ++i) {
    const int left = std::max(i % columns_ * side, margin);
    const int top = std::max(i / columns_ * side, margin);
    const int right = std::min((i % columns_ + 1) * side, image.width - margin);
    const int bottom = std::min((i / columns_ + 1) * side, image.height - margin);
    if (cells_[i].features == 0 && left < right && top < bottom) {
      const Corner corner = best_corner(image, left, top, right - left, bottom - top);
      cells_[i].corner_px = Pyramid::from_level(corner.pixel, level_);
      if (corner.score > least_score && mask.allows(cells_[i].corner_px) &&
          !crowded(cells_[i].corner_px)) {
        ranked_.push_back({corner.score, i});
      }
    }
  }
  for (const Ranked& entry : best_of(ranked_.span(), count)) {
    const Vec2f& corner_px = cells_[entry.index].corner_px;
    if (!crowded(corner_px)) {
      occupy(corner_px);
      corners_px_.push_back(corner_px);
    }
  }
  return corners_px_.span();
}

}  // namespace keel
