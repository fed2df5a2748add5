/* All of libcuout-builtin, between a stand-in for the driver and simulated warps. */
#include "simulator.h"

#include "builtin/device/state.h"
#include "builtin/image/embedded.h"
#include "linux/stand_in.h"

#include <cuout/builtin.h>
#include <cupti.h>

#define PRINTER "cuout_self_test" /* the self-test's own image serves as the program's */
#define TEXT "7 rebound 0.5;"

int InitializeInjection(void);

static hook_state state;
static struct {
    const char *function;
    void **arguments;
    unsigned number;
} running;

static void kernel(unsigned block, unsigned lane)
{
    (void)block;
    uint64_t answer = running.number;
    if (!strcmp(running.function, "cuout_put_launch_tag")) {
        cuout_launch_tag tag = *(cuout_launch_tag *)running.arguments[1];
        tag.first = running.number;
        lane_put_launch_tag(*(uint32_t *)running.arguments[0], tag);
        return;
    }
    if (!strcmp(running.function, PRINTER)) {
        struct {
            unsigned number;
            const char *word;
            double real;
        } arguments = {7 + lane, "rebound", 0.5};
        answer = (uint64_t)lane_vprintf(&state, "%d %s %.1f;", &arguments);
    }
    if (running.arguments && !lane)
        **(uint64_t **)running.arguments[0] = answer;
}

static void run_kernel(const char *function, unsigned threads, void **arguments)
{
    running.function = function;
    running.arguments = arguments;
    run((struct warp){state.target.control, (1u << threads) - 1, kernel, .launch = ++running.number});
}

static void tell(unsigned call, CUpti_ApiCallbackSite site, void *arguments)
{
    CUpti_CallbackData data = {.callbackSite = site,
                               .functionParams = arguments,
                               .functionReturnValue = &(CUresult){CUDA_SUCCESS},
                               .context = STAND_IN_CONTEXT};
    if (stand_in.watched[call])
        stand_in.callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, call, &data);
}

/* Loads a module, and returns the image that the driver was handed. Every module has one handle. */
static const void *load(void)
{
    cuModuleLoadData_params arguments = {&(CUmodule){STAND_IN_CONTEXT}, cuo_self_test_image};
    tell(LOAD_CALL, CUPTI_API_ENTER, &arguments);
    const void *image = arguments.image;
    tell(LOAD_CALL, CUPTI_API_EXIT, &arguments);
    return image;
}

static void launch_kernel(const char *name)
{
    cuLaunchKernel_params arguments = {.f = (CUfunction)name};
    tell(LAUNCH_CALL, CUPTI_API_ENTER, &arguments);
    run_kernel(name, 1, NULL);
    tell(LAUNCH_CALL, CUPTI_API_EXIT, &arguments);
}

static void start_driver(void)
{
    setenv("CUOUT_CUPTI", "libcuda.so.1", 1);
    stand_in = (struct stand_in){.started = true, .launch = run_kernel, .hook_state = &state};
}

static cuout_output *capture(void)
{
    start_driver();
    cuout_output *out = open_memory();
    OK(cuout_capture_builtin(out, 0));
    return out;
}

static int way(void)
{
    cuout_builtin_info info = CUOUT_BUILTIN_INFO_INIT;
    OK(cuout_get_builtin_info(&info));
    return info.way;
}

CASE(a_route_that_a_quiet_kernel_began_does_not_take_the_self_test)
{
    cuout_output *rest = capture(), *job = open_memory();
    load();
    OK(cuout_route_thread(job, NULL));
    launch_kernel("quiet");
    launch_kernel(PRINTER);
    assert_int_equal(way(), CUOUT_BY_REBINDING);
    assert_string_equal(text_of(job), TEXT);
    assert_string_equal(text_of(rest), "");
}

CASE(a_closed_output_uncovers_the_route_beneath_it)
{
    cuout_output *rest = capture(), *any = open_memory(), *own = open_memory(), *scope = open_memory();
    load();
    OK(cuout_route_kernel("*", any));
    OK(cuout_route_kernel(PRINTER, own));
    OK(cuout_route_thread(scope, NULL));
    cuout_output *in_turn[] = {scope, own, any, rest};
    for (size_t i = 0; i < COUNT(in_turn); i++) {
        launch_kernel(PRINTER);
        assert_string_equal(text_of(in_turn[i]), TEXT);
        OK(cuout_close(in_turn[i]));
    }
}

