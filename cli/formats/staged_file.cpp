#include "formats/staged_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "formats/input_error.h"

namespace keel::cli {

StagedFile::StagedFile(const std::filesystem::path& path)
    : path_(path), staged_path_(fmt::format("{}.{}.partial", path.string(), getpid())) {
  std::error_code error;
  if (exists(path_, error) && !is_regular_file(path_, error)) {
    throw InputError(fmt::format("{}: cannot write: it is not a regular file", path_.string()));
  }
  if (path_.has_parent_path()) {
    create_directories(path_.parent_path(), error);
    if (error) {
      throw InputError(fmt::format("{}: cannot make the folder: {}", path_.parent_path().string(),
                                   error.message()));
    }
  }
  stream_.open(staged_path_, std::ios::binary);
  require_good();
}

StagedFile::~StagedFile() {
  std::error_code ignored;
  remove(staged_path_, ignored);
}

void StagedFile::write(std::string_view bytes) {
  stream_.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  require_good();
}

void StagedFile::close() {
  if (stream_.is_open()) {
    stream_.close();
  }
  require_good();
}

void StagedFile::commit() {
  close();
  std::error_code error;
  rename(staged_path_, path_, error);
  if (error) {
    throw InputError(fmt::format("{}: cannot write: {}", path_.string(), error.message()));
  }
}

void StagedFile::require_good() const {
  if (stream_.fail()) {
    throw InputError(fmt::format("{}: cannot write: {}", path_.string(), std::strerror(errno)));
  }
}

}  // namespace keel::cli
