// A TOSA graph as plain data, just as a file states it. Nothing here has been validated.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/bytes.h"
#include "core/shape.h"

namespace assay {

struct Version {
  int major = 1;
  int minor = 0;
  int patch = 2;
  bool draft = false;

  bool operator==(const Version&) const = default;
};

// Such as "1.0.2" or "1.1.0 draft".
std::string to_string(const Version& version);

// Takes what to_string() gives, or "1.0" or "1.1" for the newest release or draft of each. Other
// text, or a version that Assay lacks the rules of, gives nothing.
std::optional<Version> version_named(std::string_view name);

constexpr Version newest_version{1, 1, 0, true};

// An enumerator is held by its name in the schema, such as "DOUBLE_ROUND".
using AttributeValue = std::variant<bool, int64_t, std::string, std::vector<int64_t>, Bytes>;
using AttributeMap = std::map<std::string, AttributeValue, std::less<>>;

// A tensor or, with DType::Shape, a shape_t value.
struct TensorDeclaration {
  std::string name;
  TensorType type;
  Bytes data;  // packed: a constant's value or a variable's initial one
  bool variable = false;
  std::string variable_name;
  bool is_unsigned = false;  // Only MLIR can say so. It matters to arrays, not to operators.

  // Blocks that declare the same key share one variable.
  const std::string& variable_key() const { return variable_name.empty() ? name : variable_name; }

  bool operator==(const TensorDeclaration&) const = default;
};

struct Operator {
  std::string op;  // such as "CONV2D"
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  AttributeMap attributes;
  std::string location;

  // A VARIABLE_READ or VARIABLE_WRITE that its file spells as IDENTITY.
  bool stored_as_identity = false;

  bool operator==(const Operator&) const = default;
};

struct Block {
  std::string name;
  std::string region;
  std::vector<TensorDeclaration> tensors;
  std::vector<Operator> operators;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;

  // The declarations of `names`, with null for any that has none.
  std::vector<const TensorDeclaration*> find(const std::vector<std::string>& names) const;

  bool operator==(const Block&) const = default;
};

// Further names for the graph's inputs or outputs, each with the position that it stands for.
using Aliases = std::map<std::string, size_t>;

struct Graph {
  Version version;
  std::vector<Block> blocks;  // never empty
  uint64_t compatibility_features = 0;
  std::string file;  // for messages
  Aliases input_aliases;
  Aliases output_aliases;

  // The block called "main", else the first of the region so called, else the first.
  const Block& entry() const;

  // The position of an input or output of the entry block, by its name or else by an alias.
  std::optional<size_t> find_input(const std::string& name) const;
  std::optional<size_t> find_output(const std::string& name) const;

  // The same, but these throw if there is none.
  size_t input_position(const std::string& name) const;
  size_t output_position(const std::string& name) const;
};

}  // namespace assay
