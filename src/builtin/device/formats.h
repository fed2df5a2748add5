/*
 * The hook's table of formats, and the plans in it. A plan says what arguments a format takes, so that a call need not
 * read its format. This file has the same prerequisites as cuout/detail/producer.h.
 *
 * A format's key is a hash of its text. The graft has worked out each literal's key, and other formats are hashed at
 * each call. The lane that adds a key makes the plan. No lane waits for that: until there is a plan, it parses.
 */
#ifndef CUO_BUILTIN_DEVICE_FORMATS_H
#define CUO_BUILTIN_DEVICE_FORMATS_H

#include "fields.h"
#include "state.h"

/*
 * A plan is one of two words. A plain field is a number with no star, and a plain format has no others, so its row is a
 * copy of its arguments. Any other format has a list in the state's `fields`:
 *   - a summary, whose bytes count the strings, the row's other chunks, the arguments, and the fields below;
 *   - for each of those chunks, a source for each of its words, in 16 bits: HOOK_NO_SOURCE, or 1 + an argument's
 * offset;
 *   - the fields that are not plain.
 */
enum { HOOK_NO_SOURCE = 0xffff, HOOK_SIMPLE_STRINGS = 4 };
enum hook_plan_bits {
    HOOK_PLAN_COUNT = 0xff, /* of a plain format's arguments */
    HOOK_PLAN_IS_PLAIN = 1 << 8,
    HOOK_PLAN_HAS_FIELDS = 1 << 9,
    HOOK_PLAN_IS_SIMPLE = 1 << 10, /* the list's fields are all narrow strings with no star, and they are few */
    HOOK_PLAN_NUMBER_SHIFT = 16    /* the bytes of a plain format's arguments, or the index of the summary */
};

/* Returns a word that is written only once, or zero if it has not been. An old zero can linger in L1. */
CUOUT_DETAIL_INLINE cuout_u64 hook_load_once_written(const cuout_u64 *word)
{
    cuout_u64 value = cuout_lane_peek(word);
    return CUOUT_DETAIL_RARELY(!value) ? cuout_lane_load(word) : value;
}

CUOUT_DETAIL_INLINE int hook_is_plain(cuout_u64 field)
{
    return (char)(field & HOOK_FIELD_TYPE) != CUOUT_DETAIL_TYPE_STRING && hook_field_number(field) <= CUOUT_MAX_WIDTH &&
           !(field & HOOK_FIELD_STARS);
}

/* A format's fields as far as they have been read. It is volatile to save registers, as a call's state is. */
typedef volatile struct hook_survey_state {
    cuout_u32 count, strings, others; /* arguments, strings, and fields that are not plain */
    cuout_u32 flags;                  /* of the fields that are not plain, together */
    cuout_u32 offset, words;          /* bytes of the arguments, and words of the row after its strings */
    cuout_u64 *sources, *fields;      /* the plan's next words, or NULL if it is only being measured */
    cuout_u64 chunk;                  /* the sources that are not stored yet */
} hook_survey;

CUOUT_DETAIL_INLINE void hook_add_source(hook_survey *survey, cuout_u32 source)
{
    survey->chunk = survey->chunk >> 16 | (cuout_u64)source << 48;
    survey->words = survey->words + 1;
    /* Another thread can change the format between the two readings, so the second keeps within the first's size. */
    if (survey->sources && survey->words % 4 == 0 && survey->sources + survey->words / 4 <= survey->fields)
        cuout_lane_store(survey->sources + (survey->words / 4 - 1), survey->chunk);
}

