// A pass plugin for tests. Its pass runs once on each module, and does what its options ask.
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>

#include <csignal>
#include <unistd.h>

using namespace llvm;

namespace {

cl::opt<bool> report("probe-list", cl::desc("Print the phase, the level and the functions"));
cl::opt<unsigned> delay("probe-delay", cl::desc("Milliseconds to spend on each module"));
cl::opt<int> raised("probe-raise", cl::desc("A signal to raise"));
cl::opt<bool> fatal("probe-fatal", cl::desc("Report a fatal error"));

// A test edits this in the built file, to have a plugin that differs only in its contents.
const volatile char stamp[] = "probe-stamp-0";

struct Probe : PassInfoMixin<Probe> {
  std::string place;

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    usleep(delay * 1000);
    if (raised != 0)
      raise(raised);
    if (fatal)
      report_fatal_error("the probe gave up");
    std::string line = place;
    for (const Function &function : module)
      if (!function.isDeclarationForLinker())
        line += " " + function.getName().str();
    if (report)
      errs() << line + "\n";
    GlobalVariable *stamped = module.getNamedGlobal("stamped");
    if (stamped != nullptr && stamped->hasInitializer())
      stamped->setInitializer(ConstantInt::get(stamped->getValueType(), stamp[sizeof stamp - 2]));
    return PreservedAnalyses::none();
  }
};

void add(ModulePassManager &passes, const char *phase, OptimizationLevel level) {
  const OptimizationLevel levels[] = {OptimizationLevel::O0, OptimizationLevel::O1,
                                      OptimizationLevel::O2, OptimizationLevel::O3};
  passes.addPass(Probe{{}, phase + (" O" + std::to_string(find(levels, level) - levels) + ":")});
}

void extend(PassBuilder &builder) {
  builder.registerFullLinkTimeOptimizationLastEPCallback(
      [](ModulePassManager &passes, OptimizationLevel level) { add(passes, "full", level); });
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &passes, OptimizationLevel level, ThinOrFullLTOPhase phase) {
        add(passes, phase == ThinOrFullLTOPhase::ThinLTOPostLink ? "thin" : "other", level);
      });
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "probe", "1", extend};
}
