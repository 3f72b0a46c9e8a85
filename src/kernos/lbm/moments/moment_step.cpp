#include "kernos/lbm/moments/cpu_step.hpp"
#include "kernos/lbm/moments/gpu_step.hpp"

namespace kernos::lbm {

template <class Real>
void sum_borders(const Borders<Real>& borders, const std::function<void()>& share) {
  static const std::string sending = "kernos::lbm::send_to_faces";
  static const std::string summing = "kernos::lbm::sum_borders";
  for_each_index(
      sending, borders.faces.driven != 0 ? borders.count : 0,
      KOKKOS_LAMBDA(std::int64_t k) { borders.send_to_faces(k); });
  share();
  for_each_index(
      summing, borders.count, KOKKOS_LAMBDA(std::int64_t k) { borders.sum(k); });
}

template <class Real>
void step_part(const MomentStep<Real>& step, const Box& part) {
  if (part.size() > 0)
    std::conditional_t<on_gpu, GpuMomentStep<Real>, CpuMomentStep<Real>>::run(step, part);
}

template void sum_borders(const Borders<float>&, const std::function<void()>&);
template void sum_borders(const Borders<double>&, const std::function<void()>&);
template void step_part(const MomentStep<float>&, const Box&);
template void step_part(const MomentStep<double>&, const Box&);

}  // namespace kernos::lbm
