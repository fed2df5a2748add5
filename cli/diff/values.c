/* Walks the values of messages, records and tensors, to compare or to hash them. */
#include "values.h"

#include "decode/row.h"
#include "hash.h"

/* A message whose values can be read. It points into itself. */
struct reading {
    struct message_group group;
    struct row row;
    const struct variant *variant;
    const struct column *columns;
};

static void start_reading(struct reading *reading, const struct recording *run, struct message message)
{
    make_group(&reading->group, run, message.call);
    reading->row = cuo_first_row(&reading->group, 1);
    cuo_skip_rows(&reading->row, cuo_lane_count(message.call->rows & ((1u << message.lane) - 1)));
    reading->variant = variant_of(run, message.call);
    reading->columns = reading->group.site->columns + cuout_leading_values(reading->group.site->wire.flags);
}

static void read_value(struct reading *reading, uint32_t index, struct value *value)
{
    struct column column = reading->columns[index];
    bool is_address = column.type == CUOUT_DETAIL_TYPE_STRING && !(reading->variant->texts >> index & 1);
    char type = (char)(is_address ? CUOUT_DETAIL_TYPE_POINTER : column.type);
    const void *bytes = cuo_value_in(&reading->row, column);
    *value = (struct value){.number.type = type};
    if (cuout_is_string(type)) {
        if (!cuo_string_in(&reading->row, column, &value->bytes))
            value->bytes = (struct span){"[damaged]", sizeof "[damaged]" - 1};
    } else if (cuout_type_bytes(type) == 4) { /* a fixed size needs no call */
        memcpy(value->number.bytes, bytes, 4);
    } else {
        memcpy(value->number.bytes, bytes, cuout_type_bytes(type));
    }
}

static struct number element_of(char array, struct span bytes, size_t index)
{
    struct number number = {cuo_element_type(array), {0}};
    cuout_chunk chunk = cuo_load_element(array, bytes, index);
    memcpy(number.bytes, &chunk, sizeof chunk);
    return number;
}

static void note_ulps(struct mismatch *mismatch, const struct distance *distance)
{
    if (distance->is_measured && distance->ulps > mismatch->most_ulps)
        mismatch->most_ulps = distance->ulps;
}

static void note_element(struct mismatch *mismatch, size_t index, const struct number numbers[SIDES],
                         const struct distance *distance)
{
    if (!mismatch->differing++) {
        mismatch->element = index;
        mismatch->distance = *distance;
        for (int side = GOOD; side < SIDES; side++)
            mismatch->values[side] = (struct value){numbers[side], {0}};
    }
    note_ulps(mismatch, distance);
    mismatch->not_finite +=
        !distance->is_measured && (cuo_is_real(numbers[GOOD].type) || cuo_is_real(numbers[BAD].type));
    if (distance->is_measured && (!mismatch->worst.is_measured || distance->absolute > mismatch->worst.absolute)) {
        mismatch->worst = *distance;
        mismatch->worst_element = index;
    }
}

/* Compares two arrays. `*mismatch` must be zeroed. */
static bool elements_agree(const struct value arrays[SIDES], const struct tolerance *tolerance,
                           struct mismatch *mismatch)
{
    enum { STRETCH = 64 }; /* elements that are skipped at once if their bytes are equal */
    char types[SIDES] = {arrays[GOOD].number.type, arrays[BAD].number.type};
    for (int side = GOOD; side < SIDES; side++)
        mismatch->sizes[side] = cuo_element_count(types[side], arrays[side].bytes);
    size_t count = mismatch->sizes[GOOD], size = count ? arrays[GOOD].bytes.size / count : 0;
    mismatch->kind = count == mismatch->sizes[BAD] ? OTHER_ELEMENT : OTHER_LENGTH;
    if (mismatch->kind == OTHER_LENGTH)
        return false;
    bool is_alike = types[GOOD] == types[BAD] && count * size == arrays[BAD].bytes.size;
    for (size_t first = 0; first < count; first += STRETCH) {
        size_t end = count - first < STRETCH ? count : first + STRETCH;
        if (is_alike && !memcmp(arrays[GOOD].bytes.bytes + first * size, arrays[BAD].bytes.bytes + first * size,
                                (end - first) * size))
            continue;
        for (size_t i = first; i < end; i++) {
            struct distance distance;
            struct number numbers[SIDES] = {element_of(types[GOOD], arrays[GOOD].bytes, i),
                                            element_of(types[BAD], arrays[BAD].bytes, i)};
            if (!numbers_agree(&numbers[GOOD], &numbers[BAD], tolerance, &distance))
                note_element(mismatch, i, numbers, &distance);
        }
    }
    return !mismatch->differing;
}

