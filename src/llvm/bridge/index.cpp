// The combined summary index, and the steps of the thin link over it.
#include "index.h"
#include "file.h"
#include "version.h"

#include <llvm/Analysis/StackSafetyAnalysis.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/LTO/LTO.h>
#include <llvm/Transforms/IPO/FunctionAttrs.h>
#include <llvm/Transforms/IPO/MemProfContextDisambiguation.h>

using namespace llvm;
using namespace ingot;
using Guid = IngotIndex::Guid;

namespace {

auto bySummary(IngotPrevailing prevailing) {
  return [prevailing](Guid guid, const GlobalValueSummary *summary) {
    return prevailing.prevails(prevailing.state, guid, lend(summary->modulePath()));
  };
}

auto isExported(const IngotIndex *index) {
  return [index](StringRef module, ValueInfo value) {
    const auto list = index->exports.find(module);
    return index->exported.count(value.getGUID()) != 0 ||
           (list != index->exports.end() && list->second.contains(value));
  };
}

template <class Visit> void forEachSummary(const ModuleSummaryIndex &index, Visit visit) {
  for (const auto &[guid, info] : index)
    for (const auto &summary : info.getSummaryList())
      visit(guid, *summary);
}

} // namespace

IngotIndex *ingot_index_create() {
  auto *index = new IngotIndex;
  index->summaries = std::make_unique<ModuleSummaryIndex>(/*HaveGVs=*/false);
  return index;
}

LLVMErrorRef ingot_index_read(IngotStr bitcode, IngotIndex **out) {
  auto summaries = getModuleSummaryIndex(MemoryBufferRef(view(bitcode), ""));
  if (!summaries)
    return wrap(summaries.takeError());
  *out = new IngotIndex;
  (*out)->summaries = std::move(*summaries);
  return nullptr;
}

void ingot_index_free(IngotIndex *index) { delete index; }

void ingot_index_set_flag(IngotIndex *index, IngotIndexFlag flag) {
  switch (flag) {
  case IngotIndexPartiallySplit:
    return index->summaries->setPartiallySplitLTOUnits();
  case IngotIndexHotColdNew:
    return index->summaries->setWithSupportsHotColdNew();
  case IngotIndexWholeProgramVisibility:
    return index->summaries->setWithWholeProgramVisibility();
  case IngotIndexSkipped:
    return index->summaries->setSkipModuleByDistributedBackend();
  }
}

bool ingot_index_has_flag(const IngotIndex *index, IngotIndexFlag flag) {
  switch (flag) {
  case IngotIndexPartiallySplit:
    return index->summaries->partiallySplitLTOUnits();
  case IngotIndexHotColdNew:
    return index->summaries->withSupportsHotColdNew();
  case IngotIndexWholeProgramVisibility:
    return index->summaries->withWholeProgramVisibility();
  case IngotIndexSkipped:
    break;
  }
  return index->summaries->skipModuleByDistributedBackend();
}

LLVMErrorRef ingot_index_add_summary(IngotIndex *index, const IngotFile *file, size_t module,
                                     IngotStr identifier, IngotPrevailing prevailing,
                                     IngotSink stored_guids) {
  DenseMap<StringRef, Guid> mismatches;
  Error error = readSummary(
      file->module(module, identifier), *index->summaries, view(identifier),
      [&](Guid guid) { return prevailing.prevails(prevailing.state, guid, identifier); },
      [&](StringRef name, Guid guid) {
        if (guid != hashName(name))
          mismatches[name] = guid;
      });
  if (!mismatches.empty())
    for (const irsymtab::Symbol &symbol : file->table.TheReader.module_symbols(module))
      if (const Guid guid = symbol.isGlobal() ? mismatches.lookup(symbol.getIRName()) : 0)
        put(stored_guids, IngotStoredGuid{hashName(symbol.getIRName()), guid});
  return wrap(std::move(error));
}

void ingot_index_edit_summary(IngotIndex *index, uint64_t guid, IngotStr module, bool make_weak,
                              bool make_dso_local) {
  GlobalValueSummary *summary = index->summaries->findSummaryInModule(guid, view(module));
  if (summary && make_weak)
    summary->setLinkage(GlobalValue::WeakAnyLinkage);
  if (summary && make_dso_local)
    summary->setDSOLocal(true);
}

void ingot_index_set_hash(IngotIndex *index, IngotStr module, uint64_t hash) {
  index->summaries->getModule(view(module))->second = {Hi_32(hash), Lo_32(hash), 0, 0, 0};
}

void ingot_index_pin_users(IngotIndex *index, IngotGuids guids) {
  const auto pinned = toSet(guids);
  auto isPinned = [&](ValueInfo value) { return pinned.contains(value.getGUID()); };
  forEachSummary(*index->summaries, [&](Guid, GlobalValueSummary &summary) {
    const auto *function = dyn_cast<FunctionSummary>(&summary);
    if (any_of(summary.refs(), isPinned) ||
        (function && any_of(make_first_range(function->calls()), isPinned)))
      summary.setNotEligibleToImport();
  });
}

void ingot_index_compute_liveness(IngotIndex *index, IngotGuids roots, IngotGuids prevailing,
                                  IngotGuids losing, bool will_import) {
  index->roots = toSet(roots);
  const auto yes = toSet(prevailing);
  const auto no = toSet(losing);
  computeDeadSymbolsWithConstProp(
      *index->summaries, index->roots,
      [&](Guid guid) {
        if (yes.contains(guid))
          return PrevailingType::Yes;
        return no.contains(guid) ? PrevailingType::No : PrevailingType::Unknown;
      },
      will_import);
}

