# Tests that need a GPU, and those that need only nvcc. None needs more than the toolkit.

# Makes a test of each CASE and FAULT_CASE in `source`.
function(add_cases program source)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} lines REGEX "^(FAULT_)?CASE\\(")
  target_link_libraries(${program} PRIVATE cuout Threads::Threads ${CMAKE_DL_LIBS})
  foreach(line ${lines})
    string(REGEX REPLACE "^.*\\((.*)\\)$" "\\1" case ${line})
    add_test(NAME ${program}.${case} COMMAND ${program} ${case})
    set_tests_properties(${program}.${case} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 TIMEOUT 150)
    if(line MATCHES ^FAULT_)
      set_tests_properties(${program}.${case} PROPERTIES ${faulting_test})
    endif()
  endforeach()
endfunction()

foreach(name delivery lifetime formats hazards faults logging records soak nvrtc newer hopper per_thread shared_sites
             silence)
  add_executable(${name} ${name}.cu)
  add_cases(${name} ${name}.cu)
endforeach()
target_compile_options(formats PRIVATE --extended-lambda -fmad=false)
target_compile_options(per_thread PRIVATE --default-stream=per-thread)
target_compile_definitions(nvrtc PRIVATE CUOUT_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include")
target_link_libraries(nvrtc PRIVATE CUDA::nvrtc)
target_compile_definitions(newer PRIVATE CUOUT_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include")
target_link_libraries(newer PRIVATE CUDA::nvrtc)

if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.5)
  add_executable(green green.cu)
  add_cases(green green.cu)
endif()

add_executable(hopper_rdc hopper.cu)
add_cases(hopper_rdc hopper.cu)
set_target_properties(hopper_rdc PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
add_executable(hopper_inline hopper.cu)
add_cases(hopper_inline hopper.cu)
target_compile_definitions(hopper_inline PRIVATE CUOUT_INLINE_SITES)
set_target_properties(hopper hopper_rdc hopper_inline PROPERTIES CUDA_ARCHITECTURES 90a-real)

add_test(NAME command.doctor COMMAND cuout_command doctor)
set_tests_properties(command.doctor PROPERTIES LABELS gpu TIMEOUT 60 SKIP_REGULAR_EXPRESSION "FAIL  driver: no "
                     PASS_REGULAR_EXPRESSION "ok    device 0 [^\n]*a message went through" FAIL_REGULAR_EXPRESSION FAIL)

add_subdirectory(builtin)
add_subdirectory(linking)
add_subdirectory(recompiled)
add_subdirectory(../compile compile)
