/* Units and modules from later headers, seen through a stand-in for the driver. */
#include "support.h"

#include "linux/stand_in.h"
#include "ring/version.h"

#define LATER_RELEASE 12034056
#define REFUSED(call)                                                \
    (FAILS(call, CUOUT_ERR_VERSION, "compiled with cuout 12.34.56"), \
     CONTAINS(cuout_last_error(), "this library, which is " CUO_RELEASE_TEXT))

static cuout_binding binding, later_binding;

static int find_binding(void **address)
{
    *address = &binding;
    return 0;
}

static int find_later_binding(void **address)
{
    *address = &later_binding;
    return 0;
}

static int succeed_at_once(void)
{
    return 0;
}

static const cuout_detail_unit first_release = {CUOUT_WIRE_MAGIC, 0, find_binding, succeed_at_once,
                                                succeed_at_once,  0, NULL,         NULL};
static const cuout_detail_unit needs_wire_3 = {
    CUOUT_DETAIL_UNIT_MAGIC(3), LATER_RELEASE, find_later_binding, succeed_at_once, succeed_at_once, 0, NULL, NULL};

/* A module's or library's handle points to one of these. */
struct code {
    cuout_binding binding;
    cuout_u32 wire_1, wire_3; /* zero for a global that it lacks */
};
#define MODULE(code) ((struct CUmod_st *)(code))
#define LIBRARY(code) ((struct CUlib_st *)(code))

static void *find_global(void *module, const char *name)
{
    struct code *code = module;
    if (!strcmp(name, "cuout_detail_wire_1") && code->wire_1)
        return &code->wire_1;
    if (!strcmp(name, "cuout_detail_wire_3") && code->wire_3)
        return &code->wire_3;
    return strcmp(name, CUOUT_DETAIL_BINDING_NAME) != 0 ? NULL : &code->binding;
}

static void begin(void)
{
    stand_in.started = true;
    stand_in.find_global = find_global;
    start(0, 0, 0);
}

CASE(a_unit_that_needs_a_later_wire_fails_attach_and_sync_until_it_is_unloaded)
{
    struct code code = {0};
    cuout_handle handle = {0};
    begin();
    cuout_output *out = open_memory();
    cuout_detail_register(&needs_wire_3);
    cuout_detail_register(&first_release);
    for (int round = 0; round < 2; round++) {
        REFUSED(cuout_attach());
        REFUSED(cuout_attach_module(MODULE(&code)));
        REFUSED(cuout_attach_library(LIBRARY(&code)));
        REFUSED(cuout_get_handle(out, &handle));
        OK(cuout_fprintf(handle, "served "));
        REFUSED(cuout_sync(NULL));
        assert_int_equal(stats_of(out).delivered, round + 1);
    }
    assert_int_equal(said(CUOUT_ERR_VERSION, "12.34.56"), 1);
    assert_true(binding.control && code.binding.control == binding.control && later_binding.control == binding.control);
    assert_int_equal(((cuout_device_control *)binding.control)->wires, 3);
    OK(cuout_finish(out, NULL));

    cuout_detail_unregister(&needs_wire_3);
    OK(cuout_attach());
    OK(cuout_sync(NULL));
}

CASE(small_frames_are_not_offered_on_a_gpu_where_they_were_not_measured)
{
    stand_in.is_blackwell = true;
    begin();
    cuout_detail_register(&first_release);
    OK(cuout_attach());
    assert_int_equal(((cuout_device_control *)binding.control)->wires, 1);
}

CASE(a_unit_that_is_loaded_after_the_attach_fails_the_next_sync)
{
    begin();
    OK(cuout_attach());
    cuout_detail_register(&needs_wire_3);
    REFUSED(cuout_sync(NULL));
    REFUSED(cuout_attach());
}

CASE(a_unit_that_needs_a_later_wire_hides_no_other_failure)
{
    cuout_output *out;
    begin();
    OK(cuout_open_path(&out, "/dev/full", NULL));
    cuout_fprintf(handle_of(out), "lost");
    cuout_detail_register(&needs_wire_3);
    FAILS(cuout_sync(NULL), CUOUT_ERR_IO, "No space");
    assert_int_equal(said(CUOUT_ERR_VERSION, "12.34.56"), 1);
}

CASE(a_module_that_needs_a_later_wire_fails_its_attach_and_the_next_sync)
{
    struct code later = {.wire_1 = LATER_RELEASE, .wire_3 = LATER_RELEASE}, released = {0};
    begin();
    REFUSED(cuout_attach_module(MODULE(&later)));
    OK(cuout_attach_module(MODULE(&released)));
    REFUSED(cuout_sync(NULL));
    OK(cuout_sync(NULL));
    REFUSED(cuout_attach_library(LIBRARY(&later)));
    REFUSED(cuout_sync(NULL));
    assert_true(released.binding.control && later.binding.control == released.binding.control);
}

CASE(later_headers_that_need_only_wire_1_are_served)
{
    static const struct {
        cuout_detail_unit known;
        long added;
    } unit = {{CUOUT_WIRE_MAGIC, LATER_RELEASE, find_binding, succeed_at_once, succeed_at_once, 0, NULL, NULL}, 1};
    struct code module = {.wire_1 = LATER_RELEASE}, library = module;
    begin();
    cuout_detail_register(&unit.known);
    OK(cuout_attach());
    OK(cuout_attach_module(MODULE(&module)));
    OK(cuout_attach_library(LIBRARY(&library)));
    OK(cuout_sync(NULL));
    assert_true(binding.control && module.binding.control == binding.control &&
                library.binding.control == binding.control);
}
