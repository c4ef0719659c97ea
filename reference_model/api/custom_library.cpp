// Loads a shared library of CUSTOM operators.
#include <dlfcn.h>

#include "api/c_types.h"
#include "api/failure.h"
#include "core/diagnostic.h"

namespace assay {
namespace {

struct Registry : assay_registry {
  CustomOperators& operators;
  std::string fault;  // An exception must not pass through the library's C code.
};

void add_to_registry(assay_registry* registry, const char* domain, const char* name,
                     assay_custom_op op, void* user_data) {
  auto& self = static_cast<Registry&>(*registry);
  try {
    add_c_operator(self.operators, domain, name, op, user_data);
  } catch (const std::exception&) {
    self.fault = current_failure().message;
  }
}

}  // namespace

void load_custom_operators(CustomOperators& operators, const std::filesystem::path& library) {
  if (library.empty()) throw unusable("", "the path of the CUSTOM operators' library is empty");
  // dlopen would search the system's folders for a bare name.
  void* const handle = dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw unusable(library, "cannot load it: {}", dlerror());

  const auto entry = reinterpret_cast<decltype(&assay_register_custom_ops)>(
      dlsym(handle, "assay_register_custom_ops"));
  if (entry == nullptr) {
    const bool is_arms = dlsym(handle, "getCustomOpCreationFuncsV2") != nullptr ||
                         dlsym(handle, "getCustomOpCreationFuncs") != nullptr;
    throw unusable(library, "it does not define assay_register_custom_ops{}",
                   is_arms ? ", and the C++ interface of Arm's model is not supported" : "");
  }
  Registry registry{{1, add_to_registry}, operators};
  if (entry(&registry) != ASSAY_VALID) registry.fault = "its assay_register_custom_ops failed";
  if (!registry.fault.empty()) throw unusable(library, "{}", registry.fault);
}

std::shared_ptr<CustomOperators> load_custom_operators(
    const std::vector<std::filesystem::path>& libraries) {
  auto operators = std::make_shared<CustomOperators>();
  for (const auto& library : libraries) load_custom_operators(*operators, library);
  return operators;
}

}  // namespace assay
