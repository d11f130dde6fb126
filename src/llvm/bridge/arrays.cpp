// Carries large arrays through bitcode as blobs.
#include "ingot-bridge-split.h"
#include "support.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace {

// For each field, its bytes in the host's order or null.
constexpr StringLiteral packedKind = "ingot.packed";

// Replaces each field of a structure's initialiser, or any other initialiser as a whole.
void mapFields(GlobalVariable &variable, function_ref<Constant *(unsigned, Constant *)> map) {
  Constant *initializer = variable.getInitializer();
  auto *type = dyn_cast<StructType>(initializer->getType());
  if (!type)
    return variable.setInitializer(map(0, initializer));
  SmallVector<Constant *> fields;
  for (unsigned index = 0; index < type->getNumElements(); ++index)
    fields.push_back(map(index, initializer->getAggregateElement(index)));
  variable.setInitializer(ConstantStruct::get(type, fields));
}

} // namespace

void ingot_variable_pack_arrays(LLVMValueRef variable) {
  GlobalVariable &target = *unwrap<GlobalVariable>(variable);
  LLVMContext &context = target.getContext();
  SmallVector<Metadata *> strings;
  mapFields(target, [&](unsigned, Constant *field) {
    auto *array = dyn_cast<ConstantDataArray>(field);
    strings.push_back(array ? MDString::get(context, array->getRawDataValues()) : nullptr);
    return array ? Constant::getNullValue(array->getType()) : field;
  });
  target.setMetadata(packedKind, MDTuple::get(context, strings));
}

void ingot_module_unpack_arrays(LLVMModuleRef module) {
  for (GlobalVariable &variable : unwrap(module)->globals()) {
    const MDNode *strings = variable.hasMetadata() ? variable.getMetadata(packedKind) : nullptr;
    if (!strings)
      continue;
    mapFields(variable, [&](unsigned index, Constant *field) {
      const auto *bytes = cast_if_present<MDString>(strings->getOperand(index).get());
      const Type *type = field->getType();
      return bytes ? ConstantDataArray::getRaw(bytes->getString(), type->getArrayNumElements(),
                                               type->getArrayElementType())
                   : field;
    });
    variable.setMetadata(packedKind, nullptr);
  }
}
