#include "api/elements.h"

#include <algorithm>

#include "core/diagnostic.h"
#include "numeric/formats.h"

namespace assay {
namespace {

struct Stray {
  int64_t offset;
  int64_t value;
};

template <class Element>
std::optional<Stray> first_outside(const Tensor& tensor, int64_t lowest, int64_t highest) {
  const Element* const first = tensor.data<Element>();
  const Element* const last = first + tensor.size();
  const Element* const stray =
      std::find_if(first, last, [&](Element value) { return value < lowest || value > highest; });
  return stray != last ? std::optional(Stray{stray - first, *stray}) : std::nullopt;
}

std::optional<Stray> first_stray(const Tensor& tensor) {
  const int bits = info(tensor.dtype()).bits;
  switch (tensor.dtype()) {
    case DType::Bool:
      return first_outside<uint8_t>(tensor, 0, 1);
    case DType::Int4:
      return first_outside<int8_t>(tensor, Int4::lowest, Int4::highest);
    case DType::Int48:
      return first_outside<int64_t>(tensor, Int48::lowest, Int48::highest);
    default:
      return bits < 8 ? first_outside<uint8_t>(tensor, 0, (1 << bits) - 1) : std::nullopt;
  }
}

}  // namespace

void check_elements(const Tensor& tensor, const std::string& role) {
  if (!tensor.has_data()) throw unusable("", "{} has not been given", role);
  if (const auto stray = first_stray(tensor)) {
    throw unusable("", "{} is {}, but its element {} holds {}", role, to_string(tensor.type()),
                   to_string(index_of(tensor.shape(), stray->offset)), stray->value);
  }
}

std::vector<TensorDeclaration> declarations_of(const Block& block,
                                               const std::vector<std::string>& names) {
  std::vector<TensorDeclaration> declarations;
  for (const TensorDeclaration* found : block.find(names)) {
    declarations.push_back(found != nullptr ? *found
                                            : TensorDeclaration{names[declarations.size()]});
  }
  return declarations;
}

std::string role_of(std::string_view kind, const std::string& name) {
  return std::string(kind) + " \"" + name + "\"";
}

}  // namespace assay
