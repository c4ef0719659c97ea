#include "core/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace assay {

std::string to_string(const Version& version) {
  return fmt::format("{}.{}.{}{}", version.major, version.minor, version.patch,
                     version.draft ? " draft" : "");
}

std::vector<const TensorDeclaration*> Block::find(const std::vector<std::string>& names) const {
  std::unordered_map<std::string_view, const TensorDeclaration*> wanted;
  for (const std::string& name : names) wanted[name] = nullptr;
  for (const TensorDeclaration& tensor : tensors) {
    if (const auto slot = wanted.find(tensor.name); slot != wanted.end()) slot->second = &tensor;
  }
  std::vector<const TensorDeclaration*> found;
  found.reserve(names.size());
  for (const std::string& name : names) found.push_back(wanted[name]);
  return found;
}

const Block& Graph::entry() const {
  auto block = std::ranges::find(blocks, "main", &Block::name);
  if (block == blocks.end()) block = std::ranges::find(blocks, "main", &Block::region);
  return block == blocks.end() ? blocks.front() : *block;
}

}  // namespace assay