/* Adds an argument. In both the arguments and the row, each is aligned to its size. */
CUOUT_DETAIL_INLINE void hook_survey_argument(hook_survey *survey, char type)
{
    cuout_u32 size = hook_is_wide(type) ? 8 : 4, at = (survey->offset + size - 1) & ~(size - 1);
    survey->offset = at + size;
    survey->count = survey->count + 1;
    survey->strings = survey->strings + (type == CUOUT_DETAIL_TYPE_STRING);
    CUOUT_DETAIL_ROLLED
    while (type != CUOUT_DETAIL_TYPE_STRING && at < survey->offset) {
        int pads = at % 8 == 0 && size == 8 && survey->words % 2;
        hook_add_source(survey, pads ? (cuout_u32)HOOK_NO_SOURCE : at + 1);
        at += pads ? 0 : 4;
    }
}

/* Reads a format, and writes its plan's words if the survey has places for them. It must then have been read before. */
CUOUT_DETAIL_INLINE void hook_survey_format(hook_survey *survey, hook_reader *reader)
{
    cuout_u32 others = survey->others;
    survey->count = survey->strings = survey->others = survey->offset = survey->words = 0;
    CUOUT_DETAIL_ROLLED
    for (cuout_u64 field;
         survey->count <= CUOUT_MAX_ARGUMENTS && (field = hook_read_field(reader, 0)) != HOOK_FIELD_END;) {
        if (!hook_is_plain(field)) {
            cuout_u32 index = survey->others;
            survey->others = index + 1;
            survey->flags = survey->flags | (cuout_u32)field;
            if (survey->fields && index < others)
                cuout_lane_store(survey->fields + index, field | survey->offset << HOOK_FIELD_OFFSET_SHIFT |
                                                             (index + 1 == others ? HOOK_FIELD_LAST : 0));
        }
        CUOUT_DETAIL_ROLLED
        for (cuout_u32 left = cuout_lanes_count((cuout_u32)field & HOOK_FIELD_STARS) + 1; left--;)
            hook_survey_argument(survey, (char)(left ? (cuout_u64)CUOUT_DETAIL_TYPE_I32 : field & HOOK_FIELD_TYPE));
    }
    CUOUT_DETAIL_ROLLED
    while (survey->words % 4)
        hook_add_source(survey, HOOK_NO_SOURCE);
}

CUOUT_DETAIL_INLINE cuout_u32 hook_summary_of(hook_survey *survey)
{
    return survey->others << 24 | survey->count << 16 | survey->words / 4 << 8 | survey->strings;
}

/*
 * Returns a format's plan. Returns zero if the format has too many conversions, or a star with a position, or if there
 * is no room for its list. Overwrites `reader` and `survey`.
 */
CUOUT_DETAIL_INLINE cuout_u32 hook_make_plan(hook_state *state, const char *format, hook_reader *reader,
                                             hook_survey *survey)
{
    survey->others = survey->flags = 0;
    survey->sources = survey->fields = 0;
    survey->chunk = 0;
    cuout_u32 first = 0;
    CUOUT_DETAIL_ROLLED
    for (;;) {
        hook_begin_reading(reader, format);
        if (reader->has_stars)
            return 0;
        hook_survey_format(survey, reader);
        if (survey->sources && hook_summary_of(survey) != cuout_lane_load(&state->fields[first]))
            return 0;
        if (survey->sources)
            break;
        if (survey->count > CUOUT_MAX_ARGUMENTS)
            return 0;
        if (!survey->others)
            return survey->offset << HOOK_PLAN_NUMBER_SHIFT | HOOK_PLAN_IS_PLAIN | survey->count;
        cuout_u32 size = 1 + survey->words / 4 + survey->others;
        first = (cuout_u32)cuout_lane_add(&state->used_fields, size);
        if (first + size > CUO_MAX_FIELDS)
            return 0;
        cuout_lane_store(&state->fields[first], hook_summary_of(survey));
        survey->sources = &state->fields[first + 1];
        survey->fields = survey->sources + survey->words / 4;
    }
#ifdef __CUDA_ARCH__
    __threadfence(); /* without it a lane could see the plan before its fields; a CPU's stores release */
#endif
    int is_simple = survey->others == survey->strings && survey->strings <= HOOK_SIMPLE_STRINGS &&
                    !(survey->flags & (HOOK_FIELD_STARS | HOOK_FIELD_WIDE_STRING | HOOK_FIELD_TOO_WIDE));
    return first << HOOK_PLAN_NUMBER_SHIFT | HOOK_PLAN_HAS_FIELDS | (is_simple ? HOOK_PLAN_IS_SIMPLE : 0);
}

