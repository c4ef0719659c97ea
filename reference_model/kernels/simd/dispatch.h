// Picks one of the copies of a function that Highway compiled. Highway's own dispatch is global,
// whereas here the instruction set is an option of each session.
#pragma once

#include <hwy/highway.h>

#include <array>

#include "numeric/isa.h"

#define ASSAY_FOR_ISA(isa, function)                                                           \
  std::array<decltype(&N_EMU128::function), 4>{&N_EMU128::function, HWY_CHOOSE_NEON(function), \
                                               HWY_CHOOSE_AVX2(function),                      \
                                               HWY_CHOOSE_AVX3_DL(function)}                   \
      .at(static_cast<size_t>(isa))
