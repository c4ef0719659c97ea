#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "core/diagnostic.h"
#include "core/packing.h"
#include "io/attribute_tables.h"
#include "io/tosa_file.h"

namespace assay {
namespace {

using flatbuffers::GetString;

constexpr std::string_view readable_versions =
    "Assay reads TOSA 1.0.0 to 1.0.2 and the 1.1 draft, so export the model again with newer tools";

// Any list in the file may be absent.
template <class List, class Visitor>
void for_each(const List* list, const Visitor& visitor) {
  if (list == nullptr) return;
  for (const auto* item : *list) visitor(*item);
}

class Reader {
 public:
  Reader(const Bytes& contents, const std::string& file, const ConstantFilter& filter)
      : contents_(contents), file_(file), filter_(filter) {}

  Graph read() {
    check_kind_of_file();
    const Version version = read_version();
    flatbuffers::Verifier verifier = make_verifier();
    if (!tosa::VerifyTosaGraphBuffer(verifier)) throw wrong_layout(version);
    const tosa::TosaGraph& root = *tosa::GetTosaGraph(contents_.data());

    Graph graph{.version = version, .file = file_};
    if (root.compatibility() != nullptr) graph.compatibility_features = read_features(root);
    for_each(root.regions(), [&](const tosa::TosaRegion& region) {
      for_each(region.blocks(), [&](const tosa::TosaBasicBlock& block) {
        graph.blocks.push_back(read_block(block, text(region.name())));
      });
    });
    if (is_early_draft(version) && !tables_match_opcodes_) throw wrong_layout(version);
    if (graph.blocks.empty()) throw unusable(file_, "it holds no graph: it has no blocks");
    return graph;
  }

