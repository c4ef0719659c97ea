// NumPy's .npy files.
#pragma once

#include <string>

#include "core/tensor.h"
#include "io/array.h"
#include "io/files.h"

namespace assay {

// What a file of `file_size` bytes holds, from its first bytes. The array has no elements yet.
Array parse_npy_header(std::string_view start, uint64_t file_size, const std::string& file);

// Takes format versions 1 to 3, in either byte order and either axis order.
Array parse_npy(const Bytes& contents, const std::string& file);
inline Array read_npy(const Path& path) { return parse_npy(read_file(path), path); }

// What precedes the elements in a version 1 file, just as NumPy writes it.
std::string npy_header(const TensorType& type, bool is_unsigned = false);

// fp4 and fp6 are packed along the last axis where that fills whole bytes. The scales of a
// block-scaled tensor go to scale_file(path).
void write_npy(OutputFiles& files, const Path& path, const Tensor& tensor,
               bool is_unsigned = false);

// x_scale.npy for x.npy.
Path scale_file(const Path& values);

}  // namespace assay
