#include <algorithm>
#include <utility>

#include "core/diagnostic.h"
#include "core/packing.h"
#include "io/attribute_tables.h"
#include "io/tosa_file.h"
#include "numeric/integer.h"

namespace assay {
namespace {

using flatbuffers::Offset;

tosa::Op opcode_of(const std::string& name) {
  if (const auto number = opcode_number(name)) return static_cast<tosa::Op>(*number);
  throw unusable("", "TOSA has no operator {}", name);
}

// A mapped constant is used in place only if it is aligned.
constexpr int64_t outside_alignment = 64;
constexpr size_t largest_always_inside = 256;

size_t padded(size_t size) { return round_up(static_cast<int64_t>(size), outside_alignment); }

size_t constant_bytes(const Graph& graph) {
  size_t total = 0;
  for (const Block& block : graph.blocks) {
    for (const TensorDeclaration& tensor : block.tensors) {
      total += tensor.data.size();
    }
  }
  return total;
}

// Each part is written in a statement of its own. The order in which arguments are evaluated is up
// to the compiler, and the same graph must give the same bytes everywhere.
class Writer {
 public:
  // With a `start`, large constants go after the flatbuffer, from that far into the file.
  explicit Writer(std::optional<size_t> start = {}, ConstantFilter filter = {})
      : next_offset_(start), filter_(std::move(filter)) {}

  // Each is to be padded to the alignment.
  const std::vector<Bytes>& outside() const { return outside_; }

  Bytes write(const Graph& graph) {
    std::vector<Offset<tosa::TosaRegion>> regions;
    std::vector<Offset<tosa::TosaBasicBlock>> blocks;
    for (auto block = graph.blocks.begin(); block != graph.blocks.end(); ++block) {
      blocks.push_back(write_block(*block));
      if (block + 1 != graph.blocks.end() && (block + 1)->region == block->region) continue;
      regions.push_back(tosa::CreateTosaRegionDirect(builder_, block->region.c_str(), &blocks));
      blocks.clear();
    }
    const Version& v = graph.version;
    const auto version = tosa::CreateVersion(builder_, v.major, v.minor, v.patch, v.draft);
    const uint64_t features = graph.compatibility_features | features_used_;
    const auto compatibility =
        features == 0 ? 0 : tosa::CreateSerializationCompatibility(builder_, 0, features);
    tosa::FinishTosaGraphBuffer(
        builder_, tosa::CreateTosaGraphDirect(builder_, version, &regions, 0, compatibility));

    const auto buffer = std::make_shared<flatbuffers::DetachedBuffer>(builder_.Release());
    return {buffer, buffer->data(), buffer->size()};
  }

 private:
  Offset<flatbuffers::Vector<uint8_t>> data(const Bytes& constant) {
    const Bytes bytes = filter_ ? filter_(constant) : constant;
    constexpr size_t room_for_structure = 64 << 20;
    if (builder_.GetSize() + bytes.size() > FLATBUFFERS_MAX_BUFFER_SIZE - room_for_structure) {
      throw file_error(Status::Unsupported, "",
                       "a .tosa file holds at most 2 GB apart from its large constants");
    }
    return write_bytes(builder_, bytes);
  }

  // A reader that lacks the feature would skip its fields, and run another graph.
  void use(tosa::CompatibilityFeature feature) {
    features_used_ |= 1U << static_cast<int>(feature);
  }

  struct Placed {
    Offset<flatbuffers::Vector<uint8_t>> inside;
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  Placed place(const Bytes& bytes) {
    if (!next_offset_ || bytes.size() <= largest_always_inside) return {data(bytes)};
    outside_.push_back(bytes);
    const size_t offset = std::exchange(*next_offset_, *next_offset_ + padded(bytes.size()));
    return {data({}), offset, bytes.size()};
  }

  Offset<tosa::TosaTensor> write_tensor(const TensorDeclaration& tensor) {
    const auto name = builder_.CreateString(tensor.name);
    const auto shape = builder_.CreateVector(to_int32(tensor.type.shape));
    const bool has_scales = is_block_scaled(tensor.type.dtype);
    if (has_scales) use(tosa::CompatibilityFeature::MXFP);
    const auto [values, scales] =
        has_scales ? split_packed(tensor.type, tensor.data) : std::pair{tensor.data, Bytes()};
    const Placed elements = place(values);
    const auto variable_name = tensor.variable ? builder_.CreateString(tensor.variable_name) : 0;
    const Placed scale_data = has_scales ? place(scales) : Placed{};
    return tosa::CreateTosaTensor(
        builder_, name, shape, static_cast<tosa::DType>(tensor.type.values().dtype),
        elements.inside, tensor.variable, tensor.type.unranked, variable_name, elements.offset,
        elements.size, static_cast<tosa::DType>(info(tensor.type.dtype).scales), scale_data.inside,
        has_scales ? tosa::BlockShape::BLOCK_SHAPE_32 : tosa::BlockShape::UNKNOWN,
        scale_data.offset, scale_data.size);
  }

