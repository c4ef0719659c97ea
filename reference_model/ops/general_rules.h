// The rules that belong to no single operator.
#pragma once

#include <array>

#include "core/context.h"
#include "core/diagnostic.h"

namespace assay::rule {

// How a graph is put together.
inline constexpr Rule unique_names{Rule::ErrorIf, "graph.unique_names",
                                   "no two tensors of a block, and no two blocks, share a name"};
inline constexpr Rule declared{Rule::ErrorIf, "graph.declared",
                               "every name that is used must be declared in the block"};
inline constexpr Rule written{Rule::ErrorIf, "graph.written",
                              "a tensor that is read must be an input or an operator's output"};
inline constexpr Rule written_once{Rule::ErrorIf, "graph.written_once",
                                   "a tensor must have only one source"};
inline constexpr Rule acyclic{Rule::ErrorIf, "graph.acyclic",
                              "an operator must not depend on its own result"};
inline constexpr Rule interface {
  Rule::ErrorIf, "graph.interface", "a block's inputs and outputs must be tensors, not shapes"
};

// What every operator's page says in its tables.
inline constexpr Rule opcode{Rule::ErrorIf, "operator.opcode",
                             "the operator must exist in the graph's version of TOSA"};
inline constexpr Rule operand_count{Rule::ErrorIf, "operator.operand_count",
                                    "the operator must have its number of inputs and outputs"};
inline constexpr Rule attribute{Rule::ErrorIf, "operator.attribute",
                                "each attribute must be present, with a legal value"};
inline constexpr Rule types{Rule::ErrorIf, "operator.types",
                            "the operand types must be one of the operator's type rows"};
inline constexpr Rule operand_rank{Rule::ErrorIf, "operator.operand_rank",
                                   "each operand must have the rank that the operator takes"};
inline constexpr Rule operand_shape{Rule::ErrorIf, "operator.operand_shape",
                                    "dimensions that operands share must be equal"};

// Every tensor.
inline constexpr Rule tensor_type{Rule::ErrorIf, "tensor.type",
                                  "the element type must exist in the graph's version of TOSA"};
inline constexpr Rule dimension{Rule::Require, "tensor.dimension",
                                "every dimension must be at least 1"};
inline constexpr Rule size{Rule::Require, "tensor.size",
                           "a tensor's size in bytes must fit in 63 bits"};
inline constexpr Rule whole_blocks{Rule::ErrorIf, "tensor.whole_blocks",
                                   "the last axis of block-scaled values must hold whole blocks"};
inline constexpr Rule constant_data{Rule::ErrorIf, "const.data",
                                    "a constant must hold one legal value for each element"};

// Variables.
inline constexpr Rule variable_access{
    Rule::ErrorIf, "variable.access",
    "only VARIABLE, VARIABLE_READ, VARIABLE_WRITE and IDENTITY may name a variable"};
inline constexpr Rule variable_declared{Rule::Require, "variable.declared",
                                        "a variable must be declared before it is used"};
inline constexpr Rule variable_unique{Rule::Require, "variable.unique",
                                      "a variable must be declared once, with one type"};
inline constexpr Rule variable_initial{Rule::Require, "variable.initial_value",
                                       "an initial value must have its variable's shape and type"};

// Blocks that control flow runs.
inline constexpr Rule subgraph_exists{Rule::ErrorIf, "subgraph.exists",
                                      "the file must hold the block that the operator names"};
inline constexpr Rule subgraph_inputs{Rule::ErrorIf, "subgraph.inputs",
                                      "a block's inputs must match the tensors passed to it"};

// Levels.
inline constexpr Rule max_rank{Rule::ErrorIf, "level.rank", "a rank must not exceed MAX_RANK"};
inline constexpr Rule max_nesting{Rule::ErrorIf, "level.nesting",
                                  "control flow must not nest deeper than MAX_NESTING"};
inline constexpr Rule max_bytes{Rule::LevelCheck, "level.tensor_size",
                                "a tensor's size in bytes must be below 1 << MAX_LOG2_SIZE"};
inline constexpr Rule max_list{Rule::LevelCheck, "level.tensor_list",
                               "a tensor list must not be longer than MAX_TENSOR_LIST_SIZE"};

// What Assay cannot do, though the graph may be legal.
inline constexpr Rule static_shapes{Rule::Limit, "limit.dynamic_shape",
                                    "the inputs' shapes must determine every other shape"};
inline constexpr Rule largest_dimension{Rule::Limit, "limit.dimension",
                                        "a dimension must fit in 31 bits, as in a graph file"};
inline constexpr Rule block_runs{
    Rule::Limit, "limit.block_runs",
    "apart from loops, control flow may run 1,000,000 blocks, with 10,000 further sets of shapes"};
inline constexpr Rule target{Rule::Limit, "limit.target",
                             "the target must have the version, profiles and extensions used"};

inline constexpr std::array general{&unique_names,
                                    &declared,
                                    &written,
                                    &written_once,
                                    &acyclic,
                                    &interface,
                                    &opcode,
                                    &operand_count,
                                    &attribute,
                                    &types,
                                    &operand_rank,
                                    &operand_shape,
                                    &tensor_type,
                                    &dimension,
                                    &size,
                                    &whole_blocks,
                                    &constant_data,
                                    &variable_access,
                                    &variable_declared,
                                    &variable_unique,
                                    &variable_initial,
                                    &subgraph_exists,
                                    &subgraph_inputs,
                                    &max_rank,
                                    &max_nesting,
                                    &max_bytes,
                                    &max_list,
                                    &static_shapes,
                                    &largest_dimension,
                                    &block_runs,
                                    &target,
                                    &Context::memory_limit,
                                    &Context::iteration_limit};

}  // namespace assay::rule
