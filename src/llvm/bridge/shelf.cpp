// Writes parts of a module as bitcode without cloning anything.
//
// Every definition is first set aside, which turns all globals into declarations. To write a part,
// its members get their definitions back and move into an empty module of the same context. After
// the write, all of that is undone. So a part costs time for its own size alone.
#include "bitcode.h"
#include "ingot-bridge-split.h"
#include "support.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;
using namespace ingot;

namespace {

// What a definition has and a declaration lacks. Exchanging it with a global goes either way.
struct Definition {
  GlobalValue::LinkageTypes linkage = GlobalValue::ExternalLinkage;
  Comdat *comdat = nullptr;
  SmallVector<std::pair<unsigned, TrackingMDNodeRef>, 1> metadata;
  WeakTrackingVH initializer, personality, prefix, prologue;
  std::unique_ptr<Function> blocks;

  template <class Set> static void exchange(WeakTrackingVH &held, Constant *current, Set set) {
    if (held || current)
      set(cast_if_present<Constant>(static_cast<Value *>(held)));
    held = current;
  }

  void exchangeInitializer(GlobalVariable &variable) {
    exchange(initializer, variable.hasInitializer() ? variable.getInitializer() : nullptr,
             [&](Constant *value) { variable.setInitializer(value); });
  }

  void exchangeBody(Function &function) {
    exchange(personality, function.hasPersonalityFn() ? function.getPersonalityFn() : nullptr,
             [&](Constant *value) { function.setPersonalityFn(value); });
    exchange(prefix, function.hasPrefixData() ? function.getPrefixData() : nullptr,
             [&](Constant *value) { function.setPrefixData(value); });
    exchange(prologue, function.hasPrologueData() ? function.getPrologueData() : nullptr,
             [&](Constant *value) { function.setPrologueData(value); });
    if (function.empty())
      function.splice(function.end(), blocks.get());
    else
      blocks->splice(blocks->end(), &function);
  }

  void exchangeWith(GlobalObject &object) {
    const auto currentLinkage = object.getLinkage();
    object.setLinkage(std::exchange(linkage, currentLinkage));
    Comdat *currentComdat = object.getComdat();
    object.setComdat(std::exchange(comdat, currentComdat));

    SmallVector<std::pair<unsigned, MDNode *>> current;
    object.getAllMetadata(current);
    object.clearMetadata();
    for (const auto &[kind, node] : metadata)
      object.addMetadata(kind, *node);
    metadata.clear();
    for (const auto &[kind, node] : current)
      metadata.emplace_back(kind, node);

    if (auto *variable = dyn_cast<GlobalVariable>(&object))
      exchangeInitializer(*variable);
    else
      exchangeBody(cast<Function>(object));
  }
};

// The lists of a compile unit, apart from its variables.
struct UnitLists {
  DICompositeTypeArray enums;
  DITypeArray retained;
  DIImportedEntityArray imports;
  DIMacroNodeArray macros;

  void exchangeWith(DICompileUnit &unit) {
    const UnitLists current{unit.getEnumTypes(),
                            cast_if_present<MDTuple>(unit.getRawRetainedTypes()),
                            unit.getImportedEntities(), unit.getMacros()};
    unit.replaceEnumTypes(enums);
    unit.replaceRetainedTypes(retained);
    unit.replaceImportedEntities(imports);
    unit.replaceMacros(macros);
    *this = current;
  }
};

// What the definition of a class has and its declaration lacks.
struct ClassBody {
  DINodeArray elements;
  DIType *vtableHolder = nullptr;
  DITemplateParameterArray templateParameters;

