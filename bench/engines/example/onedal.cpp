// A worked plug-in: Intel oneDAL's gradient boosted trees, from DAAL 2020 on. `make onedal` builds
// it.
#include "treeprobe_plugin.h"

#include <daal.h>
#include <mutex>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <string>

namespace
{

namespace gbt = daal::algorithms::gbt;
namespace classifier = daal::algorithms::classifier;
using daal::data_management::NumericTablePtr;

struct State {
    treeprobe_training training{};
    NumericTablePtr values, targets;
    gbt::regression::ModelPtr regressor;
    gbt::classification::ModelPtr classifier;
};

// oneDAL reads the array in place, though its interface does not say const.
NumericTablePtr wrap(const float *array, size_t rows, size_t columns)
{
    return daal::data_management::HomogenNumericTable<float>::create(const_cast<float *>(array),
                                                                     columns, rows);
}

// It limits a leaf by rows, not by hessians, and so has nothing for `min_child_weight`.
void configure(gbt::training::Parameter &parameter, const treeprobe_training &training)
{
    parameter.splitMethod = gbt::training::inexact;
    parameter.maxIterations = training.trees;
    parameter.maxTreeDepth = training.depth;
    parameter.maxBins = training.bins;
    parameter.shrinkage = training.rate;
    parameter.lambda = training.l2;
    parameter.minObservationsInLeafNode = 1;
    parameter.minBinSize = 1;
}

void train(State &state)
{
    if (state.training.is_binary != 0) {
        gbt::classification::training::Batch<float> trainer(2);
        trainer.input.set(classifier::training::data, state.values);
        trainer.input.set(classifier::training::labels, state.targets);
        configure(trainer.parameter(), state.training);
        trainer.compute();
        state.classifier = trainer.getResult()->get(classifier::training::model);
    } else {
        gbt::regression::training::Batch<float> trainer;
        trainer.input.set(gbt::regression::training::data, state.values);
        trainer.input.set(gbt::regression::training::dependentVariable, state.targets);
        configure(trainer.parameter(), state.training);
        trainer.compute();
        state.regressor = trainer.getResult()->get(gbt::regression::training::model);
    }
}

// One column of targets, or two of class probabilities.
NumericTablePtr apply(const State &state, const NumericTablePtr &values)
{
    if (state.training.is_binary != 0) {
        gbt::classification::prediction::Batch<float> predictor(2);
        predictor.input.set(classifier::prediction::data, values);
        predictor.input.set(classifier::prediction::model, state.classifier);
        predictor.parameter().resultsToEvaluate |= classifier::computeClassProbabilities;
        predictor.compute();
        const classifier::prediction::Result &result = *predictor.getResult();
        return result.get(classifier::prediction::probabilities);
    }
    gbt::regression::prediction::Batch<float> predictor;
    predictor.input.set(gbt::regression::prediction::data, values);
    predictor.input.set(gbt::regression::prediction::model, state.regressor);
    predictor.compute();
    return predictor.getResult()->get(gbt::regression::prediction::prediction);
}

// No exception may cross into C.
template <typename Work> treeprobe_status guarded(char *message, Work work)
{
    try {
        work();
        return TREEPROBE_OK;
    } catch (const std::exception &failure) {
        std::snprintf(message, TREEPROBE_MESSAGE_SIZE, "%s", failure.what());
        return TREEPROBE_FAILED;
    }
}

treeprobe_status open(const treeprobe_setup *setup, void **state, char *message)
{
    return guarded(message, [&] {
        // The count is the whole process's, and setting it again leaks 32 bytes in oneDAL 2026.
        static std::once_flag once;
        std::call_once(once, [&] {
            daal::services::Environment::getInstance()->setNumberOfThreads(setup->threads);
        });
        *state = new State;
    });
}

treeprobe_status load(void *state, const treeprobe_table *table, const treeprobe_training *training,
                      char *message)
{
    return guarded(message, [&] {
        *static_cast<State *>(state) = {*training,
                                        wrap(table->values, table->rows, table->columns),
                                        wrap(table->targets, table->rows, 1),
                                        {},
                                        {}};
    });
}

treeprobe_status boost(void *state, unsigned /*rounds*/, char *message)
{
    return guarded(message, [&] { train(*static_cast<State *>(state)); });
}

treeprobe_status predict(void *state, const treeprobe_table *table, double *outputs, char *message)
{
    return guarded(message, [&] {
        NumericTablePtr found =
            apply(*static_cast<State *>(state), wrap(table->values, table->rows, table->columns));
        daal::data_management::BlockDescriptor<double> block;
        found->getBlockOfRows(0, table->rows, daal::data_management::readOnly, block);
        const double *cells = block.getBlockPtr();
        const double least = 1e-7; // a probability in single precision can be exactly 0
        for (size_t row = 0; row < table->rows; row++)
            outputs[row] = found->getNumberOfColumns() == 1
                               ? cells[row]
                               : std::log(std::max(cells[2 * row + 1], least) /
                                          std::max(cells[2 * row], least));
        found->releaseBlockOfRows(block);
    });
}

void unload(void *state)
{
    *static_cast<State *>(state) = State{};
}

void close(void *state)
{
    delete static_cast<State *>(state);
}

} // namespace

const treeprobe_plugin *treeprobe_plugin_entry(unsigned /*host_version*/)
{
    static const daal::services::LibraryVersionInfo info;
    static const std::string version = std::to_string(info.majorVersion) + "." +
                                       std::to_string(info.minorVersion) + "." +
                                       std::to_string(info.updateVersion);
    static const treeprobe_plugin plugin = {TREEPROBE_PLUGIN_VERSION,
                                            "onedal",
                                            version.c_str(),
                                            TREEPROBE_RUNS_ON_CPU | TREEPROBE_ALL_ROUNDS_AT_ONCE,
                                            open,
                                            load,
                                            boost,
                                            predict,
                                            unload,
                                            close};
    return &plugin;
}
