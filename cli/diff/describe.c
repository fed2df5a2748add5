/* Prints where a difference is, both of its values in full, how far apart they are, and both messages. */
#include "describe.h"

#include "../complain.h"
#include "../show.h"
#include "../table.h"
#include "decode/row.h"
#include "decode/stored.h"
#include "render/field.h"
#include "render/json.h"

#include <math.h>

enum { FORMAT_SHOWN = 60, TEXT_SHOWN = 400, STRING_SHOWN = 80, RECORD_SHOWN = 32 };

const char *const side_names[SIDES] = {"good", "bad"};

/* Prints at most `most` bytes of a text, from about the offset `from` on. Cuts between characters. */
static void show_part(struct span text, size_t from, size_t most)
{
    while (from && (text.bytes[from] & 0xc0) == 0x80)
        from--;
    size_t end = text.size - from > most ? from + most : text.size;
    while (end > from && end < text.size && (text.bytes[end] & 0xc0) == 0x80)
        end--;
    show("%s", from ? "..." : "");
    show_escaped(text.bytes + from, end - from);
    show("%s", end < text.size ? "..." : "");
}

void show_source(const struct source_site *site, bool has_format)
{
    if (site->kind == DUMPS) {
        show("tensor ");
        show_name(site->format);
        return;
    }
    if (*site->file) { /* the built-in printf has no file */
        show_name(site->file);
        show(*site->function ? ":%d " : ":%d", site->line);
    }
    show_name(*site->file || *site->function ? site->function : "printf");
    if (has_format && site->kind == RECORDS) {
        show(" (records)");
    } else if (has_format) {
        show(" \"");
        show_part((struct span){site->format, strlen(site->format)}, 0, FORMAT_SHOWN);
        show("\"");
    }
}

/* `other` is the launch that the message's is compared with, or NULL. */
static void show_place_against(const struct recording *run, struct message message, const struct launch *other)
{
    const struct launch *launch = launch_at(run, message.call->launch);
    struct origin origin = origin_of_call(run, message.call);
    unsigned thread[3];
    cuo_thread_of(&origin, message.lane, thread);
    if (launch->key.kind == TAP)
        show("%s", name_of_device(origin.rank, UNKNOWN_DEVICE));
    else
        show(launch->key.kind == KERNEL ? "%s, launch %lld" : "%s thread %lld",
             name_of_device(origin.rank, origin.device), (long long)launch->key.number);
    if (other && other->key.number != launch->key.number)
        show(" (%lld in the good run)", (long long)other->key.number);
    if (launch->key.kind != HOST_THREAD && message.call->first_thread != NONE &&
        source_of(run, message.call)->kind != DUMPS)
        show(", block %u,%u,%u, thread %u,%u,%u", origin.block[0], origin.block[1], origin.block[2], thread[0],
             thread[1], thread[2]);
}

void show_place(const struct recording *run, struct message message)
{
    show_place_against(run, message, NULL);
}

static void show_real(double value)
{
    if (isnan(value))
        show("nan");
    else
        show("%.9g", value);
}

static void show_tensor(const struct tensor *tensor)
{
    show("%s [", tensor->dtype->name);
    for (uint32_t i = 0; i < tensor->dimensions; i++)
        show(i ? ", %lld" : "%lld", (long long)tensor->shape[i]);
    show("], from ");
    show_real(tensor->least);
    show(" to ");
    show_real(tensor->most);
    show(", mean ");
    show_real(tensor->mean);
    show(", %llu NaN, hash %016llx\n", (unsigned long long)tensor->nan_count, (unsigned long long)tensor->hash);
}

