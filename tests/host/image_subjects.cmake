# Compiles image_subjects.cu into a fatbin for each subject and mode that the tests graft.

execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "_(75|90|120)" subject_architectures "${known}")
list(TRANSFORM subject_architectures REPLACE "_(.*)" "-gencode=arch=compute_\\1,code=sm_\\1")

set(flags_whole -Xfatbin=-compress=false)
set(flags_debug ${flags_whole} -G -Xptxas=-suppress-stack-size-warning)
set(flags_linked ${flags_whole} -rdc=true -dlink -Xnvlink=-suppress-stack-size-warning)
set(flags_packed -Xfatbin=-compress-all)

function(add_image_subject name)
  foreach(mode ${ARGN})
    add_custom_command(
      OUTPUT ${name}_${mode}.fatbin
      COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -I${PROJECT_SOURCE_DIR}/include -D${name} ${subject_architectures}
              ${flags_${mode}} -fatbin -o ${name}_${mode}.fatbin ${CMAKE_CURRENT_SOURCE_DIR}/image_subjects.cu
      DEPENDS image_subjects.cu
      VERBATIM)
    target_sources(host_images PRIVATE ${name}_${mode}.fatbin)
  endforeach()
endfunction()

foreach(name PLAIN LITERALS RECURSION ALLOCA ALLOCA_IN_FUNCTION)
  add_image_subject(${name} whole debug linked)
endforeach()
add_image_subject(LIKE_TRITON whole)
add_image_subject(NO_LITERALS whole)
add_image_subject(CHILD linked)
add_image_subject(GRAPH linked)
add_image_subject(SITES packed)
add_dependencies(host_image_targets host_images)
foreach(program host_images host_image_targets)
  target_compile_definitions(${program} PRIVATE SUBJECTS="${CMAKE_CURRENT_BINARY_DIR}")
endforeach()
