/* The report that an assert, a fault or a timeout prints. */
#include "recorder/reports.h"

#include "notes/report.h"
#include "notes/store.h"
#include "output/diagnostics.h"
#include "output/workers.h"

/* Atomic. An assert's trap is also a fault, and either can be seen first. This is the one that awaits the other. */
enum { NEITHER = -1 };
static int unpaired = NEITHER;

static bool is_due(enum report_reason reason)
{
    bool pairs = reason == AFTER_DEVICE_ASSERT || reason == AFTER_FAULT;
    int last = pairs ? cuo_exchange(&unpaired, (int)reason) : NEITHER;
    if (last == NEITHER || last == (int)reason)
        return true;
    cuo_store(&unpaired, NEITHER);
    return false;
}

bool cuo_report_notes(enum report_reason reason)
{
    static const char *const causes[] = {[AFTER_HOST_ASSERT] = "an assert failed",
                                         [AFTER_DEVICE_ASSERT] = "an assert failed",
                                         [AFTER_FAULT] = "a kernel faulted",
                                         [AFTER_TIMEOUT] = "a wait timed out"};
    int status = reason == AFTER_TIMEOUT ? CUOUT_ERR_TIMEOUT : CUOUT_ERR_CUDA;
    struct buffer text = {0};
    bool reports = cuo_notes_exist() && is_due(reason) && cuo_notes_report_briefly(&text) && text.size;
    if (reports) {
        cuo_lock_outputs();
        cuo_notify(status, "%s. The latest notes:", causes[reason]);
        for (struct span rest = cuo_span_of(&text); rest.size;) {
            const char *end = memchr(rest.bytes, '\n', rest.size);
            size_t size = end ? (size_t)(end - rest.bytes) : rest.size, used = size + (end != NULL);
            if (size)
                cuo_notify(status, "  %.*s", (int)size, rest.bytes);
            rest = (struct span){rest.bytes + used, rest.size - used};
        }
        cuo_workers_wake(cuo_now());
        cuo_unlock_outputs();
    }
    cuo_buffer_free(&text);
    return reports;
}
