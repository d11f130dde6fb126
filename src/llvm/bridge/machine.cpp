// Target machines and code generation.
#include "machine.h"
#include "index.h"

#include <llvm/Analysis/ModuleSummaryAnalysis.h>
#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/SubtargetFeature.h>

using namespace llvm;
using namespace ingot;

namespace {

std::optional<Reloc::Model> relocationModel(IngotRelocation relocation) {
  switch (relocation) {
  case IngotRelocateStatic:
    return Reloc::Static;
  case IngotRelocatePic:
    return Reloc::PIC_;
  case IngotRelocateDynamicNoPic:
    return Reloc::DynamicNoPIC;
  case IngotRelocateAsTarget:
    break;
  }
  return std::nullopt;
}

TargetOptions targetOptions(const IngotMachineOptions &options, Module &module) {
  TargetOptions result = codegen::InitTargetOptionsFromCodeGenFlags(Triple());
  result.FunctionSections =
      codegen::getExplicitFunctionSections().value_or(options.function_sections);
  result.DataSections = codegen::getExplicitDataSections().value_or(options.data_sections);
  result.EmitAddrsig |= options.address_significance;
  result.MCOptions.X86RelaxRelocations = options.relax_relocations;
  result.MCOptions.AsmVerbose |= options.verbose_asm;
  if (result.MCOptions.ABIName.empty())
    result.MCOptions.ABIName = module.getTargetABIFromMD();
  return result;
}

} // namespace

LLVMErrorRef ingot_machine_create(LLVMModuleRef module, const IngotMachineOptions *options,
                                  IngotMachine **out) {
  Module &source = *unwrap(module);
  const Triple &triple = source.getTargetTriple();
  std::string complaint;
  const Target *target = TargetRegistry::lookupTarget(triple, complaint);
  if (!target)
    return fail(complaint);

  SubtargetFeatures features;
  features.getDefaultSubtargetFeatures(triple);
  for (const std::string &feature : codegen::getMAttrs())
    features.AddFeature(feature);
  const SubtargetFeatures asked(view(options->features));
  for (const std::string &feature : asked.getFeatures())
    features.AddFeature(feature);
  const auto codeModel = codegen::getExplicitCodeModel();

  std::unique_ptr<TargetMachine> machine(target->createTargetMachine(
      triple, view(options->cpu), features.getString(), targetOptions(*options, source),
      relocationModel(options->relocation), codeModel ? codeModel : source.getCodeModel(),
      static_cast<CodeGenOptLevel>(options->level)));
  if (!machine)
    return fail("LLVM has no code generator for " + triple.str());
  if (const auto threshold = source.getLargeDataThreshold())
    machine->setLargeDataThreshold(*threshold);
  *out = new IngotMachine{std::move(machine)};
  return nullptr;
}

void ingot_machine_free(IngotMachine *machine) { delete machine; }

bool ingot_machine_is_static(const IngotMachine *machine) {
  return machine->target->getRelocationModel() == Reloc::Static;
}

LLVMErrorRef ingot_machine_emit(IngotMachine *machine, LLVMModuleRef module,
                                const IngotIndex *index, bool assembly, IngotStr dwo_name,
                                IngotSink bytes, IngotSink dwo_bytes) {
  TargetOptions &options = machine->target->Options;
  options.MCOptions.SplitDwarfFile = view(dwo_name);
  const Triple &triple = unwrap(module)->getTargetTriple();

  SmallVector<char, 0> code;
  SmallVector<char, 0> dwo;
  raw_svector_ostream codeStream(code);
  raw_svector_ostream dwoStream(dwo);
  {
    // The streams are complete only once the passes are gone.
    legacy::PassManager passes;
    passes.add(new TargetLibraryInfoWrapperPass(TargetLibraryInfoImpl(triple, options.VecLib)));
    passes.add(new RuntimeLibraryInfoWrapper(triple, options.ExceptionModel, options.FloatABIType,
                                             options.EABIVersion, options.MCOptions.ABIName,
                                             options.VecLib));
    if (index)
      passes.add(createImmutableModuleSummaryIndexWrapperPass(index->summaries.get()));
    if (machine->target->addPassesToEmitFile(
            passes, codeStream, dwo_name.size != 0 ? &dwoStream : nullptr,
            assembly ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile))
      return fail(triple.str() + " cannot emit this kind of file");
    passes.run(*unwrap(module));
  }
  putBytes(bytes, codeStream.str());
  putBytes(dwo_bytes, dwoStream.str());
  return nullptr;
}
