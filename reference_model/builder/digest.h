// Digests of the nodes of a graph. The structural hash is made of them, and the builder merges
// nodes whose digests are equal.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "core/graph.h"

namespace assay {

// XXH3's 128 bits, the high half first.
using Digest = std::array<uint64_t, 2>;

// Each part is framed, so that no two sequences of parts give the same bytes.
class Digester {
 public:
  Digester& add(int64_t number);
  Digester& add(std::string_view bytes);
  Digester& add(const Digest& digest);
  Digester& add(std::span<const Digest> digests);
  Digester& add(const TensorType& type);

  // A constant's elements, without any padding that a writer gave them.
  Digester& add_elements(const TensorType& type, const Bytes& packed);

  // The opcode and the attributes, but not the names of blocks. `input` is the first operand's
  // type. Whatever formats spell in several ways gives one digest.
  Digester& add_operator(const Operator& op, DType input);

  Digest finish() const;

 private:
  std::string parts_;
};

}  // namespace assay
