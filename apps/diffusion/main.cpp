#include "kernos/api/app.hpp"

int main(int argc, char** argv) {
  return kernos::run_app(kernos::cases::diffusion_kind, argc, argv);
}
