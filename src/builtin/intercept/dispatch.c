/* Knows the driver's calls by name and not by CUPTI's id, so that the newer forms of each call are covered. */
#include "builtin/intercept/dispatch.h"

#include "builtin/hook/hooks.h"
#include "builtin/intercept/handlers.h"

#include <string.h>

_Thread_local bool cuo_in_own_work;

static struct {
    const struct handler *handler;
    bool per_thread;
} by_id[CUO_MAX_CALLS];

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    const CUpti_CallbackData *call = data;
    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
        cuo_watch_new_context();
    } else if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        cuo_hook_forget(((const CUpti_ResourceData *)data)->context);
    } else if (domain == CUPTI_CB_DOMAIN_DRIVER_API && !cuo_in_own_work) {
        cuo_in_own_work = true;
        by_id[id].handler->handle(&(struct call){(void *)call->functionParams, call->functionReturnValue, call->context,
                                                 call->callbackSite == CUPTI_API_ENTER, by_id[id].per_thread});
        cuo_in_own_work = false;
    }
}

static void register_handlers(void)
{
    for (CUpti_CallbackId id = 1; id < CUO_MAX_CALLS; id++) {
        const char *name = cuo_name_of_call(id);
        char stem[100];
        if (!name)
            continue;
        snprintf(stem, sizeof stem, "%.*s", (int)strcspn(name, "_"), name);
        const struct handler *handler = cuo_find_handler(stem);
        by_id[id].handler = handler->glob ? handler : NULL;
        by_id[id].per_thread = strstr(name, "_ptsz");
        cuo_watch_set_kind(id, handler->kind);
    }
    cuo_set_callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, true);
    cuo_set_callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED, true);
}

const char *cuo_intercept_start(bool flushes_after_waits)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *why = cuo_subscribe(on_callback);
    if (why)
        return why;
    pthread_once(&once, register_handlers);
    cuo_handlers_start(flushes_after_waits);
    return NULL;
}