/* Prints a message's text, or its record's bytes from the offset `from` on. */
static void show_rendered(const struct recording *run, struct message message, size_t from)
{
    struct message_group group;
    make_group(&group, run, message.call);
    struct origin origin = origin_of_call(run, message.call);
    char *frame = malloc(group.frame_bytes);
    need_memory(frame);
    memcpy(frame, group.frame, group.frame_bytes);
    cuo_store_header(&origin, frame);
    group.frame = frame;
    group.device = origin.device;
    group.skipped = group.lanes & ~(1u << message.lane);
    group.count = 1;

    struct renderer renderer = {0};
    struct rendered_buffer rendered = {0};
    need_memory(cuo_render(&renderer, &group, &rendered));
    struct span text = {rendered.text.size ? rendered.text.bytes : "", rendered.text.size};
    if (group.record_bytes) {
        show("%s", from ? "... " : "");
        for (size_t at = from; at < text.size && at < from + RECORD_SHOWN; at++)
            show(at % 4 || at == from ? "%02x" : " %02x", (unsigned char)text.bytes[at]);
        show("%s", text.size > from + RECORD_SHOWN ? " ..." : "");
    } else {
        text.size -= text.size && text.bytes[text.size - 1] == '\n';
        show_part(text, 0, TEXT_SHOWN);
    }
    show("\n");
    cuo_rendered_free(&rendered);
    cuo_renderer_free(&renderer);
    free(frame);
}

static void show_message_from(const struct recording *run, struct message message, size_t from)
{
    if (source_of(run, message.call)->kind == DUMPS)
        show_tensor(tensor_of(message.call));
    else
        show_rendered(run, message, from);
}

void show_message(const struct recording *run, struct message message)
{
    show_message_from(run, message, 0);
}

static const char *name_of_type(char type)
{
    static const char *const names[128] = {
        [CUOUT_DETAIL_TYPE_I32] = "int32",       [CUOUT_DETAIL_TYPE_U32] = "uint32",
        [CUOUT_DETAIL_TYPE_I64] = "int64",       [CUOUT_DETAIL_TYPE_U64] = "uint64",
        [CUOUT_DETAIL_TYPE_I128] = "int128",     [CUOUT_DETAIL_TYPE_U128] = "uint128",
        [CUOUT_DETAIL_TYPE_E4M3] = "fp8 e4m3",   [CUOUT_DETAIL_TYPE_E5M2] = "fp8 e5m2",
        [CUOUT_DETAIL_TYPE_F16] = "half",        [CUOUT_DETAIL_TYPE_BF16] = "bfloat16",
        [CUOUT_DETAIL_TYPE_F32] = "float",       [CUOUT_DETAIL_TYPE_F64] = "double",
        [CUOUT_DETAIL_TYPE_POINTER] = "pointer", [CUOUT_DETAIL_TYPE_LONG_DOUBLE] = "long double",
        [CUOUT_DETAIL_TYPE_STRING] = "string"};
    return names[type & 127] ? names[type & 127] : "array";
}

/* Prints enough digits to tell the number from every other of its type. */
static void show_number(const struct number *number)
{
    struct buffer text = {0};
    long double wide;
    double real = cuo_is_real(number->type) ? cuo_load_double(number->type, number->bytes) : 0;
    if (number->type == CUOUT_DETAIL_TYPE_POINTER) {
        unsigned long long address = (unsigned long long)cuo_load_integer(number->type, number->bytes);
        show(address ? "0x%llx" : "NULL", address);
    } else if (number->type == CUOUT_DETAIL_TYPE_LONG_DOUBLE) {
        memcpy(&wide, number->bytes, sizeof wide);
        show("%.21Lg", wide);
    } else if (!isfinite(real)) {
        show_real(real);
    } else {
        need_memory(cuo_json_scalar(&text, number->type, number->bytes));
        show_bytes(cuo_span_of(&text));
    }
    cuo_buffer_free(&text);
}

