#include "verif/descriptor/descriptor.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/diagnostic.h"
#include "io/formats.h"
#include "io/json_file.h"

namespace assay {
namespace {

using nlohmann::json;

std::string text_of(const json& value, const std::string& key, const Path& path) {
  if (!value.is_string()) {
    throw unusable(path, "\"{}\" takes text, not a value of type {}", key, value.type_name());
  }
  const std::string& text = value.get_ref<const std::string&>();
  if (key.ends_with("_file") && text.find('\0') != std::string::npos) {
    throw unusable(path, "a name in \"{}\" holds a zero byte", key);
  }
  return text;
}

std::vector<std::string> list_of(const json& root, const std::string& key, const Path& path) {
  std::vector<std::string> items;
  const auto entry = root.find(key);
  if (entry == root.end()) return items;
  // This also takes a single name without its brackets, and null.
  if (entry->is_object()) throw unusable(path, "\"{}\" must be a list", key);
  for (const json& item : *entry) items.push_back(text_of(item, key, path));
  return items;
}

Error outside(const FileList& list, const Path& file, const Path& path) {
  return unusable(path, R"("{}_file" names "{}", which is outside its folder)", list.key,
                  file.string());
}

void check_stays_inside(const FileList& list, const Path& path) {
  for (const Path file : list.files) {
    if (file.is_absolute() || std::ranges::count(file, Path("..")) > 0)
      throw outside(list, file, path);
  }
}

// The library copies and compares values by recursion.
bool nests_deeper(const json& value, int levels) {
  if (!value.is_structured()) return false;
  return levels == 0 || std::any_of(value.begin(), value.end(), [&](const json& inner) {
           return nests_deeper(inner, levels - 1);
         });
}

json read_object(const Path& path) {
  json root = read_json(path);
  if (!root.is_object()) throw unusable(path, "a descriptor must be a JSON object");
  return root;
}

}  // namespace

json read_json(const Path& path) {
  constexpr size_t most_bytes = 256 << 20;
  constexpr int most_levels = 100;
  const Bytes contents = read_file(path);
  if (contents.size() > most_bytes)
    throw file_error(Status::Unsupported, path, "it is over 256 MB");
  try {
    json root = json::parse(contents.text(), nullptr, true, /*ignore_comments=*/true);
    if (nests_deeper(root, most_levels)) throw unusable(path, "it nests over {} deep", most_levels);
    return root;
  } catch (const json::exception& error) {
    const std::string_view reason = error.what();
    throw unusable(path, "it is not valid JSON: {}", reason.substr(reason.find("] ") + 2));
  }
}

std::vector<NamedFile> Descriptor::targets(const FileList& list, const Path& folder) const {
  // A test may come with links that lead out of its folder.
  for (const Path file : list.is_described ? list.files : std::vector<std::string>()) {
    if (!file.has_parent_path()) continue;
    const Path way = resolved(folder / file.parent_path()).lexically_relative(resolved(folder));
    if (way.empty() || *way.begin() == "..") throw outside(list, file, path);
  }
  return resolve(list, folder);
}

std::vector<NamedFile> Descriptor::resolve(const FileList& list, const Path& base) const {
  if (list.names.size() != list.files.size()) {
    throw unusable(path, "{0}_name has {1} entries, but {0}_file has {2}", list.key,
                   list.names.size(), list.files.size());
  }
  std::vector<NamedFile> pairs;
  for (size_t i = 0; i < list.names.size(); ++i) {
    pairs.push_back({list.names[i], base / list.files[i]});
  }
  return pairs;
}

std::vector<NamedFile> files_named_after(const std::vector<std::string>& names,
                                         const Path& directory) {
  FileNamer namer;
  std::vector<NamedFile> files;
  files.reserve(names.size());
  for (const std::string& name : names) {
    files.push_back({name, directory / (namer.stem_for(name) + ".npy")});
  }
  return files;
}

Descriptor read_descriptor(const Path& path) {
  json root = read_object(path);
  Descriptor descriptor{.path = path, .directory = path.parent_path()};
  if (root.contains("tosa_file"))
    descriptor.tosa_file = text_of(root["tosa_file"], "tosa_file", path);
  for (FileList* list : descriptor.lists()) {
    list->names = list_of(root, list->key + "_name", path);
    list->files = list_of(root, list->key + "_file", path);
    list->is_described = true;
  }
  check_stays_inside(descriptor.outputs, path);
  check_stays_inside(descriptor.variables, path);
  descriptor.contents = std::make_shared<json>(std::move(root));
  return descriptor;
}

Descriptor describe_model(const Path& model) {
  std::error_code failure;
  const Path path = std::filesystem::is_directory(model, failure) ? model / "desc.json" : model;
  if (extension_of(path) != ".json" || is_json_graph(read_file(path))) return {.tosa_file = path};
  Descriptor descriptor = read_descriptor(path);
  if (descriptor.tosa_file.empty())
    throw unusable(path, R"(it has no "tosa_file", as a descriptor does, nor a graph's "regions")");
  return descriptor;
}

ShapeRequest read_shape_request(const Path& path) {
  json root = read_object(path);
  if (!root.contains("tosa_file") || !root["shapes"].is_object()) {
    throw unusable(path, R"(it needs "tosa_file" and an object "shapes")");
  }
  ShapeRequest request{text_of(root["tosa_file"], "tosa_file", path)};
  const auto is_size = [](const json& size) {
    return size.is_number_integer() && size >= 1 && size <= INT32_MAX;
  };
  for (const auto& [name, sizes] : root["shapes"].items()) {
    if (!sizes.is_array() || !std::all_of(sizes.begin(), sizes.end(), is_size)) {
      throw unusable(path, "the shape of \"{}\" must be a list of positive integers", name);
    }
    request.shapes.emplace_back(name, sizes.get<Shape>());
  }
  return request;
}

}  // namespace assay
