/* Stands between cuout and CUPTI, and says at exit how many launches cuout was told of. */
#include <cupti.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static CUpti_CallbackFunc subscriber;
static atomic_uint launches;

static void count(void *user, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel)
        launches += ((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_ENTER;
    subscriber(user, domain, id, data);
}

static void report(void)
{
    fprintf(stderr, "%u\n", launches);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *user)
{
    __typeof__(&cuptiSubscribe) real;
    *(void **)&real = dlsym(RTLD_NEXT, "cuptiSubscribe");
    subscriber = callback;
    atexit(report);
    return real(handle, count, user);
}
