#include "bench/worker/common/constant_loss.h"

#include <math.h>

/* Each class gets one more row, so that one that no training row has costs a finite loss. */
static void find_constant(const struct table *table, const struct training *training,
                          double outputs[MAX_CLASSES])
{
    if (training->objective == OBJECTIVE_REGRESSION) {
        outputs[0] = table_mean_target(table);
        return;
    }
    double rows[MAX_CLASSES] = {0};
    for (size_t row = 0; row < table->rows; row++)
        rows[(size_t)table->targets[row]]++;
    for (size_t i = 0; i < MAX_CLASSES; i++)
        outputs[i] = log(rows[i] + 1);
    if (training->objective == OBJECTIVE_BINARY)
        outputs[0] = outputs[1] - outputs[0];
}

double constant_loss(const struct dataset *dataset, const struct training *training)
{
    const struct objective_type *objective = &objectives[training->objective];
    const struct table *held_out = &dataset->held_out;
    double outputs[MAX_CLASSES];
    find_constant(&dataset->training, training, outputs);
    double sum = 0;
    for (size_t row = 0; row < held_out->rows; row++)
        sum += objective->loss_of_row(outputs, training_outputs(training),
                                      (double)held_out->targets[row]);
    return objective->loss_from_mean(sum / (double)held_out->rows);
}
