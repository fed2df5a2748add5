/* The hash table, against a plain array. */
#include "support.h"

#include "util/hash_table.h"

struct pair {
    uint64_t key, value;
};

CASE(every_key_is_found_through_adds_and_removals)
{
    enum { KEYS = 200, STEPS = 20000 };
    const struct hash_shape shape = {sizeof(struct pair), sizeof(uint64_t)};
    struct hash_table table = {0};
    uint64_t values[KEYS] = {0}, random = 1;
    size_t count = 0;
    for (uint64_t step = 1; step <= STEPS; step++) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        uint64_t changed = (random >> 33) % KEYS;
        if (values[changed])
            cuo_hash_remove(&table, shape, &changed);
        else
            ((struct pair *)cuo_hash_add(&table, shape, &changed))->value = step;
        count = values[changed] ? count - 1 : count + 1;
        values[changed] = values[changed] ? 0 : step;
        assert_int_equal(table.count, count);
        for (uint64_t key = 0; key < KEYS; key++) {
            const struct pair *found = cuo_hash_find(&table, shape, &key);
            assert_int_equal(found ? found->value : 0, values[key]);
        }
    }
    cuo_hash_free(&table);
}
