#include "io/tosa_file.h"

#include <tosa_generated.h>

#include <algorithm>
#include <set>

#include "runtime/session.h"
#include "testing/support.h"

namespace assay::testing {
namespace {

Diagnostic refusal_of(const std::string& contents) {
  Diagnostic failure = failure_of([&] { parse_tosa(Bytes(contents), "m.tosa"); });
  CHECK(failure.file == "m.tosa");
  return failure;
}

// It has every kind of attribute and of tensor, and runs.
Graph varied_graph() {
  Builder main = Builder::unchecked();
  const Symbol x = main.input({fp32, {1, 2, 2, 1}});
  const Symbol pooled = main.append("MAX_POOL2D", {x}, {fp32, {dynamic, 1, 1, 1}},
                                    {{"kernel", Ints{2, 2}},
                                     {"stride", Ints{1, 1}},
                                     {"pad", Ints{0, 0, 0, 0}},
                                     {"nan_mode", "IGNORE"}});
  const Symbol flat = main.append("RESHAPE", {pooled, main.constant(shape({1}))},
                                  {.dtype = fp32, .unranked = true});
  main.set_location("model.py:88");
  const Symbol clamped = main.append("CLAMP", {flat}, {fp32, {1}},
                                     {{"min_val", vector(fp32, {0}).bytes()},
                                      {"max_val", vector(fp32, {6}).bytes()},
                                      {"nan_mode", "PROPAGATE"}});
  main.set_location("");
  main.connect("VARIABLE_WRITE", {clamped}, {main.variable("v", vector(fp32, {1}))});
  main.output(main.append(
      "COND_IF", {main.constant(vector(boolean, {1})), main.constant(vector(int32, {5, 7}))},
      {int32, {2}}, {{"then_graph", "branch"}, {"else_graph", "branch"}}));

  Builder branch;
  const Symbol reversed = branch.op("REVERSE", {branch.input({int32, {2}}), 0});
  branch.output(branch.op("ARITHMETIC_RIGHT_SHIFT", {reversed, reversed}, {{"round", true}}));
  main.add_block("branch", branch);

  Graph graph = main.build();
  Block& entry = graph.blocks.front();
  std::ranges::find(entry.operators, "VARIABLE_WRITE", &Operator::op)->stored_as_identity = true;
  std::ranges::find(entry.tensors, "v", &TensorDeclaration::name)->variable_name = "state";
  // A file keeps its shapes after its tensors.
  std::stable_partition(entry.tensors.begin(), entry.tensors.end(),
                        [](const auto& t) { return t.type.dtype != DType::Shape; });
  return graph;
}

TEST_CASE("a graph comes back from its file as it was, in either version") {
  for (const Version& version :
       {Version{1, 0, 0, false}, Version{1, 0, 2, true}, Version{1, 1, 0, true}}) {
    Graph graph = varied_graph();
    graph.version = version;
    graph.compatibility_features = version.minor == 1 ? 4 : 0;
    graph.blocks[1].tensors.push_back({"scaled",
                                       {DType::BlockFp4E2M1, {32}},
                                       Bytes("sixteen of these"
                                             "s")});
    const Graph read = parse_tosa(serialise_tosa(graph), "m.tosa");
    CHECK(read.version == version);
    // The block-scaled tensor adds the feature MXFP.
    CHECK(read.compatibility_features == (graph.compatibility_features | 2));
    CHECK((read.blocks == graph.blocks));
  }
}

TEST_CASE("other versions and other files are refused by name") {
  const auto of_version = [](const Version& version) {
    Graph graph = varied_graph();
    graph.version = version;
    return refusal_of(std::string(serialise_tosa(graph).text())).message;
  };
  check_contains(of_version({0, 80, 1, false}),
                 "TOSA 0.80.1; Assay reads TOSA 1.0.0 to 1.0.2 and the 1.1 draft");
  check_contains(of_version({1, 2, 0, true}), "TOSA 1.2.0 draft");
  check_contains(refusal_of("....TFL3........").message, "TFLite");
  check_contains(refusal_of("module {}").message, "not a .tosa file");

  Graph future = varied_graph();
  future.compatibility_features = 1 << 20;
  CHECK(refusal_of(std::string(serialise_tosa(future).text())).status == Status::Unsupported);
}

// One block, with the tensors and operators that the generated code is told to write.
std::string handmade(flatbuffers::FlatBufferBuilder& builder,
                     const std::vector<flatbuffers::Offset<tosa::TosaTensor>>& tensors,
                     const std::vector<flatbuffers::Offset<tosa::TosaOperator>>& operators,
                     bool draft = false) {
  const std::vector blocks{
      tosa::CreateTosaBasicBlockDirect(builder, "entry", &operators, &tensors)};
  const std::vector regions{tosa::CreateTosaRegionDirect(builder, nullptr, &blocks)};
  tosa::FinishTosaGraphBuffer(
      builder,
      tosa::CreateTosaGraphDirect(builder, tosa::CreateVersion(builder, 1, 0, 0, draft), &regions));
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

TEST_CASE("a constant may lie after the flatbuffer, but not after the file") {
  flatbuffers::FlatBufferBuilder builder;
  std::string file =
      handmade(builder,
               {tosa::CreateTosaTensorDirect(builder, "c", nullptr, tosa::DType::INT16, nullptr,
                                             false, false, nullptr, 1000, 2)},
               {});
  file.resize(1000);
  CHECK(parse_tosa(Bytes(file + "ab"), "").entry().tensors[0].data.text() == "ab");
  check_contains(refusal_of(file + "a").message, "cut short");
}

TEST_CASE("unknown opcodes and tables are not trusted") {
  for (const bool draft : {false, true}) {
    flatbuffers::FlatBufferBuilder builder;
    const auto table = tosa::CreateAddAttribute(builder).Union();
    const std::string file = handmade(
        builder, {},
        {tosa::CreateTosaOperator(builder, tosa::Op{200}, tosa::Attribute{200}, table),
         tosa::CreateTosaOperator(builder, tosa::Op::CLAMP, tosa::Attribute::AddAttribute, table)},
        draft);
    if (draft) {
      check_contains(refusal_of(file).message, "before the release of TOSA 1.0");
      continue;
    }
    const Graph graph = parse_tosa(Bytes(file), "");
    CHECK(graph.entry().operators[0].op == "UNKNOWN");
    CHECK(graph.entry().operators[1].attributes.empty());
  }
}

TEST_CASE("a damaged file runs or gives a diagnostic, and does nothing else") {
  const std::string whole(serialise_tosa(varied_graph()).text());
  const auto status_of = [](const std::string& contents) {
    try {
      Session(parse_tosa(Bytes(contents), ""), {.max_memory = 1 << 20})
          .run({{tensor(fp32, {1, 2, 2, 1})}});
      return Status::Valid;
    } catch (const Error& error) {
      return error.diagnostic().status;
    }
  };
  CHECK(status_of(whole) == Status::Valid);
  for (size_t size = 0; size < whole.size() - 8; ++size)
    CHECK(status_of(whole.substr(0, size)) == Status::Unusable);

  Random random(9);
  std::set<Status> seen;
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string damaged = whole;
    damaged[random.between(0, std::ssize(whole) - 1)] =
        static_cast<char>(random.between(0, random.chance() ? 16 : 255));
    seen.insert(status_of(damaged));
  }
  CHECK(seen.size() == 5);
}

}  // namespace
}  // namespace assay::testing
