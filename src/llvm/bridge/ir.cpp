// Reading and editing modules and their globals.
#include "bitcode.h"
#include "constants.h"
#include "version.h"

#include <llvm/Analysis/ModuleSummaryAnalysis.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/AutoUpgrade.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/IPO/FunctionImport.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;
using namespace ingot;

namespace {

size_t countUsesInMetadata(Constant *constant) {
  size_t count = 0;
  if (constant->isUsedByMetadata()) {
    // The count is public, but in a private base class, which only this kind of cast reaches.
    auto *uses = (ReplaceableMetadataImpl *)ValueAsMetadata::getIfExists(constant);
    count = uses->getNumUses() - uses->getAllDbgVariableRecordUsers().size() -
            uses->getAllArgListUsers().size();
  }
  for (User *user : constant->users())
    if (isa<Constant>(user) && !isa<GlobalValue>(user))
      count += countUsesInMetadata(cast<Constant>(user));
  return count;
}

} // namespace

void ingot_module_asm(LLVMModuleRef module, IngotSink asm_fragments) {
  forEachAsmFragment(*unwrap(module),
                     [&](const IngotAsmFragment &fragment) { put(asm_fragments, fragment); });
}

void ingot_module_set_asm(LLVMModuleRef module, const IngotAsmFragment *fragments, size_t count) {
  unwrap(module)->setModuleInlineAsm(StringRef());
  for (const IngotAsmFragment &fragment : ArrayRef(fragments, count))
    appendAsmFragment(*unwrap(module), fragment);
}

LLVMErrorRef ingot_module_load_metadata(LLVMModuleRef module) {
  if (Error error = unwrap(module)->materializeMetadata())
    return wrap(std::move(error));
  UpgradeDebugInfo(*unwrap(module));
  return nullptr;
}

LLVMErrorRef ingot_module_load_bodies(LLVMModuleRef module) {
  return wrap(unwrap(module)->materializeAll());
}

LLVMErrorRef ingot_module_verify(LLVMModuleRef module) {
  std::string report;
  raw_string_ostream stream(report);
  return verifyModule(*unwrap(module), &stream) ? fail(report) : nullptr;
}

void ingot_module_write(LLVMModuleRef module, bool with_summary, bool with_use_lists,
                        IngotSink bytes) {
  Module &source = *unwrap(module);
  std::optional<ModuleSummaryIndex> summary;
  if (with_summary) {
    assignGuids(source);
    ProfileSummaryInfo profile(source);
    summary.emplace(buildModuleSummaryIndex(source, nullptr, &profile));
  }
  print(bytes, [&](raw_ostream &out) {
    WriteBitcodeToFile(source, out, with_use_lists, summary ? &*summary : nullptr);
  });
}

void ingot_module_write_bare(LLVMModuleRef module, IngotSink bytes) {
  writeBareBitcode(*unwrap(module), /*withUseLists=*/false, bytes);
}

void ingot_module_embed_bitcode(LLVMModuleRef module, bool with_command, IngotStr command) {
  const StringRef text = view(command);
  embedBitcodeInModule(*unwrap(module), MemoryBufferRef(), /*EmbedBitcode=*/true, with_command,
                       std::vector<uint8_t>(text.begin(), text.end()));
}

void ingot_module_globals(LLVMModuleRef module, IngotSink values) {
  for (const GlobalValue &global : unwrap(module)->global_values())
    put(values, wrap(&global));
}

LLVMValueRef ingot_module_find(LLVMModuleRef module, IngotStr name) {
  return wrap(unwrap(module)->getNamedValue(view(name)));
}

bool ingot_module_is_empty(LLVMModuleRef module) {
  const Module &source = *unwrap(module);
  return source.empty() && source.global_empty() && source.named_metadata_empty() &&
         source.getModuleInlineAsm().empty();
}

bool ingot_module_is_pie(LLVMModuleRef module) {
  return unwrap(module)->getPIELevel() != PIELevel::Default;
}

void ingot_module_used(LLVMModuleRef module, bool compiler_only, IngotSink values) {
  SmallVector<GlobalValue *> members;
  collectUsedGlobalVariables(*unwrap(module), members, compiler_only);
  for (const GlobalValue *member : members)
    put(values, wrap(member));
}

void ingot_module_add_compiler_used(LLVMModuleRef module, IngotValues values) {
  appendToCompilerUsed(*unwrap(module), toGlobals(values));
}

void ingot_module_erase_named_metadata(LLVMModuleRef module, IngotStr name) {
  if (NamedMDNode *node = unwrap(module)->getNamedMetadata(view(name)))
    node->eraseFromParent();
}

void ingot_module_erase_flag(LLVMModuleRef module, IngotStr name) {
  NamedMDNode *list = unwrap(module)->getModuleFlagsMetadata();
  if (!list)
    return;
  const SmallVector<MDNode *> flags(list->operands());
  list->clearOperands();
  for (MDNode *flag : flags)
    if (!flag->getOperand(1).equalsStr(view(name)))
      list->addOperand(flag);
}

void ingot_module_erase_guids(LLVMModuleRef module) { eraseGuids(*unwrap(module)); }

void ingot_module_erase_type_names(LLVMModuleRef module) {
  for (StructType *type : unwrap(module)->getIdentifiedStructTypes())
    type->setName("");
}

uint64_t ingot_guid(IngotStr external_name) { return hashName(view(external_name)); }

uint64_t ingot_global_guid(LLVMValueRef global) { return getGuid(*unwrap<GlobalValue>(global)); }