 private:
  // Constants may follow the flatbuffer, which itself cannot pass 2 GB.
  flatbuffers::Verifier make_verifier() const {
    const size_t size = std::min<size_t>(contents_.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
    return {reinterpret_cast<const uint8_t*>(contents_.data()), size, 64,
            static_cast<flatbuffers::uoffset_t>(size / 4)};
  }

  void check_kind_of_file() const {
    const std::string_view identifier = contents_.size() < 12 ? "" : contents_.text().substr(4, 4);
    if (identifier == "TFL3") {
      throw unusable(file_,
                     "it is a TFLite model; convert it with tosa-converter-for-tflite MODEL.tflite "
                     "--text -o MODEL.mlir");
    }
    if (identifier != tosa::TosaGraphIdentifier()) {
      throw unusable(file_, "it is not a .tosa file: it lacks the identifier \"TOSA\"");
    }
  }

  // Every layout has kept the version in the same place, so it can be read before the rest.
  Version read_version() const {
    flatbuffers::Verifier verifier = make_verifier();
    if (verifier.VerifyOffset(0) == 0) throw damaged();
    const auto& root = *flatbuffers::GetRoot<flatbuffers::Table>(contents_.data());
    constexpr auto slot = tosa::TosaGraph::VT_VERSION;
    if (!root.VerifyTableStart(verifier) || !root.VerifyOffsetRequired(verifier, slot)) {
      throw damaged();
    }
    const auto* stored = root.GetPointer<const tosa::Version*>(slot);
    if (!verifier.VerifyTable(stored)) throw damaged();

    const Version version{stored->_major(), stored->_minor(), stored->_patch(), stored->_draft()};
    if (version.major != 1 || version.minor < 0 || version.minor > 1) {
      const bool is_newer = version.major > 1 || (version.major == 1 && version.minor > 1);
      throw unusable(file_, "it is TOSA {}; {}", to_string(version),
                     readable_versions.substr(0, is_newer ? readable_versions.find(',') : ~0U));
    }
    return version;
  }

  // Drafts of 1.0.0 went through several layouts under one version number.
  static bool is_early_draft(const Version& version) { return version == Version{1, 0, 0, true}; }

  Error wrong_layout(const Version& version) const {
    if (!is_early_draft(version)) return damaged();
    return unusable(file_,
                    "it is a draft from before the release of TOSA 1.0, in another layout; {}",
                    readable_versions);
  }

  Error damaged() const {
    return unusable(file_, "the file is damaged or cut short: its structure does not verify");
  }

  uint64_t read_features(const tosa::TosaGraph& root) const {
    const uint64_t features = root.compatibility()->features();
    constexpr int known = static_cast<int>(tosa::CompatibilityFeature::MAX) + 1;
    if ((features >> known) != 0) {
      // A file gives a feature only its number. The release that can read it is the next best name.
      const tosa::SoftwareVersion* reader = root.compatibility()->min_reader_version();
      throw file_error(
          Status::Unsupported, file_,
          fmt::format("it needs CompatibilityFeature {}{}, and Assay has only {}",
                      known + std::countr_zero(features >> known),
                      reader == nullptr ? ""
                                        : fmt::format(" (of tosa-tools {}.{}.{})", reader->_major(),
                                                      reader->_minor(), reader->_micro()),
                      fmt::join(tosa::EnumNamesCompatibilityFeature() + 1,
                                tosa::EnumNamesCompatibilityFeature() + known, " and ")));
    }
    return features;
  }

  // Tables may share a string or a list, so a small file could otherwise unpack without limit.
  void spend(size_t bytes) {
    unpacked_ += bytes;
    if (unpacked_ > 64 * contents_.size() + (1 << 20)) {
      throw unusable(file_, "its names and lists repeat to over 64 times the size of the file");
    }
  }

  std::string text(const flatbuffers::String* stored) {
    spend(stored != nullptr ? stored->size() + 1 : 0);
    return GetString(stored);
  }

  template <class List>
  std::vector<std::string> names(const List* list) {
    std::vector<std::string> result;
    for_each(list, [&](const flatbuffers::String& name) { result.push_back(text(&name)); });
    return result;
  }

  Bytes data(const flatbuffers::Vector<uint8_t>* inside, uint64_t offset = 0,
             uint64_t size = 0) const {
    if (offset > 1) {
      if (offset > contents_.size() || size > contents_.size() - offset) {
        throw unusable(file_, "the file is cut short: it has {} bytes, and a constant has {} at {}",
                       contents_.size(), size, offset);
      }
      return contents_.slice(offset, size);
    }
    if (inside == nullptr) return {};
    const Bytes stored(contents_.shared(), inside->data(), inside->size());
    return filter_ ? filter_(stored) : stored;
  }

  static DType dtype(tosa::DType stored) {
    return stored <= tosa::DType::MAX ? static_cast<DType>(stored) : DType::Unknown;
  }

  TensorDeclaration read_tensor(const tosa::TosaTensor& stored) {
    TensorDeclaration tensor{.name = text(stored.name()),
                             .type{.dtype = dtype(stored.type()), .unranked = stored.is_unranked()},
                             .data = data(stored.data(), stored.offset(), stored.size()),
                             .variable = stored.variable(),
                             .variable_name = text(stored.variable_name())};
    if (stored.shape() != nullptr && !stored.is_unranked()) {
      spend(stored.shape()->size());
      tensor.type.shape.assign(stored.shape()->begin(), stored.shape()->end());
    }
    if (stored.scale_type() != tosa::DType::UNKNOWN) {
      const bool is_known = stored.block_shape() == tosa::BlockShape::BLOCK_SHAPE_32;
      tensor.type.dtype = is_known
                              ? block_scaled_type(tensor.type.dtype, dtype(stored.scale_type()))
                              : DType::Unknown;
      if (!filter_) spend(tensor.data.size());  // Joining copies it.
      const Bytes scales = data(stored.scale_data(), stored.scale_offset(), stored.scale_size());
      if (is_block_scaled(tensor.type.dtype))
        tensor.data = join_packed(tensor.type, tensor.data, scales);
    }
    return tensor;
  }

  Operator read_operator(const tosa::TosaOperator& stored, const std::set<std::string>& variables) {
    const bool is_known = stored.op() <= tosa::Op::MAX;
    Operator op{.op = tosa::EnumNameOp(is_known ? stored.op() : tosa::Op::UNKNOWN),
                .inputs = names(stored.inputs()),
                .outputs = names(stored.outputs())};
    if (stored.location() != nullptr) op.location = text(stored.location()->text());

    // The verifier lets an unknown member of the union through, unverified.
    const tosa::Attribute kind = stored.attribute_type();
    if (static_cast<uint32_t>(kind) != static_cast<uint32_t>(stored.op())) {
      tables_match_opcodes_ &= stored.op() == tosa::Op::IDENTITY;
    } else if (is_known && kind != tosa::Attribute::NONE && stored.attribute() != nullptr) {
      op.attributes =
          read_attributes(kind, *static_cast<const flatbuffers::Table*>(stored.attribute()));
    }

    if (stored.op() == tosa::Op::IDENTITY) {
      const auto is_variable = [&](const std::string& name) { return variables.contains(name); };
      if (kind == tosa::Attribute::VariableWriteAttribute ||
          std::ranges::any_of(op.outputs, is_variable)) {
        op.op = "VARIABLE_WRITE";
      } else if (kind == tosa::Attribute::VariableReadAttribute ||
                 std::ranges::any_of(op.inputs, is_variable)) {
        op.op = "VARIABLE_READ";
      }
      op.stored_as_identity = op.op != "IDENTITY";
    }
    return op;
  }

  Block read_block(const tosa::TosaBasicBlock& stored, std::string region) {
    Block block{.name = text(stored.name()),
                .region = std::move(region),
                .inputs = names(stored.inputs()),
                .outputs = names(stored.outputs())};
    std::set<std::string> variables;
    for_each(stored.tensors(), [&](const tosa::TosaTensor& tensor) {
      block.tensors.push_back(read_tensor(tensor));
      if (tensor.variable()) variables.insert(block.tensors.back().name);
    });
    for_each(stored.shapes(), [&](const tosa::TosaShape& shape) {
      block.tensors.push_back({.name = text(shape.name()),
                               .type{DType::Shape, {shape.rank()}},
                               .data = data(shape.data())});
    });
    for_each(stored.operators(), [&](const tosa::TosaOperator& op) {
      block.operators.push_back(read_operator(op, variables));
    });
    return block;
  }

  const Bytes& contents_;
  const std::string& file_;
  const ConstantFilter& filter_;
  size_t unpacked_ = 0;
  bool tables_match_opcodes_ = true;
};

static_assert(static_cast<int>(DType::MxInt8) == static_cast<int>(tosa::DType::MAX));

}  // namespace

Graph parse_tosa(const Bytes& contents, const std::string& file, const ConstantFilter& filter) {
  return Reader(contents, file, filter).read();
}

}  // namespace assay
