#include "assay/c_api.h"

#include <algorithm>
#include <cstring>

#include "api/c_types.h"
#include "api/failure.h"
#include "assay/model.h"
#include "core/diagnostic.h"
#include "core/function_ref.h"

using namespace assay;

struct assay_options {
  Options options;
  CustomOperators custom_operators;
};

struct assay_model {
  Model model;
  // These have only their declared types until they are set, or computed.
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
};

namespace {

thread_local std::string last_error;
thread_local std::string last_rule;

assay_status attempt(FunctionRef<void()> action) {
  try {
    action();
    return ASSAY_VALID;
  } catch (const std::exception&) {
    const Diagnostic failure = current_failure();
    last_error = failure.text();
    last_rule = failure.rule != nullptr ? failure.rule->id : "";
    return static_cast<assay_status>(failure.status);
  }
}

template <class T>
T* given(T* pointer) {
  if (pointer == nullptr) throw unusable("", "a pointer that must be given is null");
  return pointer;
}

void require_below(int64_t index, int64_t count, std::string_view kind) {
  if (index < 0 || index >= count) {
    throw unusable("", "there is no {} {}: there are {}", kind, index, count);
  }
}

const Tensor& input_of(const assay_model* model, int input) {
  require_below(input, std::ssize(given(model)->inputs), "input");
  return model->inputs[input];
}

const Tensor& output_of(const assay_model* model, int output) {
  require_below(output, std::ssize(given(model)->outputs), "output");
  return model->outputs[output];
}

const Tensor& computed_output(const assay_model* model, int output) {
  if (output_of(model, output).has_data()) return model->outputs[output];
  throw unusable("", "there are no outputs until a run has succeeded");
}

Tensor& writable_input(assay_model* model, int input) {
  const TensorType type = input_of(model, input).type();
  Tensor& tensor = model->inputs[input];
  if (tensor.has_data()) return tensor;
  if (!type.holds_elements()) {
    throw unusable("", "input \"{}\" is {}, so set its shape first",
                   model->model.inputs()[input].name, to_string(type));
  }
  if (type.bytes() > model->model.options().max_memory) throw std::bad_alloc();
  tensor = Tensor::uninitialised(type);
  std::fill_n(tensor.data(), type.bytes(), std::byte{});
  return tensor;
}

void require_size(const TensorType& type, size_t bytes) {
  if (!type.holds_elements() || static_cast<size_t>(type.bytes()) != bytes) {
    throw unusable("", "{} takes {} bytes, not {}", to_string(type), type.bytes(), bytes);
  }
}

void copy_out(const Tensor& tensor, void* data, size_t bytes) {
  require_size(tensor.type(), bytes);
  std::memcpy(given(data), tensor.data(), bytes);
}

std::vector<Tensor> without_elements(const std::vector<TensorDeclaration>& declarations) {
  std::vector<Tensor> tensors;
  tensors.reserve(declarations.size());
  for (const TensorDeclaration& declared : declarations) tensors.emplace_back(declared.type);
  return tensors;
}

assay_status create(FunctionRef<Graph()> read, const assay_options* options, assay_model** model) {
  return attempt([&] {
    *given(model) = nullptr;
    Options all;
    if (options != nullptr) {
      all = options->options;
      all.custom_operators = std::make_shared<CustomOperators>(options->custom_operators);
    }
    Model loaded(read(), all);
    std::vector<Tensor> inputs = without_elements(loaded.inputs());
    std::vector<Tensor> outputs = without_elements(loaded.outputs());
    *model = new assay_model{std::move(loaded), std::move(inputs), std::move(outputs)};
  });
}

// For the functions whose failure is -1.
int64_t number_from(FunctionRef<int64_t()> find) {
  int64_t number = -1;
  attempt([&] { number = find(); });
  return number;
}

// Scales count as elements.
int64_t known_size(const Tensor& tensor) {
  return tensor.type().holds_elements() ? tensor.type().bytes() / tensor.element_size() : -1;
}

}  // namespace

const char* assay_version() { return ASSAY_VERSION; }
const char* assay_last_error() { return last_error.c_str(); }
const char* assay_last_rule() { return last_rule.c_str(); }

assay_options* assay_options_new() { return new (std::nothrow) assay_options; }
void assay_options_free(assay_options* options) { delete options; }

assay_status assay_options_set(assay_options* options, const char* name, int64_t value) {
  return attempt([&] {
    Options& all = given(options)->options;
    const std::string_view key = given(name);
    if (key == "threads" && value >= 0 && value <= 1024) {
      all.threads = static_cast<int>(value);
    } else if (key == "level" && (value == 0 || value == level_8k.max_kernel)) {
      all.level = value == 0 ? level_none : level_8k;
    } else if (key == "max_memory" && value >= 0) {
      all.max_memory = value;
    } else if (key == "max_iterations" && value >= 0) {
      all.max_iterations = value;
    } else if (key == "plain") {
      all.plain = value != 0;
    } else {
      throw unusable("", "there is no option \"{}\" that takes {}", key, value);
    }
  });
}

assay_status assay_options_add_custom_op(assay_options* options, const char* domain,
                                         const char* name, assay_custom_op op, void* user_data) {
  return attempt(
      [&] { add_c_operator(given(options)->custom_operators, domain, name, op, user_data); });
}

