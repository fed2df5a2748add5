/* A program that is linked with -ffast-math takes subnormals for zero, and cuout's threads inherit that mode. */
#include "support.h"

#include "render/json.h"

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

CASE(a_subnormal_is_one_json_number_with_all_its_digits)
{
#ifdef __x86_64__
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
    const double values[] = {1e-310, -1e-310, 2.2250738585072004e-308, 0.0, -0.0, 2};
    const char *const ends[] = {"e-311", "e-311", "2.2250738585072004e-308", "0.0", "-0.0", "2.0"};
    for (size_t i = 0; i < COUNT(values); i++) {
        struct buffer text = {0};
        assert_true(cuo_json_scalar(&text, CUOUT_DETAIL_TYPE_F64, &values[i]));
        assert_memory_equal(text.bytes + text.size - strlen(ends[i]), ends[i], strlen(ends[i]));
        cuo_buffer_free(&text);
    }
}
