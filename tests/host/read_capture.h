/* Reads a capture file through the public reader, and keeps all that it gave. */
#ifndef READ_CAPTURE_H
#define READ_CAPTURE_H

#include "support.h"

#define PATH "run.cuout"

static struct reading {
    char text[4 * KIB];    /* the first of the messages */
    char reports[4 * KIB]; /* a line for each CUOUT_ERR_DAMAGED */
    int messages, damages;
    int status; /* what ended the reading */
    char last_error[1100];
    cuout_capture_info info;
} got;

/* Reads PATH into `got`, with the loop that programs for release 0.1 have. */
static void read_capture(void)
{
    cuout_reader *reader;
    const cuout_message *message;
    const cuout_capture_info *info;
    got = (struct reading){0};
    OK(cuout_reader_open(&reader, PATH));
    while (!(got.status = cuout_reader_next(reader, &message)) || got.status == CUOUT_ERR_DAMAGED) {
        char *to = got.status ? got.reports : got.text;
        size_t size = strlen(to);
        snprintf(to + size, sizeof got.text - size, got.status ? "%s\n" : "%s",
                 got.status ? cuout_last_error() : message->bytes);
        ++*(got.status ? &got.damages : &got.messages);
    }
    snprintf(got.last_error, sizeof got.last_error, "%s", cuout_last_error());
    FAILS(cuout_reader_next(reader, &message), CUOUT_END, "no more");
    OK(cuout_reader_get_info(reader, &info));
    got.info = *info;
    OK(cuout_reader_close(reader));
}

#endif
