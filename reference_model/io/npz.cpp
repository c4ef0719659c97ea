#include "io/npz.h"

#include <minizip/unzip.h>

#include "core/context.h"
#include "core/diagnostic.h"
#include "io/npy.h"

namespace assay {

Npz::Npz(const Path& path) : file_(path), archive_(unzOpen64(path.c_str()), unzClose) {
  const auto damaged = [&] { return unusable(file_, "it is not a .npz archive, or is cut short"); };
  if (!archive_) {
    read_file(path);  // This says why, if the file cannot be read at all.
    throw damaged();
  }
  void* const archive = archive_.get();
  std::string buffer(UINT16_MAX + 1, '\0');
  for (int status = unzGoToFirstFile(archive); status != UNZ_END_OF_LIST_OF_FILE;
       status = unzGoToNextFile(archive)) {
    unz64_file_pos position{};
    if (status != UNZ_OK || unzGetFilePos64(archive, &position) != UNZ_OK ||
        unzGetCurrentFileInfo64(archive, nullptr, buffer.data(), buffer.size(), nullptr, 0, nullptr,
                                0) != UNZ_OK) {
      throw damaged();
    }
    const std::string_view name = buffer.c_str();
    if (!name.ends_with(".npy") || name.starts_with("__MACOSX/")) continue;
    names_.emplace_back(name.substr(0, name.size() - 4));
    positions_.push_back({position.pos_in_zip_directory, position.num_of_file});
  }
  if (names_.empty()) throw unusable(file_, "the archive holds no arrays");
}

Array Npz::read(size_t member, const TensorType& wanted) {
  const std::string label = fmt::format("{}[{}]", file_, names_[member]);
  const auto damaged = [&] { return unusable(label, "it is damaged, or not stored or deflated"); };
  void* const archive = archive_.get();
  const unz64_file_pos position{positions_[member].offset, positions_[member].number};
  unz_file_info64 entry{};
  if (unzGoToFilePos64(archive, &position) != UNZ_OK ||
      unzGetCurrentFileInfo64(archive, &entry, nullptr, 0, nullptr, 0, nullptr, 0) != UNZ_OK ||
      unzOpenCurrentFile(archive) != UNZ_OK) {
    throw damaged();
  }

  // The stated size may be false, so memory grows only as bytes come.
  std::string contents;
  const auto unpack_more = [&] {
    const size_t start = contents.size();
    const auto most = std::min<size_t>(entry.uncompressed_size - start, 1 << 20);
    contents.resize(start + most);
    if (unzReadCurrentFile(archive, &contents[start], most) != static_cast<int>(most))
      throw damaged();
  };
  unpack_more();
  const Array stated = parse_npy_header(contents, entry.uncompressed_size, label);
  const bool is_stack = stated.shape.size() == wanted.shape.size() + 1;
  if (contents.size() < entry.uncompressed_size && wanted.is_static() &&
      element_count(std::span(stated.shape).subspan(is_stack ? 1 : 0)) > wanted.size()) {
    throw unusable(label, "it must be {}, but is {}", to_string(wanted), stated.description());
  }
  if (entry.uncompressed_size > static_cast<uint64_t>(usable_memory() / 2)) {
    throw file_error(Status::Unsupported, label, "it would take over half of the usable memory");
  }
  while (contents.size() < entry.uncompressed_size) unpack_more();
  if (unzCloseCurrentFile(archive) != UNZ_OK) throw damaged();  // Its checksum is wrong.
  return parse_npy(Bytes(std::move(contents)), label);
}

}  // namespace assay
