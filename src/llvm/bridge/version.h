// Everything in C++ that differs between versions of LLVM. engines/src/versions.rs has the
// differences in Rust.
#pragma once

#include "support.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ModuleSummaryIndex.h>
#include <llvm/Object/IRSymtab.h>

#if LLVM_VERSION_MAJOR >= 23
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/LTO/LTO.h>
#include <llvm/Transforms/Utils/AssignGUID.h>
#endif

namespace ingot {

inline uint64_t hashName(llvm::StringRef name) {
  using llvm::GlobalValue;
  return GlobalValue::getGUIDAssumingExternalLinkage(GlobalValue::dropLLVMManglingEscape(name));
}

#if LLVM_VERSION_MAJOR >= 23

template <class Visit> void forEachAsmFragment(const llvm::Module &module, Visit visit) {
  for (const auto &[text, properties] : module.getModuleInlineAsm())
    visit(
        IngotAsmFragment{lend(text), lend(properties.TargetCPU), lend(properties.TargetFeatures)});
}

inline void appendAsmFragment(llvm::Module &module, const IngotAsmFragment &fragment) {
  module.appendModuleInlineAsm(
      {view(fragment.text).str(), {view(fragment.features).str(), view(fragment.cpu).str()}});
}

inline uint64_t getGuid(const llvm::GlobalValue &global) { return global.getGUIDOrFallback(); }
inline void assignGuids(llvm::Module &module) { llvm::AssignGUIDPass::runOnModule(module); }
inline void eraseGuids(llvm::Module &module) {
  for (llvm::GlobalObject &object : module.global_objects())
    object.eraseMetadata(llvm::LLVMContext::MD_unique_id);
}

// Calls `visit` with the name and the GUID of each global whose GUID the module stores.
template <class Prevails, class Visit>
llvm::Error readSummary(llvm::BitcodeModule module, llvm::ModuleSummaryIndex &index,
                        llvm::StringRef identifier, Prevails prevails, Visit visit) {
  return module.readSummary(
      index, identifier, [&](llvm::StringRef name) { return prevails(hashName(name)); },
      [&](llvm::ValueInfo value) { visit(value.name(), value.getGUID()); });
}

inline auto getCfiGuids(const llvm::CfiFunctionIndex &functions) {
  return functions.getExportedThinLTOGUIDs();
}

template <class Pass, class Prevails>
void runOnIndex(Pass pass, llvm::ModuleSummaryIndex &index, Prevails prevails) {
  llvm::LLVMContext remarkContext;
  pass.run(index, prevails, remarkContext);
}

// These two take -print-pipeline-passes, whose header is too large to include for every user.
template <class Option> bool isOn(const Option &option) { return option.getValue().has_value(); }
template <class Option>
void formatPipeline(llvm::raw_ostream &out, llvm::StringRef text, const Option &option) {
  printFormattedPipelinePasses(out, text, *option.getValue());
}

// Whether the symbol must be kept for references that the IR does not show.
inline bool isUsed(const llvm::irsymtab::Symbol &symbol, llvm::StringRef triple) {
  struct Libraries {
    llvm::TargetLibraryInfoImpl table;
    llvm::TargetLibraryInfo functions{table};
    llvm::RTLIB::RuntimeLibcallsInfo calls;
    explicit Libraries(const llvm::Triple &triple) : table(triple), calls(triple) {}
  };
  static thread_local llvm::StringMap<Libraries> byTriple;
  auto entry = byTriple.find(triple);
  if (entry == byTriple.end())
    entry = byTriple.try_emplace(triple, llvm::Triple(triple)).first;
  return symbol.isUsed() || llvm::lto::InputFile::Symbol(symbol).isLibcall(entry->second.functions,
                                                                           entry->second.calls);
}

#else

template <class Visit> void forEachAsmFragment(const llvm::Module &module, Visit visit) {
  if (!module.getModuleInlineAsm().empty())
    visit(IngotAsmFragment{lend(module.getModuleInlineAsm()), {}, {}});
}

inline void appendAsmFragment(llvm::Module &module, const IngotAsmFragment &fragment) {
  module.appendModuleInlineAsm(view(fragment.text));
}

inline uint64_t getGuid(const llvm::GlobalValue &global) { return global.getGUID(); }
inline void assignGuids(llvm::Module &) {}
inline void eraseGuids(llvm::Module &) {}

template <class Prevails, class Visit>
llvm::Error readSummary(llvm::BitcodeModule module, llvm::ModuleSummaryIndex &index,
                        llvm::StringRef identifier, Prevails prevails, Visit) {
  return module.readSummary(index, identifier, prevails);
}

inline auto getCfiGuids(const llvm::CfiFunctionIndex &functions) { return functions.guids(); }

template <class Pass, class Prevails>
void runOnIndex(Pass pass, llvm::ModuleSummaryIndex &index, Prevails prevails) {
  pass.run(index, prevails);
}

template <class Option> bool isOn(const Option &option) { return option; }
template <class Option>
void formatPipeline(llvm::raw_ostream &out, llvm::StringRef text, const Option &) {
  out << text;
}

inline bool isUsed(const llvm::irsymtab::Symbol &symbol, llvm::StringRef) {
  return symbol.isUsed();
}

#endif

} // namespace ingot