CASE(a_nested_scope_ends_though_the_outer_output_is_closed)
{
    cuout_output *rest = capture(), *outer = open_memory(), *previous;
    load();
    OK(cuout_route_thread(outer, NULL));
    OK(cuout_route_thread(open_memory(), &previous));
    OK(cuout_close(outer));
    FAILS(cuout_route_thread(previous, NULL), CUOUT_ERR_HANDLE, "closed");
    launch_kernel(PRINTER);
    assert_string_equal(text_of(rest), TEXT);
}

CASE(a_context_that_cannot_follow_a_new_capture_is_reported)
{
    start(0, 0, 0);
    capture();
    load();
    launch_kernel(PRINTER);
    stand_in.copy_error = CUDA_ERROR_OUT_OF_MEMORY;
    OK(cuout_capture_builtin(open_memory(), 0));
    EVENTUALLY(said(CUOUT_ERR_CUDA, "still goes where it did"));
}

/* Only ASan is sure to see the failure. */
CASE(an_unload_spares_the_copy_of_a_load_that_has_got_its_handle)
{
    cuModuleUnload_params arguments = {STAND_IN_CONTEXT};
    char start[16];
    capture();
    load();
    tell(UNLOAD_CALL, CUPTI_API_ENTER, &arguments);
    const void *copy = load();
    assert_ptr_not_equal(copy, cuo_self_test_image);
    memcpy(start, copy, sizeof start);
    tell(UNLOAD_CALL, CUPTI_API_EXIT, &arguments);
    assert_int_equal(memcmp(start, copy, sizeof start), 0);
}

CASE(a_run_still_flushes_at_waits_where_the_program_captured_first)
{
    capture();
    InitializeInjection();
    load();
    assert_true(stand_in.watched[WAIT_CALL]);
}

CASE(a_runs_tap_only_holds_where_the_program_captured_first)
{
    setenv(CUOUT_RUN_TAP, "1", 1);
    capture();
    InitializeInjection();
    assert_int_equal(way(), CUOUT_BY_TAP);
    assert_ptr_equal(load(), cuo_self_test_image);
}

static const char printer[] = PRINTER; /* one handle */

static void make_context(void)
{
    stand_in.callback(NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                      &(CUpti_ResourceData){.context = STAND_IN_CONTEXT});
}

static void look_up(unsigned call, const char *name)
{
    tell(call, CUPTI_API_EXIT, &(cuModuleGetFunction_params){&(CUfunction){(CUfunction)name}, NULL, name});
}

static cuout_output *start_run(void)
{
    cuout_output *out = open_memory();
    OK(cuout_set_default(out));
    start_driver();
    InitializeInjection();
    make_context();
    load();
    return out;
}

static bool rests_in_a_lull(void)
{
    for (int i = 0; i < 200; i++) {
        cuLaunchKernel_params arguments = {.f = (CUfunction) "quiet"};
        tell(LAUNCH_CALL, CUPTI_API_ENTER, &arguments);
        tell(LAUNCH_CALL, CUPTI_API_EXIT, &arguments);
    }
    return !stand_in.watched[LAUNCH_CALL];
}

CASE(launches_are_watched_from_a_printers_lookup_until_its_launch)
{
    cuout_output *out = start_run();
    look_up(FUNCTION_CALL, "quiet");
    assert_true(rests_in_a_lull());
    look_up(FUNCTION_CALL, printer);
    assert_false(rests_in_a_lull());
    assert_null(stand_in.slot);
    launch_kernel(printer);
    assert_non_null(stand_in.slot);
    assert_string_equal(text_of(out), TEXT);
    make_context();
    assert_true(rests_in_a_lull());
}

CASE(a_librarys_printer_keeps_launches_watched_once_there_is_a_second_context)
{
    start_run();
    look_up(KERNEL_CALL, printer);
    launch_kernel(printer);
    assert_true(rests_in_a_lull());
    make_context();
    assert_false(rests_in_a_lull());
}