  Offset<tosa::TosaShape> write_shape(const TensorDeclaration& shape) {
    const auto name = builder_.CreateString(shape.name);
    return tosa::CreateTosaShape(builder_, name, to_int32(shape.type.size()), data(shape.data));
  }

  Offset<tosa::TosaOperator> write_operator(const Operator& op) {
    const tosa::Op opcode = opcode_of(op.op);
    const auto sign = op.attributes.find("input_unsigned");
    if (opcode == tosa::Op::CAST && sign != op.attributes.end() &&
        sign->second == AttributeValue(true)) {
      use(tosa::CompatibilityFeature::CAST_INPUT_UNSIGNED);
    }
    const auto kind = static_cast<tosa::Attribute>(opcode);
    const auto attributes =
        opcode == tosa::Op::UNKNOWN ? 0 : write_attributes(builder_, kind, op.attributes);
    const auto inputs = builder_.CreateVectorOfStrings(op.inputs);
    const auto outputs = builder_.CreateVectorOfStrings(op.outputs);
    const auto location = tosa::CreateOpLocation(builder_, builder_.CreateString(op.location));
    return tosa::CreateTosaOperator(builder_, op.stored_as_identity ? tosa::Op::IDENTITY : opcode,
                                    kind, attributes, inputs, outputs, location);
  }

  Offset<tosa::TosaBasicBlock> write_block(const Block& block) {
    std::vector<Offset<tosa::TosaTensor>> tensors;
    std::vector<Offset<tosa::TosaShape>> shapes;
    for (const TensorDeclaration& tensor : block.tensors) {
      if (tensor.type.dtype == DType::Shape) {
        shapes.push_back(write_shape(tensor));
      } else {
        tensors.push_back(write_tensor(tensor));
      }
    }
    std::vector<Offset<tosa::TosaOperator>> operators;
    operators.reserve(block.operators.size());
    for (const Operator& op : block.operators) operators.push_back(write_operator(op));

    const auto name = builder_.CreateString(block.name);
    const auto operator_list = builder_.CreateVector(operators);
    const auto tensor_list = builder_.CreateVector(tensors);
    const auto inputs = builder_.CreateVectorOfStrings(block.inputs);
    const auto outputs = builder_.CreateVectorOfStrings(block.outputs);
    return tosa::CreateTosaBasicBlock(builder_, name, operator_list, tensor_list, inputs, outputs,
                                      builder_.CreateVector(shapes));
  }

  flatbuffers::FlatBufferBuilder builder_;
  std::optional<size_t> next_offset_;
  ConstantFilter filter_;
  std::vector<Bytes> outside_;
  uint64_t features_used_ = 0;
};

}  // namespace

std::vector<Bytes> tosa_file_parts(const Graph& graph, size_t most_inside) {
  if (constant_bytes(graph) <= most_inside) return {Writer().write(graph)};

  // Offsets have a fixed width, so a trial with any start gives the flatbuffer's size.
  Writer writer(padded(Writer(outside_alignment).write(graph).size()));
  std::vector<Bytes> parts{writer.write(graph)};
  const Bytes zeros(std::string(outside_alignment, '\0'));
  for (const Bytes& constant : writer.outside()) {
    parts.push_back(zeros.slice(0, padded(parts.back().size()) - parts.back().size()));
    parts.push_back(constant);
  }
  return parts;
}

Bytes serialise_tosa(const Graph& graph, const ConstantFilter& filter) {
  return Writer({}, filter).write(graph);
}

Bytes serialise_tosa(const Graph& graph) {
  const std::vector<Bytes> parts = tosa_file_parts(graph);
  if (parts.size() == 1) return parts.front();
  std::string whole;
  for (const Bytes& part : parts) whole += part.text();
  return Bytes(std::move(whole));
}

}  // namespace assay
