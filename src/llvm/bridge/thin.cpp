// Applying a finished thin link to one module.
#include "index.h"
#include "version.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/LTO/LTO.h>
#include <llvm/Transforms/Utils/FunctionImportUtils.h>

using namespace llvm;
using namespace ingot;

namespace {

const GVSummaryMapTy &definitionsOf(const IngotIndex *index, const Module &module) {
  return index->definitions.at(module.getModuleIdentifier());
}

} // namespace

void ingot_thin_set_profile_ratio(const IngotIndex *index, LLVMModuleRef module) {
  unwrap(module)->setPartialSampleProfileRatio(*index->summaries);
}

void ingot_thin_rename(const IngotIndex *index, LLVMModuleRef module, bool clear_dso_local) {
  renameModuleForThinLTO(*unwrap(module), *index->summaries, clear_dso_local);
}

bool ingot_thin_is_dead(const IngotIndex *index, LLVMValueRef global) {
  const auto *value = unwrap<GlobalValue>(global);
  const auto *summary = definitionsOf(index, *value->getParent()).lookup(getGuid(*value));
  return summary != nullptr && !index->summaries->isGlobalValueLive(summary);
}

void ingot_thin_finalize(const IngotIndex *index, LLVMModuleRef module) {
  thinLTOFinalizeInModule(*unwrap(module), definitionsOf(index, *unwrap(module)),
                          /*PropagateAttrs=*/true);
}

void ingot_thin_internalize(const IngotIndex *index, LLVMModuleRef module) {
  const GVSummaryMapTy &definitions = definitionsOf(index, *unwrap(module));
  if (!definitions.empty())
    thinLTOInternalizeModule(*unwrap(module), definitions);
}

LLVMErrorRef ingot_thin_import(const IngotIndex *index, LLVMModuleRef module, IngotLoader loader,
                               bool clear_dso_local) {
  auto load = [&](StringRef identifier) -> Expected<std::unique_ptr<Module>> {
    if (LLVMModuleRef source = loader.load(loader.state, lend(identifier)))
      return std::unique_ptr<Module>(unwrap(source));
    return createStringError("cannot load " + identifier);
  };
  Module &target = *unwrap(module);
  return wrap(FunctionImporter(*index->summaries, load, clear_dso_local)
                  .importFunctions(target, index->imports.lookup(target.getModuleIdentifier()))
                  .takeError());
}

void ingot_thin_import_sources(const IngotIndex *index, IngotStr module, IngotSink strs) {
  for (const StringRef source : index->imports.lookup(view(module)).getSourceModules())
    put(strs, lend(source));
}

bool ingot_thin_has_hash(const IngotIndex *index, IngotStr module) {
  return index->summaries->getModuleHash(view(module)) != ModuleHash{};
}

void ingot_thin_digest(const IngotIndex *index, IngotStr module, IngotSink bytes) {
  const StringRef name = view(module);
  putBytes(bytes, computeLTOCacheKey(lto::Config(), *index->summaries, name,
                                     index->imports.lookup(name), index->exports.at(name),
                                     index->newLinkages.at(name), index->definitions.at(name),
                                     index->cfiDefinitions, index->cfiDeclarations));
}

void ingot_thin_function_flags(const IngotIndex *index, IngotStr module, IngotSink bytes) {
  const GVSummaryMapTy &definitions = index->definitions.at(view(module));
  SmallVector<std::pair<GlobalValue::GUID, GlobalValueSummary *>> sorted(definitions.begin(),
                                                                         definitions.end());
  sort(sorted, less_first());
  print(bytes, [&](raw_ostream &out) {
    for (const auto &[guid, summary] : sorted)
      if (const auto *function = dyn_cast<FunctionSummary>(summary))
        out << function->fflags().NoRecurse << function->fflags().NoUnwind;
  });
}

void ingot_thin_memory_facts(const IngotIndex *index, IngotSink bytes) {
  print(bytes, [&](raw_ostream &out) {
    for (const auto &[guid, info] : *index->summaries)
      for (const auto &summary : info.getSummaryList()) {
        const auto *function = dyn_cast<FunctionSummary>(summary.get());
        if (function == nullptr)
          continue;
        for (const auto &access : function->paramAccesses())
          out << guid << ' ' << function->isLive() << function->isDSOLocal() << function->linkage()
              << ' ' << access.ParamNo << access.Use << '\n';
        for (const auto &call : function->callsites())
          out << guid << call << '\n';
        for (const auto &allocation : function->allocs())
          out << guid << allocation << '\n';
      }
  });
}

void ingot_thin_write_shard(const IngotIndex *index, IngotStr module, IngotSink bytes) {
  ModuleToSummariesForIndexTy summaries;
  GVSummaryPtrSet declarations;
  gatherImportedSummariesForModule(view(module), index->definitions,
                                   index->imports.lookup(view(module)), summaries, declarations);
  print(bytes, [&](raw_ostream &out) {
    writeIndexToFile(*index->summaries, out, &summaries, &declarations);
  });
}