bool ingot_index_is_live(const IngotIndex *index, uint64_t guid) {
  return index->summaries->isGUIDLive(guid);
}

bool ingot_index_has_type_tests(const IngotIndex *index) {
  bool found = false;
  forEachSummary(*index->summaries, [&](Guid, const GlobalValueSummary &summary) {
    if (const auto *function = dyn_cast<FunctionSummary>(&summary))
      found |= !function->type_tests().empty() || !function->type_test_assume_vcalls().empty() ||
               !function->type_checked_load_vcalls().empty() ||
               !function->type_test_assume_const_vcalls().empty() ||
               !function->type_checked_load_const_vcalls().empty();
  });
  return found;
}

bool ingot_index_has_heap_profile(const IngotIndex *index) {
  return !index->summaries->stackIds().empty();
}

void ingot_index_modules(const IngotIndex *index, IngotSink strs) {
  for (const auto &module : index->summaries->modulePaths())
    put(strs, lend(module.first()));
}

void ingot_index_write(const IngotIndex *index, IngotSink bytes) {
  print(bytes, [&](raw_ostream &out) { writeIndexToFile(*index->summaries, out); });
}

void ingot_index_write_dot(const IngotIndex *index, IngotSink bytes) {
  print(bytes, [&](raw_ostream &out) { index->summaries->exportToDot(out, index->roots); });
}

void ingot_index_print_sccs(IngotIndex *index) { index->summaries->dumpSCCs(outs()); }

void ingot_thin_collect_definitions(IngotIndex *index) {
  index->summaries->releaseTemporaryMemory();
  index->summaries->collectDefinedGVSummariesPerModule(index->definitions);
  // Backends look these up from many threads, so every module needs its entries now.
  for (const auto &module : index->summaries->modulePaths()) {
    index->definitions.try_emplace(module.first());
    index->exports.try_emplace(module.first());
    index->newLinkages.try_emplace(module.first());
  }
}

void ingot_thin_update_visibility(IngotIndex *index, bool whole_program, IngotGuids exported) {
  if (hasWholeProgramVisibility(whole_program))
    index->summaries->setWithWholeProgramVisibility();
  updateVCallVisibilityInIndex(*index->summaries, whole_program, toSet(exported), {});
}

void ingot_thin_devirtualize(IngotIndex *index) {
  runWholeProgramDevirtOnIndex(*index->summaries, index->exported, index->localVirtualTargets);
}

void ingot_thin_disambiguate_memprof(IngotIndex *index, IngotPrevailing prevailing) {
  runOnIndex(MemProfContextDisambiguation(), *index->summaries, bySummary(prevailing));
}

void ingot_thin_export(IngotIndex *index, IngotGuids guids) {
  index->exported.insert(guids.data, guids.data + guids.size);
}

void ingot_thin_compute_imports(IngotIndex *index, IngotPrevailing prevailing) {
  ComputeCrossModuleImport(*index->summaries, index->definitions, bySummary(prevailing),
                           index->imports, index->exports);
}

void ingot_thin_import_everything(IngotIndex *index, IngotStr module) {
  auto &list = index->imports[index->summaries->getModule(view(module))->first()];
  forEachSummary(*index->summaries, [&](Guid guid, const GlobalValueSummary &summary) {
    if (summary.modulePath() != view(module))
      list.addGUID(summary.modulePath(), guid, summary.importType());
  });
}

void ingot_thin_export_cfi_functions(IngotIndex *index) {
  index->cfiDefinitions.insert_range(getCfiGuids(index->summaries->cfiFunctionDefs()));
  index->cfiDeclarations.insert_range(getCfiGuids(index->summaries->cfiFunctionDecls()));
  index->exported.insert(index->cfiDefinitions.begin(), index->cfiDefinitions.end());
  index->exported.insert(index->cfiDeclarations.begin(), index->cfiDeclarations.end());
}

void ingot_thin_promote_virtual_targets(IngotIndex *index) {
  updateIndexWPDForExports(*index->summaries, isExported(index), index->localVirtualTargets);
}

void ingot_thin_internalize_and_promote(IngotIndex *index, IngotPrevailing prevailing) {
  thinLTOInternalizeAndPromoteInIndex(*index->summaries, isExported(index), bySummary(prevailing));
}

void ingot_thin_resolve_weak(IngotIndex *index, IngotPrevailing prevailing, bool elf) {
  lto::Config config;
  if (elf)
    config.VisibilityScheme = lto::Config::ELF;
  thinLTOResolvePrevailingInIndex(
      config, *index->summaries, bySummary(prevailing),
      [&](StringRef module, Guid guid, GlobalValue::LinkageTypes linkage) {
        index->newLinkages[module][guid] = linkage;
      },
      index->roots);
}

void ingot_thin_propagate_attributes(IngotIndex *index, IngotPrevailing prevailing) {
  thinLTOPropagateFunctionAttrs(*index->summaries, bySummary(prevailing));
}

void ingot_thin_summarize_stack_safety(IngotIndex *index) {
  generateParamAccessSummary(*index->summaries);
}
