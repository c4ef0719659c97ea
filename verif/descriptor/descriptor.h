// desc.json: which graph a test runs, and which files hold its tensors.
#pragma once

#include <array>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "core/shape.h"
#include "io/files.h"

namespace assay {

struct NamedFile {
  std::string name;
  Path file;
};

// `<name>.npy` for each name, made safe and distinct.
std::vector<NamedFile> files_named_after(const std::vector<std::string>& names,
                                         const Path& directory);

// The parallel lists `<key>_name` and `<key>_file`.
struct FileList {
  std::string key;
  std::vector<std::string> names;
  std::vector<std::string> files;
  bool is_described = false;  // The files come from a descriptor, and not from the user.
};

struct Descriptor {
  Path path;       // empty if there is no file
  Path directory;  // where relative paths start
  std::string tosa_file;
  FileList inputs{"ifm"};
  FileList outputs{"ofm"};
  FileList variables{"variable"};
  std::shared_ptr<const nlohmann::json> contents;  // of the file; null if there is none

  Path graph_path() const { return directory / tosa_file; }
  std::array<FileList*, 3> lists() { return {&inputs, &outputs, &variables}; }

  // Pairs one of the lists, with its files under `base`.
  std::vector<NamedFile> resolve(const FileList& list, const Path& base) const;

  // The same for files that will be written.
  std::vector<NamedFile> targets(const FileList& list, const Path& folder) const;
};

// Any JSON file of a test, within limits on its size and nesting.
nlohmann::json read_json(const Path& path);

// A descriptor may come from anyone, so the files that it names for writing must stay in a folder.
Descriptor read_descriptor(const Path& path);

// Takes a descriptor, a folder that holds a desc.json, or a graph, for which it names no tensors.
// A .json file is a graph if it has "regions".
Descriptor describe_model(const Path& model);

// What infer_shapes is asked: {"tosa_file": "g.tosa", "shapes": {"x": [1, 49]}}.
struct ShapeRequest {
  Path graph;  // relative to the working directory
  std::vector<std::pair<std::string, Shape>> shapes;
};
ShapeRequest read_shape_request(const Path& path);

}  // namespace assay
