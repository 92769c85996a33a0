#include "estimator/camera_input.h"

#include "base/time.h"

namespace keel {

CameraInput::CameraInput(Arena& arena, const keel_config& config, std::uint32_t sensor)
    : width_(sensor < config.camera_count ? static_cast<int>(config.camera[sensor].width) : 0),
      height_(static_cast<int>(config.camera[sensor].height)),
      time_offset_ns_(to_nanoseconds(config.camera[sensor].time_offset_s)),
      times_ns_(arena, config.capacity.frames),
      pixels_(arena.take<std::uint8_t>(std::size_t{config.capacity.frames} * width_ * height_)) {}

keel_status CameraInput::view(const keel_image& image, Image& pixels) const {
  constexpr std::uint32_t kLargestStride = 1U << 16U;
  if (image.width != static_cast<std::uint32_t>(width_) ||
      image.height != static_cast<std::uint32_t>(height_) || image.stride_bytes < image.width ||
      image.stride_bytes > kLargestStride) {
    return KEEL_REJECTED_IMAGE_SIZE;
  }
  pixels = {image.pixels, width_, height_, static_cast<std::ptrdiff_t>(image.stride_bytes)};
  return KEEL_OK;
}

std::int64_t CameraInput::time_ns(const keel_image& image) const {
  return shifted_stamp_ns(image.time_ns, time_offset_ns_);
}

void CameraInput::push_back(std::int64_t time_ns, const Image& pixels) {
  pack(pixels, stored(times_ns_.size()));
  times_ns_.push_back(time_ns);
}

}  // namespace keel