static bool strings_agree(struct span a, struct span b, uint64_t *first)
{
    if (a.size == b.size && !a.bytes == !b.bytes && (!a.bytes || !memcmp(a.bytes, b.bytes, a.size)))
        return true;
    for (*first = 0; a.bytes && b.bytes && *first < a.size && *first < b.size && a.bytes[*first] == b.bytes[*first];)
        ++*first;
    return false;
}

/* Sets `*mismatch` only if the values differ. */
static bool values_agree(const struct value values[SIDES], const struct tolerance *tolerance, struct mismatch *mismatch)
{
    char a = values[GOOD].number.type, b = values[BAD].number.type;
    struct distance distance = {0};
    uint64_t first = 0;
    if (cuout_is_array(a) && cuout_is_array(b) && !values[GOOD].bytes.bytes == !values[BAD].bytes.bytes) {
        *mismatch = (struct mismatch){0};
        return elements_agree(values, tolerance, mismatch);
    }
    if (cuout_is_string(a) || cuout_is_string(b)
            ? a == b && strings_agree(values[GOOD].bytes, values[BAD].bytes, &first)
            : (a == b && !memcmp(values[GOOD].number.bytes, values[BAD].number.bytes, sizeof values->number.bytes)) ||
                  numbers_agree(&values[GOOD].number, &values[BAD].number, tolerance, &distance))
        return true;
    *mismatch = (struct mismatch){OTHER_VALUE, .values = {values[GOOD], values[BAD]}, distance, .element = first};
    note_ulps(mismatch, &distance);
    return false;
}

const struct shape *shape_of_value(const struct site *site, uint32_t index)
{
    if (!site->braces)
        return NULL;
    const struct shape *shapes = (const void *)site->braces->shapes.all.bytes;
    for (size_t i = 0; i < site->braces->shapes.all.size / sizeof *shapes; i++)
        if (shapes[i].sort && shapes[i].value == index)
            return &shapes[i];
    return NULL;
}

static uint32_t columns_of(const struct reading *reading, uint32_t index)
{
    const struct shape *shape = shape_of_value(reading->group.site, index);
    uint32_t columns = 0;
    if (shape && shape->is_matrix)
        memcpy(&columns, cuo_value_in(&reading->row, reading->columns[index + 2]), sizeof columns);
    return columns;
}

/* Returns true for two numbers of one type with the same bytes, which most are. They need not be read as values. */
static bool are_same_number(const struct reading readings[SIDES], uint32_t index)
{
    struct column a = readings[GOOD].columns[index], b = readings[BAD].columns[index];
    if (a.type != b.type || cuout_is_string(a.type))
        return false;
    const void *x = cuo_value_in(&readings[GOOD].row, a), *y = cuo_value_in(&readings[BAD].row, b);
    size_t bytes = cuout_type_bytes(a.type);
    return bytes == 4 ? !memcmp(x, y, 4) : !memcmp(x, y, bytes); /* a fixed size needs no call */
}

