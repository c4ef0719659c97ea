// Moves attributes between their FlatBuffers tables and a name-to-value map. Mini-reflection
// describes the tables, so nothing here knows any operator.
#pragma once

#include <flatbuffers/flatbuffers.h>
#include <tosa_generated.h>

#include "core/graph.h"
#include "io/attribute_fields.h"

namespace assay {

// `table` has been verified, and `kind` is a member of the union.
AttributeMap read_attributes(tosa::Attribute kind, const flatbuffers::Table& table);

// Throws if an attribute is not in the table, or has another type there.
flatbuffers::Offset<void> write_attributes(flatbuffers::FlatBufferBuilder& builder,
                                           tosa::Attribute kind, const AttributeMap& attributes);

// Aligned to eight bytes, as the schema asks.
flatbuffers::Offset<flatbuffers::Vector<uint8_t>> write_bytes(
    flatbuffers::FlatBufferBuilder& builder, const Bytes& bytes);

// Dimensions and attributes have 32 bits in a file. These throw if a value does not fit.
int32_t to_int32(int64_t value);
std::vector<int32_t> to_int32(const std::vector<int64_t>& values);

}  // namespace assay
