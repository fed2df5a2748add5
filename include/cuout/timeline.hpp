/* The timeline's C++ types and macros. <cuout.h> includes this header. */
#ifndef CUOUT_TIMELINE_HPP
#define CUOUT_TIMELINE_HPP

#include "detail/track.cuh"

/* For a function that CUOUT_DISABLE changes. The linker would give all files one copy, if there were copies. */
#if defined(__CUDACC__)
#define CUOUT_DETAIL_ALWAYS_INLINE __host__ __device__ __forceinline__
#elif defined(__GNUC__)
#define CUOUT_DETAIL_ALWAYS_INLINE __attribute__((always_inline)) inline
#else
#define CUOUT_DETAIL_ALWAYS_INLINE __forceinline
#endif

/**
 * @defgroup cuout-timeline Timeline
 * Measuring where each warp's time goes. It is for C++, in device code and host code. Since 0.2.
 *
 * A span is a named stretch of time. Its begin and its end are each one store, with no atomic, fence or wait. Spans are
 * recorded while the default output is a capture file: see cuout_set_timeline(). That output's block and thread filter
 * chooses the warps, and each warp records what its first chosen lane does.
 *
 * A span's name is a string literal of up to 255 bytes. Its payload is an optional integer or float of up to 4 bytes. A
 * context can have 1,000 sites of spans, and all further ones share the name `(other spans)`.
 *
 * @{
 */

/** What cuout_span_begin() returns, for cuout_span_end(). */
struct cuout_span_token {
    unsigned bits; /**< The token's value, which is opaque. */
};

/**
 * A thread's connection to the timeline. Each thread makes one, at the top of a kernel or of a host thread's work, and
 * passes it by reference. Making one takes a single atomic for the warp. Its life is the whole of which a span has a
 * share.
 */
class cuout_timeline
{
  public:
    /** Starts the calling warp's or host thread's part of the timeline. */
    CUOUT_DETAIL_ALWAYS_INLINE cuout_timeline()
    {
        begin();
    }
    /** Ends that part. A span that is still open stays without an end. */
    CUOUT_DETAIL_ALWAYS_INLINE ~cuout_timeline()
    {
        end();
    }
    cuout_timeline(const cuout_timeline &) = delete;            /**< A timeline cannot be copied. */
    cuout_timeline &operator=(const cuout_timeline &) = delete; /**< A timeline cannot be assigned. */

    cuout_detail::cuout_visitor cuout_detail_visitor = {}; /**< Not for programs. */

  private:
    template <bool IsEnabled = CUOUT_DETAIL_ENABLED> CUOUT_DETAIL_SITE_INLINE void begin()
    {
        if constexpr (IsEnabled)
#ifdef __CUDA_ARCH__
            cuout_detail_visitor = cuout_detail::cuout_begin_visit();
#else
            cuout_detail_visitor.track = cuout_detail_take_track();
#endif
    }
    template <bool IsEnabled = CUOUT_DETAIL_ENABLED> CUOUT_DETAIL_SITE_INLINE void end()
    {
        if constexpr (IsEnabled)
#ifdef __CUDA_ARCH__
            cuout_detail::cuout_end_visit(&cuout_detail_visitor);
#else
            cuout_detail_return_track(cuout_detail_visitor.track);
#endif
    }
};

/**
 * Records a span from here to the end of the enclosing scope: `cuout_span(timeline, "load")`, or with a payload
 * `cuout_span(timeline, "load", k)`. It is a declaration. Spans can be nested.
 */
#define cuout_span(timeline, ...)                                                 \
    ::cuout_detail::scoped_span CUOUT_DETAIL_SPAN_NAME(CUOUT_DETAIL_SPAN_NUMBER)( \
        timeline, cuout_span_begin(timeline, __VA_ARGS__))

/**
 * Begins a span with a name and an optional payload, and returns its #cuout_span_token. It is for asynchronous work,
 * whose spans can overlap in any way.
 */
#define cuout_span_begin(timeline, ...) CUOUT_DETAIL_SPAN_BEGIN(timeline, __VA_ARGS__)

/** Ends the span of a token, which the same thread got from cuout_span_begin() on the same timeline. */
#define cuout_span_end(timeline, token) ::cuout_detail::end_span(timeline, token)
/** @} */

#include "detail/span.hpp"

#endif