assay_status assay_options_load_custom_ops(assay_options* options, const char* library) {
  return attempt([&] { load_custom_operators(given(options)->custom_operators, given(library)); });
}

assay_status assay_load(const char* path, const assay_options* options, assay_model** model) {
  return create([&] { return load_graph(given(path)); }, options, model);
}

assay_status assay_load_bytes(const void* contents, size_t bytes, const assay_options* options,
                              assay_model** model) {
  const auto read = [&] {
    return graph_from_bytes(Bytes(std::string(static_cast<const char*>(given(contents)), bytes)));
  };
  return create(read, options, model);
}

void assay_free(assay_model* model) { delete model; }

int assay_input_count(const assay_model* model) {
  return number_from([&] { return given(model)->inputs.size(); });
}

int assay_output_count(const assay_model* model) {
  return number_from([&] { return given(model)->outputs.size(); });
}

int assay_input_index(const assay_model* model, const char* name) {
  return number_from([&] { return given(model)->model.graph().input_position(given(name)); });
}

int assay_output_index(const assay_model* model, const char* name) {
  return number_from([&] { return given(model)->model.graph().output_position(given(name)); });
}

assay_status assay_input(const assay_model* model, int input, assay_tensor* view) {
  return attempt([&] {
    const Tensor& tensor = input_of(model, input);
    *given(view) = c_view(tensor, model->model.inputs()[input].name.c_str());
  });
}

assay_status assay_output(const assay_model* model, int output, assay_tensor* view) {
  return attempt([&] {
    const Tensor& tensor = output_of(model, output);
    *given(view) = c_view(tensor, model->model.outputs()[output].name.c_str());
  });
}

assay_status assay_set_input_shape(assay_model* model, int input, const int64_t* shape, int rank) {
  return attempt([&] {
    TensorType type = input_of(model, input).type();
    type.shape = rank > 0 ? Shape(given(shape), shape + rank) : Shape();
    type.unranked = false;
    const TensorDeclaration& declared = model->model.inputs()[input];
    if (rank < 0 || !type.holds_elements() || !declared.type.admits(type)) {
      throw unusable("", "input \"{}\" is {}, and cannot have the shape {}", declared.name,
                     to_string(declared.type), to_string(type.shape));
    }
    model->inputs[input] = Tensor(type);
  });
}

assay_status assay_set_input(assay_model* model, int input, const void* data, size_t bytes) {
  return attempt([&] {
    const TensorType& type = input_of(model, input).type();
    given(data);
    if (type.holds_elements()) require_size(type, bytes);
    std::memmove(writable_input(model, input).data(), data, bytes);
  });
}

assay_status assay_run(assay_model* model) {
  return attempt([&] {
    model->outputs = without_elements(given(model)->model.outputs());
    model->outputs = model->model.run(model->inputs);
  });
}

assay_status assay_get_output(const assay_model* model, int output, void* data, size_t bytes) {
  return attempt([&] { copy_out(computed_output(model, output), data, bytes); });
}

int64_t assay_input_size(const assay_model* model, int input) {
  return number_from([&] { return known_size(input_of(model, input)); });
}

int64_t assay_output_size(const assay_model* model, int output) {
  return number_from([&] { return known_size(output_of(model, output)); });
}

assay_status assay_set_input_element(assay_model* model, int input, int64_t element,
                                     int64_t value) {
  return attempt([&] {
    Tensor& tensor = writable_input(model, input);
    require_below(element, known_size(tensor), "element");
    // A caller may extend its bits with zeros or with the sign.
    const int64_t bits = 8 * tensor.element_size();
    if (bits < 64 && value >> bits != 0 && value >> (bits - 1) != -1) {
      throw unusable("", "{} does not fit in an element of {}", value, to_string(tensor.type()));
    }
    tensor.set_integer(element, value);
  });
}

assay_status assay_get_output_element(const assay_model* model, int output, int64_t element,
                                      int64_t* value) {
  return attempt([&] {
    const Tensor& tensor = computed_output(model, output);
    require_below(element, known_size(tensor), "element");
    const int64_t width = tensor.element_size();
    *given(value) = 0;
    std::memcpy(value, tensor.data() + element * width, width);
    const int64_t spare_bits = 64 - 8 * width;
    if (!info(tensor.dtype()).is_float) *value = *value << spare_bits >> spare_bits;
  });
}

assay_status assay_get_variable(const assay_model* model, const char* name, void* data,
                                size_t bytes) {
  return attempt([&] {
    const Tensor value = given(model)->model.variable(given(name));
    if (!value.has_data()) throw unusable("", "variable \"{}\" has no value yet", name);
    copy_out(value, data, bytes);
  });
}

assay_status assay_set_variable(assay_model* model, const char* name, const void* data,
                                size_t bytes) {
  return attempt([&] {
    const TensorType& type = given(model)->model.variable_type(given(name));
    require_size(type, bytes);
    model->model.set_variable(name, Tensor::from_bytes(type, {nullptr, given(data), bytes}));
  });
}

assay_status assay_reset_variables(assay_model* model) {
  return attempt([&] { given(model)->model.reset_variables(); });
}
