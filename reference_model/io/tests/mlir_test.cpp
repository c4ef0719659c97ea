#include <fmt/format.h>

#include "core/packing.h"
#include "io/mlir_file.h"
#include "runtime/session.h"
#include "testing/support.h"

namespace assay::testing {
namespace {

Graph mlir(const std::string& text) { return parse_mlir(Bytes(text), "dir/m.mlir"); }

// `body` defines %r, and starts on line 2.
std::string function(const std::string& arguments, const std::string& body,
                     const std::string& result) {
  return fmt::format("func.func @main({0}) -> {2} {{\n{1}\nreturn %r : {2}\n}}\n", arguments, body,
                     result);
}

std::string constant_text(const std::string& value, const std::string& type) {
  return function("", fmt::format("%r = arith.constant {} : {}", value, type), type);
}

void check_constant(const std::string& value, const std::string& type, const Tensor& expected,
                    const std::string& trailer = "") {
  INFO(value);
  const TensorDeclaration read = mlir(constant_text(value, type) + trailer).entry().tensors.at(0);
  check_same_bits(unpack(read.type, read.data), expected);
}

void check_refusal(const std::string& text, const std::string& part) {
  const Diagnostic failure = failure_of([&] { mlir(text); });
  CHECK(failure.status == Status::Unusable);
  CHECK(failure.file == "dir/m.mlir");
  check_contains(failure.message, part);
}

TEST_CASE("every spelling of an operator gives the same attributes") {
  const AttributeMap expected{{"kernel", Ints{2, 3}},
                              {"stride", Ints{1, 1}},
                              {"pad", Ints{0, 0, 0, 1}},
                              {"nan_mode", "IGNORE"}};
  const std::string lists =
      "kernel = array<i64: 2, 3>, pad = array<i64: 0, 0, 0, 1>, stride = array<i64: 1, 1>";
  for (const std::string& spelling : std::vector<std::string>{
           "tosa.max_pool2d %a {" + lists + ", nan_mode = IGNORE}",
           "tosa.max_pool2d %a {nan_mode = \"IGNORE\", x.y = affine_set<(d) : (d >= 0)>, " + lists +
               "}",
           "tosa.max_pool2d %a {" + lists + ", nan_mode = #mode} // }\r\n",
           "\"tosa.max_pool2d\"(%a) <{" + lists + ", nan_mode = #tosa.nan_mode<IGNORE>}> {unit}",
           "\"tosa.max_pool2d\"(%a) {" + lists + ", nan_mode = #tosa<nan_mode IGNORE>}",
           "tosa.max_pool2d %a kernel([2, 3]) stride([1, 1]) pad([0, 0, 0, 1]) nan_mode<IGNORE>"}) {
    INFO(spelling);
    const Graph graph =
        mlir("\xef\xbb\xbf#mode = #tosa.nan_mode<IGNORE>\n!t = tensor<?x4x4x1xf32>\n" +
             function("%a: !t", "%r = " + spelling + " : (!t) -> tensor<*xf32>", "tensor<*xf32>"));
    CHECK(graph.version == Version{1, 1, 0, true});
    CHECK((graph.entry().operators.at(0).attributes == expected));
    CHECK(to_string(graph.entry().tensors.at(0).type) == "fp32[?,4,4,1]");
    CHECK(graph.entry().tensors.at(1).type.unranked);
  }
}

TEST_CASE("constants are read from lists, splats, hex digits and resources") {
  check_constant("dense<[[1, -2], [255, 0x7F]]>", "tensor<2x2xi8>",
                 tensor(int8, {2, 2}, {1, -2, -1, 127}));
  check_constant("dense<-3>", "tensor<5xi48>", tensor(int48, {5}, {-3}));
  check_constant("dense<[1, -2, 7]>", "tensor<3xi4>", vector(int4, {1, -2, 7}));
  check_constant("dense<\"0x010e07\">", "tensor<3xi4>", vector(int4, {1, -2, 7}));
  check_constant("dense<\"0x0100FEFF\">", "tensor<2xi16>", vector(int16, {1, -2}));
  check_constant("dense<\"0x0000C03F\">", "tensor<3xf32>", tensor(fp32, {3}, {1.5}));
  check_constant("dense<[0xFF800000, -0.0, 1.401300e-45]>", "tensor<3xf32>",
                 vector(fp32, {-inf, -0.0, 0x1p-149}));
  // Halfway between two values goes to the even one, and just above it goes up.
  check_constant("dense<[1.00390625, 1.0039062501]>", "tensor<2xbf16>",
                 vector(bf16, {1, 1.0078125}));
  check_constant("dense<4.48e+02>", "tensor<f8E4M3FN>", tensor(fp8e4m3, {}, {448}));
  check_constant("dense<[true, false]>", "tensor<2xi1>", vector(boolean, {1, 0}));
  const Tensor bits = vector(boolean, {1, 0, 1, 0, 0, 0, 0, 0, 1});
  check_constant("dense<\"0x0501\">", "tensor<9xi1>", bits);
  check_constant("dense<\"0x010001000000000001\">", "tensor<9xi1>", bits);
  check_constant("dense<200>", "tensor<1x!quant.uniform<u8<1:255>:f32:0, {0.5:-3}>>",
                 vector(int8, {-56}));
  check_constant("dense_resource<w.1>", "tensor<2xi16>", vector(int16, {5, 6}),
                 "{-# dialect_resources: { builtin: { w.1: \"0x0400000005000600\" } } #-}");
  // E2M1 has 0.5 as code 1 and 6 as code 7, with the sign above them.
  CHECK(mlir(constant_text("dense<[0.5, -6.0]>", "tensor<2xf4E2M1FN>"))
            .entry()
            .tensors[0]
            .data.text() == "\xf1");
}

TEST_CASE("inputs and outputs answer to their numbers and to the framework's names") {
  const Graph graph = mlir(R"(module attributes {tf_saved_model.semantics} {
    func.func private @unused(tensor<i8>)
    func.func @net(%a: tensor<2xui8> {tf_saved_model.index_path = ["image"]},
                   %b: tensor<2xi8> {tosa.tensor_name = "b\22"})
        -> (tensor<2xi8>, tensor<2xui8> {ml_program.identifier = "out:0"})
        attributes {tf.entry_function = {inputs = "x,y", outputs = "p,q"}} {
      return %b, %a : tensor<2xi8>, tensor<2xui8>
    }})");
  for (const char* name : {"TosaInput_0", "image", "x"}) CHECK(graph.find_input(name) == 0);
  for (const char* name : {"TosaInput_1", "b\"", "y"}) CHECK(graph.find_input(name) == 1);
  for (const char* name : {"TosaOutput_1", "out:0", "q"}) CHECK(graph.find_output(name) == 1);
  CHECK(!graph.find_input("p"));
  CHECK(graph.entry().find({"TosaOutput_1"}).at(0)->is_unsigned);

