#include "ops/type_rows.h"

#include <bit>
#include <utility>

namespace assay {

void RowTable::add(Needs needs, std::initializer_list<TypeSet> sets, NodeMaker make) {
  // An odometer whose wheels are the members that each set has left.
  std::vector<TypeSet> left(sets);
  for (size_t wheel = 1; wheel > 0;) {
    std::vector<DType> types;
    types.reserve(declaration_.type_variables.size());
    for (const TypeSet set : left) types.push_back(static_cast<DType>(std::countr_zero(set)));
    add_one(needs, std::move(types), make);
    for (wheel = left.size(); wheel > 0; --wheel) {
      if ((left[wheel - 1] &= left[wheel - 1] - 1) != 0) break;
      left[wheel - 1] = sets.begin()[wheel - 1];
    }
  }
}

void RowTable::add_one(Needs needs, std::vector<DType> types, NodeMaker make) {
  for (size_t i = 0; types.size() < declaration_.type_variables.size(); ++i) {
    types.push_back(is_block_scaled(types[i]) ? DType::Fp32 : types[i]);
  }
  for (const size_t earlier : released_) {
    TypeRow& row = declaration_.rows[earlier];
    if (row.types != types) continue;
    if (!needs.deduced) row.draft_needs = Needs{needs.all, needs.either_profile};
    return;
  }
  if (std::exchange(needs.deduced, false)) {
    for (const DType dtype : types) needs = needs & deduced_from(dtype);
  }
  if (!needs.draft) released_.push_back(declaration_.rows.size());
  declaration_.rows.push_back({needs, std::move(types), std::nullopt, make});
}

}  // namespace assay
