/* Finds a CUPTI at run time, and subscribes to it for good. */
#ifndef CUO_SUBSCRIBER_H
#define CUO_SUBSCRIBER_H

#include <cuda.h>
#include <cupti_callbacks.h>
#include <stdbool.h>

/* Gives why not, until the next call, or NULL. */
const char *cuo_subscribe(CUpti_CallbackFunc callback);

/* These need a subscription. The name is NULL where no driver call has that id. */
const char *cuo_name_of_call(CUpti_CallbackId id);
void cuo_set_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, bool on);

#endif
