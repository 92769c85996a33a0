// Small PNG and JPEG files of one grey level.
#pragma once

#include <png.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

// It needs <cstdio> first.
#include <jpeglib.h>

namespace keel::cli::pictures {

inline constexpr std::uint32_t kWidth = 128;
inline constexpr std::uint32_t kHeight = 96;

/// `level` has 8 or 16 bits. Like a data set's, the file says nothing of gamma.
template <typename Level>
std::string png(Level level, std::uint32_t width = kWidth) {
  std::string bytes;
  png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(writer);
  const auto append = [](png_structp to, png_bytep data, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(to))->append(data, data + size);
  };
  png_set_write_fn(writer, &bytes, append, nullptr);
  png_set_IHDR(writer, info, width, kHeight, 8 * sizeof level, PNG_COLOR_TYPE_GRAY, 0, 0, 0);
  png_write_info(writer, info);
  png_set_swap(writer);
  const std::vector<Level> row(width, level);
  for (std::uint32_t y = 0; y < kHeight; ++y) {
    png_write_row(writer, reinterpret_cast<png_const_bytep>(row.data()));
  }
  png_write_end(writer, info);
  png_destroy_write_struct(&writer, &info);
  return bytes;
}

inline std::string png8(std::uint8_t level, std::uint32_t width = kWidth) {
  return png(level, width);
}

inline std::string jpeg(std::uint8_t level) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct writer{};
  writer.err = jpeg_std_error(&errors);
  jpeg_create_compress(&writer);
  std::vector<unsigned char> buffer(std::size_t{kWidth} * kHeight);
  unsigned char* data = buffer.data();
  auto size = buffer.size();
  jpeg_mem_dest(&writer, &data, &size);
  writer.image_width = kWidth;
  writer.image_height = kHeight;
  writer.input_components = 1;
  writer.in_color_space = JCS_GRAYSCALE;
  jpeg_set_defaults(&writer);
  jpeg_start_compress(&writer, TRUE);
  std::vector<JSAMPLE> row(kWidth, level);
  for (JSAMPROW rows = row.data(); writer.next_scanline < kHeight;) {
    jpeg_write_scanlines(&writer, &rows, 1);
  }
  jpeg_finish_compress(&writer);
  jpeg_destroy_compress(&writer);
  return {data, data + size};
}

}  // namespace keel::cli::pictures