static bool arguments_agree(struct reading readings[SIDES], const struct tolerance *tolerance,
                            struct mismatch *mismatch)
{
    uint32_t count = readings[GOOD].variant->value_count;
    if (count != readings[BAD].variant->value_count) {
        *mismatch = (struct mismatch){OTHER_COUNT, .sizes = {count, readings[BAD].variant->value_count}};
        return false;
    }
    bool agrees = true;
    for (uint32_t index = 0; index < count; index++) {
        if (are_same_number(readings, index))
            continue;
        struct value values[SIDES];
        struct mismatch later;
        read_value(&readings[GOOD], index, &values[GOOD]);
        read_value(&readings[BAD], index, &values[BAD]);
        if (values_agree(values, tolerance, agrees ? mismatch : &later))
            continue;
        if (agrees)
            mismatch->index = index;
        else if (later.most_ulps > mismatch->most_ulps)
            mismatch->most_ulps = later.most_ulps;
        agrees = false;
    }
    if (!agrees && mismatch->kind == OTHER_ELEMENT)
        mismatch->columns = columns_of(&readings[BAD], mismatch->index);
    return agrees;
}

/* Returns the chunk of a record that starts at the offset `at`. */
static struct span record_chunk(const struct reading *reading, size_t at)
{
    size_t left = reading->group.record_bytes - at;
    return (struct span){reading->row.first_chunk + at / CUOUT_CHUNK_BYTES * reading->row.stride,
                         left < CUOUT_CHUNK_BYTES ? left : CUOUT_CHUNK_BYTES};
}

static bool records_agree(const struct reading readings[SIDES], struct mismatch *mismatch)
{
    uint64_t size = readings[GOOD].group.record_bytes, other = readings[BAD].group.record_bytes;
    *mismatch = (struct mismatch){size == other ? OTHER_BYTES : OTHER_LENGTH, .sizes = {size, other}};
    for (size_t at = 0; size == other && at < size; at += CUOUT_CHUNK_BYTES) {
        struct span a = record_chunk(&readings[GOOD], at), b = record_chunk(&readings[BAD], at);
        for (size_t i = 0; i < a.size; i++)
            if (a.bytes[i] != b.bytes[i] && !mismatch->differing++)
                mismatch->element = at + i;
    }
    return size == other && !mismatch->differing;
}

static struct value elements_of(const struct tensor *tensor)
{
    return (struct value){.number.type = tensor->dtype->array_type,
                          .bytes = {tensor->elements, tensor->count * tensor->dtype->bytes}};
}

static bool tensors_agree(const struct tensor *good, const struct tensor *bad, const struct tolerance *tolerance,
                          struct mismatch *mismatch)
{
    *mismatch = (struct mismatch){.kind = OTHER_LENGTH};
    if (good->dimensions != bad->dimensions || good->dtype->parts != bad->dtype->parts ||
        memcmp(good->shape, bad->shape, good->dimensions * sizeof *good->shape) != 0)
        return false;
    if (good->state == TENSOR_WHOLE && bad->state == TENSOR_WHOLE)
        return elements_agree((struct value[]){elements_of(good), elements_of(bad)}, tolerance, mismatch);
    mismatch->kind = OTHER_HASH;
    return good->hash == bad->hash && good->dtype == bad->dtype;
}

bool messages_agree(const struct recording runs[SIDES], const struct message messages[SIDES],
                    const struct tolerance *tolerance, struct mismatch *mismatch)
{
    int kind = (int)source_of(&runs[GOOD], messages[GOOD].call)->kind;
    if (kind == DUMPS)
        return tensors_agree(tensor_of(messages[GOOD].call), tensor_of(messages[BAD].call), tolerance, mismatch);
    struct reading readings[SIDES];
    for (int side = GOOD; side < SIDES; side++)
        start_reading(&readings[side], &runs[side], messages[side]);
    return kind == RECORDS ? records_agree(readings, mismatch) : arguments_agree(readings, tolerance, mismatch);
}

