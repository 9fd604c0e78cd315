#include "kernels/gbt/opencl/audit_state.h"

#include "base/text.h"
#include "probes/opencl/trace.h"

bool audit_mismatch(struct audit_state *self, const char *what)
{
    struct gbt_shape batch = self->twin.shape;
    unsigned first = gbt_tree_number(self->trainer->model->rules, batch, self->round, 0) + 1;
    const char *trees = batch.trees > 1
                            ? text_format("trees %u to %u", first, first + batch.trees - 1)
                            : text_format("tree %u", first);
    self->audit->kernel = self->kernel;
    if (self->nodes)
        self->audit->mismatch =
            text_format("in %s at level %d, %s", trees, __builtin_ctz(self->nodes), what);
    else
        self->audit->mismatch =
            text_format("before %s, %s", first > 1 ? trees : "the first tree", what);
    return false;
}

bool audit_compare(struct audit_state *self, cl_mem buffer, size_t first, size_t count, size_t size,
                   const void *expected, const char *name)
{
    if (!opencl_read(self->trainer->session, buffer, first * size, count * size, self->found,
                     self->error))
        return false;
    for (size_t i = 0; i < count; i++) {
        int found_word = 0;
        int expected_word = 0;
        memcpy(&found_word, self->found + i * size, size);
        memcpy(&expected_word, (const unsigned char *)expected + i * size, size);
        if (found_word == expected_word)
            continue;
        trace_expect_bytes(expected, count * size);
        return audit_mismatch(self, text_format("element %zu of the %s is %d, not %d", first + i,
                                                name, found_word, expected_word));
    }
    return true;
}

bool audit_layers(struct audit_state *self, struct layers layers)
{
    size_t size = MIN_OF(layers.row_bytes, sizeof(int));
    LIST_EACH (shard, &self->trainer->shards)
        for (size_t layer = layers.first; layer < layers.first + layers.count; layer++) {
            size_t elements = shard->rows.rows * layers.row_bytes / size;
            size_t first_row = layer * self->twin.bins.rows + shard->rows.first_row;
            if (!audit_compare(self, shard->buffers[layers.buffer], layer * elements, elements,
                               size, (const char *)layers.expected + first_row * layers.row_bytes,
                               layers.name))
                return false;
        }
    return true;
}
