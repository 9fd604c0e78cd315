/* Where the time goes. */
#include "base/text.h"
#include "base/units.h"
#include "reports/analysis/explain.h"

#include <math.h>
#include <stdlib.h>

/* Trees change shape as training goes on, which alone can move a round's time by half. */
static const double SLOWING_RATIO = 2, SLOWING_MIN_LOSS_S = 0.02;

void explain_phases(struct result *result, const struct bench_case *main, struct error *error)
{
    const struct profile *profile = &main->profile;
    const char *shares = NULL;
    LIST_EACH (phase, &profile->parts)
        shares = text_join(
            shares, ", ",
            text_format("%s %s", profile_part_names[phase->part],
                        show_share(phase->seconds / (profile->prepare_s + profile->boost_s))));
    double prepare = SAMPLE_MEDIAN(main, prepare_s);
    double boost = SAMPLE_MEDIAN(main, boost_s);
    double user = SAMPLE_MEDIAN(main, user_s);
    double system = SAMPLE_MEDIAN(main, system_s);
    if (!shares)
        shares = text_format("prepare %s, boost %s", show_share(prepare / (prepare + boost)),
                             show_share(boost / (prepare + boost)));
    explain_say(result, main, TOPIC_PHASES, error,
                "at %s, the time goes to %s. The host kept %.1f CPUs busy%s.",
                case_shape(&main->spec), shares, (user + system) / (prepare + boost),
                user + system > 0 ? text_format(", %s of that in the kernel",
                                                show_share(system / (user + system)))
                                  : "");
}

/* Every one of two or more samples must show it, which a slow spell of the machine would not. */
static bool slows_down(const struct bench_case *item)
{
    LIST_EACH (sample, &item->samples) {
        double lost =
            (sample->late_round_s - sample->early_round_s) * item->spec.training.trees / 4;
        if (!(sample->late_round_s > SLOWING_RATIO * sample->early_round_s &&
              lost > SLOWING_MIN_LOSS_S))
            return false;
    }
    return item->samples.count >= 2;
}

void explain_rounds(struct result *result, const struct bench_case *main, struct error *error)
{
    const struct bench_case *shown = main;
    LIST_EACH (item, &result->cases)
        if (timings_has_times(item) && case_same_backend(&item->spec, &main->spec) &&
            slows_down(item))
            shown = item;
    double early = SAMPLE_MEDIAN(shown, early_round_s);
    if (isnan(early))
        return;
    const char *text =
        text_format("at %s, a round takes %s in the first quarter and %s in the last.",
                    case_shape(&shown->spec), show_seconds(early),
                    show_seconds(SAMPLE_MEDIAN(shown, late_round_s)));
    explain_say(result, shown, TOPIC_ROUNDS, error, "%s", text);
    if (slows_down(shown))
        finding_add(&result->findings,
                    finding_make(FINDING_ROUNDS_SLOW_DOWN,
                                 text_format("%s slows down as training goes on: %s",
                                             case_backend(&shown->spec), text),
                                 "Suspects are heat, and a list that grows in the driver or "
                                 "library. `treeprobe leak` looks for such a list."),
                    error);
}

const char *state_bins(const struct result *result, const struct bench_case *main,
                       struct error *error)
{
    (void)error;
    const struct bench_case *coarse = NULL;
    const struct bench_case *fine = NULL;
    LIST_EACH (item, &result->cases) {
        if (!timings_has_times(item) || !case_same_backend(&item->spec, &main->spec))
            continue;
        struct case_spec task = item->spec;
        task.training.bins = main->spec.training.bins;
        const struct bench_case *finer = timings_best(result, &task, &task);
        if (finer && item->spec.training.bins < task.training.bins &&
            (!coarse || item->spec.rows > coarse->spec.rows)) {
            coarse = timings_best(result, &item->spec, &item->spec);
            fine = finer;
        }
    }
    if (!coarse)
        return NULL;
    return text_format("at %s, %u bins are %s %u. The loss is %.4g against %.4g.",
                       case_shape(&fine->spec), coarse->spec.training.bins,
                       explain_ratio(timings_total(coarse).median, timings_total(fine).median),
                       fine->spec.training.bins, coarse->loss, fine->loss);
}

void explain_bins(struct result *result, const struct bench_case *main, struct error *error)
{
    explain_say(result, main, TOPIC_BINS, error, "%s",
                text_or(state_bins(result, main, error), ""));
}

/* CUDA and OpenCL name one GPU differently, so there the reference's fastest GPU stands in. */
static const struct bench_case *yardstick_for(const struct result *result,
                                              const struct bench_case *item)
{
    const struct bench_case *best = NULL;
    LIST_EACH (other, &result->cases) {
        bool same_hardware = text_equal(other->spec.device, item->spec.device) ||
                             (text_equal(item->spec.device, CUDA_DEVICE) &&
                              text_starts_with(other->spec.device, "nvidia-gpu"));
        if (timings_has_times(other) && case_is_reference(&other->spec) && same_hardware &&
            case_same_task(&other->spec, &item->spec) &&
            (!best || timings_total(other).median < timings_total(best).median))
            best = other;
    }
    return best;
}

void explain_engine(struct result *result, const struct bench_case *main, struct error *error)
{
    const struct bench_case *yardstick =
        case_is_reference(&main->spec) ? NULL : yardstick_for(result, main);
    if (yardstick)
        explain_say(result, main, TOPIC_ENGINES, error,
                    "at %s, boosting reaches %s of the speed of %s. A whole training reaches %s.",
                    case_shape(&main->spec),
                    show_share(SAMPLE_MEDIAN(yardstick, boost_s) / SAMPLE_MEDIAN(main, boost_s)),
                    case_backend(&yardstick->spec),
                    show_share(timings_total(yardstick).median / timings_total(main).median));
}
