#include "verif/descriptor/descriptor.h"

#include "testing/support.h"

namespace assay::testing {
namespace {

TEST_CASE("a descriptor's paths start at its folder, whatever editor saved it") {
  const TemporaryFolder folder;
  folder.write("desc.json",
               "\xef\xbb\xbf{\"tosa_file\": \"m\xc3\xa9 1.tosa\",\r\n \"ifm_name\": [\"x\"],\r\n"
               "\"ifm_file\": [\"in/x.npy\"], \"ofm_name\": \"y\", \"meta\": {}}\r\n");
  const Descriptor descriptor = describe_model(folder / "");
  CHECK(descriptor.graph_path() == folder / "mé 1.tosa");
  const std::vector<NamedFile> inputs = descriptor.resolve(descriptor.inputs, descriptor.directory);
  REQUIRE(inputs.size() == 1);
  CHECK(inputs[0].name == "x");
  CHECK(inputs[0].file == folder / "in/x.npy");
  check_contains(failure_of([&] { descriptor.resolve(descriptor.outputs, ""); }).message,
                 "ofm_name has 1 entries, but ofm_file has 0");
}

TEST_CASE("a faulty descriptor is refused, with its name and the cause") {
  const TemporaryFolder folder;
  for (const auto& [contents, cause] :
       {std::pair{R"({"tosa_file": )", "not valid JSON"},
        {"[]", "must be a JSON object"},
        {"{}", "has no \"tosa_file\""},
        {R"({"ifm_name": [1]})", "\"ifm_name\" takes text"},
        {R"({"ofm_file": ["a/../../y.npy"]})", "outside its folder"},
        {R"({"variable_file": ["/v.npy"]})", "outside its folder"}}) {
    const Path path = folder.write("desc.json", contents);
    const Diagnostic failure = failure_of([&] { describe_model(path); });
    CHECK(failure.file == path);
    check_contains(failure.message, cause);
  }
}

}  // namespace
}  // namespace assay::testing
