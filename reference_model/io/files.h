// Reading whole files, and writing them so that nobody ever sees part of one.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.h"

namespace assay {

using Path = std::filesystem::path;

// Absolute, and with links followed as far as it exists.
Path resolved(const Path& path);

// Maps the file, or reads it if it is a pipe.
Bytes read_file(const Path& path);

// Files that appear together, on commit(), or not at all.
class OutputFiles {
 public:
  OutputFiles() = default;
  ~OutputFiles();
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;

  // Refuses later to overwrite this file.
  void protect(const Path& input);

  // Creates the folder if need be.
  void write(const Path& path, const std::vector<std::string_view>& parts);
  void commit();

 private:
  struct Pending {
    Path temporary;
    Path final;
  };

  std::set<Path> protected_;
  std::set<Path> written_;
  std::vector<Pending> pending_;
  std::set<Path, std::greater<>> new_folders_;  // each before the one that holds it
};

// Turns tensor names, which may hold anything, into distinct file names that stay in their folder.
class FileNamer {
 public:
  std::string stem_for(std::string_view name);

 private:
  std::set<std::string> taken_;  // in lower case, as some file systems ignore it
};

}  // namespace assay
