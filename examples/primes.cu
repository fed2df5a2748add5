/* A search whose number of hits is not known beforehand: the primes below a hundred million, checked by a host's sieve.
 */
#include "check.h"

#include <vector>

enum : unsigned { LIMIT = 100000000 };

__global__ void search(cuout_handle hits)
{
    unsigned number = blockIdx.x * blockDim.x + threadIdx.x;
    if (number < 2 || number >= LIMIT || (number > 2 && number % 2 == 0))
        return;
    for (unsigned divisor = 3; divisor * divisor <= number; divisor += 2)
        if (number % divisor == 0)
            return;
    cuout_write(hits, &number, sizeof number);
}

static int collect(void *user, const cuout_batch *batch)
{
    auto *primes = static_cast<std::vector<unsigned> *>(user);
    auto *first = static_cast<const unsigned *>(batch->bytes);
    primes->insert(primes->end(), first, first + batch->count);
    return 0;
}

/* The list must cross off each number that the sieve leaves, once. */
static size_t count_mistakes(const std::vector<unsigned> &primes)
{
    std::vector<bool> crossed(LIMIT);
    size_t mistakes = 0;
    for (size_t divisor = 2; divisor * divisor < LIMIT; divisor++)
        for (size_t multiple = divisor * divisor; !crossed[divisor] && multiple < LIMIT; multiple += divisor)
            crossed[multiple] = true;
    for (unsigned prime : primes) {
        mistakes += crossed.at(prime);
        crossed[prime] = true;
    }
    for (unsigned number = 2; number < LIMIT; number++)
        mistakes += !crossed[number];
    return mistakes;
}

int main()
{
    std::vector<unsigned> primes;
    cuout_output *out;
    cuout_handle hits;
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.record_bytes = sizeof(unsigned);
    check(cuout_attach());
    check(cuout_open_batch_callback(&out, collect, &primes, &options));
    check(cuout_get_handle(out, &hits));
    search<<<LIMIT / 256 + 1, 256>>>(hits);
    check(cuout_close(out));
    size_t mistakes = count_mistakes(primes);
    printf("%zu primes, with %zu wrong, doubled or missing\n", primes.size(), mistakes);
    return mistakes != 0;
}
