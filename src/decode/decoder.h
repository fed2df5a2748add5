/* Decodes a ring's checked frames into what they mean, with no trace of the wire's frame kinds or versions. */
#ifndef CUO_DECODE_DECODER_H
#define CUO_DECODE_DECODER_H

#include "decode/builtin.h"
#include "decode/group.h"
#include "decode/kernels.h"
#include "decode/launch_tags.h"
#include "ring/clock.h"
#include "util/hash_table.h"

enum { CUO_FRAMES_AT_ONCE = 256 };

enum decoded_kind {
    DECODED_NOTHING,    /* the frame only told the decoder something, such as a site's definition */
    DECODED_MALFORMED,  /* such a frame was overwritten; it had no calls */
    DECODED_MESSAGES,   /* text or records */
    DECODED_UNREADABLE, /* calls whose frame or site was overwritten */
    DECODED_NO_MEMORY,  /* calls whose site the system had no memory for */
    DECODED_NEWER,      /* calls that only a later cuout can read */
    DECODED_REFUSAL,    /* calls that sent nothing but their status */
    DECODED_HELD_BACK   /* how many calls a rate limit has held back at one site */
};

/* Where a launch's messages go, by its tag or by its kernel. */
struct launch_route {
    bool is_set;
    bool discards;
    bool is_newer;   /* the tag has a flag that only a later cuout knows */
    uint32_t output; /* where the messages go, or zero to leave them where they were sent */
};

/* The latest value of one of the counters that producers keep for rate limits. */
struct held_back_count {
    uint32_t index, generation;
    uint64_t held, caller_hash;
};

struct decoded {
    enum decoded_kind kind;
    uint32_t output;            /* the id that the calls were sent to; zero is the default output */
    uint64_t position;          /* of the frame, in its ring */
    struct message_group group; /* `count` is the number of calls; `site` is only for messages and counters */
    struct launch_route route;
    bool has_no_handle; /* the calls are CUDA's printf, so they go to the default output if theirs is closed */
    union {
        struct kernel_clues sender; /* of DECODED_MESSAGES */
        struct held_back_count held_back;
        struct {
            int status;
            uint32_t release;        /* for CUOUT_ERR_VERSION: the CUOUT_DETAIL_RELEASE of the code that called */
            const struct site *site; /* of the calls, or NULL */
            bool has_causes;         /* the group has a row of cuout_refusal_word for each call */
        } refusal;
    };
};

struct site_id {
    uint64_t id;
    const struct site *site;
    uint64_t copy; /* from 1: each module, and each instance of a template, defines the site under an id of its own */
};

/* What one ring has defined so far. Starts zeroed but for `device`, `rank` and `ring_id`. One thread uses it. */
struct decoder {
    int device, rank;
    uint32_t ring_id;
    struct hash_table sites;  /* struct site_id, for the ids of this ring */
    struct hash_table copies; /* how many of `sites` each struct site has */
    struct site_id last_site; /* the last that was looked up, which the next frame nearly always has too */
    bool has_lost_site;       /* there was no memory for a definition, so an unknown id is no sign of damage */
    const struct site *tensor_sites[2]; /* by enum tensor_frame, once they are needed */
    const struct site *bare_site;       /* likewise */
    struct clock clock;
    struct builtin_cache builtin;
    struct known_kernel last_kernel;
    struct launch_tags tags;
    bool must_forget_tags; /* atomic */
};

/* Decodes from 1 to CUO_FRAMES_AT_ONCE frames that have just been read, in order. Fills in `decoded` for each. */
void cuo_decode(struct decoder *decoder, const struct frame *frames, size_t count, struct decoded *decoded);

/*
 * Returns true if cuo_group_advance gives the right times in the runs of the last cuo_decode. Just after the mapping of
 * the clocks has been corrected, cuo_group_advance can give a time that is after a later call's.
 */
bool cuo_run_has_true_times(const struct decoder *decoder);

/* Moves a run of the last cuo_decode on to its next frame. Returns false, and does nothing, at the last. */
bool cuo_decoded_advance(const struct decoder *decoder, struct decoded *run);

/* Makes the launch tags so far apply to no later frame. Any thread may call this. */
void cuo_decoder_forget_tags(struct decoder *decoder);

void cuo_decoder_free(struct decoder *decoder);

#endif