CASE(a_printer_whose_name_is_shown_keeps_launches_watched)
{
    setenv(CUOUT_RUN_NAMES, "1", 1);
    start_run();
    assert_true(rests_in_a_lull());
    look_up(FUNCTION_CALL, printer);
    launch_kernel(printer);
    assert_false(rests_in_a_lull());
}

/* A lookup is missed if it comes before the load of a printing kernel with the same name. */
CASE(a_tagged_launch_keeps_launches_watched_though_its_lookup_was_missed)
{
    setenv(CUOUT_RUN_NAMES, "1", 1);
    start_run();
    launch_kernel(printer);
    assert_false(rests_in_a_lull());
}

CASE(enumerated_kernels_keep_launches_watched)
{
    start_run();
    assert_true(rests_in_a_lull());
    tell(ENUMERATE_CALL, CUPTI_API_EXIT, NULL);
    assert_false(rests_in_a_lull());
}

CASE(blocking_launches_are_all_watched)
{
    setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
    start_run();
    assert_false(rests_in_a_lull());
}

CASE(a_route_after_a_lull_is_followed)
{
    cuout_output *rest = start_run(), *job = open_memory();
    look_up(FUNCTION_CALL, printer);
    launch_kernel(printer);
    assert_true(rests_in_a_lull());
    OK(cuout_route_thread(job, NULL));
    assert_false(rests_in_a_lull());
    launch_kernel(printer);
    assert_string_equal(text_of(job), TEXT);
    assert_string_equal(text_of(rest), TEXT);
}

CASE(a_capture_after_a_lull_has_launches_watched)
{
    start_run();
    assert_true(rests_in_a_lull());
    OK(cuout_capture_builtin(open_memory(), 0));
    assert_false(rests_in_a_lull());
}

CASE(the_tap_has_launches_watched_until_each_contexts_buffer_is_enlarged)
{
    setenv(CUOUT_RUN_TAP, "1", 1);
    start_run();
    assert_true(rests_in_a_lull());
    make_context(); /* in which nothing is launched */
    assert_false(rests_in_a_lull());
}

static void *print_for_a_kernel(void *unused)
{
    stand_in_print("tapped\n");
    return unused;
}

/* A wait prints by itself, and also waits for another thread that is printing inside the driver. */
static void print_in_wait(void)
{
    pthread_t thread;
    print_for_a_kernel(NULL);
    if (!pthread_create(&thread, NULL, print_for_a_kernel, NULL))
        pthread_join(thread, NULL);
}

CASE(the_tap_can_print_in_each_of_a_shutdowns_waits)
{
    cuout_output *out;
    const char *path = scratch_path();
    start_driver();
    OK(cuout_open_path(&out, path, NULL));
    OK(cuout_capture_builtin(out, CUOUT_TAP_ONLY));
    OK(cuout_attach());
    stand_in.waits = 0;
    stand_in.in_wait = print_in_wait;
    OK(cuout_shutdown());
    assert_true(stand_in.waits >= 2);
    assert_int_equal(strlen(read_file(path)), strlen("tapped\n") * 2 * stand_in.waits);
}

static int is_waiting;

static void wait_until_told(void)
{
    STORE(is_waiting, 1);
    while (LOAD(is_waiting))
        sleep_ms(1);
}

static void *release(void *status)
{
    *(int *)status = cuout_release_builtin();
    return NULL;
}

CASE(a_child_that_is_forked_during_a_release_can_capture_and_release)
{
    skip_if_sanitized();
    int status = -1;
    pthread_t thread;
    cuout_output *out = capture();
    stand_in.in_wait = wait_until_told;
    assert_int_equal(pthread_create(&thread, NULL, release, &status), 0);
    EVENTUALLY(LOAD(is_waiting));
    stand_in.in_wait = NULL;
    pid_t child = fork();
    if (!child) {
        alarm(PATIENCE_MS / 1000);
        _exit(cuout_release_builtin() || cuout_capture_builtin(out, 0) || cuout_route_kernel("*", out));
    }
    STORE(is_waiting, 0);
    pthread_join(thread, NULL);
    assert_int_equal(status, CUOUT_OK);
    assert_int_equal(wait_for(child), 0);
}
