#pragma once

#include "support.h"

#include <llvm/Target/TargetMachine.h>

struct IngotMachine {
  std::unique_ptr<llvm::TargetMachine> target;
};
