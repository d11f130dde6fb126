// Compile units and the variables that they list.
#include "ingot-bridge-debug.h"
#include "support.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;
using namespace ingot;

namespace {

// Visits, once each, the debug info that the module's code and its listed units lead to.
template <class Visit> void walkDebugInfo(Module &module, Visit visit) {
  DenseSet<const MDNode *> seen;
  SmallVector<MDNode *> pending;
  auto reach = [&](Metadata *metadata) {
    auto *node = dyn_cast_if_present<MDNode>(metadata);
    if (node && seen.insert(node).second) {
      pending.push_back(node);
      visit(node);
    }
  };
  auto reachScopes = [&](const DILocation *at) {
    if (at) {
      reach(at->getScope());
      reach(at->getInlinedAt());
    }
  };

  if (NamedMDNode *units = module.getNamedMetadata("llvm.dbg.cu"))
    for_each(units->operands(), reach);
  for (GlobalObject &object : module.global_objects()) {
    SmallVector<MDNode *> descriptions;
    object.getMetadata(LLVMContext::MD_dbg, descriptions);
    for_each(descriptions, reach);
  }
  for (Function &function : module)
    for (const Instruction &instruction : instructions(function)) {
      reachScopes(instruction.getDebugLoc());
      reach(instruction.getMetadata(LLVMContext::MD_loop));
      for (const DbgRecord &record : instruction.getDbgRecordRange())
        reachScopes(record.getDebugLoc());
    }
  while (!pending.empty())
    for (const MDOperand &operand : pending.pop_back_val()->operands())
      reach(operand.get());
}

bool hasQualifiedName(const DIScope *scope) {
  while (scope && !isa<DIFile, DICompileUnit>(scope)) {
    if (!isa<DINamespace, DICompositeType>(scope) || scope->getName().empty())
      return false;
    scope = scope->getScope();
  }
  return true;
}

} // namespace

void ingot_debug_classes(LLVMModuleRef module, IngotSink debug_classes) {
  walkDebugInfo(*unwrap(module), [&](MDNode *node) {
    auto *type = dyn_cast<DICompositeType>(node);
    if (type && type->isDistinct() && !type->isForwardDecl() && type->getRawIdentifier() &&
        is_contained(
            {dwarf::DW_TAG_class_type, dwarf::DW_TAG_structure_type, dwarf::DW_TAG_union_type},
            type->getTag()))
      put(debug_classes, IngotDebugClass{wrap(type), wrap(type->getScope()),
                                         lend(type->getIdentifier()), lend(type->getName()),
                                         lend(type->getFilename()), hasQualifiedName(type)});
  });
}

bool ingot_debug_is_full_cxx(LLVMMetadataRef unit) {
  const auto *source = unwrap<DICompileUnit>(unit);
  const DISourceLanguageName language = source->getSourceLanguage();
  return source->getEmissionKind() == DICompileUnit::FullDebug &&
         (language.hasVersionedName()
              ? language.getName() == dwarf::DW_LNAME_C_plus_plus
              : dwarf::isCPlusPlus(static_cast<dwarf::SourceLanguage>(language.getName())));
}

IngotDebugUnit ingot_debug_describe_unit(LLVMMetadataRef unit) {
  using Kind = DICompileUnit::DebugNameTableKind;
  const auto *source = unwrap<DICompileUnit>(unit);
  return {lend(source->getFilename()), lend(source->getDirectory()), lend(source->getProducer()),
          is_contained({Kind::Default, Kind::Apple}, source->getNameTableKind()),
          source->isDebugDirectivesOnly()};
}

void ingot_debug_set_producer(LLVMMetadataRef unit, IngotStr producer) {
  constexpr unsigned producerOperand = 1;
  auto *source = unwrap<DICompileUnit>(unit);
  source->replaceOperandWith(producerOperand, MDString::get(source->getContext(), view(producer)));
}

LLVMMetadataRef ingot_debug_get_enclosing_subprogram(LLVMMetadataRef node) {
  const auto *variable = dyn_cast<DIGlobalVariable>(unwrap(node));
  const auto *scope = variable ? dyn_cast_if_present<DILocalScope>(variable->getScope()) : nullptr;
  return wrap(scope ? scope->getSubprogram() : nullptr);
}

void ingot_debug_set_linkage_name(LLVMValueRef function, IngotStr name) {
  Function &declaration = *unwrap<Function>(function);
  if (const DISubprogram *subprogram = declaration.getSubprogram()) {
    TempDISubprogram copy = subprogram->clone();
    copy->replaceRawLinkageName(MDString::get(declaration.getContext(), view(name)));
    declaration.setSubprogram(MDNode::replaceWithUniqued(std::move(copy)));
  }
}

void ingot_debug_units(LLVMModuleRef module, IngotSink metadata) {
  if (NamedMDNode *units = unwrap(module)->getNamedMetadata("llvm.dbg.cu"))
    for (MDNode *unit : units->operands())
      put(metadata, wrap(unit));
}

void ingot_debug_variables(LLVMModuleRef module, IngotSink debug_variables) {
  for (DICompileUnit *unit : unwrap(module)->debug_compile_units())
    for (DIGlobalVariableExpression *description : unit->getGlobalVariables()) {
      auto *scope = dyn_cast_if_present<DILocalScope>(description->getVariable()->getScope());
      put(debug_variables,
          IngotDebugVariable{wrap(unit), wrap(description), wrap(description->getVariable()),
                             wrap(scope ? scope->getSubprogram() : nullptr)});
    }
}

void ingot_debug_descriptions(LLVMValueRef variable, IngotSink metadata) {
  SmallVector<DIGlobalVariableExpression *> descriptions;
  unwrap<GlobalVariable>(variable)->getDebugInfo(descriptions);
  for (DIGlobalVariableExpression *description : descriptions)
    put(metadata, wrap(description->getVariable()));
}

LLVMMetadataRef ingot_debug_unit_of(LLVMValueRef function) {
  const DISubprogram *subprogram = unwrap<Function>(function)->getSubprogram();
  return wrap(subprogram ? subprogram->getUnit() : nullptr);
}

IngotStr ingot_debug_checksum(LLVMMetadataRef unit) {
  const auto checksum = unwrap<DICompileUnit>(unit)->getFile()->getChecksum();
  return lend(checksum ? checksum->Value : StringRef());
}

void ingot_debug_list_reached_units(LLVMModuleRef module) {
  SmallVector<MDNode *> units;
  walkDebugInfo(*unwrap(module), [&](MDNode *node) {
    if (isa<DICompileUnit>(node))
      units.push_back(node);
  });
  if (units.empty())
    return;
  NamedMDNode *list = unwrap(module)->getOrInsertNamedMetadata("llvm.dbg.cu");
  list->clearOperands();
  for (MDNode *unit : units)
    list->addOperand(unit);
}
