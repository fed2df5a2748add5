/*
 * Measures a call of CUDA's own printf, and writes its row. The call has a format and a buffer of arguments, each
 * aligned to its size. This file has the same prerequisites as cuout/detail/producer.h.
 *
 * It runs on the little stack that its caller has, so it keeps no row. A plain format's arguments are copied as they
 * are. For any other, it goes through the fields once to measure the call, and again to write it. With a plan, those
 * passes leave out the plain fields. Another thread may change a string in between, so the second pass never writes
 * more than the first measured.
 */
#ifndef CUO_BUILTIN_DEVICE_ROWS_H
#define CUO_BUILTIN_DEVICE_ROWS_H

#include "formats.h"

/* One lane's state for a call. cuout/detail/producer.h says why it is volatile. */
typedef volatile struct hook_call_state {
    cuout_draft draft; /* its header's `site` and `level` are as cuout/detail/builtin.h says */
    const char *format, *arguments;
    cuout_u32 plan;
    cuout_u32 length; /* of the format */

    /* The position of a pass through the fields. The unions keep the hook within its stack. */
    union {
        struct {
            const cuout_u64 *next;                  /* in the plan's fields */
            cuout_u32 lengths[HOOK_SIMPLE_STRINGS]; /* of a simple plan's strings */
        };
        struct hook_reader_state reader; /* in the format, if the plan has no fields or is being made */
    };

    union {
        struct hook_survey_state survey; /* while the plan is being made */
        struct {
            cuout_u32 count;   /* of arguments */
            cuout_u32 chunks;  /* of the row */
            cuout_u32 strings; /* how many of the row's chunks stand for strings */
            cuout_u32 text;    /* chunks of strings */
            cuout_u32 offset;  /* of a pass, in the arguments */

            /* The progress of the pass that writes the row. */
            cuout_u32 words, written_strings;
            cuout_chunk chunk; /* the values that are not stored yet */
        };
    };
} hook_call;

/* One conversion's arguments. */
typedef struct hook_arguments {
    cuout_u32 stars;
    int star[2];
    cuout_chunk value; /* for a string, as at a site; any other value is in the first two words */
    char type;
    int too_wide; /* if true, `value` is a refusal's row */
} hook_arguments;

/* Returns the summary of a plan that has a list. */
CUOUT_DETAIL_INLINE const cuout_u64 *hook_list_of(const hook_state *state, cuout_u32 plan)
{
    return &state->fields[plan >> HOOK_PLAN_NUMBER_SHIFT];
}

/* A pass through a plan leaves out the plain fields. The call's `chunks` and `strings` must then be set. */
CUOUT_DETAIL_INLINE void hook_begin_pass(const hook_state *state, hook_call *call)
{
    cuout_u32 plan = call->plan;
    if (CUOUT_DETAIL_RARELY(!(plan & HOOK_PLAN_HAS_FIELDS)))
        hook_begin_reading(&call->reader, call->format);
    else
        call->next = hook_list_of(state, plan) + 1 + call->chunks - call->strings;
    call->offset = 0;
}

/* Returns the next argument, or zero if there is no buffer: a call with no arguments has none, whatever its format. */
CUOUT_DETAIL_INLINE cuout_u64 hook_take(hook_call *call, int is_wide)
{
    cuout_u32 at = is_wide ? (call->offset + 7) & ~7u : call->offset;
    const char *arguments = call->arguments;
    call->offset = at + (is_wide ? 8 : 4);
    if (!arguments)
        return 0;
    const void *value = arguments + at;
    return is_wide ? *(const cuout_u64 *)value : *(const cuout_u32 *)value;
}

CUOUT_DETAIL_INLINE cuout_u64 hook_next_field(hook_call *call)
{
    if (CUOUT_DETAIL_RARELY(!(call->plan & HOOK_PLAN_HAS_FIELDS)))
        return hook_read_field(&call->reader, call->arguments);
    const cuout_u64 *field = call->next;
    if (!field)
        return HOOK_FIELD_END;
    cuout_u64 word = hook_load_once_written(field);
    call->next = word & HOOK_FIELD_LAST ? 0 : field + 1;
    call->offset = (cuout_u32)word >> HOOK_FIELD_OFFSET_SHIFT;
    return word;
}

