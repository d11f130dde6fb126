// Edits to the combined index and to the import lists of the thin link.
#include "index.h"
#include "ingot-bridge-summary.h"

#include <memory>

using namespace llvm;
using namespace ingot;

void ingot_thin_remove_imports(IngotIndex *index, const IngotImportEdge *edges, size_t count) {
  DenseSet<std::pair<StringRef, StringRef>> removed;
  for (const IngotImportEdge &edge : ArrayRef(edges, count))
    removed.insert({view(edge.destination), view(edge.source)});

  // The lists can neither erase an entry nor be assigned, so they are constructed again.
  using Lists = FunctionImporter::ImportListsTy;
  std::vector<std::tuple<StringRef, StringRef, IngotIndex::Guid, GlobalValueSummary::ImportKind>>
      kept;
  for (const auto &[destination, list] : index->imports)
    for (const auto &[source, guid, kind] : list)
      if (!removed.contains({destination, source}))
        kept.emplace_back(destination, source, guid, kind);
  std::destroy_at(&index->imports);
  new (&index->imports) Lists();
  for (const auto &[destination, source, guid, kind] : kept)
    index->imports[destination].addGUID(source, guid, kind);
}

void ingot_index_replace_null_references(IngotIndex *index, uint64_t guid) {
  std::vector<const ValueInfo *> nulls;
  for (const auto &[_, info] : *index->summaries)
    for (const auto &summary : info.getSummaryList())
      for (const ValueInfo &reference : summary->refs())
        if (!reference)
          nulls.push_back(&reference);
  // The summary owns its references, but has no setter for them.
  for (const ValueInfo *reference : nulls)
    *const_cast<ValueInfo *>(reference) = index->summaries->getOrInsertValueInfo(guid);
}
