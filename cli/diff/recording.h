/* One run's messages and tensors, held in memory in the order of its capture file. */
#ifndef CLI_DIFF_RECORDING_H
#define CLI_DIFF_RECORDING_H

#include "budget.h"
#include "tensors/assembler.h"

enum side { GOOD, BAD, SIDES };

/* In place of a number: no partner, no pair, or the end of a list. */
#define NONE UINT32_MAX

/*
 * A call in the source. It can be several of the library's sites, which differ in their types. A wrapper's site is one
 * of these for each file, line and format that it is passed, and the site of dumps is one for each tensor's name.
 */
struct source_site {
    uint64_t key; /* a hash of the strings, the line and the kind */
    char *file, *function, *format, *expression;
    int line;
    enum { MESSAGES, RECORDS, DUMPS } kind; /* for DUMPS, `format` is the name and the other strings are empty */
    uint64_t wording;                       /* a hash of the text without conversions or names */
    uint32_t pair;                          /* its number in the comparison's pairs of sites */
};

/* A source site with one list of types. */
struct variant {
    struct variant_key {
        const struct site *site;
        uint64_t passed; /* a hash of the file, line and format that the call passed, or of a tensor's name */
    } key;
    uint32_t source;
    uint32_t value_count; /* after the leading values */
    uint32_t last_launch; /* that of its latest call */
    __uint128_t texts;    /* as in struct format */
};

/* A CUDA context, or a process's host code. */
struct context {
    struct ring_key {
        int32_t rank, device;
        uint32_t process, ring_id;
    } key;
    uint64_t latest_time;
};

/* A kernel launch with all its replays, a host thread, or all of a process's text from the tap. */
struct launch {
    struct launch_key {
        uint64_t number; /* of the launch or the host thread */
        uint32_t context;
        enum launch_kind { KERNEL, HOST_THREAD, TAP } kind;
    } key;
    uint64_t first_time, messages;
    uint32_t block_width, block_height;
    uint32_t pair;  /* shared with the launches that it is compared with */
    bool is_paired; /* the other run has such a launch */
};

/* The messages of one warp at one site. The frame's rows and strings follow it, or else a struct tensor. */
struct call {
    uint64_t time;  /* by the host's clock, and made later than that of the context's previous frame */
    uint64_t block; /* a cuo_block_number */
    uint32_t launch, variant;
    uint32_t first_thread;   /* zero for host code */
    uint32_t rows;           /* a bit for each lane that has a row */
    uint32_t lanes;          /* those of `rows` that are messages */
    uint32_t bytes;          /* of what follows; for records, of each record */
    const struct call *next; /* the warp's next call from this site: see pages.h */
};

/* Starts zeroed. It lasts until the process ends. */
struct recording {
    struct hash_table sources, variants, contexts, launches;
    struct arena memory; /* of the calls and their values */
    struct list calls;   /* a pointer to each */
    struct list
        first_calls; /* in order, the uint32_t numbers of some calls: at least each launch's first of each variant */
    struct variant_key last_variant_key;
    uint32_t last_variant, last_launch, last_context;
};

/* Adds an event's messages. `tensor` is the dump that they sum up, or NULL. Takes that tensor's elements. */
void record(struct recording *run, const struct event *event, uint32_t process, struct tensor *tensor);

#define ENTRY(Type, table, number) ((Type *)(void *)(table).all.bytes + (number))

static inline size_t call_count(const struct recording *run)
{
    return ITEM_COUNT(void *, run->calls);
}

static inline const struct call *call_at(const struct recording *run, size_t number)
{
    return ITEMS(const struct call *, run->calls)[number];
}

static inline struct source_site *source_at(const struct recording *run, size_t number)
{
    return ENTRY(struct source_site, run->sources, number);
}

static inline struct launch *launch_at(const struct recording *run, size_t number)
{
    return ENTRY(struct launch, run->launches, number);
}

static inline const struct ring_key *context_of(const struct recording *run, const struct launch *launch)
{
    return &ENTRY(struct context, run->contexts, launch->key.context)->key;
}

static inline const struct variant *variant_of(const struct recording *run, const struct call *call)
{
    return ENTRY(struct variant, run->variants, call->variant);
}

static inline const struct source_site *source_of(const struct recording *run, const struct call *call)
{
    return source_at(run, variant_of(run, call)->source);
}

/* For a call whose site is of the kind DUMPS. */
static inline const struct tensor *tensor_of(const struct call *call)
{
    return (const void *)(call + 1);
}

/* Returns the size of the rows and strings that follow a call, which is whole chunks. */
size_t value_bytes(const struct recording *run, const struct call *call);

/* Makes a call's messages a group whose values can be read. It has no header, and so no origin. */
void make_group(struct message_group *group, const struct recording *run, const struct call *call);

/* Returns where a call came from, without its times, level or multiprocessor. */
struct origin origin_of_call(const struct recording *run, const struct call *call);

#endif
