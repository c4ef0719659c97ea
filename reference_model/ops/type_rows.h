// How an operator states its table of supported types.
#pragma once

#include <initializer_list>
#include <memory>
#include <vector>

#include "numeric/formats.h"
#include "ops/declaration.h"

namespace assay {

// A line of the table. Type variables after its formats are those of zero points: in turn, they
// have the types of its first formats, with fp32 for a block-scaled one.
template <Needs Requirement, class... Formats>
struct Row {};

// Its members are Rows or other lists of them.
template <class... Members>
struct TypeRows {};

using TypeSet = uint32_t;  // one bit for each DType

template <class... DTypes>
constexpr TypeSet set_of(DTypes... dtypes) {
  return ((TypeSet{1} << static_cast<int>(dtypes)) | ...);
}

// In place of a format, it makes a row for each member. The draft's sets would otherwise compile
// into hundreds of loops, so those rows share one `eval`, which gets `Any` for this format.
template <TypeSet Members>
struct AnyOf {};

struct Any {
  using Value = void;
  static constexpr bool is_float = false;  // so that widening leaves it alone
};

template <DType Type>
using Only = AnyOf<set_of(Type)>;
using Absent = Only<DType::Unknown>;

constexpr TypeSet fp8_types = set_of(DType::Fp8E4M3, DType::Fp8E5M2);
constexpr TypeSet float_types = set_of(DType::Fp16, DType::Bf16, DType::Fp32);
constexpr TypeSet index_types = set_of(DType::Int32, DType::Int64);
// Those that are only ever the values or the scales of blocks.
constexpr TypeSet block_part_types =
    set_of(DType::Fp6E2M3, DType::Fp6E3M2, DType::Fp4E2M1, DType::Fp8UE8M0, DType::MxInt8);
constexpr TypeSet block_scaled_types =
    set_of(DType::BlockFp8E4M3, DType::BlockFp8E5M2, DType::BlockFp6E2M3, DType::BlockFp6E3M2,
           DType::BlockFp4E2M1, DType::BlockMxInt8);

using FloatRows = TypeRows<Row<pro_fp, Fp16>, Row<ext_bf16, Bf16>, Row<pro_fp, Fp32>>;
using Fp8Rows = TypeRows<Row<ext_fp8e4m3, Fp8E4M3>, Row<ext_fp8e5m2, Fp8E5M2>>;
using Int64Row = Row<ext_int64, Int64>;
using BlockScaledRows = Row<deduce_ext, AnyOf<block_scaled_types>>;
template <Needs Requirement>
using IntegerRows =
    TypeRows<Row<Requirement, Int8>, Row<Requirement, Int16>, Row<Requirement, Int32>, Int64Row>;

// Those of the operators that only move elements.
using MovableRows = TypeRows<Row<any_profile, Bool>, IntegerRows<pro_int>, Fp8Rows, FloatRows>;

// Rows<needs, values> for each type that may have scales as a tensor of their own.
template <template <Needs, class> class Rows, Needs Common = ext_mx_common>
using EachScaledFloat = TypeRows<Rows<Common & ext_mx_fp4e2m1, Only<DType::Fp4E2M1>>,
                                 Rows<Common & ext_mx_fp6e2m3, Only<DType::Fp6E2M3>>,
                                 Rows<Common & ext_mx_fp6e3m2, Only<DType::Fp6E3M2>>,
                                 Rows<Common & ext_mx_fp8e4m3, Only<DType::Fp8E4M3>>,
                                 Rows<Common & ext_mx_fp8e5m2, Only<DType::Fp8E5M2>>>;
template <template <Needs, class> class Rows>
using EachScaledType =
    TypeRows<EachScaledFloat<Rows>, Rows<ext_mx_common & ext_mx_int8, Only<DType::MxInt8>>>;

// Collects an operator's rows, with its sets spelt out.
class RowTable {
 public:
  using NodeMaker = std::unique_ptr<Node> (*)();

  explicit RowTable(Declaration& declaration) : declaration_(declaration) {}

  // Types that an earlier line of 1.0 has already keep that row.
  void add(Needs needs, std::initializer_list<TypeSet> sets, NodeMaker make);

 private:
  void add_one(Needs needs, std::vector<DType> types, NodeMaker make);

  Declaration& declaration_;
  std::vector<size_t> released_;  // the rows of 1.0
};

}  // namespace assay