/*
 * Returns the key of any format, and sets *length. Unless it must read exactly, it reads aligned words, and so up to 7
 * bytes past the NUL. A key then depends on the format's alignment, which at worst gives a format several entries.
 */
CUOUT_DETAIL_INLINE cuout_u64 hook_hash_format(const char *format, int reads_exactly, cuout_u32 *length)
{
    cuout_u64 hash = CUO_KEY_SEED;
    const char *at = format;
    CUOUT_DETAIL_ROLLED
    for (; (reads_exactly || (cuout_u64)at % 8) && *at; at++)
        hash = hook_add_to_key(hash, (unsigned char)*at);
    if (*at) {
        cuout_u64 word, nuls; /* the lowest bit of `nuls` is the top bit of the word's first NUL */
        CUOUT_DETAIL_ROLLED
        for (;; at += 8) {
            word = *(const cuout_u64 *)(const void *)at;
            if ((nuls = (word - 0x0101010101010101ull) & ~word & 0x8080808080808080ull) != 0)
                break;
            hash = hook_add_to_key(hash, word);
        }
        cuout_u64 text = ((nuls - 1) & ~nuls) >> 7;
        hash = hook_add_to_key(hash, word & text);
        at += (cuout_lanes_count((cuout_u32)text) + cuout_lanes_count((cuout_u32)(text >> 32))) / 8;
    }
    *length = (cuout_u32)(at - format);
    return hash | 1;
}

/* Returns the key of a format, which is never zero, and sets *length. */
CUOUT_DETAIL_INLINE cuout_u64 hook_key_of(const hook_state *state, const char *format, const hook_literals *literals,
                                          cuout_u32 *length)
{
    cuout_u64 offset = (cuout_u64)format - (cuout_u64)literals;
    if (offset < literals->size && offset % sizeof(hook_literal) == 0) {
        const hook_literal *literal = (const hook_literal *)(const void *)format - 1;
        if (!literal->zero) {
            *length = literal->length;
            return literal->key;
        }
    }
    return hook_hash_format(format, (int)state->target.reads_exactly, length);
}

/*
 * Returns the index of a format's entry, which it adds if need be, or CUO_MAX_FORMATS if there is no room. A kernel can
 * make formats without end, and the host never frees a site, so only the first formats get entries.
 */
CUOUT_DETAIL_INLINE cuout_u32 hook_find_format(hook_state *state, const char *format, cuout_u64 key,
                                               hook_reader *reader, hook_survey *survey)
{
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 i = 0; i < CUO_FORMAT_PROBES; i++) {
        cuout_u32 index = ((cuout_u32)(key >> 32) + i) % CUO_MAX_FORMATS;
        cuout_u64 found = hook_load_once_written(&state->formats[index].key);
        if (CUOUT_DETAIL_RARELY(!found) && !(found = cuout_lane_compare_and_swap(&state->formats[index].key, 0, key)))
            cuout_lane_store(&state->formats[index].plan, hook_make_plan(state, format, reader, survey));
        if (!found || found == key)
            return index;
    }
    return CUO_MAX_FORMATS;
}

/* Returns true if a frame that carries the entry's format has been published in the ring. */
CUOUT_DETAIL_INLINE int hook_ring_has_format(const cuout_device_control *control, const hook_format *entry)
{
    cuout_u32 ring_id = control->ring_id;
    return cuout_lane_peek(&entry->ring_id) == ring_id || cuout_lane_load(&entry->ring_id) == ring_id;
}

#endif
