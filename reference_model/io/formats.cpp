#include "io/formats.h"

#include "core/diagnostic.h"
#include "core/packing.h"
#include "io/npy.h"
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
  return to_tensor({Array::Kind::Signed, info(wanted.dtype).size, wanted.shape, contents, path},
                   wanted, role);
}

}  // namespace

Graph read_graph(const Path& path) { return read_tosa(path); }

Tensor read_tensor(const Path& path, const TensorType& wanted, const std::string& role) {
  if (path.extension() == ".bin") return read_raw(path, wanted, role);
  return to_tensor(read_npy(path), wanted, role);
}

}  // namespace assay