/* Reads the next conversion's arguments. Returns 0 at the end of the format. */
CUOUT_DETAIL_INLINE int hook_next_arguments(hook_call *call, hook_arguments *taken)
{
    cuout_u64 field = hook_next_field(call);
    if (!(taken->type = (char)(field & HOOK_FIELD_TYPE)))
        return 0;
    int width = field & HOOK_FIELD_TOO_WIDE ? hook_field_number(field) : 0, precision = hook_field_number(field);
    taken->stars = cuout_lanes_count((cuout_u32)field & HOOK_FIELD_STARS);
    if (CUOUT_DETAIL_RARELY(taken->stars)) {
        width = field & HOOK_FIELD_WIDTH_STAR ? (int)hook_take(call, 0) : width;
        precision = field & HOOK_FIELD_PRECISION_STAR ? (int)hook_take(call, 0) : precision;
    }
    taken->star[0] = field & HOOK_FIELD_WIDTH_STAR ? width : precision;
    taken->star[1] = precision;
    taken->too_wide = cuout_too_wide(
        taken->type == CUOUT_DETAIL_TYPE_STRING ? CUOUT_FAMILY_STRING : CUOUT_FAMILY_INTEGER, width, precision);
    cuout_u64 bits = hook_take(call, hook_is_wide(taken->type));
    taken->value = cuout_string_chunk((const void *)bits, field & HOOK_FIELD_WIDE_STRING ? sizeof(wchar_t) : 1);
    if (precision >= 0)
        taken->value.word[CUOUT_STRING_LENGTH] = (cuout_u32)precision;
    if (taken->too_wide)
        cuout_note_too_wide(&taken->value, width, precision);
    return 1;
}

/* Makes the call a refusal. Its cause and value go in fields of the draft that a refusal does not otherwise use. */
CUOUT_DETAIL_INLINE void hook_refuse(hook_call *call, cuout_u32 cause, cuout_u32 value)
{
    call->draft.unit = cause;
    call->draft.size = value;
    call->draft.header.fields.kind = CUOUT_FRAME_REFUSAL;
    call->draft.header.fields.site = (cuout_u32)CUOUT_ERR_LIMIT;
    call->chunks = 1;
    call->strings = call->text = 0;
}

/* Sets the `count`, `chunks`, `strings` and `text` of a call that is not plain, or refuses it. */
CUOUT_DETAIL_INLINE void hook_measure_fields(const hook_state *state, hook_call *call)
{
    cuout_u32 room = cuout_max_body(call->draft.control), bytes = 0;
    hook_arguments taken;
    cuout_u32 has_list = call->plan & HOOK_PLAN_HAS_FIELDS;
    cuout_u32 summary = has_list ? (cuout_u32)hook_load_once_written(hook_list_of(state, call->plan)) : 0;
    call->count = summary >> 16 & 0xff;
    call->strings = (summary & 0xff) + ((call->draft.header.fields.site & CUOUT_BUILTIN_TRANSIENT) != 0);
    call->chunks = (summary & 0xff) + (summary >> 8 & 0xff);
    hook_begin_pass(state, call);
    CUOUT_DETAIL_ROLLED
    while (call->text <= room && hook_next_arguments(call, &taken)) {
        cuout_u32 count = has_list ? 0 : call->count + taken.stars + 1;
        if (!has_list)
            call->count = count;
        if (CUOUT_DETAIL_RARELY(taken.too_wide || count > CUOUT_MAX_ARGUMENTS)) {
            hook_refuse(call, taken.too_wide ? taken.value.word[CUOUT_REFUSAL_CAUSE] : (cuout_u32)CUOUT_CAUSE_ARGUMENTS,
                        taken.too_wide ? taken.value.word[CUOUT_REFUSAL_VALUE] : count);
            return;
        }
        if (taken.type == CUOUT_DETAIL_TYPE_STRING)
            call->text = call->text + cuout_measure_string(&taken.value, room);
        if (has_list)
            continue;
        bytes += 4 * taken.stars;
        if (taken.type == CUOUT_DETAIL_TYPE_STRING)
            call->strings = call->strings + 1;
        else
            bytes = hook_is_wide(taken.type) ? ((bytes + 7) & ~7u) + 8 : bytes + 4;
    }
    if (!has_list)
        call->chunks = call->strings + cuout_chunks_for(bytes);
}

