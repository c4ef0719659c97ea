#include "verif/compare/dump.h"

#include <nlohmann/json.hpp>
#include <set>

#include "io/formats.h"
#include "verif/compare/mismatch.h"
#include "verif/suite/vendor.h"

namespace assay {
namespace {

using FilesByTensor = std::multimap<std::string, Path>;

bool holds_array(const Path& file) {
  return extension_of(file) == ".npy" || extension_of(file) == ".bin";
}

FilesByTensor read_manifest(const Path& file) {
  FilesByTensor files;
  if (!std::filesystem::exists(file)) return files;
  try {
    const nlohmann::json manifest = read_json(file);
    for (const nlohmann::json& entry : manifest.at("tensors")) {
      if (!entry.contains("block"))
        files.emplace(entry.at("name").get<std::string>(), entry.at("file").get<std::string>());
    }
  } catch (const nlohmann::json::exception&) {
    throw unusable(file, R"(it must be JSON with "tensors": a list of "name" and "file")");
  }
  return files;
}

// By their stems, less the number that `assay run --dump` starts them with.
std::map<std::string, Path> numbered_files(const Path& folder) {
  std::map<std::string, Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string stem = entry.path().stem();
    const size_t digits = stem.find_first_not_of("0123456789");
    if (digits > 0 && digits != std::string::npos && stem[digits] == '-' &&
        holds_array(entry.path()))
      files.emplace(stem.substr(digits + 1), entry.path().filename());
  }
  return files;
}

}  // namespace

Values read_dump(const Trace& trace, const Path& folder, const std::vector<NamedFile>& more,
                 std::vector<std::string>& notes) {
  if (!std::filesystem::is_directory(folder)) throw unusable(folder, "it is not a folder");
  FilesByTensor files = read_manifest(folder / "manifest.json");
  // A manifest says all there is to say of numbered files, which may belong to inner blocks.
  const auto numbered = files.empty() ? numbered_files(folder) : std::map<std::string, Path>();
  for (const NamedFile& file : more) files.emplace(file.name, file.file);

  Values seen(trace.values().size());
  std::set<Path> used;
  FileNamer namer;
  std::string example;
  bool has_result = false;
  for (ValueId id = 0; id < seen.size(); ++id) {
    const bool is_input = trace.block().values[id].is_input;
    if (!trace.writer(id) && !is_input) continue;
    const std::string name = trace.name(id);
    const std::string stem = namer.stem_for(name);
    if (example.empty() && !is_input) example = stem + ".npy";
    files.emplace(name, stem + ".npy");
    if (numbered.contains(stem)) files.emplace(name, numbered.at(stem));
    for (auto [entry, end] = files.equal_range(name); entry != end; ++entry) {
      const Path file = result_file(folder, entry->second);
      if (!std::filesystem::exists(file)) continue;
      used.insert(file);
      if (seen[id].has_data()) continue;
      seen[id] = read_tensor(file, trace.values()[id].type(), fmt::format("tensor \"{}\"", name));
      has_result |= !is_input;
      if (is_input && !same_values(seen[id], trace.values()[id]))
        throw unusable(file, "the device had another input \"{}\"; give this file with -i", name);
    }
  }
  if (!has_result) {
    throw unusable(
        folder,
        "it holds none of the graph's tensors; name each file after its tensor, as in \"{}\"",
        example);
  }

  std::set<Path> strays;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const bool is_scales = entry.path().stem().string().ends_with("_scale");
    if (holds_array(entry.path()) && !is_scales && !used.contains(entry.path()))
      strays.insert(entry.path().filename());
  }
  if (!strays.empty()) {
    notes.push_back(fmt::format(
        "{} of the files are of no tensor that the entry block computes, such as \"{}\".",
        strays.size(), strays.begin()->string()));
  }
  return seen;
}

}  // namespace assay
