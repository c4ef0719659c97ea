#include "io/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <utility>

#include "core/diagnostic.h"
#include "core/packing.h"
#include "numeric/integer.h"

namespace assay {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

// The header is a Python dictionary with three fixed keys.
class Header {
 public:
  Header(std::string_view text, const std::string& file) : text_(text), file_(file) {}

  std::string_view descriptor() const {
    const std::string_view value = after("descr");
    if (value.starts_with('[')) throw unusable(file_, "it holds records, not plain numbers");
    const size_t end = value.find_first_of("'\"", 1);
    if (end == std::string_view::npos) throw damaged();
    return value.substr(1, end - 1);
  }

  bool fortran_order() const {
    const std::string_view value = after("fortran_order");
    if (!value.starts_with("True") && !value.starts_with("False")) throw damaged();
    return value.starts_with("True");
  }

  Shape shape() const {
    std::string_view rest = after("shape");
    if (!rest.starts_with('(')) throw damaged();
    Shape shape;
    for (rest = skip(rest, "( "); !rest.starts_with(')'); rest = skip(rest, "L, ")) {
      int64_t size = 0;
      const auto [end, failure] = std::from_chars(rest.data(), rest.data() + rest.size(), size);
      if (failure != std::errc() || size < 0 || shape.size() == 64) throw damaged();
      shape.push_back(size);
      rest.remove_prefix(end - rest.data());
    }
    return shape;
  }

 private:
  static std::string_view skip(std::string_view text, std::string_view characters) {
    return text.substr(std::min(text.find_first_not_of(characters), text.size()));
  }

  std::string_view after(std::string_view key) const {
    const size_t position = text_.find(key);
    if (position == std::string_view::npos) throw damaged();
    return skip(skip(text_.substr(position + key.size()), "'\""), ": ");
  }

  Error damaged() const { return unusable(file_, "its .npy header is damaged"); }

  std::string_view text_;
  const std::string& file_;
};

Bytes with_bytes_swapped(const Bytes& elements, size_t width) {
  std::string swapped(elements.text());
  for (char* element = swapped.data(); element != swapped.data() + swapped.size();
       element += width) {
    std::reverse(element, element + width);
  }
  return Bytes(std::move(swapped));
}

Bytes in_row_major_order(const Bytes& elements, const Shape& shape, size_t width) {
  const Shape strides = strides_of(shape);
  std::string reordered(elements.size(), '\0');
  Shape index(shape.size());
  int64_t to = 0;
  for (size_t from = 0; from < elements.size(); from += width) {
    std::memcpy(&reordered[to * width], elements.data() + from, width);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      to += strides[axis];
      if (++index[axis] < shape[axis]) break;
      to -= std::exchange(index[axis], 0) * strides[axis];
    }
  }
  return Bytes(std::move(reordered));
}

// NumPy has no names for the narrow floats, so these are the ones that other TOSA tools expect.
std::string_view descriptor_of(DType dtype) {
  switch (dtype) {
    case DType::Bool:
      return "|b1";
    case DType::Int4:
    case DType::Int8:
      return "|i1";
    case DType::Int16:
      return "<i2";
    case DType::Int32:
      return "<i4";
    case DType::Int48:
    case DType::Int64:
    case DType::Shape:
      return "<i8";
    case DType::Fp16:
      return "<f2";
    case DType::Fp32:
      return "<f4";
    case DType::Fp64:
      return "<f8";
    case DType::Bf16:
      return "<V2";
    case DType::Fp8E4M3:
    case DType::Fp8UE8M0:
    case DType::Fp6E2M3:
    case DType::Fp6E3M2:
    case DType::Fp4E2M1:
      return "<V1";
    default:
      return "|u1";
  }
}

struct Layout {
  Array array;
  size_t start;  // of the elements
  bool is_big_endian;
  bool is_column_major;
};

