// The one place that includes Kokkos, and that knows how its releases differ.
#pragma once

#include <Kokkos_Core.hpp>

#include <array>

#include "kernos/core/portable.hpp"

namespace kernos {

using Device = Kokkos::DefaultExecutionSpace;

inline constexpr bool on_gpu = !Kokkos::SpaceAccessibility<Device, Kokkos::HostSpace>::accessible;

inline void initialize_kokkos_quietly() {
#if KOKKOS_VERSION >= 30700
  Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
#else
  Kokkos::InitArguments arguments;
  arguments.disable_warnings = true;
  Kokkos::initialize(arguments);
#endif
}

}  // namespace kernos
