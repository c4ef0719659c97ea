#include "builder/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/packing.h"
#include "ops/registry.h"

namespace assay {
namespace {

Digest digest_of_bytes(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

// A .tosa file cannot tell these from an absent attribute.
bool is_unset(const AttributeValue& value) {
  static const std::array<AttributeValue, 6> unset{
      false, int64_t{0}, std::string(), std::string("UNKNOWN"), std::vector<int64_t>(), Bytes()};
  return std::ranges::find(unset, value) != unset.end();
}

}  // namespace

Digester& Digester::add(int64_t number) {
  parts_.append(reinterpret_cast<const char*>(&number), sizeof number);
  return *this;
}

Digester& Digester::add(std::string_view bytes) { return add(digest_of_bytes(bytes)); }

Digester& Digester::add(const Digest& digest) {
  return add(static_cast<int64_t>(digest[0])).add(static_cast<int64_t>(digest[1]));
}

Digester& Digester::add(std::span<const Digest> digests) {
  add(std::ssize(digests));
  for (const Digest& digest : digests) add(digest);
  return *this;
}

Digester& Digester::add(const TensorType& type) {
  add(name_of(type.dtype)).add(type.unranked ? -1 : std::ssize(type.shape));
  for (const int64_t size : type.shape) add(size);
  return *this;
}

Digester& Digester::add_elements(const TensorType& type, const Bytes& packed) {
  if (!type.holds_elements() || packing_fault(type, packed)) {
    return add(type.size() == 0 ? "" : packed.text());
  }
  // Any byte but 0 is true, and the last byte of a narrow type may have spare bits.
  const bool has_spare_bits = type.dtype == DType::Bool || info(type.dtype).bits % 8 != 0;
  if (has_spare_bits) return add(pack(unpack(type, packed)).text());
  return add(packed.text().substr(0, packed_size(type)));
}

Digester& Digester::add_operator(const Operator& op, DType input) {
  const Declaration* declaration = find_operator(op.op);
  add(op.op);
  if (declaration != nullptr && declaration->role == Role::ControlFlow) return *this;

  for (const auto& [name, value] : op.attributes) {
    if (is_unset(value) || (name == "nan_mode" && !info(input).is_float)) continue;
    add(name);
    if (const auto* bytes = std::get_if<Bytes>(&value)) {
      name.ends_with("_val") ? add_elements({input}, *bytes) : add(bytes->text());
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      add(*text);
    } else if (const auto* list = std::get_if<std::vector<int64_t>>(&value)) {
      add(std::ssize(*list));
      for (const int64_t entry : *list) add(entry);
    } else if (const auto* number = std::get_if<int64_t>(&value)) {
      add(*number);
    }
  }
  return add("end of attributes");
}

Digest Digester::finish() const { return digest_of_bytes(parts_); }

}  // namespace assay