/* Returns the address of the string that a field of a simple plan stands for. */
CUOUT_DETAIL_INLINE const char *hook_simple_string(hook_call *call, cuout_u64 field)
{
    return *(const char *const *)(const void *)(call->arguments +
                                                ((((cuout_u32)field >> HOOK_FIELD_OFFSET_SHIFT) + 7) & ~7u));
}

/* Returns the length of `text`, which may be NULL, or `bound` if that is less. Four reads in a round share their
 * set-up. */
CUOUT_DETAIL_INLINE cuout_u32 hook_length_of(const char *text, cuout_u32 bound)
{
    cuout_u32 length = 0;
    bound = text ? bound : 0;
    CUOUT_DETAIL_ROLLED
    while (length < bound && text[length] && ++length < bound && text[length] && ++length < bound && text[length] &&
           ++length < bound && text[length])
        length++;
    return length;
}

/* Does as hook_measure_fields for a simple plan, and keeps the strings' lengths. */
CUOUT_DETAIL_INLINE void hook_measure_simple(const hook_state *state, hook_call *call)
{
    const cuout_u64 *list = hook_list_of(state, call->plan);
    cuout_u32 summary = (cuout_u32)hook_load_once_written(list), strings = summary & 0xff, text = 0;
    cuout_u32 too_long = cuout_max_body(call->draft.control) * CUOUT_CHUNK_BYTES + 1;
    call->count = summary >> 16 & 0xff;
    call->strings = strings;
    call->chunks = strings + (summary >> 8 & 0xff);
    call->next = list += 1 + (summary >> 8 & 0xff);
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 i = 0; i < strings; i++) {
        cuout_u64 field = hook_load_once_written(list + i);
        cuout_u32 precision = (cuout_u32)hook_field_number(field); /* which is negative if there is none */
        cuout_u32 length = hook_length_of(hook_simple_string(call, field), precision < too_long ? precision : too_long);
        call->lengths[i] = length;
        text += cuout_chunks_for(length);
    }
    call->text = text;
}

/* Returns the chunks that the format and its string chunk take in the call's frame. */
CUOUT_DETAIL_INLINE cuout_u32 hook_format_chunks(hook_call *call)
{
    volatile cuout_header *header = &call->draft.header.fields;
    return header->site & CUOUT_BUILTIN_HAS_FORMAT && header->kind == CUOUT_FRAME_BUILTIN
               ? cuout_chunks_for(call->length) + 1
               : 0;
}

/* Returns true if a header's `site` has a format's id. A refusal's is a negative status, which looks transient. */
CUOUT_DETAIL_INLINE int hook_has_id(cuout_u32 site)
{
    return !(site & CUOUT_BUILTIN_TRANSIENT);
}

