#include "io/mlir/types.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "io/mlir/dialect.h"

namespace assay::mlir {
namespace {

struct ElementName {
  std::string_view name;
  DType dtype;
};

constexpr auto element_names = std::to_array<ElementName>({
    {"i8", DType::Int8},
    {"i32", DType::Int32},
    {"f32", DType::Fp32},
    {"i1", DType::Bool},
    {"i4", DType::Int4},
    {"i16", DType::Int16},
    {"i48", DType::Int48},
    {"i64", DType::Int64},
    {"f16", DType::Fp16},
    {"bf16", DType::Bf16},
    {"index", DType::Shape},
    {"f8E4M3FN", DType::Fp8E4M3},
    {"f8E5M2", DType::Fp8E5M2},
    {"f6E2M3FN", DType::Fp6E2M3},
    {"f6E3M2FN", DType::Fp6E3M2},
    {"f4E2M1FN", DType::Fp4E2M1},
    {"f8E8M0FNU", DType::Fp8UE8M0},
    {"!tosa.mxint8", DType::MxInt8},
});

// Sizes run into their x, as in 1x?x8xi8, so they are not words.
void scan_dimensions(Scanner& scanner, TensorType& type) {
  if (scanner.accept("*")) {
    type.unranked = true;
    return scanner.expect("x");
  }
  while (scanner.peek() == '?' || (scanner.peek() >= '0' && scanner.peek() <= '9')) {
    int64_t size = dynamic;
    if (!scanner.accept("?")) {
      const std::string_view rest = scanner.rest();
      const auto [end, failure] = std::from_chars(rest.data(), rest.data() + rest.size(), size);
      if (failure != std::errc()) throw scanner.expected("a size that fits in 64 bits");
      scanner.take(end - rest.data());
    }
    if (type.shape.size() == deepest_nesting) throw scanner.expected("fewer dimensions");
    type.shape.push_back(size);
    scanner.expect("x");
  }
}

}  // namespace

Type read_element_type(const Document& document, std::string_view text) {
  Scanner scanner = document.scan(text);
  std::string_view word = scanner.word();
  if (word.starts_with("!quant.")) {
    scanner.expect("<");
    word = scanner.word();
  }
  // ui8 and si8 are built in, and u8 is how quantised types say it.
  const bool is_unsigned = word.starts_with('u');
  std::string name(word.substr(word.starts_with("ui") || word.starts_with("si") ? 1 : 0));
  if (name.starts_with('u')) name[0] = 'i';

  const auto* match = std::ranges::find(element_names, name, &ElementName::name);
  if (match == element_names.end()) {
    const bool is_from_draft = word.starts_with("!tosa.");
    throw document.source.error(text,
                                fmt::format("{} is not an element type that {}", excerpt(text),
                                            is_from_draft ? "Assay reads" : "TOSA has"),
                                is_from_draft ? Status::Unsupported : Status::Unusable);
  }
  return {{match->dtype}, is_unsigned};
}

Type read_type(const Document& document, std::string_view text) {
  Scanner scanner = document.scan(text);
  if (scanner.accept_word("!tosa.shape")) {
    scanner.expect("<");
    const int64_t rank = scanner.integer();
    if (rank < 0) throw document.source.error(text, "a shape cannot have a negative rank");
    return {{DType::Shape, {rank}}};
  }
  if (scanner.at("!torch.")) {
    throw document.source.error(text, advice_on_foreign(scanner.word()));
  }
  if (!scanner.accept_word("tensor")) throw scanner.expected("a tensor or a !tosa.shape");
  scanner.expect("<");
  TensorType tensor;
  scan_dimensions(scanner, tensor);
  const Type element = read_element_type(document, scan_type(scanner));
  if (!scanner.at(",")) scanner.expect(">");  // An encoding may follow, which changes no value.
  tensor.dtype = element.tensor.dtype;
  return {std::move(tensor), element.is_unsigned};
}

std::string write_element_type(DType dtype, bool is_unsigned) {
  const auto* match = std::ranges::find(element_names, dtype, &ElementName::dtype);
  if (match == element_names.end()) throw unusable("", "MLIR has no type {}", name_of(dtype));
  return (is_unsigned ? "u" : "") + std::string(match->name);
}

std::string write_tensor_type(const Type& type) {
  std::string text = type.tensor.unranked ? "tensor<*x" : "tensor<";
  for (const int64_t size : type.tensor.shape) {
    if (size < dynamic) throw unusable("", "MLIR has no type {}", to_string(type.tensor));
    text += size == dynamic ? "?x" : std::to_string(size) + "x";
  }
  return text + write_element_type(type.tensor.dtype, type.is_unsigned) + ">";
}

std::string write_type(const Type& type) {
  if (type.tensor.dtype != DType::Shape) return write_tensor_type(type);
  return fmt::format("!tosa.shape<{}>", type.tensor.size());
}

}  // namespace assay::mlir
