/* A context's tracks, in host memory or in device memory. Each function needs cuo_cuda_lock. */
#ifndef CUO_RECORDER_DEVICE_TIMELINE_H
#define CUO_RECORDER_DEVICE_TIMELINE_H

#include "cuda/context.h"
#include "recorder/collector.h"

/* The labels of a context's spans. They last as long as the context, since its sites keep their ids. Starts zeroed. */
struct span_labels {
    cuout_label *labels;
    cuout_label_table table;
};

/* Starts zeroed. */
struct device_timeline {
    CUdeviceptr control; /* its cuout_timeline_control, or zero if it has none */
    cuout_timeline_control contents;
    struct tracks tracks; /* in device memory, these are a copy */
    size_t mapping_bytes;
    cuout_track *copied; /* only for device memory: the tracks' states at the last copy, and room for the next */
    struct watch watch;  /* only for host memory */
};

/* Makes the tracks, with at most `event_bytes` of events. Needs cuo_context_enter. Returns 0 or an error. */
int cuo_device_timeline_create(struct device_timeline *timeline, struct span_labels *labels, struct context *context,
                               bool is_on_device, size_t event_bytes);

/* Copies tracks that are in device memory, and queues their new spans. Needs cuo_context_enter. */
void cuo_device_timeline_fetch(struct device_timeline *timeline, const struct context *context);

/* Queues the last spans, and frees the tracks. With `has_context`, needs cuo_context_enter and no running kernel. */
void cuo_device_timeline_destroy(struct device_timeline *timeline, bool has_context);

/* Frees the labels of a context that has ended. */
void cuo_span_labels_destroy(struct span_labels *labels);

#endif
