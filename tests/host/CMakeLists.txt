# Tests that need no GPU. Each CASE is a CTest test, and so has a process, and a cuout, of its own.

option(CUOUT_FUZZ "Build the libFuzzer targets, which need clang" OFF)

find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

add_library(host_support STATIC support.c ${system}/system.c)
target_include_directories(host_support PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_include_directories(host_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_link_libraries(host_support PUBLIC ${CMOCKA_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)

# The names of the cases in `file` whose macro matches `kind`.
function(find_cases result kind file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(STRINGS ${file} cases REGEX "^${kind}\\(")
  list(TRANSFORM cases REPLACE "^[A-Z_]*\\((.*)\\)$" "\\1")
  set(${result} ${cases} PARENT_SCOPE)
endfunction()

function(skip_cases_because why name kind file)
  find_cases(cases ${kind} ${file})
  foreach(case ${cases})
    add_skipped_test(host.${name}.${case} ${why} host)
  endforeach()
endfunction()

function(skip_cases name kind file)
  skip_cases_because("the system is not Linux" ${name} ${kind} ${file})
endfunction()

# Sets `result` to the reason why `test` cannot run under qemu-user, or to nothing.
function(why_not_emulated result test)
  set(${result} "" PARENT_SCOPE)
  if(test MATCHES "forked_child|child_that_is_forked|unread_records_are_the_parents_alone")
    set(${result} "qemu aborts when a forked child starts a thread" PARENT_SCOPE)
  elseif(test MATCHES an_assert_aborts_when_stderr_is_stuck_too)
    set(${result} "qemu writes to stderr before it lets a process abort" PARENT_SCOPE)
  elseif(test MATCHES a_racing_writer_is_never_seen_torn)
    set(${result} "qemu splits a 16-byte load or store in two" PARENT_SCOPE)
  elseif(test MATCHES "follow_prints_as_the_job_does|a_running_job_has_the_notes")
    set(${result} "qemu makes up a process's own start time, so a reader takes the writer for another" PARENT_SCOPE)
  elseif(test MATCHES "^host[.](run|run_captures|preload)[.]|the_command_warns_of_a_doubtful_value_too")
    set(${result} "an emulated cuout run cannot preload its library into this machine's programs" PARENT_SCOPE)
  elseif(test MATCHES "^host[.]doctor[.](every_feature|a_printf_that|a_command_whose)")
    set(${result} "an emulated cuout doctor cannot run itself, as it does to try each route" PARENT_SCOPE)
  endif()
endfunction()

# `cases_in` is the file that has the CASEs. The libraries to link follow it. `front` can name one more kind of case.
# The cases of a program FILE_by_WAY are named host.FILE.CASE.by_WAY.
function(add_host_program name source cases_in)
  add_executable(host_${name} ${source})
  target_link_libraries(host_${name} PRIVATE host_support ${ARGN})
  set(environment PATH=path_list_prepend:${PROJECT_BINARY_DIR}/cli)
  set(emulator "")
  if(CMAKE_CROSSCOMPILING_EMULATOR AND NOT WIN32)
    list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
    set(scripts ${PROJECT_SOURCE_DIR}/tests/host/emulated)
    set(environment PATH=path_list_prepend:${scripts} EMULATOR=set:${emulator} EMULATED_SELF_SCRIPT=set:${scripts}/self
                    EMULATED_COMMAND=set:${PROJECT_BINARY_DIR}/cli/cuout)
  endif()
  if(WIN32)
    set(environment PATH=path_list_prepend:${PROJECT_SOURCE_DIR}/tests/host/windows
                    COMMAND_EXE=set:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cuout.exe WINEPATH=set:${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    skip_cases(${name} LINUX_CASE ${cases_in})
    find_cases(cases CASE ${cases_in})
  else()
    find_cases(cases "(LINUX_|${front}_)?CASE" ${cases_in})
  endif()
  foreach(case ${cases})
    string(REGEX REPLACE "^(host\\.[a-z_]*)_(by_[a-z]*)(\\..*)" "\\1\\3.\\2" test host.${name}.${case})
    if(emulator)
      why_not_emulated(why ${test})
      if(why)
        add_skipped_test(${test} ${why} host)
        continue()
      endif()
    endif()
    add_test(NAME ${test} COMMAND host_${name} ${case})
    set_tests_properties(${test} PROPERTIES LABELS host SKIP_RETURN_CODE 77 TIMEOUT 300
                         ENVIRONMENT_MODIFICATION "${environment}")
  endforeach()
endfunction()

foreach(name formats outputs callbacks lifetime process asserts bad_input environment overflow sinks limits levels styles
             order records queues captures ranks)
  add_host_program(${name} ${name}.c ${name}.c cuout)
endforeach()
add_host_program(formats_cxx formats_cxx.cpp formats.c cuout)
add_host_program(host_notes_cxx host_notes.cpp host_notes.cpp cuout)
add_host_program(print print.cpp print.cpp cuout)
add_host_program(host_spans host_spans.cpp host_spans.cpp cuout)

add_host_program(locks locks.c locks.c cuout)
target_sources(host_locks PRIVATE ${PROJECT_SOURCE_DIR}/src/os/lock_order.c
               ${PROJECT_SOURCE_DIR}/src/os/$<IF:$<BOOL:${WIN32}>,windows/threads.c,linux/posix.c>)
target_include_directories(host_locks PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(host_locks PRIVATE CUOUT_CHECK_LOCKS)

add_library(host_simulator STATIC simulator.c simulated_producer.c)
target_link_libraries(host_simulator PUBLIC cuout_objects PRIVATE host_support)

# Any other file with cases gets the simulator, and can call the library's internal functions.
set(linux_only run images image_targets contexts ended_contexts tap kernel_files routes newer_modules load_order dropin)
list(APPEND linux_only loads leaks flush_points graphs preload recorders doctor)
file(GLOB others CONFIGURE_DEPENDS *.c)
foreach(file ${others})
  get_filename_component(name ${file} NAME_WE)
  find_cases(cases "(LINUX_)?CASE" ${file})
  if(cases AND NOT TARGET host_${name} AND NOT name IN_LIST linux_only)
    add_host_program(${name} ${name}.c ${name}.c host_simulator)
  endif()
endforeach()

# Sends the library's calls of the named functions to the test's own. See wrap.h.
function(wrap target)
  list(TRANSFORM ARGN PREPEND LINKER:--wrap=)
  target_link_options(${target} PRIVATE ${ARGN})
endfunction()

foreach(program host_timing host_late_stores host_batch_sizes host_shortages)
  target_sources(${program} PRIVATE simulated_clock.c)
  wrap(${program} cuo_now cuo_sleep cuo_yield cuo_native_wait_until cuo_signal cuo_broadcast cuo_thread_start
       cuo_thread_join)
endforeach()
wrap(host_timing cuo_file_write_some)
wrap(host_batch_sizes cuo_batch_queue)
wrap(host_shared_sites cuo_limiter_at)
wrap(host_replays cuo_replay_watch)
wrap(host_small_frames cuo_ring_find_horizon cuo_ring_look_ahead)
wrap(host_bare_frames cuo_ring_pass_bare cuo_wall_time)
wrap(host_notes_file cuo_shared_file_room)
wrap(host_tables cuo_core_count cuo_thread_start cuo_thread_join cuo_realloc_huge)

target_compile_definitions(host_command PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_definitions(host_spans PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(host_captures PRIVATE ZLIB::ZLIB)

if(WIN32)
  skip_cases(renderer CASE renderer.cpp) # its oracle is glibc
  skip_cases(print_fmt CASE print_fmt.cpp) # and this one's is the fmt library
  foreach(name ${linux_only})
    skip_cases(${name} "[A-Z_]*CASE" ${name}.c)
  endforeach()
  return()
endif()

wrap(host_shortages malloc calloc realloc strdup free cuo_map cuo_unmap cuo_file_write_some)
wrap(host_tables realloc)

add_host_program(renderer renderer.cpp renderer.cpp cuout)
find_path(FMT_INCLUDE_DIR fmt/format.h REQUIRED)
add_host_program(print_fmt print_fmt.cpp print_fmt.cpp cuout)
target_include_directories(host_print_fmt SYSTEM PRIVATE ${FMT_INCLUDE_DIR})

set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
file(MAKE_DIRECTORY ${locales})
add_test(NAME host.make_locale COMMAND localedef -i de_DE -f UTF-8 ${locales}/de_DE.UTF-8)
set_tests_properties(host.make_locale PROPERTIES LABELS host TIMEOUT 120 FIXTURES_SETUP comma_locale)
set_tests_properties(host.formats.the_point_ignores_the_locale host.formats_cxx.the_point_ignores_the_locale
                     PROPERTIES FIXTURES_REQUIRED comma_locale ENVIRONMENT LOCPATH=${locales})

if(NOT cuout_has_toolkit)
  foreach(name ${linux_only})
    skip_cases_because("there is no CUDA toolkit" ${name} "[A-Z_]*CASE" ${name}.c)
  endforeach()
  add_host_program(no_toolkit linux/no_toolkit.c linux/no_toolkit.c cuout)
  return()
endif()

add_host_program(run run.c run.c cuout_builtin)
add_host_program(images images.c images.c cuout cuout_images -l:libsupc++.a)
target_sources(host_images PRIVATE ${PROJECT_SOURCE_DIR}/src/builtin/route/kernel_names.c)
add_host_program(image_targets image_targets.c image_targets.c cuout cuout_images)
include(image_subjects.cmake)

# A program that links this finds it in place of the real driver.
add_library(stand_in SHARED linux/stand_in.c linux/stand_in_code.c)
set_target_properties(stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY stand_in)
target_compile_options(stand_in PRIVATE -fno-sanitize=all -finstrument-functions -Wno-unused-parameter)
target_link_options(stand_in PRIVATE LINKER:-Bsymbolic-functions)
target_link_options(stand_in INTERFACE LINKER:--disable-new-dtags) # or LD_LIBRARY_PATH would come first
add_host_program(contexts contexts.c contexts.c cuout stand_in)
add_host_program(tap tap.c tap.c cuout_builtin stand_in)
add_host_program(kernel_files kernel_files.c kernel_files.c cuout)
target_sources(host_kernel_files PRIVATE ${PROJECT_SOURCE_DIR}/src/builtin/route/kernel_files.c)
target_include_directories(host_kernel_files PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(host_kernel_files PRIVATE ZLIB::ZLIB)
add_host_program(ended_contexts ended_contexts.c ended_contexts.c host_simulator stand_in)
wrap(host_ended_contexts malloc calloc realloc strdup free cuo_map cuo_unmap)
add_host_program(recorders recorders.c recorders.c cuout_objects stand_in)
add_host_program(newer_modules newer_modules.c newer_modules.c cuout_objects stand_in)
add_host_program(load_order load_order.c load_order.c cuout_objects stand_in)
set_target_properties(host_load_order PROPERTIES ENABLE_EXPORTS ON)
foreach(which FIRST SECOND)
  add_library(slow_to_load_${which} MODULE linux/slow_to_load.c)
  target_include_directories(slow_to_load_${which} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(host_load_order PRIVATE ${which}_LIBRARY="$<TARGET_FILE:slow_to_load_${which}>")
  add_dependencies(host_load_order slow_to_load_${which})
endforeach()

# The doctor's checks run on the recorders' simulated warps, and the whole command on a driver of its own.
target_sources(host_recorders PRIVATE ${PROJECT_SOURCE_DIR}/cli/doctor_gpu_features.c ${PROJECT_SOURCE_DIR}/cli/doctor_gpu_probe.c)
add_library(stand_in_doctor SHARED linux/stand_in.c linux/stand_in_code.c linux/stand_in_doctor.c)
set_target_properties(stand_in_doctor PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY stand_in_doctor)
target_compile_options(stand_in_doctor PRIVATE -fno-sanitize=all -Wno-unused-parameter)
target_link_options(stand_in_doctor PRIVATE LINKER:-Bsymbolic-functions)
add_host_program(doctor doctor.c doctor.c cuout)
target_compile_definitions(host_doctor PRIVATE DRIVER_FOLDER="$<TARGET_FILE_DIR:stand_in_doctor>")
add_dependencies(host_doctor cuout_command stand_in_doctor)

include(interception.cmake)

# The wrappers, between a program and a stand-in for the CUDA runtime.
add_host_program(dropin dropin.c dropin.c $<TARGET_FILE:cuout_dropin> host_simulator stand_in)
target_sources(host_dropin PRIVATE linux/stand_in_runtime.c)
target_link_options(host_dropin PRIVATE $<TARGET_PROPERTY:cuout_dropin,INTERFACE_LINK_OPTIONS>)
add_dependencies(host_dropin cuout_dropin)

if(CUOUT_FUZZ AND CMAKE_C_COMPILER_ID MATCHES Clang)
  add_subdirectory(../fuzz fuzz)
elseif(CUOUT_FUZZ)
  message(WARNING "CUOUT_FUZZ needs clang, so the fuzzers are left out")
endif()