static void show_value(const struct value *value, size_t first_difference)
{
    if (cuout_is_string(value->number.type) && !value->bytes.bytes) {
        show("NULL");
    } else if (cuout_is_array(value->number.type)) {
        show("%zu elements", cuo_element_count(value->number.type, value->bytes));
    } else if (value->number.type != CUOUT_DETAIL_TYPE_STRING) {
        show_number(&value->number);
    } else {
        show("\"");
        show_part(value->bytes, first_difference > STRING_SHOWN / 2 ? first_difference - STRING_SHOWN / 2 : 0,
                  STRING_SHOWN);
        show("\"");
    }
}

/* Prints a bool or an enumerator by name. Returns false for any other value. */
static bool show_word(const struct site *site, uint32_t index, const struct number *number)
{
    const struct shape *shape = shape_of_value(site, index);
    if (!shape || !(shape->sort & (CUOUT_SORT_BOOL | CUOUT_SORT_ENUM)) || cuout_is_string(number->type))
        return false;
    uint64_t value = (uint64_t)cuo_load_integer(number->type, number->bytes);
    if (shape->sort == CUOUT_SORT_BOOL && value <= 1) {
        show(value ? "true" : "false");
        return true;
    }
    struct span name = cuo_enumerator_name(&site->braces->shapes, shape, value);
    if (name.bytes)
        show_escaped(name.bytes, name.size);
    return name.bytes;
}

static void show_values(const struct site *const sites[SIDES], const struct mismatch *mismatch)
{
    const struct distance *distance = &mismatch->distance;
    bool has_two_types = mismatch->values[GOOD].number.type != mismatch->values[BAD].number.type;
    for (int side = GOOD; side < SIDES; side++) {
        show(side == GOOD ? ": " : " became ");
        if (!show_word(sites[side], mismatch->index, &mismatch->values[side].number))
            show_value(&mismatch->values[side], mismatch->kind == OTHER_VALUE ? (size_t)mismatch->element : 0);
        if (has_two_types)
            show(" (%s)", name_of_type(mismatch->values[side].number.type));
    }
    if (distance->is_measured && distance->absolute > 0) {
        show(", off by %.3g (%llu %s ulp%s", distance->absolute, (unsigned long long)distance->ulps,
             name_of_type(distance->ulp_type), plural(distance->ulps));
        show(isinf(distance->relative) ? ")" : ", %.3g relative)", distance->relative);
    }
    show("\n");
}

/* Prints the index of an element of a tensor if there is one, and otherwise of a matrix or an array. */
static void show_index(const struct tensor *tensor, uint32_t columns, uint64_t element)
{
    if (columns) {
        show("[%llu, %llu]", (unsigned long long)(element / columns), (unsigned long long)(element % columns));
        return;
    }
    if (!tensor) {
        show("[%llu]", (unsigned long long)element);
        return;
    }
    uint64_t rest = element / tensor->dtype->parts, stride = tensor->count;
    show("[");
    for (uint32_t i = 0; i < tensor->dimensions; i++, rest %= stride) {
        stride /= (uint64_t)tensor->shape[i];
        show(i ? ", %llu" : "%llu", (unsigned long long)(rest / stride));
    }
    show(tensor->dtype->parts == 1 ? "]" : element % 2 ? "].imag" : "].real");
}

static void show_elements(const struct site *const sites[SIDES], const struct mismatch *mismatch,
                          const struct tensor *tensor)
{
    show_index(tensor, mismatch->columns, mismatch->element);
    show_values(sites, mismatch);
    show("   %llu of %llu %s differ%s", (unsigned long long)mismatch->differing,
         (unsigned long long)mismatch->sizes[BAD], tensor && tensor->dtype->parts > 1 ? "parts" : "elements",
         mismatch->differing == 1 ? "s" : "");
    if (mismatch->not_finite)
        show(", %llu with a NaN or an infinity", (unsigned long long)mismatch->not_finite);
    if (mismatch->worst.is_measured) {
        show("; the largest error is %.3g (%llu ulp%s), at ", mismatch->worst.absolute,
             (unsigned long long)mismatch->worst.ulps, plural(mismatch->worst.ulps));
        show_index(tensor, mismatch->columns, mismatch->worst_element);
    }
    show("\n");
}