  void exchangeWith(DICompositeType &type) {
    const ClassBody current{type.getElements(), type.getVTableHolder(), type.getTemplateParams()};
    type.replaceElements(elements);
    type.replaceVTableHolder(vtableHolder);
    // A declaration needs them only if its name does not spell them out.
    if (type.getName().contains('<') && !type.getName().starts_with("_STN|"))
      type.replaceTemplateParams(templateParameters);
    *this = current;

    struct Access : DIType {
      using DIType::mutate;
    };
    (type.*&Access::mutate)(type.getTag(), type.getLine(), type.getAlignInBits(),
                            type.getNumExtraInhabitants(), type.getFlags() ^ DINode::FlagFwdDecl);
  }
};

ArrayRef<Metadata *> toNodes(IngotNodes nodes) {
  return {unwrap(const_cast<LLVMMetadataRef *>(nodes.data)), nodes.size};
}

// Call-site entries need a subprogram for the callee. This one pulls in no types and no lines.
DISubprogram *declarationOf(const Function &function, const DISubprogram &definition) {
  LLVMContext &context = function.getContext();
  auto *type =
      DISubroutineType::get(context, DINode::FlagZero, 0, MDTuple::get(context, {nullptr}));
  return DISubprogram::get(context, nullptr, definition.getName(), definition.getLinkageName(),
                           nullptr, 0, type, 0, nullptr, 0, 0, DINode::FlagZero,
                           DISubprogram::SPFlagOptimized, nullptr);
}

void moveTo(Module &module, GlobalValue &global) {
  if (global.getParent())
    global.removeFromParent();
  if (auto *function = dyn_cast<Function>(&global))
    module.getFunctionList().push_back(function);
  else if (auto *variable = dyn_cast<GlobalVariable>(&global))
    module.insertGlobalVariable(variable);
  else if (auto *alias = dyn_cast<GlobalAlias>(&global))
    module.insertAlias(alias);
  else
    module.insertIFunc(cast<GlobalIFunc>(&global));
}

constexpr StringLiteral indirectPrefix = "ingot.indirect.";

// Replacing uses one global at a time would rebuild a table once for each of its elements.
void replaceGlobals(LLVMModuleRef module, ArrayRef<LLVMValueRef> from, ArrayRef<LLVMValueRef> to) {
  if (!from.empty())
    ingot_module_remap_initializers(module, {from.data(), from.size()}, {to.data(), to.size()});
  for (const auto &[replaced, replacement] : zip_equal(from, to)) {
    unwrap<GlobalValue>(replaced)->removeDeadConstantUsers();
    unwrap(replaced)->replaceAllUsesWith(unwrap(replacement));
  }
}

} // namespace

struct IngotShelf {
  Module &whole;
  DenseMap<GlobalValue *, std::unique_ptr<Definition>> definitions;
  // An alias or ifunc cannot be a declaration, so one stands in for it in every part. The part
  // that defines it also has it, with `indirectPrefix` before its name.
  DenseMap<GlobalValue *, GlobalValue *> standIns;
  DenseMap<DICompileUnit *, UnitLists> unitLists;
  DenseMap<Function *, AttributeList> attributes;
  DenseMap<Metadata *, ClassBody> classBodies;

  explicit IngotShelf(Module &whole) : whole(whole) {}

  void setAside(GlobalObject &object) {
    auto definition = std::make_unique<Definition>();
    if (auto *function = dyn_cast<Function>(&object)) {
      definition->blocks.reset(
          Function::Create(function->getFunctionType(), GlobalValue::ExternalLinkage, 0));
      if (const DISubprogram *subprogram = function->getSubprogram())
        definition->metadata.emplace_back(LLVMContext::MD_dbg,
                                          declarationOf(*function, *subprogram));
    }
    definition->exchangeWith(object);
    definitions[&object] = std::move(definition);
  }

  GlobalValue *createStandIn(GlobalValue &indirect) {
    const std::string name = indirect.getName().str();
    indirect.removeFromParent();
    GlobalValue *standIn = nullptr;
    if (auto *type = dyn_cast<FunctionType>(indirect.getValueType()))
      standIn = Function::Create(type, GlobalValue::ExternalLinkage, indirect.getAddressSpace(),
                                 name, &whole);
    else
      standIn = new GlobalVariable(whole, indirect.getValueType(), false,
                                   GlobalValue::ExternalLinkage, nullptr, name, nullptr,
                                   indirect.getThreadLocalMode(), indirect.getAddressSpace());
    standIn->setVisibility(indirect.getVisibility());
    standIn->setDSOLocal(indirect.isDSOLocal());
    standIn->setUnnamedAddr(indirect.getUnnamedAddr());
    return standIns[&indirect] = standIn;
  }

  // Calling this a second time, with `entering` false, undoes it.
  void place(const IngotMember &member, Module &part, bool entering) {
    auto *global = unwrap<GlobalValue>(member.global);
    GlobalValue *standIn = standIns.lookup(global);
    moveTo(entering ? part : whole, standIn ? *standIn : *global);
    if (standIn && member.role == IngotDefined) {
      if (entering) {
        global->setName(indirectPrefix + standIn->getName());
        moveTo(part, *global);
      } else {
        global->removeFromParent();
        global->setName(standIn->getName());
      }
      return;
    }
    if (auto *function = dyn_cast<Function>(global); function && member.role == IngotNamed) {
      const AttributeList current = function->getAttributes();
      function->setAttributes(std::exchange(attributes[function], current));
    }
    if (member.role == IngotDefined)
      definitions.at(global)->exchangeWith(*cast<GlobalObject>(global));
    if (member.role == IngotBorrowed) {
      definitions.at(global)->exchangeInitializer(*cast<GlobalVariable>(global));
      global->setLinkage(entering ? GlobalValue::AvailableExternallyLinkage
                                  : GlobalValue::ExternalLinkage);
    }
  }

