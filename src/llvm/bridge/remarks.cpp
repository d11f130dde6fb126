// Linking files of optimisation remarks.
#include "ingot-bridge-remarks.h"
#include "support.h"

#include <llvm/Remarks/RemarkLinker.h>

using namespace llvm;
using namespace ingot;

LLVMErrorRef ingot_remarks_link(const IngotStr *files, size_t count, IngotSink bytes) {
  remarks::RemarkLinker linker;
  linker.setKeepAllRemarks(true);
  for (const IngotStr file : ArrayRef(files, count))
    if (file.size != 0)
      if (Error error = linker.link(view(file), remarks::Format::Bitstream))
        return wrap(std::move(error));
  LLVMErrorRef error = nullptr;
  print(bytes,
        [&](raw_ostream &out) { error = wrap(linker.serialize(out, remarks::Format::Bitstream)); });
  return error;
}
