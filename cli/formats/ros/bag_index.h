// What a ROS 1 bag holds, and where.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "formats/ros/bag_file.h"
#include "formats/ros/container.h"

namespace keel::cli {

struct BagChunk {
  std::uint64_t position = 0;
  std::int64_t first_ns = 0;  ///< Arrivals.
  std::int64_t last_ns = 0;
  std::vector<std::size_t> topics;
};

struct BagIndex {
  std::vector<Topic> topics;
  std::map<std::uint32_t, std::size_t> topic_of_connection;
  std::vector<BagChunk> chunks;  ///< By first arrival.
  std::vector<std::string> notes;

  /// Throws Malformed for a connection that was never declared.
  [[nodiscard]] std::size_t topic_of(std::uint32_t connection) const;
};

/// The bag's own index or, if that is absent or damaged, one made by reading every chunk. Throws
/// Malformed if the bag's header is unreadable.
BagIndex read_bag_index(BagFile& file);

}  // namespace keel::cli
