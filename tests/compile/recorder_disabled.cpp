/* Built with CUOUT_DISABLE and with no library. Fails if a note or a span evaluates an argument. */
#include <cuout.h>

int main()
{
    int evaluated = 0;
    cuout_timeline timeline;
    cuout_note("%d", ++evaluated);
    cuout_span(timeline, "scope", ++evaluated);
    cuout_span_token token = cuout_span_begin(timeline, "token", ++evaluated);
    cuout_span_end(timeline, token);
    return evaluated;
}
