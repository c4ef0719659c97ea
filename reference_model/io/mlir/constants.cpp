#include "io/mlir/constants.h"

#include <array>
#include <cstring>
#include <utility>

#include "core/packing.h"
#include "io/mlir/numbers.h"
#include "numeric/integer.h"

namespace assay::mlir {
namespace {

// MLIR gives each element whole bytes, where a graph packs those narrower than a byte.
size_t width_of(DType dtype) { return ceil_divide(info(dtype).bits, 8); }

constexpr std::string_view hex_digits = "0123456789ABCDEF";

// Any other character has bits above the lowest eight.
constexpr std::array<uint16_t, 256> hex_values = [] {
  std::array<uint16_t, 256> values{};
  values.fill(0x100);
  for (uint16_t i = 0; i < 16; ++i) values[hex_digits[i]] = values[hex_digits[i] | 0x20] = i;
  return values;
}();

class ElementReader {
 public:
  ElementReader(const Source& source, const TensorType& type)
      : source_(source), type_(type), width_(width_of(type.dtype)), size_(type.size() * width_) {}

  std::string dense(std::string_view body) {
    Scanner scanner(source_, body);
    if (scanner.peek() == '"') {
      hex(scanner.quoted(), 0);
    } else if (scanner.peek() == '[') {
      // Each element takes two characters or more.
      elements_.reserve(std::min(size_, body.size() * width_));
      nested_list(scanner, 0);
    } else if (size_ > 0 || !scanner.at_end()) {
      number(scanner.word());
      repeat();
    }
    scanner.expect_end();
    return std::move(elements_);
  }

  // Numbers with commas between them.
  std::string flat_list(std::string_view body) {
    Scanner scanner(source_, body);
    scanner.list("", [&] { number(scanner.word()); });
    if (elements_.size() != size_) {
      throw source_.error(body, fmt::format("this list has {} entries, but should have {}",
                                            elements_.size() / width_, type_.size()));
    }
    return std::move(elements_);
  }

  // A resource starts with its alignment.
  std::string resource(std::string_view literal) {
    hex(literal, sizeof(uint32_t));
    return std::move(elements_);
  }

 private:
  void number(std::string_view literal) {
    const std::optional<uint64_t> bits = read_number(literal, type_.dtype);
    if (!bits) {
      throw Scanner(source_, literal).expected(fmt::format("a value of {}", name_of(type_.dtype)));
    }
    append(*bits);
  }

  void append(uint64_t bits) {
    for (size_t i = 0; i < width_; ++i) elements_ += static_cast<char>(bits >> (8 * i));
  }

  int64_t innermost_list(Scanner& scanner) {
    const DTypeInfo& type = info(type_.dtype);
    const bool is_integer = !type.is_float && type_.dtype != DType::Bool;
    const int64_t plainly_fits = is_integer ? INT64_MAX >> (64 - type.bits) : -1;
    return scanner.numbers(
        [&](int64_t value, std::string_view literal) {
          std::abs(value) <= plainly_fits ? append(value) : number(literal);
        },
        [&](std::string_view literal) { number(literal); });
  }

  void nested_list(Scanner& scanner, size_t axis) {
    if (axis == type_.shape.size()) return number(scanner.word());
    const std::string_view start = scanner.rest();
    int64_t count = 0;
    scanner.expect("[");
    if (axis + 1 == type_.shape.size()) {
      count = innermost_list(scanner);
    } else {
      scanner.list("]", [&] {
        nested_list(scanner, axis + 1);
        ++count;
      });
    }
    if (count != type_.shape[axis]) {
      throw source_.error(start, fmt::format("this list has {} entries, but axis {} of {} has {}",
                                             count, axis, to_string(type_), type_.shape[axis]));
    }
  }

  void hex(std::string_view literal, size_t skipped_bytes) {
    const size_t start = 3 + 2 * skipped_bytes;
    const auto malformed = [&] {
      return source_.error(literal, "expected \"0x and then pairs of hexadecimal digits");
    };
    if (!literal.starts_with("\"0x") || literal.size() % 2 != 0 || literal.size() <= start) {
      throw malformed();
    }
    const auto* digits = reinterpret_cast<const unsigned char*>(literal.data() + start);
    const size_t count = (literal.size() - start) / 2;
    elements_.resize(count);
    char* const bytes = elements_.data();
    unsigned seen = 0;
    for (size_t i = 0; i < count; ++i) {
      const unsigned byte = hex_values[digits[2 * i]] << 4 | hex_values[digits[2 * i + 1]];
      bytes[i] = static_cast<char>(byte);
      seen |= byte;
    }
    if (seen > 0xff) throw malformed();

    // Until 2026, MLIR packed booleans eight to a byte.
    const bool is_bool = type_.dtype == DType::Bool;
    const bool is_splat = count == width_ && !(is_bool && size_ <= 8 && seen > 1);
    if (is_splat) {
      repeat();
    } else if (is_bool && count == (size_ + 7) / 8) {
      elements_ = std::string(unpack_bits(Bytes(elements_), size_, 1).text());
    } else if (count != size_) {
      throw source_.error(literal, fmt::format("{} takes {} bytes, but these digits give {}",
                                               to_string(type_), size_, count));
    }
    if (is_bool) {
      for (char& element : elements_) element = element != 0 ? 1 : 0;
    }
  }

