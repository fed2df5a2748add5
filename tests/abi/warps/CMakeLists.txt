# The released producer on simulated warps, which send into the current library's ring and drain.

add_abi_objects(warp_producer released released_producer.c released_calls.cpp)
target_include_directories(abi_warp_producer PRIVATE .)
target_include_directories(abi_warp_producer SYSTEM PRIVATE ${release})

add_abi_objects(warp_grid current grid.c)
add_abi_objects(warp_current current current_side.c)
foreach(objects abi_warp_grid abi_warp_current)
  target_link_libraries(${objects} PRIVATE host_support)
endforeach()

foreach(cases sites grids flood)
  add_abi_host_program(warp_${cases} ${abi}/${cases}.c host_simulator warp_producer warp_grid side ${cases})
endforeach()
add_abi_host_program(warp_mixed ${abi}/flood.c host_simulator warp_producer warp_grid warp_current side flood)