  const Graph again = parse_mlir(serialise_mlir(graph), "");
  CHECK((again.blocks == graph.blocks));
  CHECK((again.input_aliases == graph.input_aliases));
  CHECK((again.output_aliases == graph.output_aliases));
}

TEST_CASE("locations are kept, and an operator without one gets its place in the text") {
  const Graph graph = mlir(function("%a: tensor<f32> loc(unknown)",
                                    R"(  %0 = tosa.abs %a : (tensor<f32>) -> tensor<f32>
    %r = tosa.abs %0 : (tensor<f32>) -> tensor<f32> loc(fused<"note">[#loc1, #loc2]))",
                                    "tensor<f32>") +
                           "#loc1 = loc(\"abs\"(#loc1))\n#loc2 = loc(\"model.py\":88:4)");
  CHECK(graph.entry().operators.at(0).location == "m.mlir:2:3");
  CHECK(graph.entry().operators.at(1).location == "abs, model.py:88:4");
}

// While i < n, it adds `step` if i < 2 and else 1; and it adds the result to a variable.
constexpr std::string_view counting = R"(!i = tensor<1xi32>
!b = tensor<1xi1>
module {
  tosa.variable @total = dense<0.5> : tensor<1xf32>
  func.func @main(%n: !i, %step: !i) -> (!i, tensor<1xf32>) {
    %one = "tosa.const"() <{values = dense<1> : !i}> : () -> !i
    %two = tosa.const values(dense<2> : !i) : () -> !i
    %0:1 = tosa.while_loop (%i = %one) : (!i) -> !i {
      %more = tosa.greater %n, %i : (!i, !i) -> !b
      tosa.yield %more : !b
    } do {
    ^bb0(%j: !i):
      %early = tosa.greater %two, %j : (!i, !i) -> !b
      %d = tosa.cond_if %early -> (!i) {
        tosa.yield %step : !i
      } else {
        tosa.yield %one : !i
      }
      %next = tosa.add %j, %d : (!i, !i) -> !i
      tosa.yield %next : !i
    }
    %f = tosa.cast %0#0 : (!i) -> tensor<1xf32>
    %old = tosa.variable_read @total : tensor<1xf32>
    %new = tosa.add %old, %f : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
    tosa.variable_write @total, %new : tensor<1xf32>
    return %0, %new : !i, tensor<1xf32>
  }
})";

TEST_CASE("regions may use the values around them, and variables last between runs") {
  const Graph graph = mlir(std::string(counting));
  for (const Graph& form : {graph, parse_mlir(serialise_mlir(graph), "")}) {
    Session session(form, {});
    check_same_bits(session.run({{vector(int32, {5}), vector(int32, {10})}})[0],
                    vector(int32, {11}));
    const auto second = session.run({{vector(int32, {5}), vector(int32, {2})}});
    check_same_bits(second[0], vector(int32, {5}));
    check_same_bits(second[1], vector(fp32, {16.5}));
  }
}

TEST_CASE("faulty text is refused with its line, column and cause") {
  const auto with = [](const std::string& op) {
    return function("%a: tensor<2xi8>", "%r = " + op + " -> tensor<2xi8>", "tensor<2xi8>");
  };
  const std::string unary = " : (tensor<2xi8>)";
  check_refusal(with("tosa.abs %b" + unary), "line 2, column 15: %b is not defined");
  check_refusal(with("tosa.abs %a : (tensor<3xi8>)"), "this says int8[3]");
  check_refusal(with("tosa.abz %a" + unary), "line 2, column 6: TOSA has no operator tosa.abz");
  check_refusal(with("tosa.reverse %a" + unary), "lacks its attribute axis");
  check_refusal(with("tosa.reverse %a axis(0) axes(1)" + unary), "has no attribute axes");
  check_refusal(with("tosa.reverse %a axis(4294967296)" + unary), "32 bits");
  check_refusal(with("tosa.reverse %a axis(->)" + unary), "expected an integer");
  check_refusal(with("tosa.clamp %a min_val(0 : i8) max_val(255 : i32)" + unary), "input's type");
  check_refusal(with("\"tfl.abs\"(%a)" + unary), "tosa-converter-for-tflite");
  check_refusal(with("stablehlo.abs %a" + unary), "--stablehlo-legalize-to-tosa");
  check_refusal(with("tosa.reshape %a {new_shape = array<i64: 2>}" + unary), "before TOSA 1.0");
  check_refusal(with("tosa.clamp %a {min_int = 0 : i64}" + unary), "before TOSA 1.0");
  check_refusal(constant_text("dense_resource<__elided__>", "tensor<2xi8>"), "were elided");
  check_refusal(constant_text("dense<[1, 2, 3]>", "tensor<2xi8>"), "has 3 entries");
  check_refusal(constant_text("dense<256>", "tensor<2xi8>"), "a value of int8");
  check_refusal(constant_text("dense<\"0x010203\">", "tensor<2xi8>"), "takes 2 bytes");
  check_refusal(constant_text("dense<\"0x01G2\">", "tensor<2xi8>"), "hexadecimal");
  check_refusal(constant_text("dense<1.0>", "tensor<2xf64>"), "f64 is not an element type");
  check_refusal("!a = !a\n" + function("%r: !a", "", "!a"), "never comes to a value");
  check_refusal("module {}", "no function");

  std::string nested;
  for (int i = 0; i < 100'000; ++i) nested += "module {";
  check_refusal(nested, "nest more than 300 deep");
  CHECK(failure_of([] {
          mlir(constant_text("dense<0>", "tensor<9999999x9999999x9999999xf32>"));
        }).status == Status::Unsupported);
}

TEST_CASE("operators are written in an order that MLIR allows, with variables in theirs") {
  Builder main = Builder::unchecked();
  const Symbol variable = main.variable("v", vector(fp32, {1}));
  const Symbol read = main.declare({fp32, {1}});
  const Symbol constant = main.declare({fp32, {1}});
  main.output(main.append("ABS", {read}, {fp32, {1}}));
  main.connect("VARIABLE_WRITE", {constant}, {variable});
  main.connect("VARIABLE_READ", {variable}, {read});
  check_contains(failure_of([&] { serialise_mlir(main.build()); }).message, "nothing writes");

  main.connect("IDENTITY", {main.constant(vector(fp32, {-7}))}, {constant});
  check_same_bits(Session(parse_mlir(serialise_mlir(main.build()), ""), {}).run({})[0],
                  vector(fp32, {7}));
}

TEST_CASE("damaged text gives a graph or a diagnostic") {
  Random random(4);
  for (const std::string& whole :
       {std::string(counting), std::string(serialise_mlir(mlir(std::string(counting))).text())}) {
    int refused = 0;
    for (int trial = 0; trial < 4000; ++trial) {
      std::string text = whole;
      const auto anywhere = [&] { return random.between(0, std::ssize(whole) - 1); };
      if (random.chance(8)) {
        text.resize(anywhere());
      } else {
        text.replace(anywhere(), random.between(0, 6), whole, anywhere(), random.between(0, 3));
      }
      try {
        serialise_mlir(mlir(text));
      } catch (const Error& error) {
        CHECK(error.diagnostic().file == "dir/m.mlir");
        ++refused;
      }
    }
    CHECK(refused > 2000);
    CHECK(refused < 4000);
  }
}

}  // namespace
}  // namespace assay::testing
