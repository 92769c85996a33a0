#include "formats/ros/bag_index.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace keel::cli {
namespace {

constexpr std::size_t kMaxBagTopics = 4096;

// Each publisher of a topic has its own connection.
void add_bag_connection(std::string_view header, std::string_view data, BagIndex& index) {
  const std::string_view name = bag_field(header, "topic");
  const std::string_view type = bag_field(data, "type");
  const auto found =
      std::find_if(index.topics.begin(), index.topics.end(),
                   [&](const Topic& topic) { return topic.name == name && topic.type == type; });
  const auto topic = static_cast<std::size_t>(found - index.topics.begin());
  if (topic == kMaxBagTopics) {
    throw Malformed(fmt::format("there are more than {} topics", kMaxBagTopics));
  }
  if (topic == index.topics.size()) {
    index.topics.push_back({std::string(name), std::string(type), 0});
  }
  index.topic_of_connection[bag_field_as<std::uint32_t>(header, "conn")] = topic;
}

void count_bag_messages(std::uint32_t connection, std::uint32_t count, BagChunk& chunk,
                        BagIndex& index) {
  const std::size_t topic = index.topic_of(connection);
  index.topics[topic].count += count;
  if (count > 0 &&
      std::find(chunk.topics.begin(), chunk.topics.end(), topic) == chunk.topics.end()) {
    chunk.topics.push_back(topic);
  }
}

void add_bag_chunk_info(std::string_view header, std::string_view data, BagIndex& index) {
  BagChunk& chunk = index.chunks.emplace_back();
  chunk.position = bag_field_as<std::uint64_t>(header, "chunk_pos");
  chunk.first_ns = ByteReader(bag_field(header, "start_time")).time_ns();
  chunk.last_ns = ByteReader(bag_field(header, "end_time")).time_ns();
  for (ByteReader counts(data); counts.remaining() > 0;) {
    const auto connection = counts.read<std::uint32_t>();
    count_bag_messages(connection, counts.read<std::uint32_t>(), chunk, index);
  }
}

BagIndex stored_bag_index(BagFile& file, const BagRecord& bag_header) {
  auto position = bag_field_as<std::uint64_t>(bag_header.header, "index_pos");
  if (position < bag_header.end || position > file.size()) {
    throw Malformed(position == 0 ? "it was never closed" : "its end is missing");
  }
  BagIndex index;
  while (position < file.size()) {
    const BagRecord record = file.record_at(position);
    if (record.op == BagOp::kConnection) {
      add_bag_connection(record.header, file.data_of(record), index);
    } else if (record.op == BagOp::kChunkInfo) {
      add_bag_chunk_info(record.header, file.data_of(record), index);
    }
    position = record.end;
  }
  if (index.chunks.size() != bag_field_as<std::uint32_t>(bag_header.header, "chunk_count")) {
    throw Malformed("some chunks are not listed");
  }
  return index;
}

void index_bag_chunk(std::uint64_t position, std::string_view records, bool cut, BagIndex& index) {
  BagChunk chunk{position, std::numeric_limits<std::int64_t>::max(), 0, {}};
  std::map<std::uint32_t, std::uint32_t> counts;
  for_each_bag_record(records, cut, [&](BagOp op, std::string_view header, std::string_view data) {
    if (op == BagOp::kConnection) {
      add_bag_connection(header, data, index);
    } else if (op == BagOp::kMessage) {
      const std::int64_t arrival_ns = ByteReader(bag_field(header, "time")).time_ns();
      chunk.first_ns = std::min(chunk.first_ns, arrival_ns);
      chunk.last_ns = std::max(chunk.last_ns, arrival_ns);
      ++counts[bag_field_as<std::uint32_t>(header, "conn")];
    }
  });
  for (const auto& [connection, count] : counts) {
    count_bag_messages(connection, count, chunk, index);
  }
  index.chunks.push_back(std::move(chunk));
}

BagIndex rebuilt_bag_index(BagFile& file, std::uint64_t position, const std::string& reason) {
  BagIndex index;
  index.notes.push_back(
      fmt::format("The bag has no usable index ({}), so its chunks were read one by one.", reason));
  std::string records;
  try {
    while (position < file.size()) {
      const BagRecord record = file.record_at(position);
      if (record.op == BagOp::kChunk) {
        file.read_chunk(record, records);
        index_bag_chunk(position, records, record.cut, index);
      }
      if (record.cut) {
        index.notes.push_back(fmt::format(
            "The bag is cut off in the chunk at byte {}. Whole messages before the cut are used.",
            position));
      }
      position = record.end;
    }
  } catch (const Malformed& fault) {
    index.notes.push_back(
        fmt::format("The bag is cut off at byte {} of {}: {}. What comes before is used.", position,
                    file.size(), fault.what()));
  }
  return index;
}

}  // namespace

std::size_t BagIndex::topic_of(std::uint32_t connection) const {
  const auto found = topic_of_connection.find(connection);
  if (found == topic_of_connection.end()) {
    throw Malformed(fmt::format("connection {} is used but never declared", connection));
  }
  return found->second;
}

BagIndex read_bag_index(BagFile& file) {
  const BagRecord bag_header = file.record_at(kBagMagic.size());
  if (bag_header.op != BagOp::kBagHeader) {
    throw Malformed("the first record is of another kind");
  }
  BagIndex index;
  try {
    index = stored_bag_index(file, bag_header);
  } catch (const Malformed& fault) {
    index = rebuilt_bag_index(file, bag_header.end, fault.what());
  }
  std::stable_sort(index.chunks.begin(), index.chunks.end(),
                   [](const BagChunk& a, const BagChunk& b) { return a.first_ns < b.first_ns; });
  return index;
}

}  // namespace keel::cli