  void repeat() {
    elements_.resize(size_);
    for (size_t done = width_; done < size_; done *= 2) {
      std::memcpy(&elements_[done], elements_.data(), std::min(done, size_ - done));
    }
  }

  const Source& source_;
  const TensorType& type_;
  size_t width_;
  size_t size_;  // in bytes
  std::string elements_;
};

void write_hex(std::string_view elements, std::string& text) {
  text += "\"0x";
  const size_t start = text.size();
  text.resize(start + 2 * elements.size());
  char* digit = &text[start];
  for (const unsigned char byte : elements) {
    *digit++ = hex_digits[byte >> 4];
    *digit++ = hex_digits[byte & 0xf];
  }
  text += '"';
}

// With no axes, it writes one number.
void write_list(std::string_view elements, std::span<const int64_t> axes, const Type& type,
                std::string& text) {
  if (axes.empty()) {
    uint64_t bits = 0;
    std::memcpy(&bits, elements.data(), elements.size());
    text += write_number(bits, type.tensor.dtype, type.is_unsigned);
    return;
  }
  const size_t step = elements.size() / axes.front();
  for (size_t start = 0; start < elements.size(); start += step) {
    text += start == 0 ? "[" : ", ";
    write_list(elements.substr(start, step), axes.subspan(1), type, text);
  }
  text += ']';
}

}  // namespace

Constant ConstantReader::read(std::string_view value) {
  const Source& source = document_.source;
  Scanner scanner = document_.scan(value);
  const bool is_resource = scanner.accept_word("dense_resource");
  if (!is_resource && !scanner.accept_word("dense")) throw scanner.expected("dense<...>");
  const std::string_view body = scanner.group();
  scanner.expect(":");
  Type type = read_type(document_, scan_type(scanner));
  if (!type.tensor.is_static()) throw source.error(value, "a constant must have a static shape");

  const auto resource = is_resource ? document_.resources.find(body) : document_.resources.end();
  if (is_resource && resource == document_.resources.end()) {
    throw source.error(value,
                       fmt::format("the weights \"{}\" were elided when this text was printed; "
                                   "print it again without --mlir-elide-elementsattrs-if-larger "
                                   "or --mlir-elide-resource-strings-if-larger",
                                   excerpt(body)));
  }
  if ((room_ -= type.tensor.bytes()) < 0) {
    throw source.error(value, "the constants would take over half of the usable memory",
                       Status::Unsupported);
  }
  const TensorType values = type.tensor.values();
  ElementReader reader(source, values);
  const Bytes packed =
      pack_bits(Bytes(is_resource ? reader.resource(resource->second) : reader.dense(body)),
                info(values.dtype).bits);
  if (!is_block_scaled(type.tensor.dtype)) return {type, packed};

  if (type.scales.empty())
    throw source.error(value, "a block-scaled constant must list its scales");
  const TensorType scales{info(type.tensor.dtype).scales, {type.tensor.scales().size()}};
  const Bytes scale_codes(ElementReader(source, scales).flat_list(std::exchange(type.scales, {})));
  return {type, join_packed(type.tensor, packed, scale_codes)};
}

void write_constant(const Constant& constant, std::string& text) {
  const TensorType& type = constant.type.tensor;
  if (!type.is_static() || type.shape.size() > deepest_nesting) {
    throw unusable("", "MLIR has no constant of type {}", to_string(type));
  }
  if (const auto fault = packing_fault(type, constant.packed)) throw unusable("", "{}", *fault);
  std::string scales;
  if (is_block_scaled(type.dtype)) {
    const Bytes codes = split_packed(type, constant.packed).second.slice(0, type.scales().size());
    for (const uint8_t code : codes.text()) {
      scales += scales.empty() ? "" : ", ";
      scales += write_number(code, info(type.dtype).scales, false);
    }
  }
  const Bytes whole = unpack_bits(constant.packed, type.size(), info(type.dtype).bits);
  const std::string_view elements = whole.text();
  const size_t width = width_of(type.dtype);

  // Versions of MLIR disagree on booleans in hex, and it has no literals for mxint8 or for
  // block-scaled values.
  constexpr int64_t longest_list = 16;
  const bool is_splat = !elements.empty() && elements.starts_with(elements.substr(width));
  const bool is_long = !is_splat && type.size() > longest_list && type.dtype != DType::Bool;
  text += "dense<";
  if (is_long || type.dtype == DType::MxInt8 || !scales.empty()) {
    write_hex(elements, text);
  } else if (is_splat) {
    write_list(elements.substr(0, width), {}, constant.type, text);
  } else if (!elements.empty()) {
    write_list(elements, type.shape, constant.type, text);
  }
  text += "> : " + write_tensor_type({type, constant.type.is_unsigned, scales});
}

}  // namespace assay::mlir
