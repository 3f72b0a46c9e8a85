#include "bindings.hpp"
#include "kernos/api/app.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/device/runtime.hpp"
#include "kernos/run/version.hpp"

namespace kernos::python {
namespace {

// The package ends it, on the thread that started it. In a forked child nothing may.
const Runtime* runtime = nullptr;

// Before each piece of work.
void ready_runtime() {
  if (runtime == nullptr) {
    const nb::gil_scoped_release unlocked;
    runtime = new Runtime;
  }
  runtime->return_to_own_core();
}

// nanobind's own would fail on a message that quotes a file's stray bytes.
void translate(const std::exception_ptr& thrown, void* input_error) try {
  std::rethrow_exception(thrown);
} catch (const InputError& error) {
  PyErr_SetObject(static_cast<PyObject*>(input_error), decoded(error.what()).ptr());
} catch (const std::runtime_error& error) {
  PyErr_SetObject(PyExc_RuntimeError, decoded(error.what()).ptr());
}

// For a library whose own arrays cannot be written to.
nb::ndarray<nb::array_api> device_array(const std::vector<std::size_t>& shape,
                                        const std::string& dtype) {
  const bool single = dtype == "float32";
  using Memory = std::shared_ptr<void>;
  const std::int64_t size = std::max<std::int64_t>(size_of({shape.begin(), shape.end()}), 1);
  auto* const memory = new Memory(lasting_memory(size * (single ? 4 : 8)));
  const nb::capsule owner(memory, [](void* own) noexcept { delete static_cast<Memory*>(own); });
  return {memory->get(),
          shape.size(),
          shape.data(),
          owner,
          nullptr,
          single ? nb::dtype<float>()
                 : (dtype == "int64" ? nb::dtype<std::int64_t>() : nb::dtype<double>()),
          backend_is_gpu() ? nb::device::cuda::value : nb::device::cpu::value,
          device_number()};
}

template <cases::Kind (*MakeKind)()>
int app(const std::vector<nb::bytes>& words) {
  std::vector<const char*> arguments(words.size());
  std::ranges::transform(words, arguments.begin(), &nb::bytes::c_str);
  return run_app(MakeKind, static_cast<int>(arguments.size()), arguments.data());
}

void bind(nb::module_& module) {
  // Cases and arrays may well be alive when Python ends.
  nb::set_leak_warnings(false);
  PyObject* const input_error = PyErr_NewExceptionWithDoc(
      "kernos.InputError", "A deck, an array or an argument is at fault; the message says how.",
      PyExc_ValueError, nullptr);
  module.attr("InputError") = nb::handle(input_error);
  nb::register_exception_translator(translate, input_error);

  module.attr("version") = run::version();
  module.attr("backend") = backend_name();
  module.def("ready_runtime", ready_runtime);
  module.def("stop_runtime", [] { delete std::exchange(runtime, nullptr); });
  module.def("device_number", device_number);
  module.def("device_array", device_array);
  module.def("lbm_app", app<cases::lbm_kind>);
  module.def("diffusion_app", app<cases::diffusion_kind>);
  module.def("pairs_app", app<cases::pairs_kind>);

  nb::class_<Watch>(module, "Watch")
      .def(nb::init<>())
      .def("stop", [](Watch& watch) { watch.is_stopped = true; })
      .def("progress", [](const Watch& watch) {
        return std::tuple(watch.done.load(), watch.total.load(), watch.iteration.load());
      });
  bind_case(module);
  bind_distances(module);
  bind_neighbours(module);
}

}  // namespace
}  // namespace kernos::python

NB_MODULE(_core, module) { kernos::python::bind(module); }  // NOLINT: nanobind's macro
