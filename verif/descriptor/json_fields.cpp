#include "verif/descriptor/json_fields.h"

#include <cfloat>
#include <nlohmann/json.hpp>

#include "builder/values.h"
#include "core/context.h"
#include "kernels/arithmetic.h"
#include "verif/accuracy/judge.h"
#include "verif/data/dot_product_sets.h"
#include "verif/data/special_values.h"

namespace assay {
namespace {

using nlohmann::json;

// Each rule's fields are named once, for both directions. `field(name, value, required)`.
struct RuleFields {
  static const char* of(auto& /*rule*/, const auto& /*field*/) { return nullptr; }

  static const char* of(accuracy::Ulp& rule, const auto& field) {
    field("ulp", rule.ulp, true);
    field("ulp_lower", rule.lower, false);
    return "ulp_info";
  }
  static const char* of(accuracy::AbsoluteError& rule, const auto& field) {
    field("base_bound", rule.base, false);
    field("lower_bound", rule.lower_bound, false);
    field("normal_divisor", rule.normal_divisor, false);
    field("bound_as_magnitude", rule.bound_as_magnitude, false);
    field("max_compare", rule.minimum, false);
    return "abs_error_info";
  }
  static const char* of(accuracy::DotProduct& rule, const auto& field) {
    field("s", rule.test_set, true);
    field("ksb", rule.ksb, true);
    if (rule.abs_bound == 0) rule = accuracy::DotProduct::of(rule.ksb, rule.test_set);
    field("abs_bound", rule.abs_bound, false);
    field("variance_error_bound", rule.variance_bound, false);
    return "dot_product_info";
  }
  static const char* of(accuracy::Product& rule, const auto& field) {
    field("n", rule.factors, true);
    return "reduce_product_info";
  }
  static const char* of(accuracy::RelativeToLargest& rule, const auto& field) {
    field("max", rule.largest, true);
    field("scale", rule.scale, true);
    field("ulp_bound", rule.ulp, true);
    return "max_relative_info";
  }
  static const char* of(accuracy::Range& rule, const auto& field) {
    field("unsigned_data", rule.is_unsigned, false);
    return "rescale_inexact_info";
  }
};

template <size_t... Kind>
accuracy::Rule rule_of_mode(const std::string& mode, std::index_sequence<Kind...> /*kinds*/) {
  for (const accuracy::Rule& rule : {accuracy::Rule(std::in_place_index<Kind>)...}) {
    if (mode_of(rule) == mode) return rule;
  }
  throw unusable("", "there is no compliance mode {}", mode);
}

// The library would convert any number to an integer, whether or not it fits.
template <class T>
T read(const json& value) {
  if constexpr (std::is_integral_v<T> && !std::same_as<T, bool>) {
    if (value.is_number_float() &&
        !(value >= std::numeric_limits<T>::min() && value <= INT32_MAX)) {
      throw unusable("", "{} is out of range for an integer", value.dump());
    }
  }
  return value.get<T>();
}

template <class T>
T read(const json& object, const char* key, T otherwise) {
  return object.contains(key) ? read<T>(object[key]) : otherwise;
}

Shape read_sizes(const json& list) {
  Shape sizes;
  for (const json& size : list.get_ref<const json::array_t&>())
    sizes.push_back(read<int64_t>(size));
  return sizes;
}

DType dtype_at(const json& object, const char* key) {
  const std::string name = object.at(key);
  if (const auto dtype = dtype_named(name); dtype && has_format(*dtype) && dtype != DType::Fp64)
    return *dtype;
  throw unusable("", "Assay cannot generate data of type {}", name);
}

bool holds_whole_blocks(const TensorType& type) {
  return !type.shape.empty() && type.shape.back() % scale_block_size == 0;
}

TensorType stated_type(const json& recipe) {
  TensorType type{dtype_at(recipe, "data_type"), read_sizes(recipe.at("shape"))};
  if (!recipe.contains("block_scaled_type")) return type;
  type.dtype = holds_whole_blocks(type) ? block_scaled_type(type.dtype) : DType::Unknown;
  return type;
}

Tensor pseudo_random(const json& recipe, const TensorType& type) {
  const json& fields = recipe.at("pseudo_random_info");
  DataSource source(read<uint64_t>(fields.at("rng_seed")));
  Interval range = Interval::of(type.dtype);
  if (fields.contains("range")) {
    const auto end = [&](size_t i) {
      return std::strtod(fields["range"].at(i).get<std::string>().c_str(), nullptr);
    };
    const double most = recipe.value("unsigned_data", false) ? range.high - range.low : range.high;
    range = {apply_clip(end(0), range.low, most, NanMode::Ignore),
             apply_clip(end(1), range.low, most, NanMode::Ignore)};
    if (range.low > range.high) std::swap(range.low, range.high);
  }
  if (recipe.at("op") == "SCATTER" && recipe.at("input_pos") == 1) {
    return source.distinct_indices(type, static_cast<int64_t>(std::min(range.high, 0x1p26)));
  }
  Tensor tensor = source.tensor(type, range);
  const bool rounds = fields.value("round", false) && !is_block_scaled(type.dtype);
  for (int64_t i = 0, size = rounds ? type.size() : 0; i < size; ++i) {
    tensor.set_number(i, std::round(tensor.number(i)));
  }
  return tensor;
}

Tensor dot_product_data(const json& recipes, const json& recipe, const TensorType& type) {
  const json& fields = recipe.at("dot_product_info");
  DotProductSet set{.number = read<int>(fields.at("s")),
                    .op = recipe.at("op"),
                    .ks = read<int64_t>(fields.at("ks")),
                    .input = type.dtype,
                    .output = dtype_at(fields, "out_type"),
                    .kernel = read_sizes(fields.value("kernel", json::array())),
                    .axis = read(fields, "axis", 0)};
  // The older block-scaled operators take each factor as two operands.
  const int parts = set.op.ends_with("_BLOCK_SCALED") ? 2 : 1;
  const auto factor_at = [&](int position) {
    TensorType factor = type;
    for (const json& other : recipes) {
      if (other.at("input_pos") != position * parts || other.at("data_type") == "FP8UE8M0")
        continue;
      factor = stated_type(other);
      if (parts == 2) factor.dtype = block_scaled_type(factor.dtype);
    }
    if (factor.dtype == DType::Unknown) throw unusable("", "{} has no such test data", set.op);
    return factor;
  };
  // Each operand is scaled to the products, so it depends on the types of their factors.
  set.input = factor_at(0).dtype;
  set.other_input = fields.contains("other_data_type") || is_block_scaled(set.input)
                        ? factor_at(1).dtype
                        : set.input;
  const int position = read<int>(recipe.at("input_pos"));
  if (parts == 1 || position >= 2 * parts) return set.operand(position / parts, type);

  const TensorType whole = factor_at(position / parts);
  if ((position % parts == 0 ? whole.values() : whole.scales()) != type ||
      !holds_whole_blocks(whole)) {
    throw unusable("", "the recipes for the values and the scales of {} disagree",
                   to_string(whole));
  }
  const Tensor factor = set.operand(position / parts, whole);
  return position % parts == 0 ? factor.values() : factor.scales();
}

}  // namespace

accuracy::Rule rule_from_json(const json& entry) {
  accuracy::Rule rule = rule_of_mode(
      entry.at("mode"), std::make_index_sequence<std::variant_size_v<accuracy::Rule>>());
  std::visit(
      [&](auto& kind) {
        auto unread = kind;
        const char* key = RuleFields::of(unread, [](auto&&...) {});
        const json fields = key != nullptr ? entry.value(key, json::object()) : json();
        RuleFields::of(kind, [&](const char* name, auto& value, bool required) {
          if (required || fields.contains(name))
            value = read<std::remove_reference_t<decltype(value)>>(fields.at(name));
        });
      },
      rule);
  return rule;
}

json rule_to_json(const accuracy::Rule& rule) {
  json entry{{"mode", mode_of(rule)}};
  std::visit(
      [&](auto kind) {
        json fields;
        const char* key =
            RuleFields::of(kind, [&]<class T>(const char* name, T value, bool /*required*/) {
              // JSON has no infinity, and other readers want whole numbers without a point.
              if constexpr (std::is_floating_point_v<T>) {
                fields[name] = value == std::floor(value) && value < 0x1p53
                                   ? json(static_cast<int64_t>(value))
                                   : json(std::min(value, DBL_MAX));
              } else {
                fields[name] = value;
              }
            });
        if (key != nullptr) entry[key] = fields;
      },
      rule);
  return entry;
}

Tensor generate_tensor(const json& recipes, const std::string& name, const TensorType& type) {
  const json& recipe = recipes.at(name);
  const TensorType stated = stated_type(recipe);
  if (!type.admits(stated) || !stated.holds_elements()) {
    throw unusable("", "input \"{}\" must be {}, but its recipe makes {}", name, to_string(type),
                   to_string(stated));
  }
  if (stated.bytes() > usable_memory() / 2) throw Error(Context::memory_limit, to_string(stated));

  const std::string generator = recipe.at("generator");
  if (generator == "PSEUDO_RANDOM") return pseudo_random(recipe, stated);
  if (generator == "DOT_PRODUCT") return dot_product_data(recipes, recipe, stated);
  if (generator == "FULL_RANGE") {
    return full_range(stated,
                      read(recipe.value("full_range_info", json::object()), "start_val", 0U));
  }
  if (generator == "FIXED_DATA") {
    const std::vector<double> values = recipe.at("fixed_data_info").at("data");
    if (values.empty()) throw unusable("", "the fixed data of \"{}\" is empty", name);
    if (is_block_scaled(stated.dtype))
      return tensor_of({DType::Fp32, stated.shape}, values).converted(stated.dtype);
    return tensor_of(stated, values);
  }
  if (generator != "SPECIAL") throw unusable("", "there is no data generator {}", generator);
  const json fields = recipe.value("special_info", json::object());
  DataSource source(read(fields, "rng_seed", uint64_t{0}));
  return SpecialData{recipe.at("op"), fields.value("special_test_set", "DEFAULT"),
                     read(fields, "start_idx", 0), recipe.value("unsigned_data", false), true}
      .operand(std::max(read<int>(recipe.at("input_pos")), 0), stated, source);
}

}  // namespace assay
