// .npy files, and writing files safely.
#include "io/npy.h"
#include "testing/support.h"

namespace assay::testing {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& descriptor, const std::string& shape, std::string_view elements,
                bool fortran = false, char version = 1) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n",
                                         descriptor, fortran ? "True" : "False", shape);
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header + std::string(elements);
}

Tensor read_as(const std::string& contents, const TensorType& type) {
  return to_tensor(parse_npy(Bytes(contents), "x.npy"), type, "input \"x\"");
}

std::string refusal(const std::string& contents, const TensorType& type) {
  const Diagnostic failure = failure_of([&] { read_as(contents, type); });
  CHECK(failure.status == Status::Unusable);
  return failure.text();
}

TEST_CASE("headers are written as NumPy writes them, with the descriptors that TOSA tools use") {
  CHECK(npy_header({fp32, {2, 3}}) ==
        "\x93NUMPY\x01\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }"s +
            std::string(58, ' ') + "\n");
  check_contains(npy_header({int8, {5}}), "'shape': (5,)");
  check_contains(npy_header({int8, {}}), "'shape': ()");
  Random random(10);
  for (const auto& [type, descriptor] : {std::pair{boolean, "|b1"},
                                         {int4, "|i1"},
                                         {int8, "|i1"},
                                         {int16, "<i2"},
                                         {int32, "<i4"},
                                         {int48, "<i8"},
                                         {fp16, "<f2"},
                                         {bf16, "<V2"},
                                         {fp8e4m3, "<V1"},
                                         {fp8e5m2, "|u1"}}) {
    const Tensor value = random.tensor(type, {2, 3});
    check_contains(npy_header(value.type()), descriptor);
    check_same_bits(
        read_as(npy_header(value.type()) + std::string(value.bytes().text()), value.type()), value);
  }
}

TEST_CASE("arrays are read however they were saved") {
  const Tensor expected = tensor(int16, {2, 3}, {1, 2, 3, 4, 5, 6});
  for (const std::string& contents :
       {npy(">i2", "(2, 3)", "\0\1\0\2\0\3\0\4\0\5\0\6"s),
        npy("|i1", "(2, 3)", "\1\4\2\5\3\6", true),
        npy("|u1", "(2L, 3L)", "\1\2\3\4\5\6", false, 2),
        npy("<i8", "(2,3,)", tensor(int64, {6}, {1, 2, 3, 4, 5, 6}).bytes().text(), false, 3)}) {
    check_same_bits(read_as(contents, expected.type()), expected);
    check_same_bits(read_as(contents, {int16, {dynamic, 3}}), expected);
  }
  check_same_bits(read_as(npy("|u1", "(1,)", "\xc8"), {int8, {}}), tensor(int8, {}, {-56}));
  check_same_bits(read_as(npy("|b1", "(2,)", "\0\2"s), {boolean, {2}}), vector(boolean, {0, 1}));
  check_same_bits(read_as(npy("|V2", "(1,)", "\x80\x3f"), {bf16, {1}}), vector(bf16, {1}));
  check_same_bits(read_as(npy("<f2", "(1,)", "\0\x3c"s), {fp32, {1}}), vector(fp32, {1}));
}

TEST_CASE("an array that is not what the graph wants is refused, saying what each is") {
  CHECK(refusal(npy("|i1", "(3, 2)", "abcdef"), {int8, {2, 3}}) ==
        "unusable: x.npy: input \"x\" must be int8[2,3], but the file holds int8[3,2]");
  check_contains(refusal(npy("<i4", "(1,)", "\1\0\0\0"s), {fp32, {1}}), "holds int32[1]");
  check_contains(refusal(npy("<f2", "(1,)", "\0\0"s), {int8, {1}}), "holds float16[1]");
  check_contains(refusal(npy("<i2", "(2,)", "\1\0\x2c\1"s), {int8, {2}}),
                 "element [1] = 300 would change");
  check_contains(refusal(npy("|i1", "(1,)", "\xf8"), {int4, {1}}), "= -8 would change");
  check_contains(refusal(npy("<f8", "(1,)", "\x9a\x99\x99\x99\x99\x99\xb9\x3f"), {fp32, {1}}),
                 "= 0.1 would change");
}

TEST_CASE("damaged arrays are refused") {
  const TensorType type{int8, {3}};
  const std::string whole = npy("|i1", "(3,)", "abc");
  for (size_t size = 0; size < whole.size(); ++size) refusal(whole.substr(0, size), type);
  check_contains(refusal(whole + "d", type), "takes 3 bytes, but the file holds 4");
  check_contains(refusal(npy("|O", "(3,)", "abc"), type), "'|O'");
  check_contains(refusal(npy("|i1", "(-3,)", "abc"), type), "header is damaged");
  check_contains(refusal(npy("|i1", "(3", "abc"), type), "header is damaged");
  check_contains(refusal(npy("|i1", "(4294967296, 4294967296)", ""), type), "but the file holds 0");
}

TEST_CASE("output files appear together or not at all, and never replace an input") {
  const TemporaryFolder folder;
  const Path input = folder.write("input", "precious");
  std::filesystem::create_symlink(input, folder / "link");
  {
    OutputFiles files;
    files.protect(input);
    files.write(folder / "a", {"1"});
    for (const char* name : {"input", "link", "a", ".", "input/x"}) {
      CHECK(failure_of([&] { files.write(folder / name, {"2"}); }).status == Status::Unusable);
    }
  }
  CHECK((folder.files() == std::vector{"input"s, "link"s}));

  OutputFiles files;
  files.write(folder / "new/a", {"1", "2"});
  files.commit();
  CHECK(read_file(folder / "new/a").text() == "12");
  CHECK(read_file(input).text() == "precious");
}

TEST_CASE("tensor names become distinct file names that stay in their folder") {
  FileNamer namer;
  CHECK(namer.stem_for("logits") == "logits");
  CHECK(namer.stem_for("../../etc/passwd") == "_.._.._etc_passwd");
  CHECK(namer.stem_for("a/b") == "a_b");
  CHECK(namer.stem_for("A:b") == "A_b-3");
  CHECK(namer.stem_for("") == "_");
  CHECK(namer.stem_for("größe") == "größe");
  CHECK(namer.stem_for(std::string(199, 'x') + "ö") == std::string(199, 'x'));
}

}  // namespace
}  // namespace assay::testing
