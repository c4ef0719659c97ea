#include "io/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/diagnostic.h"
#include "core/options.h"
#include "core/text.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

Error system_error(const Path& path, std::string_view action, int code = errno) {
  return unusable(path, "cannot {} it: {}", action, std::strerror(code));
}

}  // namespace

Path resolved(const Path& path) {
  std::error_code failure;
  const Path canonical = fs::weakly_canonical(fs::current_path() / path, failure);
  return failure ? path : canonical;
}

Bytes read_file(const Path& path) {
  const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  struct stat status {};
  if (!file || fstat(fileno(file.get()), &status) != 0) throw system_error(path, "read");
  if (S_ISDIR(status.st_mode)) throw system_error(path, "read", EISDIR);

  if (S_ISFIFO(status.st_mode)) {
    std::string text;
    std::array<char, 1 << 16> block{};
    while (const size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
      text.append(block.data(), size);
      if (std::ssize(text) > usable_memory() / 4) {
        throw file_error(Status::Unsupported, path,
                         "the pipe holds over a quarter of the usable memory");
      }
    }
    return Bytes(std::move(text));
  }
  const auto size = static_cast<size_t>(status.st_size);
  if (size == 0) throw unusable(path, "the file is empty");
  void* const mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  if (mapping == MAP_FAILED) throw system_error(path, "read");
  return {std::shared_ptr<void>(mapping, [size](void* start) { munmap(start, size); }), mapping,
          size};
}

OutputFiles::~OutputFiles() {
  for (const Pending& file : pending_) std::remove(file.temporary.c_str());
  for (const Path& folder : new_folders_) rmdir(folder.c_str());
}

void OutputFiles::protect(const Path& input) { protected_.insert(resolved(input)); }

void OutputFiles::write(const Path& path, const std::vector<std::string_view>& parts) {
  const Path target = resolved(path);
  if (protected_.contains(target)) throw unusable(path, "an output would overwrite this input");
  if (!written_.insert(target).second) throw unusable(path, "two outputs would go to this file");
  std::error_code failure;
  if (fs::exists(path, failure) && !fs::is_regular_file(path, failure)) {
    throw unusable(path, "cannot write it: it exists, and is not a file");
  }
  for (Path folder = target.parent_path();
       folder.has_relative_path() && !fs::exists(folder, failure); folder = folder.parent_path()) {
    new_folders_.insert(folder);
  }
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), failure);
  if (failure && !fs::is_directory(target.parent_path())) {
    throw system_error(path.parent_path(), "create", failure.value());
  }

  // Other processes may write to the same folder.
  Path temporary;
  File file(nullptr, std::fclose);
  for (size_t number = pending_.size(); !file; ++number) {
    temporary = path.parent_path() / fmt::format(".assay-{}-{}.tmp", getpid(), number);
    file.reset(std::fopen(temporary.c_str(), "wbxe"));
    if (!file && errno != EEXIST) throw system_error(path, "write");
  }
  pending_.push_back({temporary, path});
  for (const std::string_view part : parts) {
    if (!part.empty() && std::fwrite(part.data(), part.size(), 1, file.get()) != 1) {
      throw system_error(path, "write");
    }
  }
  if (std::fclose(file.release()) != 0) throw system_error(path, "write");
}

void OutputFiles::commit() {
  for (const Pending& file : pending_) {
    if (std::rename(file.temporary.c_str(), file.final.c_str()) != 0) {
      throw system_error(file.final, "write");
    }
  }
  pending_.clear();
  new_folders_.clear();
}

std::string FileNamer::stem_for(std::string_view name) {
  constexpr size_t longest = 200;
  size_t length = std::min(name.size(), longest);
  while (length < name.size() && length > 0 && (name[length] & 0xc0) == 0x80) --length;  // UTF-8

  std::string stem(name.substr(0, length));
  for (char& c : stem) {
    const bool is_control = static_cast<unsigned char>(c) < 0x20 || c == 0x7f;
    if (is_control || std::string_view(R"(/\:*?"<>|)").find(c) != std::string_view::npos) c = '_';
  }
  if (stem.empty() || stem.front() == '.' || stem.front() == '-') stem.insert(stem.begin(), '_');

  const auto claim = [&](const std::string& candidate) {
    return taken_.insert(lower_case(candidate)).second;
  };
  std::string unique = stem;
  for (size_t number = taken_.size(); !claim(unique); ++number) {
    unique = fmt::format("{}-{}", stem, number);
  }
  return unique;
}

}  // namespace assay
