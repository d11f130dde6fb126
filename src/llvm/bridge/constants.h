#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalValue.h>

namespace ingot {

// Visits each global or block address inside the constants that it is given, once.
template <class Visit> class ConstantWalker {
  llvm::SmallPtrSet<const llvm::Constant *, 32> seen;
  llvm::SmallVector<llvm::Constant *, 16> pending;
  Visit visit;

  void enqueue(llvm::Value *value) {
    auto *constant = llvm::dyn_cast_if_present<llvm::Constant>(value);
    if (constant && !llvm::isa<llvm::ConstantData>(constant) && seen.insert(constant).second)
      pending.push_back(constant);
  }

public:
  explicit ConstantWalker(Visit visit) : visit(visit) {}

  void walk(llvm::Value *value) {
    enqueue(value);
    while (!pending.empty()) {
      llvm::Constant *constant = pending.pop_back_val();
      if (llvm::isa<llvm::GlobalValue, llvm::BlockAddress>(constant))
        visit(constant);
      else
        for (llvm::Value *operand : constant->operand_values())
          enqueue(operand);
    }
  }
};

} // namespace ingot