void ingot_global_set_dso_local(LLVMValueRef global, bool local) {
  auto *value = unwrap<GlobalValue>(global);
  value->setDSOLocal(local || value->isImplicitDSOLocal());
}

bool ingot_global_has_local_alias(LLVMValueRef global) {
  const auto *value = unwrap<GlobalValue>(global);
  return value->isDSOLocal() && value->canBenefitFromLocalAlias();
}

bool ingot_global_has_local_equivalent(LLVMValueRef global) {
  return any_of(unwrap(global)->users(), IsaPred<DSOLocalEquivalent>);
}

LLVMValueRef ingot_global_copy_declaration(LLVMValueRef declaration) {
  if (auto *function = dyn_cast<Function>(unwrap(declaration))) {
    auto *copy = Function::Create(function->getFunctionType(), function->getLinkage(),
                                  function->getAddressSpace(), "", function->getParent());
    copy->copyAttributesFrom(function);
    return wrap(copy);
  }
  auto *variable = unwrap<GlobalVariable>(declaration);
  auto *copy =
      new GlobalVariable(*variable->getParent(), variable->getValueType(), variable->isConstant(),
                         variable->getLinkage(), nullptr, "", nullptr, GlobalValue::NotThreadLocal,
                         variable->getAddressSpace());
  copy->copyAttributesFrom(variable);
  return wrap(copy);
}

void ingot_module_remap_initializers(LLVMModuleRef module, IngotValues from, IngotValues to) {
  ValueToValueMapTy map;
  for (size_t position = 0; position < from.size; ++position)
    map[unwrap(from.data[position])] = unwrap(to.data[position]);
  ValueMapper mapper(map, RF_IgnoreMissingLocals);
  for (GlobalVariable &variable : unwrap(module)->globals())
    if (variable.hasInitializer())
      variable.setInitializer(mapper.mapConstant(*variable.getInitializer()));
}

LLVMValueRef ingot_global_target(LLVMValueRef global) {
  if (auto *alias = dyn_cast<GlobalAlias>(unwrap(global)))
    return wrap(alias->getAliaseeObject());
  if (auto *ifunc = dyn_cast<GlobalIFunc>(unwrap(global)))
    return wrap(ifunc->getResolverFunction());
  return nullptr;
}

bool ingot_global_make_declaration(LLVMValueRef global) {
  return convertToDeclaration(*unwrap<GlobalValue>(global));
}

bool ingot_global_is_unused(LLVMValueRef global) {
  unwrap<GlobalValue>(global)->removeDeadConstantUsers();
  return unwrap(global)->use_empty();
}

void ingot_global_erase(LLVMValueRef global) { unwrap<GlobalValue>(global)->eraseFromParent(); }

bool ingot_global_has_metadata(LLVMValueRef global, IngotStr kind) {
  auto *object = dyn_cast<GlobalObject>(unwrap(global));
  return object != nullptr && object->hasMetadata(view(kind));
}

LLVMValueRef ingot_global_associate(LLVMValueRef global) {
  auto *object = dyn_cast<GlobalObject>(unwrap(global));
  const MDNode *node = object ? object->getMetadata(LLVMContext::MD_associated) : nullptr;
  auto *value = node ? mdconst::dyn_extract_or_null<Constant>(node->getOperand(0)) : nullptr;
  return wrap(value ? dyn_cast<GlobalValue>(value->stripInBoundsOffsets()) : nullptr);
}

bool ingot_variable_has_definitive_initializer(LLVMValueRef variable) {
  return unwrap<GlobalVariable>(variable)->hasDefinitiveInitializer();
}

bool ingot_variable_has_implicit_section(LLVMValueRef variable) {
  return unwrap<GlobalVariable>(variable)->hasImplicitSection();
}

void ingot_call_set_asm(LLVMValueRef call, IngotStr text) {
  auto *site = unwrap<CallBase>(call);
  const auto *old = cast<InlineAsm>(site->getCalledOperand());
  site->setCalledOperand(InlineAsm::get(old->getFunctionType(), view(text),
                                        old->getConstraintString(), old->hasSideEffects(),
                                        old->isAlignStack(), old->getDialect(), old->canThrow()));
}

size_t ingot_global_scan(LLVMValueRef global, IngotSink globals, IngotSink block_owners,
                         IngotSink asm_calls) {
  ConstantWalker walker([&](Constant *leaf) {
    if (auto *address = dyn_cast<BlockAddress>(leaf))
      put(block_owners, wrap(address->getFunction()));
    else
      put(globals, wrap(leaf));
  });
  // These are an initialiser, an aliasee, a resolver, a personality, or prefix or prologue data.
  for (Value *operand : unwrap<GlobalValue>(global)->operand_values())
    walker.walk(operand);

  size_t count = 0;
  auto *function = dyn_cast<Function>(unwrap(global));
  if (!function)
    return count;
  for (Instruction &instruction : instructions(*function)) {
    ++count;
    for (Value *operand : instruction.operand_values())
      walker.walk(operand);
    for (const DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
      for (Value *location : record.location_ops())
        walker.walk(location);
      if (record.isDbgAssign())
        walker.walk(record.getAddress());
    }
    if (auto *call = dyn_cast<CallBase>(&instruction); call && call->isInlineAsm())
      put(asm_calls, wrap(call));
  }
  return count;
}

size_t ingot_global_uses_in_metadata(LLVMValueRef global) {
  return countUsesInMetadata(unwrap<Constant>(global));
}
