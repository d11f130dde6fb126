// Moving modules into the merged module of regular LTO.
#include "support.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/IRMover.h>
#include <llvm/Transforms/IPO/WholeProgramDevirt.h>

using namespace llvm;
using namespace ingot;

struct IngotMover {
  IRMover mover;
};

IngotMover *ingot_mover_create(LLVMModuleRef destination) {
  return new IngotMover{IRMover(*unwrap(destination))};
}

void ingot_mover_free(IngotMover *mover) { delete mover; }

LLVMErrorRef ingot_mover_move(IngotMover *mover, LLVMModuleRef source, IngotValues values) {
  return wrap(mover->mover.move(std::unique_ptr<Module>(unwrap(source)), toGlobals(values), nullptr,
                                /*IsPerformingImport=*/false));
}

LLVMValueRef ingot_arrays_concatenate(IngotValues arrays) {
  const auto parts = map_to_vector(toGlobals(arrays), CastTo<GlobalVariable>);
  SmallVector<Constant *> elements;
  for (GlobalVariable *part : parts)
    for (unsigned at = 0; at < part->getValueType()->getArrayNumElements(); ++at)
      elements.push_back(part->getInitializer()->getAggregateElement(at));
  GlobalVariable &head = *parts.front();
  auto *type = ArrayType::get(head.getValueType()->getArrayElementType(), elements.size());
  auto *whole = new GlobalVariable(*head.getParent(), type, head.isConstant(), head.getLinkage(),
                                   ConstantArray::get(type, elements), "", &head,
                                   head.getThreadLocalMode(), head.getAddressSpace());
  whole->copyAttributesFrom(&head);
  for (GlobalVariable *part : parts) {
    auto *array = dyn_cast<ConstantArray>(part->getInitializer());
    part->eraseFromParent();
    if (array && array->use_empty())
      array->destroyConstant();
  }
  return wrap(whole);
}

void ingot_update_vcall_visibility(LLVMModuleRef module, bool whole_program, IngotGuids exported) {
  updateVCallVisibilityInModule(*unwrap(module), whole_program, toSet(exported),
                                /*ValidateAllVtablesHaveTypeInfos=*/false,
                                [](StringRef) { return true; });
}

void ingot_update_public_type_tests(LLVMModuleRef module, bool whole_program) {
  updatePublicTypeTestCalls(*unwrap(module), whole_program);
}
