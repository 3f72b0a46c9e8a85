# Makes a copy of Kokkos 3.4 build with nvcc 13 for any GPU, and lets it compile C++20.
#   cmake -DSOURCE=<Kokkos tree> -DSM=<90> -P adapt_kokkos_3.cmake

function(replace_in file old new)
  file(READ "${SOURCE}/${file}" text)
  string(FIND "${text}" "${old}" position)
  if(position EQUAL -1)
    message(FATAL_ERROR "${file} is not as in Kokkos 3.4.01; use that release or Kokkos 4")
  endif()
  string(REPLACE "${old}" "${new}" text "${text}")
  file(WRITE "${SOURCE}/${file}" "${text}")
endfunction()

# Its half type does not compile, and Kernos does not use it.
replace_in(core/src/Cuda/Kokkos_Cuda_Half.hpp "#ifdef KOKKOS_ENABLE_CUDA\n" "#if 0\n")

# CUDA 13 changed this call. It only prefetches managed memory, which Kernos never allocates.
replace_in(core/src/Cuda/Kokkos_CudaSpace.cpp
  "CUDA_SAFE_CALL(cudaMemPrefetchAsync(ptr, bytes, space.cuda_device(),"
  "((void)bytes, (void)(")

# Every GPU since Ampere has the same smallest shared-memory carve-out.
replace_in(core/src/Cuda/Kokkos_Cuda_BlockSize_Deduction.hpp
  "switch (compute_capability) {" "switch (compute_capability > 86 ? 86 : compute_capability) {")

# Newer GPUs are configured as Ampere, but nvcc must get the real one: Kokkos aborts on a mismatch.
if(SM GREATER 86)
  replace_in(cmake/kokkos_arch.cmake "sm_86" "sm_${SM}")
endif()
replace_in(bin/nvcc_wrapper "default_arch=\"sm_35\"" "default_arch=\"sm_${SM}\"")
replace_in(bin/nvcc_wrapper "--std=c++17|-std=c++17)" "--std=c++17|-std=c++17|-std=c++20)")
