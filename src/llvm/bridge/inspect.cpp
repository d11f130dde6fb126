// Questions about bitcode and targets that a client of the libLTO API can ask.
#include "file.h"

#include <llvm/BinaryFormat/MachO.h>
#include <llvm/IR/RuntimeLibcalls.h>
#include <llvm/LTO/LTO.h>

using namespace llvm;
using namespace ingot;

IngotStr ingot_bitcode_within(IngotStr file) {
  const auto found = expectedToOptional(
      object::IRObjectFile::findBitcodeInMemBuffer(MemoryBufferRef(view(file), "")));
  return lend(found ? found->getBuffer() : StringRef());
}

LLVMErrorRef ingot_bitcode_triple(IngotStr bitcode, IngotSink bytes) {
  const MemoryBufferRef buffer(view(bitcode), "");
  // LLVM's reader goes through every global's record to find what the symbol table says at once.
  if (const auto file = expectedToOptional(getBitcodeFileContents(buffer));
      file && file->Symtab.size() >= sizeof(irsymtab::storage::Header)) {
    const auto &header = *reinterpret_cast<const irsymtab::storage::Header *>(file->Symtab.data());
    const StringRef triple =
        file->StrtabForSymtab.substr(header.TargetTriple.Offset, header.TargetTriple.Size);
    if (header.Version == irsymtab::storage::Header::kCurrentVersion && !triple.empty()) {
      putBytes(bytes, triple);
      return nullptr;
    }
  }
  auto triple = getBitcodeTargetTriple(buffer);
  if (!triple)
    return wrap(triple.takeError());
  putBytes(bytes, *triple);
  return nullptr;
}

LLVMErrorRef ingot_bitcode_has_objc_category(IngotStr bitcode, bool *out) {
  return wrap(isBitcodeContainingObjCCategory(MemoryBufferRef(view(bitcode), "")).moveInto(*out));
}

IngotStr ingot_file_coff_options(const IngotFile *file) {
  return lend(file->table.TheReader.getCOFFLinkerOpts());
}

LLVMErrorRef ingot_triple_macho_cpu(IngotStr triple, uint32_t *type, uint32_t *subtype) {
  const Triple target(view(triple));
  if (Error error = MachO::getCPUType(target).moveInto(*type))
    return wrap(std::move(error));
  return wrap(MachO::getCPUSubType(target).moveInto(*subtype));
}

IngotStr ingot_triple_default_cpu(IngotStr triple) {
  return lend(lto::getThinLTODefaultCPU(Triple(view(triple))));
}

void ingot_runtime_calls(IngotSink strs) {
  const RTLIB::RuntimeLibcallsInfo calls{Triple()};
  for (const RTLIB::LibcallImpl call : RTLIB::libcall_impls())
    if (calls.isAvailable(call))
      put(strs, lend(calls.getLibcallImplName(call)));
}
