#pragma once

#include "support.h"

#include <llvm/IR/ModuleSummaryIndex.h>
#include <llvm/Transforms/IPO/FunctionImport.h>
#include <llvm/Transforms/IPO/WholeProgramDevirt.h>

// The index, with the containers that the steps of the thin link fill.
// Keys point into the index's own table of module paths.
struct IngotIndex {
  using Guid = llvm::GlobalValue::GUID;

  std::unique_ptr<llvm::ModuleSummaryIndex> summaries;
  llvm::DenseSet<Guid> roots, cfiDefinitions, cfiDeclarations;
  std::set<Guid> exported;
  llvm::DenseMap<llvm::StringRef, llvm::GVSummaryMapTy> definitions;
  llvm::FunctionImporter::ImportListsTy imports;
  llvm::DenseMap<llvm::StringRef, llvm::FunctionImporter::ExportSetTy> exports;
  llvm::StringMap<std::map<Guid, llvm::GlobalValue::LinkageTypes>> newLinkages;
  std::map<llvm::ValueInfo, std::vector<llvm::VTableSlotSummary>> localVirtualTargets;
};
