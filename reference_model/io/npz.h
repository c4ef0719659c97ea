// NumPy's .npz files: zip archives of .npy files, stored or deflated.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/array.h"
#include "io/files.h"

namespace assay {

class Npz {
 public:
  explicit Npz(const Path& path);

  // As NumPy shows them, without ".npy", and in the order in which they were saved.
  const std::vector<std::string>& names() const { return names_; }

  // An array that is too large to be `wanted`, or a stack of those, is refused before it is
  // unpacked.
  Array read(size_t member, const TensorType& wanted);

 private:
  struct Position {
    uint64_t offset;
    uint64_t number;
  };

  std::string file_;
  std::unique_ptr<void, int (*)(void*)> archive_;
  std::vector<std::string> names_;
  std::vector<Position> positions_;
};

}  // namespace assay
