#include "bench/worker/common/announce.h"

#include "base/os/clock.h"
#include "base/os/descriptor.h"
#include "bench/protocol/job.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double HEARTBEAT_S = 0.1;

static bool announces_phases = true;

static void announce(const char *name, double allowance_s)
{
    static char last_line[256];
    static double last_time;
    char line[sizeof last_line];
    snprintf(line, sizeof line, "{\"phase\":\"%.200s\",\"allowance_s\":%u}\n", name,
             (unsigned)fmin(allowance_s, 1e9));
    double now = clock_seconds();
    if (text_equal(line, last_line) && now - last_time < HEARTBEAT_S)
        return;
    memcpy(last_line, line, sizeof line);
    last_time = now;
    /* If this fails the supervisor has gone, and this process is about to be killed. */
    descriptor_write(MESSAGE_DESCRIPTOR, line, strlen(line));
}

void worker_announce(enum phase_kind phase)
{
    worker_announce_long(phase, 0);
}

void worker_announce_step(const char *name)
{
    announce(name, 0);
}

void worker_announce_long(enum phase_kind phase, double allowance_s)
{
    if (announces_phases)
        announce(phase_names[phase], allowance_s);
}

void worker_announce_only_steps(void)
{
    announces_phases = false;
}

bool worker_send(const struct message *message)
{
    json_t *json = record_to_json(&message_record, message);
    char *line = json ? json_dumps(json, JSON_COMPACT) : NULL;
    bool sent = line && descriptor_write(MESSAGE_DESCRIPTOR, line, strlen(line)) &&
                descriptor_write(MESSAGE_DESCRIPTOR, "\n", 1);
    free(line);
    json_decref(json);
    return sent;
}

double worker_report_turn(struct turn_report report)
{
    struct message message;
    record_init(&message_record, &message);
    message.kind = MESSAGE_TURN;
    message.turn = report;
    double seconds = 0;
    if (worker_send(&message))
        descriptor_read_some(INPUT_DESCRIPTOR, &seconds, sizeof seconds);
    return seconds;
}
