// Bitcode files, their symbol tables and the loading of their modules.
#include "file.h"
#include "version.h"

#include <llvm-c/Core.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamReader.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/RuntimeLibcalls.h>

using namespace llvm;
using namespace ingot;

namespace {

LLVMVisibility translate(GlobalValue::VisibilityTypes visibility) {
  switch (visibility) {
  case GlobalValue::HiddenVisibility:
    return LLVMHiddenVisibility;
  case GlobalValue::ProtectedVisibility:
    return LLVMProtectedVisibility;
  case GlobalValue::DefaultVisibility:
    break;
  }
  return LLVMDefaultVisibility;
}

// Enters the next block with this ID, passing over whatever comes before it.
bool enterBlock(BitstreamCursor &cursor, unsigned id) {
  while (!cursor.AtEndOfStream()) {
    const BitstreamEntry entry = cantFail(cursor.advance());
    if (entry.Kind == BitstreamEntry::Record)
      cantFail(cursor.skipRecord(entry.ID));
    else if (entry.Kind != BitstreamEntry::SubBlock)
      break;
    else if (entry.ID == id)
      return !errorToBool(cursor.EnterSubBlock(id));
    else
      cantFail(cursor.SkipBlock());
  }
  return false;
}

// LLVM's reader trusts every offset in a symbol table of its own version.
bool staysInBounds(StringRef table, StringRef strings) {
  using namespace irsymtab::storage;
  if (table.size() < sizeof(Header))
    return true;
  const auto &header = *reinterpret_cast<const Header *>(table.data());
  auto isString = [&](Str text) { return uint64_t(text.Offset) + text.Size <= strings.size(); };
  auto all = [&](const auto &range, auto isSound) {
    const auto items = range.get(table);
    return range.Offset + items.size() * sizeof(items[0]) <= table.size() && all_of(items, isSound);
  };
  if (header.Version != Header::kCurrentVersion)
    return true;
  auto isSymbol = [&](const Symbol &symbol) {
    return isString(symbol.Name) && isString(symbol.IRName) &&
           (symbol.ComdatIndex == UINT32_MAX || symbol.ComdatIndex < header.Comdats.Size);
  };
  auto isUncommon = [&](const Uncommon &rest) {
    return isString(rest.SectionName) && isString(rest.COFFWeakExternFallbackName);
  };
  auto isModule = [&](const irsymtab::storage::Module &module) {
    if (module.Begin > module.End || module.End > header.Symbols.Size)
      return false;
    const uint64_t uncommons =
        count_if(header.Symbols.get(table).slice(module.Begin, module.End - module.Begin),
                 [](const Symbol &symbol) { return symbol.Flags >> Symbol::FB_has_uncommon & 1; });
    return module.UncBegin + uncommons <= header.Uncommons.Size;
  };
  return isString(header.Producer) && isString(header.TargetTriple) &&
         isString(header.SourceFileName) && isString(header.COFFLinkerOpts) &&
         all(header.DependentLibraries, isString) &&
         all(header.Comdats, [&](const auto &comdat) { return isString(comdat.Name); }) &&
         all(header.Symbols, isSymbol) && all(header.Uncommons, isUncommon) &&
         all(header.Modules, isModule);
}

// LLVM would rebuild the table of any other build, even of the same major version. That is slow,
// and impossible for the minimised bitcode of -fthin-link-bitcode.
bool hasCurrentSymbolTable(const BitcodeFileContents &contents) {
  using irsymtab::storage::Header;
  if (contents.Symtab.size() < sizeof(Header) || contents.StrtabForSymtab.empty())
    return false;
  const auto &header = *reinterpret_cast<const Header *>(contents.Symtab.data());
  return header.Version == Header::kCurrentVersion && !contents.Mods.empty() &&
         header.Modules.Size == contents.Mods.size() &&
         header.Producer.get(contents.StrtabForSymtab)
             .starts_with(std::to_string(LLVM_VERSION_MAJOR) + ".");
}

} // namespace

LLVMErrorRef ingot_file_open(IngotStr bitcode, IngotStr name, IngotFile **out) {
  auto file = std::make_unique<IngotFile>();
  file->name = view(name);
  const MemoryBufferRef buffer(view(bitcode), file->name);
  auto contents = expectedToOptional(getBitcodeFileContents(buffer));
  if (contents && !staysInBounds(contents->Symtab, contents->StrtabForSymtab))
    return fail("the symbol table points outside itself");
  if (contents && hasCurrentSymbolTable(*contents)) {
    file->table.TheReader = {contents->Symtab, contents->StrtabForSymtab};
    file->table.Mods = std::move(contents->Mods);
  } else if (Error error = object::readIRSymtab(buffer).moveInto(file->table))
    return wrap(std::move(error));
  *out = file.release();
  return nullptr;
}

void ingot_file_free(IngotFile *file) { delete file; }

IngotStr ingot_file_triple(const IngotFile *file) {
  return lend(file->table.TheReader.getTargetTriple());
}

