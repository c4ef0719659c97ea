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

constexpr std::string_view block_scaled = "!tosa.block_scaled";
constexpr std::string_view block_shape = "BLOCK_SHAPE_32";
constexpr std::string_view scaled_mxint8 = "mxi8";

// <BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN>, perhaps with ", {scales}" before the end
Type read_block_scaled(const Document& document, Scanner& scanner) {
  const Scanner before = scanner;
  const auto part = [&] {
    scanner.expect(":");
    const std::string_view word = scanner.word();
    return word == scaled_mxint8 ? DType::MxInt8 : read_element_type(document, word).tensor.dtype;
  };
  scanner.expect("<");
  scanner.expect(block_shape);
  const DType scales = part();
  Type type{{block_scaled_type(part(), scales)}};
  if (type.tensor.dtype == DType::Unknown)
    throw before.expected("a block-scaled type that TOSA has");
  if (scanner.accept(",")) {
    if (scanner.peek() != '{') throw scanner.expected("'{'");
    type.scales = scanner.group();
  }
  scanner.expect(">");
  return type;
}

}  // namespace

Type read_element_type(const Document& document, std::string_view text) {
  Scanner scanner = document.scan(text);
  std::string_view word = scanner.word();
  if (word == block_scaled) return read_block_scaled(document, scanner);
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
  return {std::move(tensor), element.is_unsigned, element.scales};
}

std::string write_element_type(DType dtype, bool is_unsigned) {
  if (is_block_scaled(dtype)) {
    const DType values = info(dtype).values;
    return fmt::format(
        "{}<{}:{}:{}>", block_scaled, block_shape, write_element_type(info(dtype).scales),
        values == DType::MxInt8 ? std::string(scaled_mxint8) : write_element_type(values));
  }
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
  text += write_element_type(type.tensor.dtype, type.is_unsigned);
  if (!type.scales.empty()) text.insert(text.size() - 1, fmt::format(", {{{}}}", type.scales));
  return text + ">";
}

std::string write_type(const Type& type) {
  if (type.tensor.dtype != DType::Shape) return write_tensor_type(type);
  return fmt::format("!tosa.shape<{}>", type.tensor.size());
}

}  // namespace assay::mlir
