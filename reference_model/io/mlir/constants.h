// Dense constants, between MLIR's text and the packed bytes of a graph.
#pragma once

#include <string>

#include "core/bytes.h"
#include "core/context.h"
#include "io/mlir/types.h"

namespace assay::mlir {

struct Constant {
  Type type;
  Bytes packed;
};

class ConstantReader {
 public:
  explicit ConstantReader(const Document& document) : document_(document) {}

  // dense<...> : type, with a list, a splat or hex digits; or dense_resource<name> : type.
  Constant read(std::string_view value);

 private:
  const Document& document_;
  int64_t room_ = usable_memory() / 2;  // A few characters can ask for any amount.
};

// Appends dense<...> : type. Throws if the bytes are not a value of the type.
void write_constant(const Constant& constant, std::string& text);

}  // namespace assay::mlir