IngotStr ingot_file_source_name(const IngotFile *file) {
  return lend(file->table.TheReader.getSourceFileName());
}

void ingot_file_dependent_libraries(const IngotFile *file, IngotSink strs) {
  for (const StringRef library : file->table.TheReader.getDependentLibraries())
    put(strs, lend(library));
}

LLVMErrorRef ingot_file_modules(const IngotFile *file, IngotSink module_infos) {
  for (BitcodeModule module : file->table.Mods) {
    auto info = module.getLTOInfo();
    if (!info)
      return wrap(info.takeError());
    put(module_infos, IngotModuleInfo{info->IsThinLTO, info->HasSummary, info->EnableSplitLTOUnit,
                                      info->UnifiedLTO, module.getBuffer().size()});
  }
  return nullptr;
}

void ingot_file_symbols(const IngotFile *file, size_t module, IngotSink symbols) {
  const irsymtab::Reader &reader = file->table.TheReader;
  const auto comdats = reader.getComdatTable();
  for (const irsymtab::Symbol &symbol : reader.module_symbols(module)) {
    IngotSymbol out{};
    out.name = lend(symbol.getName());
    out.ir_name = lend(symbol.getIRName());
    out.section = lend(symbol.getSectionName());
    if (symbol.getComdatIndex() >= 0) {
      const auto &[name, selection] = comdats.at(symbol.getComdatIndex());
      out.comdat = lend(name);
      out.comdat_deduplicates = selection != Comdat::NoDeduplicate;
    }
    if (symbol.isCommon()) {
      out.common = true;
      out.common_size = symbol.getCommonSize();
      out.common_align = symbol.getCommonAlignment();
    }
    out.visibility = translate(symbol.getVisibility());
    out.undefined = symbol.isUndefined();
    out.weak = symbol.isWeak();
    out.used = isUsed(symbol, reader.getTargetTriple());
    out.thread_local_ = symbol.isTLS();
    out.omittable = symbol.canBeOmittedFromSymbolTable();
    out.global = symbol.isGlobal();
    out.format_specific = symbol.isFormatSpecific();
    out.unnamed_addr = symbol.isUnnamedAddr();
    out.executable = symbol.isExecutable();
    put(symbols, out);
  }
}

LLVMErrorRef ingot_file_load(const IngotFile *file, size_t module, IngotStr identifier,
                             LLVMContextRef context, IngotLoad how, LLVMModuleRef *out) {
  BitcodeModule bitcode = file->module(module, identifier);
  auto loaded = how == IngotLoadWhole
                    ? bitcode.parseModule(*unwrap(context))
                    : bitcode.getLazyModule(*unwrap(context), /*ShouldLazyLoadMetadata=*/true,
                                            /*IsImporting=*/how == IngotLoadForImport);
  if (!loaded)
    return wrap(loaded.takeError());
  *out = wrap(loaded->release());
  return nullptr;
}

LLVMErrorRef ingot_load_own_bitcode(IngotStr bitcode, IngotStr identifier, LLVMContextRef context,
                                    LLVMModuleRef *out) {
  auto loaded =
      getLazyBitcodeModule(MemoryBufferRef(view(bitcode), view(identifier)), *unwrap(context));
  if (!loaded)
    return wrap(loaded.takeError());
  Module &module = **loaded;
  for (Function &function : module)
    if (Error error = function.materialize())
      return wrap(std::move(error));
  // Finishing the load runs the verifier. Only an LLVM with assertions insists on it.
#if LLVM_ENABLE_ABI_BREAKING_CHECKS
  if (Error error = module.materializeAll())
    return wrap(std::move(error));
#else
  module.setMaterializer(nullptr);
#endif
  assignGuids(module);
  *out = wrap(loaded->release());
  return nullptr;
}

IngotStr ingot_bitcode_metadata_strings(IngotStr bitcode) {
  BitstreamCursor cursor(view(bitcode));
  cantFail(cursor.JumpToBit(32)); // the magic number
  StringRef blob;
  if (enterBlock(cursor, bitc::MODULE_BLOCK_ID) && enterBlock(cursor, bitc::METADATA_BLOCK_ID)) {
    const BitstreamEntry first = cantFail(cursor.advance());
    SmallVector<uint64_t> fields;
    if (first.Kind == BitstreamEntry::Record)
      cantFail(cursor.readRecord(first.ID, fields, &blob));
  }
  return lend(blob);
}

bool ingot_is_runtime_call(IngotStr name) {
  return !RTLIB::RuntimeLibcallsInfo::lookupLibcallImplName(view(name)).empty();
}

bool ingot_is_runtime_call_for(IngotStr triple, IngotStr name) {
  const RTLIB::RuntimeLibcallsInfo calls{Triple(view(triple))};
  return calls.getSupportedLibcallImpl(view(name)) != RTLIB::Unsupported;
}

bool ingot_is_library_function(IngotStr name) {
  // The table of names is the same for every target.
  static const TargetLibraryInfoImpl library{Triple()};
  LibFunc function = NotLibFunc;
  return library.getLibFunc(view(name), function);
}
