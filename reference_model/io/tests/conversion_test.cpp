#include <tosa_generated.h>

#include "core/packing.h"
#include "io/attribute_fields.h"
#include "io/json_file.h"
#include "io/mlir_file.h"
#include "io/tosa_file.h"
#include "testing/support.h"

namespace assay::testing {
namespace {

std::string any_bytes(Random& random, int64_t count) {
  std::string bytes(count, '\0');
  for (char& c : bytes) c = static_cast<char>(random.between(0, 255));
  return bytes;
}

std::string awkward_name(Random& random) {
  return random.one_of({"", "\"", "\\", "a,b", "}>", "//", "\n", "é", "\xff", "\"data\": [1]"}) +
         std::to_string(random.between(0, INT32_MAX));
}

AttributeValue any_value(Random& random, const Field& field) {
  switch (field.type) {
    case FieldType::Bool:
      return random.chance();
    case FieldType::Int:
      return random.between(INT32_MIN, INT32_MAX);
    case FieldType::Enum:
      return std::string(field.name_of(random.between(0, 9)));
    case FieldType::String:
      return awkward_name(random);
    case FieldType::Ints:
      return Ints(random.between(0, 3), random.between(-9, 9));
    case FieldType::Bytes:
      break;
  }
  return Bytes(any_bytes(random, 4));
}

// It has constants of any bits, and most operators with any attributes. It is not legal.
Graph any_graph(Random& random) {
  Builder main = Builder::unchecked(random.chance() ? newest_version : Version{});
  const Symbol input = main.input({fp32, {dynamic, 2}});
  for (int type = 1; type <= static_cast<int>(DType::MxInt8); ++type) {
    const TensorType constant{static_cast<DType>(type), {random.between(1, 9), 4}};
    if (constant.dtype == DType::Shape) continue;
    const bool has_gaps = constant.dtype == boolean || constant.dtype == int4;
    main.output(
        main.constant(has_gaps ? random.tensor(constant.dtype, constant.shape)
                               : unpack(constant, Bytes(any_bytes(random, constant.bytes())))),
        awkward_name(random));
  }
  for (const tosa::Op op : tosa::EnumValuesOp()) {
    if (op == tosa::Op::UNKNOWN || op == tosa::Op::CONST ||
        (op >= tosa::Op::COND_IF && op <= tosa::Op::CONST_SHAPE)) {
      continue;
    }
    AttributeMap attributes;
    for (const Field& field : fields_of(tosa::EnumNameOp(op))) {
      attributes.emplace(field.name, any_value(random, field));
    }
    main.set_location(random.chance() ? awkward_name(random) : "");
    main.output(main.append(tosa::EnumNameOp(op), Symbols(6, input), {int8, {}}, attributes));
  }
  return main.build();
}

TEST_CASE("any graph comes back from MLIR and JSON as it was") {
  Random random(6);
  for (int trial = 0; trial < 60; ++trial) {
    const Graph graph = any_graph(random);
    for (const Graph& read :
         {parse_mlir(serialise_mlir(graph), ""), parse_json_graph(serialise_json(graph), "")}) {
      CHECK(read.version == graph.version);
      CHECK((read.blocks == graph.blocks));
    }
  }
}

TEST_CASE("large constants are written after the flatbuffer, aligned and not copied") {
  Builder main;
  Random random(2);
  for (const int64_t size : {1001, 3, 777}) main.output(main.constant(random.tensor(int8, {size})));
  const Graph graph = main.build();
  const std::vector<Bytes> parts = tosa_file_parts(graph, 1000);
  CHECK(parts.back().data() == graph.entry().tensors[2].data.data());
  std::string joined;
  for (const Bytes& part : parts) joined += part.text();

  const Bytes file(joined);
  const Graph read = parse_tosa(file, "");
  CHECK((read.blocks == graph.blocks));
  CHECK(read.entry().tensors[2].data.data() == file.data() + file.size() - 777);
  CHECK((file.size() - 777) % 64 == 0);
}

TEST_CASE("JSON graphs may be as loose as flatc's, and faults have their line") {
  const auto with = [](const std::string& fields) {
    return Bytes(
        "{version: {_major: 1, _minor: 0, _patch: 2}, // a comment\n"
        "regions: [{blocks: [{tensors: [{type: INT8, data: [1,\n0x2,\n255,],\n" +
        fields + "}]}]}]}");
  };
  CHECK(is_json_graph(with("")));
  CHECK(!is_json_graph(Bytes(R"({"tosa_file": "regions", "meta": {"regions": []}})")));
  CHECK(parse_json_graph(with("offset: 0"), "").entry().tensors[0].data.text() == "\1\2\xff");
  for (const auto& [fields, cause] : {std::pair{"colour: 1", "unknown field: colour"},
                                      {"scale_data: [256]", "a byte from 0 to 255"},
                                      {"offset: 16, size: 4", "left in the .tosa file"}}) {
    const Bytes text = with(fields);
    const std::string message = failure_of([&] { parse_json_graph(text, ""); }).message;
    check_contains(message, "line 5, column");
    check_contains(message, cause);
  }
}

TEST_CASE("damaged JSON gives a graph or a diagnostic") {
  Builder main;
  main.output(main.op("REVERSE", {vector(int8, {1, 2}), 0}));
  const std::string whole(serialise_json(main.build()).text());
  Random random(5);
  int refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const auto anywhere = [&] { return random.between(0, std::ssize(whole) - 1); };
    std::string text = whole;
    text.replace(anywhere(), random.between(0, 30), whole, anywhere(), random.between(0, 30));
    try {
      parse_json_graph(Bytes(text), "g.json");
    } catch (const Error& error) {
      CHECK(error.diagnostic().file == "g.json");
      ++refused;
    }
  }
  CHECK(refused > 500);
}

}  // namespace
}  // namespace assay::testing