Layout read_layout(std::string_view all, uint64_t file_size, const std::string& file) {
  if (all.starts_with("PK")) throw unusable(file, "it is a zip or .npz archive, not a .npy file");
  if (!all.starts_with(magic) || all.size() < 12) throw unusable(file, "it is not a .npy file");
  const int version = static_cast<unsigned char>(all[6]);
  if (version < 1 || version > 3) {
    throw unusable(file, "it has .npy version {}, and Assay reads 1 to 3", version);
  }
  const size_t header_start = version == 1 ? 10 : 12;
  size_t header_size = 0;
  std::memcpy(&header_size, &all[8], header_start - 8);
  if (header_size > all.size() - header_start) throw unusable(file, "it ends inside its header");

  const Header header(all.substr(header_start, header_size), file);
  const std::string_view descriptor = header.descriptor();
  if (descriptor.size() != 3 || std::string_view("biufV").find(descriptor[1]) == all.npos ||
      std::string_view("1248").find(descriptor[2]) == all.npos) {
    throw unusable(file, "its element type '{}' is not one that TOSA has", descriptor);
  }
  Array array{.kind = static_cast<Array::Kind>(descriptor[1]),
              .width = static_cast<size_t>(descriptor[2] - '0'),
              .shape = header.shape(),
              .file = file};

  const size_t start = header_start + header_size;
  const auto needed = static_cast<size_t>(
      saturating_multiply(element_count(array.shape), static_cast<int64_t>(array.width)));
  if (file_size - start != needed) {
    throw unusable(file, "{} takes {} bytes, but the file holds {}", array.description(), needed,
                   file_size - start);
  }
  return {array, start, descriptor[0] == '>', header.fortran_order()};
}

}  // namespace

Array parse_npy_header(std::string_view start, uint64_t file_size, const std::string& file) {
  return read_layout(start, file_size, file).array;
}

Array parse_npy(const Bytes& contents, const std::string& file) {
  auto [array, start, is_big_endian, is_column_major] =
      read_layout(contents.text(), contents.size(), file);
  array.elements = contents.slice(start, contents.size() - start);
  if (is_big_endian) array.elements = with_bytes_swapped(array.elements, array.width);
  if (is_column_major && !array.elements.empty()) {
    array.elements = in_row_major_order(array.elements, array.shape, array.width);
  }
  return array;
}

std::string npy_header(const TensorType& type, bool is_unsigned) {
  std::string descriptor(descriptor_of(type.dtype));
  // int4 and int48 are held with their sign extended, so they stay signed.
  if (is_unsigned && descriptor[1] == 'i' && info(type.dtype).bits == 8 * (descriptor[2] - '0')) {
    descriptor[1] = 'u';
  }
  std::string dictionary =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", descriptor,
                  fmt::join(type.shape, ", "), type.shape.size() == 1 ? "," : "");
  constexpr int64_t prefix_size = 10;
  const int64_t size = round_up(prefix_size + std::ssize(dictionary) + 1, 64) - prefix_size;
  dictionary.resize(size - 1, ' ');
  return fmt::format("{}\x01{}{}{}{}\n", magic, '\0', static_cast<char>(size & 0xff),
                     static_cast<char>(size >> 8), dictionary);
}

void write_npy(OutputFiles& files, const Path& path, const Tensor& tensor, bool is_unsigned) {
  if (is_block_scaled(tensor.dtype())) {
    write_npy(files, path, tensor.values());
    return write_npy(files, scale_file(path), tensor.scales());
  }
  const int bits = info(tensor.dtype()).bits;
  Shape shape = tensor.shape();
  if (!info(tensor.dtype()).is_float || bits >= 8 || shape.empty() ||
      shape.back() * bits % 8 != 0) {
    return files.write(path, {npy_header(tensor.type(), is_unsigned), tensor.bytes().text()});
  }
  shape.back() = shape.back() * bits / 8;
  files.write(path, {npy_header({DType::Int8, shape}, true), pack(tensor).text()});
}

Path scale_file(const Path& values) {
  return Path(values).replace_extension().concat("_scale").concat(values.extension().string());
}

}  // namespace assay