bool calls_are_identical(const struct recording runs[SIDES], const struct call *good, const struct call *bad)
{
    const struct site *a = variant_of(&runs[GOOD], good)->key.site, *b = variant_of(&runs[BAD], bad)->key.site;
    if (good->rows != bad->rows || good->bytes != bad->bytes || source_of(&runs[GOOD], good)->kind == DUMPS ||
        (a != b && (a->wire.flags != b->wire.flags || strcmp(a->wire.types, b->wire.types) != 0)))
        return false;
    /* The C library's memcmp loads past a short call, and so waits for a cache line that nobody has asked for. */
    const char *x = (const char *)(good + 1), *y = (const char *)(bad + 1);
    for (size_t at = 0, size = value_bytes(&runs[GOOD], good); at < size; at += CUOUT_CHUNK_BYTES)
        if (memcmp(x + at, y + at, CUOUT_CHUNK_BYTES) != 0)
            return false;
    return true;
}

static void hash_value(struct digest *digest, const struct value *value, const struct tolerance *tolerance)
{
    char type = value->number.type, element = (char)(cuout_is_array(type) ? cuo_element_type(type) : type);
    if (element == CUOUT_DETAIL_TYPE_POINTER)
        return;
    uint64_t words[2];
    memcpy(words, value->number.bytes, sizeof words);
    uint64_t hash = cuout_is_string(type) ? hash_bytes(0, value->bytes) : words[0];
    digest->exact = hash_word(digest->exact, hash);
    digest->outline = hash_word(digest->outline, cuo_is_real(element) ? 0 : hash);
    if (!cuo_is_real(element))
        return;
    if (!cuout_is_array(type)) {
        add_to_sketch(&digest->reals, &value->number, digest->outline, tolerance);
        return;
    }
    for (size_t i = 0, count = cuo_element_count(type, value->bytes); i < count; i++) {
        struct number number = element_of(type, value->bytes, i);
        add_to_sketch(&digest->reals, &number, hash_word(digest->outline, i), tolerance);
    }
}

/* One run may have only the summary, so that stands for the elements. Ulps count in the tensor's own type. */
static void sketch_tensor(struct sketch *sketch, const struct tensor *tensor, struct tolerance tolerance)
{
    const double summary[] = {tensor->least, tensor->most, tensor->mean};
    tolerance.relative += (double)tolerance.ulps * relative_ulp(cuo_element_type(tensor->dtype->array_type));
    for (size_t i = 0; i < sizeof summary / sizeof *summary; i++) {
        struct number number = {CUOUT_DETAIL_TYPE_F64, {0}};
        memcpy(number.bytes, &summary[i], sizeof *summary);
        add_to_sketch(sketch, &number, hash_word(0, i), &tolerance);
    }
}

static void hash_message(struct digest *digest, const struct recording *run, struct message message,
                         const struct tolerance *tolerance)
{
    if (source_of(run, message.call)->kind == DUMPS) {
        const struct tensor *tensor = tensor_of(message.call);
        digest->outline = hash_word(digest->outline, tensor->count);
        digest->exact = hash_word(digest->outline, tensor->hash);
        sketch_tensor(&digest->reals, tensor, *tolerance);
        return;
    }
    struct reading reading;
    struct value value;
    start_reading(&reading, run, message);
    for (size_t at = 0; at < reading.group.record_bytes; at += CUOUT_CHUNK_BYTES)
        digest->exact = hash_bytes(digest->exact, record_chunk(&reading, at));
    for (uint32_t index = 0; !reading.group.record_bytes && index < reading.variant->value_count; index++) {
        read_value(&reading, index, &value);
        hash_value(digest, &value, tolerance);
    }
}

void add_to_digest(struct digest *digest, const struct recording *run, const struct call *call, uint64_t salt,
                   const struct tolerance *tolerance)
{
    for (uint32_t rest = call->lanes; rest; rest &= rest - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(rest);
        uint64_t place = hash_word(hash_word(salt, call->block), call->first_thread + lane);
        struct digest own = {place, place, digest->reals};
        hash_message(&own, run, (struct message){call, lane}, tolerance);
        digest->exact += own.exact;
        digest->outline += own.outline;
        digest->reals = own.reals;
    }
}
