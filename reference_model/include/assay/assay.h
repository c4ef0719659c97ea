// All of Assay's C++ interface. <assay/c_api.h> is the one for C.
#pragma once

#include "assay/check.h"
#include "assay/custom.h"
#include "assay/model.h"
#include "builder/builder.h"