/* Looks up the call's format, and measures the call, or refuses it. */
CUOUT_DETAIL_INLINE void hook_prepare(hook_state *state, hook_call *call, const hook_literals *literals)
{
    cuout_u32 length, plan = 0, site = CUOUT_BUILTIN_NUMBERED | CUOUT_BUILTIN_HAS_FORMAT | CUOUT_BUILTIN_TRANSIENT;
    cuout_u64 key = hook_key_of(state, call->format, literals, &length);
    call->length = length;
    cuout_u32 id = hook_find_format(state, call->format, key, &call->reader, &call->survey);
    if (id < CUO_MAX_FORMATS) {
        const hook_format *entry = &state->formats[id];
        plan = (cuout_u32)hook_load_once_written(&entry->plan);
        site = CUOUT_BUILTIN_NUMBERED |
               (hook_ring_has_format(call->draft.control, entry) ? 0 : CUOUT_BUILTIN_HAS_FORMAT) | id;
    }
    if (plan & (HOOK_PLAN_COUNT | HOOK_PLAN_HAS_FIELDS) && !call->arguments)
        plan = 0;
    call->draft.header.fields.site = site;
    call->plan = plan;
    call->count = plan & HOOK_PLAN_COUNT;
    call->chunks = cuout_chunks_for(plan >> HOOK_PLAN_NUMBER_SHIFT);
    call->strings = call->text = 0;
    if (plan & HOOK_PLAN_IS_SIMPLE)
        hook_measure_simple(state, call);
    else if (!(plan & HOOK_PLAN_IS_PLAIN))
        hook_measure_fields(state, call);
    cuout_u32 chunks = call->chunks + call->text + hook_format_chunks(call);
    if (CUOUT_DETAIL_RARELY(chunks > cuout_max_body(call->draft.control)))
        hook_refuse(call, CUOUT_CAUSE_SIZE, chunks * CUOUT_CHUNK_BYTES);
}

/* Stores chunk `index` of this lane's row. */
CUOUT_DETAIL_INLINE void hook_put_chunk(hook_call *call, cuout_u32 index, cuout_chunk chunk)
{
    cuout_u32 lanes = call->draft.header.fields.lanes;
    cuout_u32 at = CUOUT_HEADER_CHUNKS + index * cuout_lanes_count(lanes) + cuout_index_among(lanes);
    cuout_lane_store_chunk(call->draft.frame + at, chunk);
}

/* Adds a word to the row's values, and stores each chunk as it fills. */
CUOUT_DETAIL_INLINE void hook_put_word(hook_call *call, cuout_u32 word)
{
    cuout_u32 words = call->words;
    call->words = words + 1;
    call->chunk.word[words % 4] = word;
    if (words % 4 == 3 && words / 4 < call->chunks)
        hook_put_chunk(call, words / 4, ((const struct hook_call_state *)call)->chunk);
}

/* Does as cuout_put_bytes for narrow characters, with the four loads of each word in flight together. */
CUOUT_DETAIL_INLINE void hook_put_narrow(cuout_draft *draft, const unsigned char *from, cuout_u32 left)
{
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 size; left; left -= size, from += size) {
        size = left < CUOUT_CHUNK_BYTES ? left : (cuout_u32)CUOUT_CHUNK_BYTES;
        cuout_chunk chunk = {{0, 0, 0, 0}};
        CUOUT_DETAIL_ROLLED
        for (int at = (int)(size - 1) & ~3; at >= 0; at -= 4) { /* from the last word, which is shifted up */
            cuout_u32 rest = size - (cuout_u32)at;
            cuout_chunk shifted = {{from[at] | (rest > 1 ? (cuout_u32)from[at + 1] << 8 : 0u) |
                                        (rest > 2 ? (cuout_u32)from[at + 2] << 16 : 0u) |
                                        (rest > 3 ? (cuout_u32)from[at + 3] << 24 : 0u),
                                    chunk.word[0], chunk.word[1], chunk.word[2]}};
            chunk = shifted;
        }
        cuout_u32 to = draft->to;
        draft->to = to + 1;
        cuout_lane_store_chunk(draft->frame + to, chunk);
    }
}

/* Copies a string into what is left of the lane's `text`, and stores its chunk. */
CUOUT_DETAIL_INLINE void hook_put_string(hook_call *call, cuout_chunk string)
{
    cuout_u32 room = call->text, index = call->written_strings;
    if (index >= call->strings)
        return;
    call->written_strings = index + 1;
    if (string.word[CUOUT_STRING_LENGTH] > room * CUOUT_CHUNK_BYTES)
        string.word[CUOUT_STRING_LENGTH] = room * CUOUT_CHUNK_BYTES;
    call->text = room - cuout_measure_string(&string, room);
    cuout_choose_string(&call->draft, &string);
    hook_put_chunk(call, index, string);
    cuout_put_bytes(&call->draft);
}