static void show_mismatch(const struct recording runs[SIDES], const struct message messages[SIDES],
                          const struct mismatch *mismatch)
{
    const struct call *call = messages[BAD].call;
    const struct site *sites[SIDES] = {variant_of(&runs[GOOD], messages[GOOD].call)->key.site,
                                       variant_of(&runs[BAD], call)->key.site};
    const struct source_site *site = source_of(&runs[BAD], call);
    const struct tensor *tensor = site->kind == DUMPS ? tensor_of(call) : NULL;
    const char *name = tensor ? site->format : cuo_value_name(sites[BAD], mismatch->index);
    unsigned long long good_size = mismatch->sizes[GOOD], bad_size = mismatch->sizes[BAD];
    show("   ");
    if (mismatch->kind == OTHER_COUNT) {
        show("%llu value%s became %llu\n", good_size, plural(good_size), bad_size);
    } else if (mismatch->kind == OTHER_HASH) {
        show("the hashes or the types differ; a run has no elements to compare, so no tolerance applies\n");
    } else if (mismatch->kind == OTHER_BYTES) {
        show("%llu of the record's %llu bytes differ%s, from offset %llu\n", (unsigned long long)mismatch->differing,
             bad_size, mismatch->differing == 1 ? "s" : "", (unsigned long long)mismatch->element);
    } else if (site->kind == RECORDS) {
        show("a record of %llu byte%s became one of %llu\n", good_size, plural(good_size), bad_size);
    } else if (tensor && mismatch->kind == OTHER_LENGTH) {
        show("the shapes differ, or only one tensor is complex\n");
    } else {
        if (name)
            show_name(name);
        else
            show("value %u", mismatch->index + 1);
        if (mismatch->kind == OTHER_LENGTH)
            show(": %llu element%s became %llu\n", good_size, plural(good_size), bad_size);
        else if (mismatch->kind == OTHER_ELEMENT)
            show_elements(sites, mismatch, tensor);
        else
            show_values(sites, mismatch);
    }
}

void show_finding(const struct comparison *comparison, const struct finding *finding)
{
    const struct recording *runs = comparison->runs;
    const struct call *good = finding->messages[GOOD].call, *bad = finding->messages[BAD].call;
    int own = bad ? BAD : GOOD;
    const struct call *call = bad ? bad : good;
    const struct source_site *site = source_of(&runs[own], call);
    show_place_against(&runs[own], finding->messages[own], good && bad ? launch_at(&runs[GOOD], good->launch) : NULL);
    show(site->kind != DUMPS              ? ", call %llu of "
         : finding->call_numbers[own] > 1 ? ", dump %llu of "
                                          : ", ",
         (unsigned long long)finding->call_numbers[own]);
    show_source(site, false);
    if (good && bad && source_of(&runs[GOOD], good)->line != site->line)
        show(" (line %d in the good run)", source_of(&runs[GOOD], good)->line);
    show("\n");

    struct mismatch mismatch = {0};
    const struct launch *launch = launch_at(&runs[own], call->launch);
    if (good && bad && !messages_agree(runs, finding->messages, &comparison->request->tolerance, &mismatch))
        show_mismatch(runs, finding->messages, &mismatch);
    else if (launch->is_paired || site->kind == DUMPS)
        show("   only the %s run has this %s\n", side_names[own], site->kind == DUMPS ? "dump" : "message");
    else
        show("   only the %s run has messages from this %s\n", side_names[own],
             launch->key.kind == KERNEL ? "launch" : "thread");
    for (int side = GOOD; side < SIDES; side++) {
        if (!finding->messages[side].call)
            continue;
        show(side == GOOD ? "   good: " : "   bad:  ");
        show_message_from(&runs[side], finding->messages[side],
                          mismatch.kind == OTHER_BYTES ? (size_t)mismatch.element / 16 * 16 : 0);
    }
}
