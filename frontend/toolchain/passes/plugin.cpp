#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>

#include "frontend/toolchain/passes/passes.hpp"
#include "frontend/toolchain/passes/subscripts.hpp"
#include "frontend/toolchain/passes/unset_variables.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

cl::opt<bool> relocatable("warpscope-relocatable", cl::desc("Device code may be linked with that of other files"));

bool isDeviceCode(const Module& module) { return StringRef(module.getTargetTriple()).starts_with("nvptx"); }

void beforeOptimisation(Module& module, FunctionAnalysisManager& analyses, OptimizationLevel /*level*/) {
  if (!isDeviceCode(module)) {
    if (relocatable) exportDeviceVariables(module);
    redirectManagedVariables(module);
    markUncheckedLaunches(module);
    return;
  }
  markGridConstants(module);
  markManagedVariables(module);
  describeClusters(module);
  inlineLibraryCode(module);
  protectBugs(module);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    markUnsetVariables(function);
    // Scalars live in registers even under -G, as with nvcc, and the passes below need to see through them.
    analyses.invalidate(function, PromotePass().run(function, analyses));
    prepareVariables(function);
    keepVectorCopiesWhole(function);
    convertThroughInt(function);
    noteLines(function);
    nameSubscripts(function);
    keepStrayAccesses(function, analyses.getResult<ScalarEvolutionAnalysis>(function),
                      analyses.getResult<DominatorTreeAnalysis>(function));
  }
  describeNames(module);
}

void afterOptimisation(Module& module, FunctionAnalysisManager& analyses, OptimizationLevel level) {
  if (!isDeviceCode(module)) return;
  releaseVariables(module);
  for (Function& function : module) placeUnsetValues(function);
  separateLocalArrays(module);
  for (Function& function : module) {
    callMathLibrary(function);
    convertInOneInstruction(function);
    fuseNarrowProducts(function);
    copyLargeStructsByWords(function);
    exposeEndlessLoops(function);
    loadConstantDataOnce(function);
    attributeToUserLines(function);
    fitVectorLoads(function);
    if (!hasSubscripts(function)) continue;
    analyses.invalidate(function, PreservedAnalyses::none());
    noteSubscripts(function, {analyses.getResult<ScalarEvolutionAnalysis>(function),
                              analyses.getResult<LazyValueAnalysis>(function),
                              analyses.getResult<DominatorTreeAnalysis>(function)});
  }
  keepVariablesForNotes(module, level != OptimizationLevel::O0);
}

struct Stage : PassInfoMixin<Stage> {
  void (*work)(Module&, FunctionAnalysisManager&, OptimizationLevel);
  OptimizationLevel level;

  PreservedAnalyses run(Module& module, ModuleAnalysisManager& analyses) const {
    work(module, analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager(), level);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

struct BeforeUnrolling : PassInfoMixin<BeforeUnrolling> {
  static PreservedAnalyses run(Loop& loop, LoopAnalysisManager& /*manager*/, LoopStandardAnalysisResults& analyses,
                               LPMUpdater& /*updater*/) {
    if (isDeviceCode(*loop.getHeader()->getModule())) unrollOverOwnArrays(loop, analyses);
    return PreservedAnalyses::all();
  }
};

/// It runs several times, and so after each round of inlining.
struct BetweenSimplifications : PassInfoMixin<BetweenSimplifications> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& /*analyses*/) {
    if (isDeviceCode(*function.getParent())) separateSharedFromGlobal(function);
    return PreservedAnalyses::all();
  }
};

void registerStages(PassBuilder& builder) {
  // These make one store of the stores on the two sides of a branch, which nvcc leaves apart.
  builder.getPassInstrumentationCallbacks()->registerShouldRunOptionalPassCallback([](StringRef pass, const Any&) {
    return pass != "MergedLoadStoreMotionPass" && pass != "SpeculativeExecutionPass";
  });
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager& passes, OptimizationLevel level) { passes.addPass(Stage{{}, beforeOptimisation, level}); });
  builder.registerPeepholeEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel /*level*/) { passes.addPass(BetweenSimplifications()); });
  builder.registerLateLoopOptimizationsEPCallback([](LoopPassManager& passes, OptimizationLevel level) {
    if (level != OptimizationLevel::O0) passes.addPass(BeforeUnrolling());
  });
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager& passes, OptimizationLevel level) { passes.addPass(Stage{{}, afterOptimisation, level}); });
}

}  // namespace
}  // namespace warpscope::passes

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "warpscope", "1", warpscope::passes::registerStages};
}