CUOUT_DETAIL_INLINE cuout_u32 hook_gather_word(const char *arguments, cuout_u64 sources)
{
    cuout_u32 source = (cuout_u32)sources & 0xffff;
    return source == HOOK_NO_SOURCE ? 0 : *(const cuout_u32 *)(const void *)(arguments + source - 1);
}

/* Writes the chunks of a row that are not strings, from the sources in its plan's list. */
CUOUT_DETAIL_INLINE void hook_gather_values(const hook_state *state, hook_call *call)
{
    const cuout_u64 *list = hook_list_of(state, call->plan);
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 index = call->strings; index < call->chunks; index++) {
        cuout_u64 sources = hook_load_once_written(++list);
        const char *from = call->arguments;
        cuout_chunk chunk = {{hook_gather_word(from, sources), hook_gather_word(from, sources >> 16),
                              hook_gather_word(from, sources >> 32), hook_gather_word(from, sources >> 48)}};
        hook_put_chunk(call, index, chunk);
    }
}

/* Writes the strings of a call that has a simple plan, from the draft's `to` on, and their chunks of the row. */
CUOUT_DETAIL_INLINE void hook_put_simple_strings(hook_call *call)
{
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 i = 0; i < call->strings; i++) {
        const char *text = hook_simple_string(call, hook_load_once_written(call->next + i));
        cuout_chunk string = cuout_string_chunk(text, 1);
        string.word[CUOUT_STRING_LENGTH] = call->lengths[i];
        string.word[CUOUT_STRING_START] = call->draft.to;
        hook_put_chunk(call, i, string);
        hook_put_narrow(&call->draft, (const unsigned char *)text, string.word[CUOUT_STRING_LENGTH]);
    }
}

/* Writes the row of a call that is not plain. Its strings go into the frame from the draft's `to` on. */
CUOUT_DETAIL_INLINE void hook_put_fields(const hook_state *state, hook_call *call)
{
    cuout_u32 has_list = call->plan & HOOK_PLAN_HAS_FIELDS;
    if (has_list)
        hook_gather_values(state, call);
    if (call->plan & HOOK_PLAN_IS_SIMPLE) {
        hook_put_simple_strings(call);
        return;
    }
    hook_arguments taken;
    call->words = 4 * call->strings;
    call->written_strings = !hook_has_id(call->draft.header.fields.site);
    call->draft.stride = 1;
    hook_begin_pass(state, call);
    CUOUT_DETAIL_ROLLED
    while (hook_next_arguments(call, &taken)) {
        CUOUT_DETAIL_ROLLED
        for (cuout_u32 i = 0; !has_list && i < taken.stars; i++)
            hook_put_word(call, (cuout_u32)(i ? taken.star[1] : taken.star[0]));
        if (taken.type == CUOUT_DETAIL_TYPE_STRING)
            hook_put_string(call, taken.value);
        if (has_list || taken.type == CUOUT_DETAIL_TYPE_STRING)
            continue;
        int is_wide = hook_is_wide(taken.type);
        if (is_wide && call->words % 2)
            hook_put_word(call, 0);
        hook_put_word(call, taken.value.word[0]);
        if (is_wide)
            hook_put_word(call, taken.value.word[1]);
    }
    CUOUT_DETAIL_ROLLED
    while (call->words % 4)
        hook_put_word(call, 0);
}

/* Writes the row of a plain call. */
CUOUT_DETAIL_INLINE void hook_put_plain(hook_call *call)
{
    cuout_u32 lanes = call->draft.header.fields.lanes, stride = cuout_lanes_count(lanes);
    cuout_chunk *to = call->draft.frame + CUOUT_HEADER_CHUNKS + cuout_index_among(lanes);
    const char *arguments = call->arguments;
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 at = 0, size = call->plan >> HOOK_PLAN_NUMBER_SHIFT; at < size;
         at += CUOUT_CHUNK_BYTES, to += stride)
        cuout_lane_store_chunk(to, cuout_lane_load_chunk(arguments + at, size - at));
}

#endif
