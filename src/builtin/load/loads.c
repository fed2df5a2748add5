/* Keeps each copy until its module or library is unloaded, since the driver reads code only when it first needs it. */
#include "builtin/load/loads.h"

#include "builtin/base/fork.h"
#include "builtin/base/keys.h"
#include "builtin/base/report.h"

static cuo_mutex lock = CUO_MUTEX_INIT(LOCK_CODE_COPIES);
static void *copies; /* a tree, by handle */
static _Thread_local struct code_copy *pending, *unloading;

static void keep(struct code_copy *copy)
{
    cuo_lock(&lock);
    tsearch(copy, &copies, cuo_compare_keys);
    cuo_unlock(&lock);
}

/* Removes the handle's copy from the tree. Returns the copy, or NULL if there is none. */
static struct code_copy *take_out(void *handle)
{
    cuo_lock(&lock);
    struct code_copy **found = tfind(&(struct code_copy){.handle = handle}, &copies, cuo_compare_keys),
                     *copy = found ? *found : NULL;
    if (copy)
        tdelete(copy, &copies, cuo_compare_keys);
    cuo_unlock(&lock);
    return copy;
}

bool cuo_before_load(struct load load)
{
    return cuo_swap_in_copy(load, &pending);
}

bool cuo_after_load(void *handle)
{
    struct code_copy *copy = pending;
    if (!copy)
        return false;
    pending = NULL;
    memcpy(copy->argument, &copy->original, sizeof copy->original);
    if (!(copy->handle = handle)) {
        cuo_free_copy(copy);
        return true;
    }
    cuo_report_rebound();
    cuo_free_copy(take_out(handle)); /* the handle may be that of a module that went with its context */
    keep(copy);
    return true;
}

void cuo_before_unload(void *handle)
{
    unloading = take_out(handle);
}

void cuo_after_unload(bool succeeded)
{
    if (succeeded)
        cuo_free_copy(unloading);
    else if (unloading)
        keep(unloading);
    unloading = NULL;
}

CUO_IN_FORKED_CHILD(after_fork)
{
    if (cuo_free_parents_lock(&lock))
        copies = NULL;
}
