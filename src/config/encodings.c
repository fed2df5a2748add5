/* The table of encodings. */
#include "config/encodings.h"

#include "capture/encoder.h"
#include "encode/jsonl.h"
#include "encode/text.h"
#include "util/error.h"

static const struct {
    int format;
    const char *suffix; /* of the paths that get it under CUOUT_BY_NAME */
    const struct encoder *encoder;
} encodings[] = {{CUOUT_JSONL, ".jsonl", &cuo_jsonl_encoder},
                 {CUOUT_CAPTURE, ".cuout", &cuo_capture_encoder},
                 {CUOUT_TEXT, "", &cuo_text_encoder}};

const struct unit_word cuo_format_words[] = {{"text", CUOUT_TEXT},     {"jsonl", CUOUT_JSONL},
                                             {"json", CUOUT_JSONL},    {"capture", CUOUT_CAPTURE},
                                             {"cuout", CUOUT_CAPTURE}, {NULL, 0}};
const char cuo_format_choices[] = "text, jsonl or capture";

static bool has_suffix(const char *path, const char *suffix)
{
    size_t size = strlen(suffix);
    return strlen(path) >= size && cuo_is_word((struct span){path + strlen(path) - size, size}, suffix);
}

int cuo_choose_encoder(int format, const char *path, const struct encoder **encoder)
{
    for (size_t i = 0; i < sizeof encodings / sizeof *encodings; i++) {
        *encoder = encodings[i].encoder;
        if (format == CUOUT_BY_NAME ? has_suffix(path ? path : "", encodings[i].suffix) : format == encodings[i].format)
            return CUOUT_OK;
    }
    return cuo_fail(CUOUT_ERR_INVALID, "format is %d; it takes CUOUT_BY_NAME, CUOUT_TEXT, CUOUT_JSONL or CUOUT_CAPTURE",
                    format);
}
