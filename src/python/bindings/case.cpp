#include "kernos/api/case.hpp"

#include "bindings.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/device/runtime.hpp"

namespace kernos::python {
namespace {

// Python decides when an object goes, so this one can be emptied before that.
class HeldCase {
 public:
  void open(const std::string& solver, const nb::object& deck, const nb::dict& changes,
            bool is_implied, const std::optional<nb::bytes>& out, bool force,
            const std::optional<nb::bytes>& restart) {
    inputs_ = nb::make_tuple(deck, changes);
    DeckSource source = nb::isinstance<nb::bytes>(deck)
                            ? DeckSource::from_file(text_of(nb::borrow<nb::bytes>(deck)))
                            : DeckSource::from_tree(tree_of(deck));
    source.is_implied = is_implied;
    for (const auto [key, value] : changes)
      source.set(text_of(nb::borrow<nb::bytes>(key)), tree_of(value));
    RunOptions options{.force = force, .watcher = [this](const Progress& progress) {
                         return watch_->see(progress);
                       }};
    if (out) options.folder = text_of(*out);
    if (restart) options.restart = text_of(*restart);
    const nb::gil_scoped_release unlocked;
    Case made(solver, source, options);
    made.check();
    case_.emplace(std::move(made));
  }

  void close() {
    case_.reset();
    inputs_.reset();
  }

  // Calls work(case) without the GIL.
  template <class Work>
  auto use(const Work& work, Watch* watch = nullptr) {
    if (!case_) throw InputError("the case is closed");
    watch_ = watch;
    const nb::gil_scoped_release unlocked;
    return std::invoke(work, *case_);
  }

  std::vector<std::string> warnings() const {
    return case_ ? case_->warnings() : std::vector<std::string>{};
  }

 private:
  nb::object inputs_;       // keeps the deck's arrays
  Watch* watch_ = nullptr;  // of the present call; those that step have one
  std::optional<Case> case_;
};

nb::list lines_of(const std::vector<std::string>& lines) {
  nb::list list;
  for (const std::string& line : lines) list.append(decoded(line));
  return list;
}

nb::bytes bytes_in(const std::string& file) { return nb::bytes(file.data(), file.size()); }

const char* dtype_of(Element element) {
  switch (element) {
    case Element::uint8: return "uint8";
    case Element::int64: return "int64";
    case Element::float32: return "float32";
    default: return "float64";
  }
}

// The array's own library may still be at work on it.
template <class Array>
void await_array(Case& own, const std::string& name, const Array& array) {
  if (static_cast<std::int64_t>(array.size()) != size_of(own.shape(name)))
    throw InputError("the array does not have the size of '" + name + "'");
  wait_for_device();
}

void read_field(HeldCase& held, const std::string& name, const Target& array) {
  held.use([&](Case& own) {
    await_array(own, name, array);
    is_single(array) ? own.read(name, static_cast<float*>(array.data()))
                     : own.read(name, static_cast<double*>(array.data()));
  });
}

void write_field(HeldCase& held, const std::string& name, const Source& array) {
  held.use([&](Case& own) {
    await_array(own, name, array);
    is_single(array) ? own.write(name, static_cast<const float*>(array.data()))
                     : own.write(name, static_cast<const double*>(array.data()));
  });
}

nb::dict history_of(HeldCase& held) {
  nb::dict columns;
  for (const auto& [name, values] : held.use(&Case::history)) {
    columns[decoded(name)] =
        nb::bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
  }
  return columns;
}

}  // namespace

void bind_case(nb::module_& module) {
  nb::class_<HeldCase>(module, "Case")
      .def(nb::init<>())
      .def("open", &HeldCase::open, "solver"_a, "deck"_a, "changes"_a, "is_implied"_a,
           "out"_a.none(), "force"_a, "restart"_a.none())
      .def("close", &HeldCase::close)
      .def("description", [](HeldCase& held) { return lines_of(held.use(&Case::check)); })
      .def("warnings", [](const HeldCase& held) { return lines_of(held.warnings()); })
      .def("step", [](HeldCase& held, std::int64_t count,
                      Watch& watch) { held.use([&](Case& own) { own.step(count); }, &watch); })
      .def("run", [](HeldCase& held, Watch& watch) { held.use(&Case::run, &watch); })
      .def("summary", [](HeldCase& held) { return held.use(&Case::summary).json(); })
      .def("history", history_of)
      .def("picture", [](HeldCase& held) { return bytes_in(held.use(&Case::picture)); })
      .def("draw_bodies", [](HeldCase& held) { return bytes_in(held.use(&Case::draw_bodies)); })
      .def("fields", [](HeldCase& held) { return held.use(&Case::fields); })
      .def("layout",
           [](HeldCase& held, const std::string& name) {
             return held.use([&](Case& own) {
               return std::tuple(own.shape(name), dtype_of(own.element(name)));
             });
           })
      .def("read", read_field, "name"_a, "array"_a.noconvert())
      .def("write", write_field);
  module.def("keys", [](const std::string& solver) { return Case::keys(kind_named(solver)); });
}

}  // namespace kernos::python
