// Steps that splitting needs, so that a partition compiles as it would in the whole module.
#include "ingot-bridge-split.h"
#include "machine.h"

#include <llvm-c/Core.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ModuleSymbolTable.h>

using namespace llvm;
using namespace ingot;

IngotSectionOptions ingot_machine_get_section_options(const IngotMachine *machine) {
  const TargetMachine &target = *machine->target;
  return {target.getFunctionSections(), target.getDataSections(), target.getUniqueSectionNames()};
}

void ingot_machine_set_section_options(IngotMachine *machine, IngotSectionOptions options) {
  TargetOptions &target = machine->target->Options;
  target.FunctionSections = options.function_sections;
  target.DataSections = options.data_sections;
  target.UniqueSectionNames = options.unique_section_names;
}

bool ingot_global_is_interposable(LLVMValueRef global) {
  return unwrap<GlobalValue>(global)->isInterposable();
}

bool ingot_global_is_dso_local(LLVMValueRef global) {
  return unwrap<GlobalValue>(global)->isDSOLocal();
}

bool ingot_function_has_address_taken(LLVMValueRef function) {
  return unwrap<Function>(function)->hasAddressTaken();
}

bool ingot_function_only_reads_memory(LLVMValueRef function) {
  return unwrap<Function>(function)->onlyReadsMemory();
}

bool ingot_function_has_library_prototype(LLVMValueRef function) {
  const Function &callee = *unwrap<Function>(function);
  const TargetLibraryInfoImpl library(callee.getParent()->getTargetTriple());
  LibFunc known = NotLibFunc;
  return TargetLibraryInfo(library).getLibFunc(callee, known);
}

void ingot_function_call_through_alias(LLVMValueRef function) {
  auto *callee = unwrap<Function>(function);
  auto *alias = GlobalAlias::create(GlobalValue::PrivateLinkage, "callee", callee);
  alias->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  for (Use &use : make_early_inc_range(callee->uses()))
    if (auto *call = dyn_cast<CallBase>(use.getUser()); call && call->isCallee(&use)) {
      // A call inherits its callee's attributes, but not through an alias.
      LLVMContext &context = call->getContext();
      call->setAttributes(
          AttributeList::get(context, {callee->getAttributes(), call->getAttributes()}));
      use.set(alias);
    }
  if (alias->use_empty())
    alias->eraseFromParent();
}

LLVMValueRef ingot_variable_get_plain_initializer(LLVMValueRef variable) {
  return wrap(dyn_cast_if_present<ConstantData>(unwrap(LLVMGetInitializer(variable))));
}

void ingot_module_parse_asm_symbols(LLVMModuleRef module, IngotSink bytes) {
  ModuleSymbolTable::CollectAsmSymbols(*unwrap(module), [&](StringRef name, auto) {
    putBytes(bytes, name);
    put(bytes, '\0');
  });
}

void ingot_module_get_call_graph_profile(LLVMModuleRef module, IngotSink edges) {
  const auto *profile = dyn_cast_if_present<MDNode>(unwrap(module)->getModuleFlag("CG Profile"));
  if (!profile)
    return;
  for (const MDOperand &entry : profile->operands()) {
    const auto *edge = cast<MDNode>(entry);
    const auto *caller = mdconst::dyn_extract_or_null<GlobalValue>(edge->getOperand(0));
    const auto *callee = mdconst::dyn_extract_or_null<GlobalValue>(edge->getOperand(1));
    const uint64_t weight = mdconst::extract<ConstantInt>(edge->getOperand(2))->getZExtValue();
    if (caller && callee)
      put(edges, IngotCallEdge{wrap(caller), wrap(callee), weight});
  }
}