  void fill(const IngotUnitShare &share, bool entering) {
    auto *unit = unwrap<DICompileUnit>(share.unit);
    if (share.with_lists)
      unitLists[unit].exchangeWith(*unit);
    auto list = [&](IngotNodes nodes) {
      return entering && nodes.size != 0 ? MDTuple::get(whole.getContext(), toNodes(nodes))
                                         : nullptr;
    };
    unit->replaceGlobalVariables(list(share.variables));
    exchangeClassBodies(share.types);
    if (share.types.size != 0)
      unit->replaceRetainedTypes(list(share.types));
  }

  void exchangeClassBodies(IngotNodes types) {
    for (Metadata *type : toNodes(types))
      classBodies[type].exchangeWith(*cast<DICompositeType>(type));
  }
};

IngotShelf *ingot_shelf_create(LLVMModuleRef module) {
  auto *shelf = new IngotShelf(*unwrap(module));
  SmallVector<GlobalValue *> globals;
  for (GlobalValue &global : shelf->whole.global_values())
    globals.push_back(&global);
  SmallVector<LLVMValueRef> indirects;
  SmallVector<LLVMValueRef> standIns;
  for (GlobalValue *global : globals)
    if (isa<GlobalAlias, GlobalIFunc>(global)) {
      indirects.push_back(wrap(global));
      standIns.push_back(wrap(shelf->createStandIn(*global)));
    }
  replaceGlobals(module, indirects, standIns);
  for (GlobalObject &object : shelf->whole.global_objects())
    if (!object.isDeclaration())
      shelf->setAside(object);
  if (NamedMDNode *units = shelf->whole.getNamedMetadata("llvm.dbg.cu"))
    for (MDNode *unit : units->operands())
      shelf->fill({wrap(unit), {}, {}, /*with_lists=*/true}, /*entering=*/false);
  return shelf;
}

void ingot_shelf_add_types(IngotShelf *shelf, IngotNodes types) {
  shelf->exchangeClassBodies(types);
}

void ingot_shelf_free(IngotShelf *shelf) {
  // Each piece goes back to an owner that will free it in a safe order.
  for (const auto &[global, definition] : shelf->definitions)
    definition->exchangeWith(*cast<GlobalObject>(global));
  for (const auto &[indirect, standIn] : shelf->standIns)
    moveTo(shelf->whole, *indirect);
  delete shelf;
}

void ingot_shelf_write(IngotShelf *shelf, const IngotPart *part, IngotSink bytes) {
  const Module &whole = shelf->whole;
  Module module(whole.getModuleIdentifier(), whole.getContext());
  module.setSourceFileName(whole.getSourceFileName());
  module.setTargetTriple(whole.getTargetTriple());
  module.setDataLayout(whole.getDataLayout());
  ingot_module_set_asm(wrap(&module), part->asm_fragments, part->asm_fragment_count);
  for (const IngotStr name : ArrayRef(part->named_metadata, part->named_metadata_count))
    if (NamedMDNode *list = whole.getNamedMetadata(view(name)))
      for (MDNode *node : list->operands())
        module.getOrInsertNamedMetadata(view(name))->addOperand(node);

  const ArrayRef members(part->members, part->member_count);
  const ArrayRef units(part->units, part->unit_count);
  for (const IngotMember &member : members)
    shelf->place(member, module, true);
  for (const IngotUnitShare &share : units) {
    shelf->fill(share, true);
    module.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(unwrap<MDNode>(share.unit));
  }
  appendToUsed(module, toGlobals(part->used));
  appendToCompilerUsed(module, toGlobals(part->compiler_used));

  // Some passes look only at the first uses of a value, so their order decides the code.
  writeBareBitcode(module, /*withUseLists=*/true, bytes);

  for (const IngotUnitShare &share : units)
    shelf->fill(share, false);
  for (const IngotMember &member : members)
    shelf->place(member, module, false);
}

void ingot_part_restore_indirects(LLVMModuleRef module) {
  SmallVector<LLVMValueRef> indirects;
  SmallVector<LLVMValueRef> standIns;
  for (GlobalValue &global : unwrap(module)->global_values())
    if (isa<GlobalAlias, GlobalIFunc>(global)) {
      const StringRef name = global.getName().drop_front(indirectPrefix.size());
      indirects.push_back(wrap(&global));
      standIns.push_back(wrap(unwrap(module)->getNamedValue(name)));
    }
  replaceGlobals(module, standIns, indirects);
  for (const auto &[indirect, standIn] : zip_equal(indirects, standIns)) {
    unwrap(indirect)->takeName(unwrap(standIn));
    unwrap<GlobalValue>(standIn)->eraseFromParent();
  }
}
