/*
 * The request's capture files as one stream of events, merged by time and filtered. Each file keeps its own order. A
 * problem with one file is reported on stderr, and the other files are still read.
 */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "capture/reader.h"
#include "request.h"
#include "timeline/timeline.h"

struct input {
    struct capture capture;
    struct event event; /* the next event to deliver */
    bool is_regular;    /* a regular file, rather than a pipe */
    bool is_open;
    bool is_own_runs; /* written by the `cuout run` that this process is part of, which cannot end first */
};

/* What a command that shows the timeline needs of its inputs. Each field can be zero. */
struct input_hooks {
    struct timeline *timeline; /* gets the files' spans and notes, and sees each event that passes the filters */
    bool will_rewind;
    bool (*takes_file)(void *user, const char *path); /* returns true for a regular file that is not to be read here */
    void (*at_end)(void *user, const struct capture *capture);
    void *user;
    void (*before_filters)(void *user, const struct event *event);
};

struct inputs {
    const struct request *request;
    struct input_hooks hooks;
    bool is_rewound;
    struct input *all;
    int status; /* the exit status so far */

    /* Settings that the caller may change after open_inputs. */
    void (*before_pause)(void *user); /* called before each wait or diagnostic, to write pending text */
    void *user;
    bool hides_progress;

    struct input **ready;   /* inputs that have an event: a heap, earliest first */
    struct input **waiting; /* inputs that have no event yet */
    struct input *current;  /* the input whose event was returned last */
    size_t ready_count, waiting_count;
    uint64_t events, total_bytes;
};

/* Opens the request's files, and then its output. */
void open_inputs(struct inputs *inputs, const struct request *request);
void open_inputs_with(struct inputs *inputs, const struct request *request, struct input_hooks hooks);

/* Reads the files again after their last event, without the hooks, and without repeating what is wrong with them. */
void rewind_inputs(struct inputs *inputs);

/* Returns the next event that passes the filters, or NULL after the last. Waits for a pipe, or under --follow. */
struct event *next_event(struct inputs *inputs);

/* Reports the messages that the jobs lost, and frees the inputs. Returns the exit status. */
int close_inputs(struct inputs *inputs);

#endif
