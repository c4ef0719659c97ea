#include "io/formats.h"

#include <algorithm>
#include <array>

#include "core/diagnostic.h"
#include "core/packing.h"
#include "core/text.h"
#include "io/json_file.h"
#include "io/npy.h"
#include "io/npz.h"
#include "io/scanner.h"
#include "io/tosa_file.h"

namespace assay {
namespace {

Tensor read_raw(const Path& path, const TensorType& wanted, const std::string& role) {
  const Bytes contents = read_file(path);
  if (!wanted.holds_elements()) {
    throw unusable(path, "{} is {}, and a raw file has no shape", role, to_string(wanted));
  }
  if (contents.size() == packed_size(wanted)) {
    if (const auto fault = packing_fault(wanted, contents)) throw unusable(path, "{}", *fault);
    return unpack(wanted, contents);
  }
  if (std::ssize(contents.text()) != wanted.bytes()) {
    throw unusable(path, "{} must be {}, which takes {} bytes, but the file holds {}", role,
                   to_string(wanted), wanted.bytes(), contents.size());
  }
  const auto kind = info(wanted.dtype).is_float ? Array::Kind::Raw : Array::Kind::Signed;
  return to_tensor({kind, info(wanted.dtype).size, wanted.shape, contents, path}, wanted, role);
}

// Files that people mistake for a graph, by how they start.
constexpr auto other_formats = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ML\xefR", "it is MLIR bytecode; turn it into text with tosa-opt IN -o OUT.mlir, or iree-opt"},
    {"\x93NUMPY", "it is not a .tosa file but a NumPy array; give it with -i"},
    {"PK\x03\x04", "it is a zip archive, such as a .npz or a PyTorch model, not a TOSA graph"},
    {"\xff\xfe", "it is UTF-16 text; save it as UTF-8"},
    {"\xfe\xff", "it is UTF-16 text; save it as UTF-8"},
});

}  // namespace

std::string extension_of(const Path& path) { return lower_case(path.extension().string()); }

Graph parse_graph(const Bytes& contents, const Path& path) {
  for (const auto& [start, advice] : other_formats) {
    if (contents.text().starts_with(start)) throw unusable(path, "{}", advice);
  }
  // A flatbuffer starts with a small number.
  if (contents.text().substr(0, 8).find('\0') != std::string_view::npos) {
    return parse_tosa(contents, path);
  }
  const Source source{without_byte_order_mark(contents.text()), path};
  const Scanner start(source, source.text);
  if (start.at("{") && !start.at("{-#")) return parse_json_graph(contents, path);
  const std::string extension = extension_of(path);
  if (extension == ".onnx") {
    throw unusable(path,
                   "it is an ONNX model; convert it with onnx-mlir --EmitONNXIR, and then "
                   "onnx-mlir-opt --convert-onnx-to-tosa");
  }
  if (extension == ".json") throw start.expected("'{'");
  return extension == ".tosa" && !start.at("module") ? parse_tosa(contents, path)
                                                     : parse_mlir(contents, path);
}

void write_graph(OutputFiles& files, const Path& path, const Graph& graph) {
  const std::string extension = extension_of(path);
  std::vector<Bytes> parts;
  if (extension == ".tosa") {
    parts = tosa_file_parts(graph);
  } else if (extension == ".json") {
    parts = {serialise_json(graph)};
  } else if (extension == ".mlir") {
    parts = {serialise_mlir(graph)};
  } else {
    throw unusable(path, "end its name with .tosa, .json or .mlir, to choose the format");
  }
  std::vector<std::string_view> texts(parts.size());
  std::ranges::transform(parts, texts.begin(), &Bytes::text);
  files.write(path, texts);
}

Tensor read_tensor(const Path& path, const Path& scales, const TensorType& wanted,
                   const std::string& role) {
  Tensor values = read_tensor(path, wanted.values(), role);
  if (!is_block_scaled(wanted.dtype)) return values;
  const TensorType type{wanted.dtype, values.shape()};
  if (values.rank() == 0 || values.shape().back() % scale_block_size != 0) {
    throw unusable(path, "{} would be {}, which is not whole blocks", role, to_string(type));
  }
  return Tensor::with_scales(values, read_tensor(scales, type.scales(), "the scales of " + role));
}

Tensor read_tensor(const Path& path, const TensorType& wanted, const std::string& role,
                   bool is_unsigned) {
  if (is_block_scaled(wanted.dtype)) return read_tensor(path, scale_file(path), wanted, role);
  const std::string extension = extension_of(path);
  if (extension == ".bin") return read_raw(path, wanted, role);
  if (extension != ".npz") return to_tensor(read_npy(path), wanted, role, is_unsigned);
  Npz archive(path);
  if (archive.names().size() > 1) {
    throw unusable(path, "{} takes one array, but the archive holds {}", role,
                   archive.names().size());
  }
  return to_tensor(archive.read(0, wanted), wanted, role, is_unsigned);
}

}  // namespace assay
